package policy

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// Rule is a check: all the definitions of one name, with what their METADATA says.
type Rule = regocode.Rule

// Rules lists the rules by name.
func (s *Set) Rules() []Rule {
	return slices.Clone(s.rules)
}

func (s *Set) listRules() (rules []Rule) {
	parts := map[string][]*ast.Rule{}
	for definition := range regocode.Definitions(s.modules) {
		if regocode.IsCheck(definition) {
			parts[regocode.RuleName(definition)] = append(parts[regocode.RuleName(definition)], definition)
		} else if s.program().IsPlanRule(definition) {
			parts[regocode.PlanRuleName(definition)] = append(parts[regocode.PlanRuleName(definition)], definition)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		first := parts[name][0]
		rule := Rule{
			Name: name, Severity: regocode.Severity(name), OnPlan: !regocode.IsCheck(first),
			File: first.Location.File, Line: first.Location.Row,
		}
		if rule.OnPlan {
			rule.Severity = regocode.ConftestSeverity(regocode.RuleName(first))
		}
		for _, definition := range parts[name] {
			for _, block := range definition.Annotations {
				// Under conftest the definitions of deny are unrelated, so the title of one would not fit the others.
				if !rule.OnPlan || len(parts[name]) == 1 || block.Scope == "document" {
					more, notes := regocode.Describe(name, block)
					rule.Complete(more)
					s.notes = append(s.notes, notes...)
				}
			}
		}
		rules = append(rules, rule)
	}
	return rules
}
