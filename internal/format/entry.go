package format

import (
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// The most that an entry lists in the text and in Markdown.
const (
	shownMessages = 10
	shownOrigins  = 6
)

// entry is what a reader sees of the issues that one rule finds in one piece of code, in any number of instances,
// roots and environments. The embedded issue is the first of them.
type entry struct {
	*report.Issue
	issues []*report.Issue
	at     place
	// own is the reader's line to change, if the code is someone else's.
	own *origin
}

func (v *view) entries(issues []*report.Issue) (entries []entry) {
	type sameness struct {
		rule     string
		severity report.Severity
		at, own  codeLine
	}
	for _, same := range groupBy(issues, func(i *report.Issue) sameness {
		own, _ := v.lineToChange(i)
		return sameness{i.Rule, i.Severity, v.place(i.Scope(), i.Range).codeLine(), own.codeLine()}
	}) {
		e := entry{Issue: same[0], issues: same, at: v.place(same[0].Scope(), same[0].Range)}
		if own, found := v.lineToChange(e.Issue); found {
			e.own = &own
		}
		entries = append(entries, e)
	}
	return entries
}

// topic is what the rule says of the code, and picks the lines of a block that are worth showing.
func (v *view) topic(e entry) string {
	return e.Rule + "\n" + shorten(e.Message, lineBytes) + "\n" + v.rules[e.Rule].Remedy
}

// snippets shows the reader's own line, if the entry has one, before the code that the rule points at.
func (v *view) snippets(e entry) (snippets []snippet) {
	if e.own != nil {
		snippets = append(snippets, snippet{e.own.String() + enclosed(" (", e.own.description, ")"), v.quote(e.own.place, "")})
	}
	snippets = append(snippets, snippet{e.at.String(), v.quote(e.at, v.topic(e))})
	if cause, found := v.causeInDocument(e); found {
		snippets = append(snippets, snippet{cause.String(), v.quote(cause.place, "")})
	}
	return snippets
}

// causeInDocument returns the line of a policy document that the message repeats, unless the entry starts with it.
func (v *view) causeInDocument(e entry) (cause origin, found bool) {
	for _, each := range v.origins(e.Issue) {
		if each.narrowed && (e.own == nil || e.own.Range != each.Range) {
			return each, true
		}
	}
	return origin{}, false
}

// line sums up an entry in a list.
func (e entry) line() string {
	message, count := shorten(e.Message, lineBytes), e.count()
	if others := len(e.byMessage()) - 1; others > 0 {
		message += ", and " + counted(others, "other message")
	}
	if len(e.issues) == 1 || count == "" {
		return located(e.at, message+enclosed(" (", instancesOf(e.issues...), ")"))
	}
	return enclosed("", e.Node, ": ") + enclosed("", e.at.String(), ": ") + message + " (" + count + ")"
}

// otherMessage gives a further message of an entry, and says where it holds if that is not everywhere.
func otherMessage(e entry, same []*report.Issue) string {
	where := instancesOf(same...)
	if roots := rootsOf(same); len(roots) < len(rootsOf(e.issues)) {
		where = enclosed("", where, " in ") + someOf(roots, 0)
	}
	return shorten(same[0].Message, lineBytes) + enclosed(" (", where, ")")
}

// byMessage returns the issues of each different message.
func (e entry) byMessage() [][]*report.Issue {
	return groupBy(e.issues, func(i *report.Issue) string { return i.Message })
}

// addressesOf returns the instances that have an issue, or its module if it has none.
func addressesOf(issue *report.Issue) []string {
	if len(issue.Addresses) == 0 {
		return []string{issue.Module}
	}
	return issue.Addresses
}

func instancesOf(issues ...*report.Issue) string {
	more := 0
	for _, issue := range issues {
		more += issue.MoreAddresses
	}
	return someOf(distinct(issues, addressesOf), more)
}

func rootsOf(issues []*report.Issue) []string {
	return distinct(issues, func(i *report.Issue) []string { return []string{i.Scope().RootName()} })
}

// rootsWithEnvironments names each root once, as in "stacks/app (production, staging)".
func rootsWithEnvironments(issues []*report.Issue) []string {
	return distinct(groupBy(issues, func(i *report.Issue) string { return i.Root }), func(same []*report.Issue) []string {
		environments := distinct(same, func(i *report.Issue) []string { return []string{i.Environment} })
		return []string{report.Scope{Root: same[0].Root, Environment: someOf(environments, 0)}.RootName()}
	})
}

// count says how widespread the issues are, or nothing if naming their instances says as much.
func (e entry) count() string {
	type instance struct {
		scope   report.Scope
		address string
	}
	instances, more, scopes := map[instance]bool{}, 0, make([]report.Scope, len(e.issues))
	for i, issue := range e.issues {
		more, scopes[i] = more+issue.MoreAddresses, issue.Scope()
		for _, address := range addressesOf(issue) {
			instances[instance{scopes[i], address}] = true
		}
	}
	spread := spreadOf(scopes)
	if len(instances)+more <= shownNames && spread == "" {
		return ""
	}
	return counted(len(instances)+more, "instance") + enclosed(" in ", spread, "")
}

// originsOf lists the origins of an entry but for its own line. The lines that supply each issue come before the steps between.
func (v *view) originsOf(e entry) []origin {
	var suppliers, steps []origin
	for _, issue := range e.issues {
		if origins := v.origins(issue); len(origins) > 0 {
			suppliers, steps = append(suppliers, origins[0]), append(steps, origins[1:]...)
		}
	}
	seen := map[string]bool{}
	if e.own != nil {
		seen[e.own.sentence()] = true
	}
	return slices.DeleteFunc(append(suppliers, steps...), func(o origin) bool {
		repeated := seen[o.sentence()]
		seen[o.sentence()] = true
		return repeated
	})
}
