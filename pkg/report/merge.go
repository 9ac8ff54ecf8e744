package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat"
)

// Merge joins the judged reports of several checks into one with the worst of their statuses, and changes none of them.
// Each report says in its Source which node, root and environment it is of.
// Merging none gives an error, since nothing was checked.
func Merge(reports ...*Report) *Report {
	m := merger{
		Report: &Report{ScopeFiles: map[Scope]map[string]File{}},
		rules:  map[[3]string]bool{}, fingerprints: map[string]bool{},
	}
	for _, r := range reports {
		m.add(*r)
	}
	switch len(reports) {
	case 0:
		m.Diagnostics = []Diagnostic{{Message: "there is no module to check"}}
	case 1:
		m.Source = reports[0].Source
	}
	m.Policies = norepeat.Of(m.Policies)
	sortStable(m.Issues, compareIssues)
	sortStable(m.Waived, compareIssues)
	m.Unknowns = unite(PointersTo(m.Unknowns), compareUnknowns, joinUnknowns)
	if m.staleFingerprints {
		m.Fingerprint()
	}
	m.Settle()
	// A stored report may have lost the entries behind its status.
	for _, r := range reports {
		if r.Status == StatusError || r.Status == StatusFailed && m.Status == StatusPassed {
			m.Status = r.Status
		}
	}
	return m.Report
}

type merger struct {
	*Report
	rules        map[[3]string]bool
	fingerprints map[string]bool
	// staleFingerprints is true once an issue has gained a scope here, or has the fingerprint of another.
	staleFingerprints bool
}

func (m *merger) add(r Report) {
	if issues := PointersTo(r.Issues, r.Waived); r.Source.Node == "" && len(r.Sources) == 0 && len(issues) > 0 {
		r.Source.Node = issues[0].Node
	}
	r.Issues, r.Waived = appendCopy(&m.Issues, r.Issues), appendCopy(&m.Waived, r.Waived)
	r.Diagnostics, r.Notes = appendCopy(&m.Diagnostics, r.Diagnostics), appendCopy(&m.Notes, r.Notes)
	r.Unknowns = appendCopy(&m.Unknowns, r.Unknowns)
	m.staleFingerprints = r.assignScope() || m.staleFingerprints
	for _, issue := range PointersTo(r.Issues, r.Waived) {
		m.staleFingerprints = m.staleFingerprints || m.fingerprints[issue.Fingerprint]
		m.fingerprints[issue.Fingerprint] = true
	}
	for _, rule := range PointersTo(r.Rules) {
		if key := [3]string{rule.Name, rule.Source, string(rule.Severity)}; !m.rules[key] {
			m.rules[key], m.Rules = true, append(m.Rules, *rule)
		}
	}
	m.Policies, m.Settings = append(m.Policies, r.Policies...), cmp.Or(m.Settings, r.Settings)
	if m.Revisions == nil && len(r.Revisions) > 0 {
		m.Revisions = map[string]string{}
	}
	maps.Copy(m.Revisions, r.Revisions)
	m.Summary.Modules += r.Summary.Modules
	m.Summary.Resources += r.Summary.Resources
	m.Sources = append(m.Sources, r.Sources...)
	if len(r.Sources) == 0 && r.Source != (Source{}) {
		m.Sources = append(m.Sources, r.Source)
	}
	for scope, files := range r.ScopeFiles {
		m.addFiles(scope, files)
	}
	m.addFiles(r.Source.Scope(), r.Files)
}

// addFiles keeps the earlier files of a scope, since two sets of policies may have checked one module.
func (m *merger) addFiles(scope Scope, files map[string]File) {
	if earlier := m.ScopeFiles[scope]; len(earlier) > 0 {
		maps.Copy(earlier, files)
	} else if len(files) > 0 {
		m.ScopeFiles[scope] = maps.Clone(files)
	}
}

// appendCopy appends items to a list, and returns the part of the list that holds them.
func appendCopy[T any](list *[]T, items []T) []T {
	*list = append(*list, items...)
	return slices.Clip((*list)[len(*list)-len(items):])
}
