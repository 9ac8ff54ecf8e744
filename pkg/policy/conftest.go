package policy

import (
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

// findPlanRules fills in planRules, and returns an error for each namespace that was asked for and has none.
func (s *Set) findPlanRules() (diagnostics diag.List) {
	var checks, candidates []*ast.Rule
	for rule := range regocode.Definitions(s.compiler.Modules) {
		if regocode.IsCheck(rule) {
			checks = append(checks, rule)
		} else if regocode.HasConftestForm(rule) {
			candidates = append(candidates, rule)
		}
	}
	program := s.program()
	libraries := sync.OnceValue(func() regocode.Names { return program.Libraries(program.WithDependencies(checks...)) })
	namespaces, matched, offered := s.options.Namespaces, regocode.Names{}, regocode.Names{}
	if len(namespaces) == 0 {
		namespaces = []string{regocode.DefaultNamespace}
	}
	for _, rule := range candidates {
		namespace := regocode.PackageName(rule.Module)
		offered[namespace] = true
		for _, pattern := range namespaces {
			if matches, _ := path.Match(pattern, namespace); matches && !libraries()[namespace] && !program.ReadsConfiguration(rule) {
				matched[pattern], s.planRules[regocode.PlanRuleName(rule)] = true, rule.Ref().GroundPrefix()
			}
		}
	}
	for _, pattern := range s.options.Namespaces {
		if !matched[pattern] && pattern != regocode.RulePackage {
			diagnostics = append(diagnostics, diag.Errorf(diag.Setting, diag.Range{},
				"the namespace %s has no deny, violation or warn rule in conftest's style%s",
				pattern, suggest.Hint(pattern, slices.DeleteFunc(slices.Collect(maps.Keys(offered)), func(n string) bool { return n == pattern }))))
		}
	}
	return diagnostics
}
