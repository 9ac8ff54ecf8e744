package format

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

const (
	// shownCauses is how many causes of unknowns a short report names.
	shownCauses = 5
	// screenful is the most issues that need no recap, and the most lines in a recap or under one waiver.
	screenful = 10
)

type textWriter struct {
	*view
	terminal
	// items and size are the most entries of a list, and the length of output past which no more are written.
	items, size int
}

func writeText(out *bytes.Buffer, v *view) error {
	size := int(v.Limits.Get(limits.IssuesSize))
	t := &textWriter{
		view: v, terminal: terminal{out: out, colour: v.Colour, messageBytes: size / fieldShare},
		items: int(v.Limits.Get(limits.Issues)), size: size,
	}
	failing, end := t.issues()
	t.waived()
	t.unknowns()
	t.recap()
	t.diagnostics("note", cyan, v.Notes, v.Summary.Notes)
	t.reminder(failing, end)
	t.diagnostics("error", red, v.Diagnostics, v.Summary.Diagnostics)
	t.verdict()
	return nil
}

// full is never true for the first of a list, so that a failed check always shows a cause.
func (t *textWriter) full(written int) bool {
	return written > 0 && (written >= t.items || t.out.Len() >= t.size)
}

func (t *textWriter) omission(total, shown int, noun string) {
	put(t.out, enclosed(ellipsis+" ", leftOut(total, shown, noun), "; --format json lists all\n\n"))
}

// issues returns the entries that fail the check, and where the last of them ends in the output.
func (t *textWriter) issues() (failing []entry, end int) {
	shown, explained := 0, map[string]bool{}
	for i, e := range t.entries(worstFirst(t.Issues)) {
		if t.full(i) {
			break
		}
		t.entry(e)
		rule := t.rules[e.Rule]
		t.detail("remedy", rule.Remedy)
		if !explained[e.Rule] { // Once for each rule is enough.
			explained[e.Rule] = true
			t.detail("controls", strings.Join(rule.Controls, ", "))
			for _, link := range rule.Links {
				t.detail("see", link)
			}
		}
		put(t.out, "\n")
		shown += len(e.issues)
		if e.Blocking {
			failing, end = append(failing, e), t.out.Len()
		}
	}
	t.omission(t.totalIssues(), shown, "issue")
	return failing, end
}

// reminder repeats the few issues that fail the check if they are out of sight, since people read a CI log from its end.
func (t *textWriter) reminder(failing []entry, end int) {
	if len(failing) == 0 || len(failing) > screenful || bytes.Count(t.out.Bytes()[end:], []byte("\n")) <= 2*screenful {
		return
	}
	put(t.out, t.paint(bold, "Issues that fail the check:"), "\n")
	for _, e := range failing {
		put(t.out, "  - ", t.paint(severityStyle(e.Severity), Printable(label(e.Issue))), " ", Printable(e.line()), "\n")
	}
	put(t.out, "\n")
}

func (t *textWriter) entry(e entry) {
	t.frame(Printable(label(e.Issue)), severityStyle(e.Severity), e.Message, t.snippets(e)...)
	t.detail("count", e.count())
	t.scope(e.Node, rootsWithEnvironments(e.issues))
	messages := e.byMessage()
	t.detail("at", instancesOf(messages[0]...))
	for _, same := range first(messages, shownMessages)[1:] {
		t.detail("also", otherMessage(e, same))
	}
	t.detail("also", leftOut(len(messages), shownMessages, "message"))
	origins := t.originsOf(e)
	for _, each := range first(origins, shownOrigins) {
		t.detail("from", each.sentence())
	}
	t.detail("from", leftOut(len(origins), shownOrigins, "place"))
}

func (t *textWriter) scope(node string, roots []string) {
	t.detail("node", node)
	t.detail("root", someOf(roots, 0))
}

func (t *textWriter) waived() {
	if t.manyWaived() {
		t.frame("waived", green, counted(t.Summary.Waived, "issue")+"; --format json lists all")
		put(t.out, "\n")
		return
	}
	shown := 0
	for i, same := range byWaiver(t.Waived) {
		if t.full(i) {
			break
		}
		shown += len(same)
		t.frame("waived["+Printable(same[0].Rule)+"]", green, justification(same[0]))
		entries := t.entries(same)
		for _, e := range first(entries, screenful) {
			put(t.out, "  - ", Printable(e.line()), "\n")
		}
		put(t.out, enclosed("  "+ellipsis+" ", leftOut(len(entries), screenful, "place"), "\n"), "\n")
	}
	t.omission(t.Summary.Waived, shown, "waived issue")
}

// unknowns gives a frame to those that fail the check, and sums up the others.
func (t *textWriter) unknowns() {
	blocking := slices.DeleteFunc(report.PointersTo(t.Unknowns), func(u *report.Unknown) bool { return !u.Blocking })
	shown := 0
	for i, same := range t.byCodeLine(blocking) {
		if t.full(i) {
			break
		}
		at := t.place(same[0].Scope(), same[0].Range)
		t.frame("unknown", red, unknownMessage(same[0]), snippet{at.String(), t.quote(at, "")})
		t.scope(same[0].Node, distinct(same, func(u *report.Unknown) []string { return []string{u.Scope().RootName()} }))
		t.detail("at", someOf(distinct(same, func(u *report.Unknown) []string { return u.Addresses }), same[0].MoreAddresses))
		t.detail("needed by", strings.Join(rulesOf(same), ", "))
		put(t.out, "\n")
		shown += len(same)
	}
	t.omission(len(blocking), shown, "unknown")
	t.causes(slices.DeleteFunc(report.PointersTo(t.Unknowns), func(u *report.Unknown) bool { return u.Blocking }), t.Summary.Unknowns-len(blocking))
}

func (t *textWriter) causes(unknowns []*report.Unknown, total int) {
	if total == 0 {
		return
	}
	t.frame("unknown", cyan, counted(total, "place")+" that the rules could not see")
	causes, shown := 0, 0
	for i, same := range byCause(unknowns) {
		if same[0].Kind != report.SkippedModule {
			causes++
		}
		if causes > shownCauses || t.full(i) {
			break
		}
		put(t.out, "  - ", Printable(t.causeSentence(same)), "\n")
		shown += len(same)
	}
	if shown < total {
		put(t.out, "  ", diag.AndMore(ellipsis, total-shown), "; --format json lists all\n")
	}
	put(t.out, "\n")
}

// recap counts the issues of the worst rules and roots, since in a long report those have scrolled out of sight.
func (t *textWriter) recap() {
	if len(t.Issues) <= screenful {
		return
	}
	list := func(noun string, groups [][]*report.Issue, name func(*report.Issue) string) {
		put(t.out, t.paint(bold, "Issues by "+noun+":"), "\n")
		for _, same := range first(groups, screenful) {
			fmt.Fprintf(t.out, "%*s %s\n",
				len("  "+number(len(t.Issues))), number(len(same)), t.paint(severityStyle(same[0].Severity), Printable(name(same[0]))))
		}
		put(t.out, enclosed("  "+ellipsis+" ", leftOut(len(groups), screenful, noun), "\n"), "\n")
	}
	list("rule", byRule(t.Issues), label)
	if roots := worstGroups(t.Issues, func(i *report.Issue) string { return i.Root }); len(roots) > 1 {
		list("root", roots, func(i *report.Issue) string { return i.Root })
	}
}

// diagnostics has room of its own, since it comes last and says why a check is incomplete.
func (t *textWriter) diagnostics(label string, s style, diagnostics []report.Diagnostic, total int) {
	t.size = t.out.Len() + int(t.Limits.Get(limits.IssuesSize))/listShare
	shown := 0
	for i, r := range t.remarks(diagnostics) {
		if t.full(i) {
			break
		}
		t.frame(label, s, r.Message, snippet{r.at.String(), t.quote(r.at, "")})
		t.scope(r.Node, r.scopes)
		t.detail("help", r.Detail)
		put(t.out, "\n")
		shown += r.count
	}
	t.omission(total, shown, label)
}

func (t *textWriter) verdict() {
	for _, source := range t.Sources {
		if source.Node != "" {
			put(t.out, "Node ", Printable(sourceSentence(source)), "\n")
		}
	}
	for _, line := range t.coverage() {
		put(t.out, Printable(line), "\n")
	}
	colour := red
	if t.Status == report.StatusPassed {
		colour = green
	}
	put(t.out, t.paint(colour, t.headline()), t.paint(bold, enclosed(": ", t.tally(), "")), "\n")
}
