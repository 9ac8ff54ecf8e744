package report

import "slices"

// Judge turns what a check has found into a verdict. It gives each entry the scope of Source, joins equal issues and
// unknowns, decides which of them fail the check, and fills in the fingerprints. It does not apply the gate's waivers.
func (r *Report) Judge(gate Gate) {
	r.assignScope()
	r.Issues = unite(PointersTo(r.Issues), compareIssues, joinIssues)
	r.Unknowns = unite(PointersTo(r.Unknowns), compareUnknowns, joinUnknowns)
	for _, issue := range PointersTo(r.Issues) {
		issue.Blocking = gate.blocks(issue.Severity)
	}
	r.judgeUnknowns(gate)
	r.Fingerprint()
	r.Settle()
}

func (r *Report) judgeUnknowns(gate Gate) {
	// The operator asked to fail on unknowns, so "never" must not switch that off as well.
	if gate.FailOn == Never {
		gate.FailOn = SeverityError
	}
	tolerated := map[string]bool{}
	if gate.FailOnUnknown {
		for _, rule := range PointersTo(r.Rules) {
			tolerated[rule.Name] = !gate.blocks(rule.Severity)
		}
	}
	for _, unknown := range PointersTo(r.Unknowns) {
		// Any rule may have needed a skipped module, or an unknown that names none.
		matters := unknown.Kind == SkippedModule || len(unknown.Rules) == 0 ||
			slices.ContainsFunc(unknown.Rules, func(rule string) bool { return !tolerated[rule] })
		unknown.Blocking = gate.FailOnUnknown && matters
	}
}

// Settle brings Summary and Status up to date, as after a diagnostic has been added or an issue has been waived.
// It leaves Summary.Modules and Summary.Resources alone.
func (r *Report) Settle() {
	r.FormatVersion = FormatVersion
	r.Issues, r.Waived, r.Unknowns, r.Policies = notNil(r.Issues), notNil(r.Waived), notNil(r.Unknowns), notNil(r.Policies)
	r.Diagnostics = unite(PointersTo(r.Diagnostics), compareDiagnostics, joinDiagnostics)
	r.Notes = unite(PointersTo(r.Notes), compareDiagnostics, joinDiagnostics)
	// The checks of a repository share one long list, which is in order already.
	if r.Rules = notNil(r.Rules); !isUnited(r.Rules, compareRules) {
		r.Rules = unite(PointersTo(r.Rules), compareRules, func(equal []*Rule) Rule { return *equal[0] })
	}
	r.Summary = Summary{
		Waived: len(r.Waived), Unknowns: len(r.Unknowns), Diagnostics: len(r.Diagnostics), Notes: len(r.Notes),
		Rules: len(r.Rules), Modules: r.Summary.Modules, Resources: r.Summary.Resources,
	}
	failed := slices.ContainsFunc(r.Unknowns, func(unknown Unknown) bool { return unknown.Blocking })
	byRank := [...]*int{&r.Summary.Errors, &r.Summary.Warnings, &r.Summary.Notices}
	for _, issue := range PointersTo(r.Issues) {
		*byRank[issue.Severity.Rank()]++
		failed = failed || issue.Blocking
	}
	switch {
	case len(r.Diagnostics) > 0:
		r.Status = StatusError
	case failed:
		r.Status = StatusFailed
	default:
		r.Status = StatusPassed
	}
}

// notNil makes an empty list [] in JSON, not null.
func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// isUnited reports whether items are sorted and distinct.
func isUnited[T any](items []T, compare func(a, b *T) int) bool {
	for i := 1; i < len(items); i++ {
		if compare(&items[i-1], &items[i]) >= 0 {
			return false
		}
	}
	return true
}
