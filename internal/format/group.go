package format

import (
	"cmp"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// compareGravity puts the issues that fail the check first, and then the more severe.
func compareGravity(a, b *report.Issue) int {
	return cmp.Or(trueFirst(a.Blocking, b.Blocking), a.Severity.Rank()-b.Severity.Rank())
}

func worstFirst(issues []report.Issue) []*report.Issue {
	order := report.PointersTo(issues)
	slices.SortStableFunc(order, compareGravity)
	return order
}

// worstGroups puts the groups with the worst issues first, and then those with the most.
func worstGroups(issues []report.Issue, keyOf func(*report.Issue) string) [][]*report.Issue {
	groups := groupBy(worstFirst(issues), keyOf)
	slices.SortStableFunc(groups, func(a, b []*report.Issue) int { return cmp.Or(compareGravity(a[0], b[0]), len(b)-len(a)) })
	return groups
}

// byRule keeps apart the grades that nodes give one rule.
func byRule(issues []report.Issue) [][]*report.Issue { return worstGroups(issues, label) }

// byWaiver groups waived issues by rule and justification.
func byWaiver(waived []report.Issue) [][]*report.Issue {
	return groupBy(report.PointersTo(waived), func(i *report.Issue) [2]string { return [2]string{i.Rule, justification(i)} })
}

// byCause puts skipped modules first, since they hide the most, and then the commonest causes.
// Each skipped module is a group of its own, unless there are too many to read.
func byCause(unknowns []*report.Unknown) [][]*report.Unknown {
	skipped := 0
	for _, u := range unknowns {
		if u.Kind == report.SkippedModule {
			skipped++
		}
	}
	groups := groupBy(unknowns, func(u *report.Unknown) string {
		if u.Kind == report.SkippedModule && skipped > screenful {
			return unknownMessage(u)
		}
		return causeOf([]*report.Unknown{u})
	})
	slices.SortStableFunc(groups, func(a, b []*report.Unknown) int {
		return cmp.Or(trueFirst(anyBlocks(a), anyBlocks(b)),
			trueFirst(a[0].Kind == report.SkippedModule, b[0].Kind == report.SkippedModule), len(b)-len(a))
	})
	return groups
}

func anyBlocks(unknowns []*report.Unknown) bool {
	return slices.ContainsFunc(unknowns, func(u *report.Unknown) bool { return u.Blocking })
}

func blockingUnknowns(r *report.Report) (count int) {
	for i := range r.Unknowns {
		if r.Unknowns[i].Blocking {
			count++
		}
	}
	return count
}

// codeLine is the same for the places of all roots and environments that are one piece of code.
type codeLine struct {
	node, root, filename string
	line, column         int
}

func (p place) codeLine() codeLine {
	line := codeLine{node: p.scope.Node, filename: p.shown().Filename, line: p.Start.Line, column: p.Start.Column}
	if p.Filename != "" && p.file.Path == "" && p.file.Content == nil { // Nothing says that two roots mean the same file.
		line.root = p.scope.Root
	}
	return line
}

// byCodeLine groups the unknowns that say the same of one piece of code.
func (v *view) byCodeLine(unknowns []*report.Unknown) [][]*report.Unknown {
	type sameness struct {
		message string
		at      codeLine
	}
	return groupBy(unknowns, func(u *report.Unknown) sameness {
		return sameness{unknownMessage(u), v.place(u.Scope(), u.Range).codeLine()}
	})
}

// remark is a diagnostic or a note, with all the checks that have it.
type remark struct {
	*report.Diagnostic
	at     place
	scopes []string
	count  int
}

func (v *view) remarks(diagnostics []report.Diagnostic) (remarks []remark) {
	type sameness struct {
		message, detail, node string
		at                    report.Range
	}
	placeOf := func(d *report.Diagnostic) place { return v.place(report.ScopeOf(d), d.Range) }
	for _, same := range groupBy(report.PointersTo(diagnostics), func(d *report.Diagnostic) sameness {
		return sameness{d.Message, d.Detail, d.Node, placeOf(d).shown()}
	}) {
		scopes := distinct(same, func(d *report.Diagnostic) []string { return []string{report.ScopeOf(d).RootName()} })
		remarks = append(remarks, remark{same[0], placeOf(same[0]), scopes, len(same)})
	}
	return remarks
}
