package format

import (
	"bytes"
	"cmp"
	"path"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// The length of output at which each section stops. GitHub refuses a comment of more than 65,536 characters.
const (
	errorsEnd   = 12_000
	issuesEnd   = 48_000
	waivedEnd   = 53_000
	unknownsEnd = 58_000
	notesEnd    = 62_000
)

const (
	// entriesPerRule leaves room for every rule to be heard.
	entriesPerRule = 20
	// quotedEntries is the most entries of which each still gets an excerpt. Past it, only a rule's first does.
	quotedEntries = 10
	// foldedItems bounds a folded list, which a mail about the comment shows in full.
	foldedItems = 20
)

type markdownWriter struct {
	*view
	out     *bytes.Buffer
	escaper *strings.Replacer
}

func markdownHeading(status report.Status) string {
	mark := "❌"
	if status == report.StatusPassed {
		mark = "✅"
	}
	return "## " + mark + " Policy check " + strings.ToLower(headlineOf(status))
}

func writeMarkdown(out *bytes.Buffer, v *view) error {
	m := &markdownWriter{view: v, out: out, escaper: markdownEscaper()}
	put(out, markdownHeading(v.Status), "\n\n", enclosed("**", v.tally(), "**\n\n"))
	for _, line := range v.coverage() {
		put(out, m.text(line), "\n\n")
	}
	markdownList(m, "Errors that kept the check from finishing", true, errorsEnd, v.remarks(v.Diagnostics), remark.line)
	m.issues()
	m.waived()
	causes := byCause(report.PointersTo(v.Unknowns))
	markdownList(m, "Causes of unknowns", blockingUnknowns(v.Report) > 0, unknownsEnd, causes, v.causeSentence)
	markdownList(m, "Notes", true, notesEnd, v.remarks(v.Notes), remark.line)
	return nil
}

// waived lists a few waived issues, and leaves many to the tally.
func (m *markdownWriter) waived() {
	if m.manyWaived() {
		return
	}
	var waived []entry
	for _, same := range byWaiver(m.Waived) {
		waived = append(waived, m.entries(same)...)
	}
	markdownList(m, "Places with waived issues", false, waivedEnd, waived, func(e entry) string {
		return "`" + e.Rule + "`: " + e.line() + ": " + justification(e.Issue)
	})
}

func markdownEscaper() *strings.Replacer {
	// GitHub finds mentions and references after it has read the escapes, so a zero-width space must break those.
	pairs := []string{"@", "@&#8203;", "#", `\#&#8203;`, "://", `\://`, "www.", `www\.`, "<", "&lt;", ">", "&gt;", "&", "&amp;"}
	for _, special := range "\\`*_[]|~$" {
		pairs = append(pairs, string(special), `\`+string(special))
	}
	return strings.NewReplacer(pairs...)
}

// text escapes a text, which may also start a line or a list item. What stands between backticks stays code.
func (m *markdownWriter) text(text string) (escaped string) {
	for _, each := range phrasesOf(shorten(strings.TrimSpace(text), lineBytes)) {
		switch {
		case !each.Code:
			escaped += m.escaper.Replace(Printable(each.Text))
		case strings.HasSuffix(escaped, "`"): // Backticks that touch would count as one longer run.
			escaped += " " + codeSpan(each.Text)
		default:
			escaped += codeSpan(each.Text)
		}
	}
	if rest := strings.TrimLeft(escaped, "0123456789"); rest != "" && strings.ContainsRune("-+=.)", rune(rest[0])) {
		return strings.TrimSuffix(escaped, rest) + `\` + rest
	}
	return escaped
}

func codeSpan(text string) string {
	text = Printable(shorten(text, lineBytes))
	if !strings.Contains(text, "`") {
		return enclosed("`", text, "`")
	}
	fence := fenceFor(text, 1)
	return fence + " " + text + " " + fence
}

// fenceFor returns a run of backticks that text cannot close.
func fenceFor(text string, shortest int) string {
	run := 0
	for _, c := range text {
		if run++; c != '`' {
			run = 0
		}
		shortest = max(shortest, run+1)
	}
	return strings.Repeat("`", shortest)
}

// putWithin writes a piece unless the output would then pass its end.
func (m *markdownWriter) putWithin(end int, piece string) bool {
	fits := m.out.Len()+len(piece) <= end
	if fits {
		put(m.out, piece)
	}
	return fits
}

func markdownList[T any](m *markdownWriter, title string, open bool, end int, items []T, line func(T) string) {
	if len(items) == 0 {
		return
	}
	tag, most := "<details>", min(len(items), foldedItems)
	if open {
		tag, most = "<details open>", len(items)
	}
	put(m.out, tag, "<summary>", title, " (", number(len(items)), ")</summary>\n\n")
	shown := 0
	for shown < most && m.putWithin(end, "- "+m.text(line(items[shown]))+"\n") {
		shown++
	}
	put(m.out, enclosed("- *", leftOut(len(items), shown, "item"), "*\n"), "\n</details>\n\n")
}

func (m *markdownWriter) issues() {
	accounted, few := 0, len(m.entries(report.PointersTo(m.Issues))) <= quotedEntries
	for _, same := range byRule(m.Issues) {
		if !m.putWithin(issuesEnd, m.heading(same)) {
			break
		}
		shown := 0
		for i, e := range first(m.entries(same), entriesPerRule) {
			if !m.putWithin(issuesEnd, m.entry(e, few || i == 0)) {
				break
			}
			shown += len(e.issues)
		}
		put(m.out, enclosed("- *", leftOut(len(same), shown, "issue"), "*\n"), "\n")
		accounted += len(same)
	}
	put(m.out, enclosed("*", leftOut(m.totalIssues(), accounted, "issue"), "*\n\n"))
}

func (m *markdownWriter) heading(issues []*report.Issue) string {
	severity, rule := issues[0].Severity, m.rules[issues[0].Rule]
	heading := "### " + [...]string{"🔴", "🟡", "🔵"}[severity.Rank()] + " " + codeSpan(issues[0].Rule) +
		": " + counted(len(issues), severityName(severity)) + "\n\n"
	advice := enclosed("**Remedy:** ", m.text(unwrapped(rule.Remedy)), " ")
	if links := webLinks(rule); len(links) > 0 {
		advice += "[Learn more](<" + links[0] + ">)"
	}
	about := enclosed("**Rule:** ", m.text(unwrapped(cmp.Or(rule.Title, rule.Description))), "") +
		enclosed(" (", codeSpan(strings.Join(rule.Controls, ", ")), ")")
	return heading + enclosed("", strings.TrimSpace(about), "\n\n") + enclosed("", strings.TrimSpace(advice), "\n\n")
}

func codeBlock(indent string, source excerpt) string {
	code := ""
	for _, line := range source {
		code += indent + line.text() + "\n"
	}
	fence := fenceFor(code, len("```"))
	return enclosed(indent+fence+"hcl\n", code, indent+fence+"\n")
}

func (m *markdownWriter) entry(e entry, quote bool) string {
	at, source := e.at, excerpt(nil)
	if e.own != nil {
		at = e.own.place
	}
	messages := e.byMessage()
	item := "- " + enclosed("", codeSpan(e.Node), " ") + enclosed("", codeSpan(at.String()), ": ") + m.text(e.Message) +
		enclosed(" (", codeSpan(instancesOf(messages[0]...)), ")") + "\n"
	if quote {
		if source = m.quote(at, m.topic(e)); len(source) == 0 {
			source = m.quote(e.at, m.topic(e))
		}
	}
	item += codeBlock("  ", source)
	detail := func(name, text string) { item += enclosed("  - "+name, text, "\n") }
	roots := rootsWithEnvironments(e.issues)
	if count := e.count(); count != "" {
		detail("", "**"+count+"**"+enclosed(": ", codeSpan(someOf(roots, 0)), ""))
	} else if len(roots) > 0 && roots[0] != path.Dir(at.shown().Filename) {
		detail("in ", codeSpan(roots[0]))
	}
	for _, same := range first(messages, shownMessages)[1:] {
		detail("also: ", m.text(otherMessage(e, same)))
	}
	detail("", leftOut(len(messages), shownMessages, "message"))
	if e.own != nil {
		detail("", m.text(e.own.description)+" reaches "+codeSpan(e.at.String()))
	}
	origins := m.originsOf(e)
	cause, inDocument := m.causeInDocument(e)
	for _, each := range first(origins, shownOrigins) {
		detail("from ", m.text(each.description)+enclosed(" at ", codeSpan(each.String()), ""))
		if quote && inDocument && each.Range == cause.Range {
			item += codeBlock("    ", m.quote(each.place, ""))
		}
	}
	detail("", leftOut(len(origins), shownOrigins, "place"))
	return item
}
