package policy

import (
	"cmp"
	"context"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regopack"
)

// Evaluate runs each rule in each module instance, or once on the plan if it is in conftest's style. When ctx ends it
// returns at once, with what it has and a diagnostic that names the rule that was running.
func (s *Set) Evaluate(ctx context.Context, rules []Rule, root Root, hooks Hooks) (results Results) {
	var own, packed, onPlan group
	var needed []*regopack.Definition
	var relevant map[string][]*regopack.Definition
	if s.baseline != nil {
		relevant = s.baseline.about(root.Types)
	}
	for i, rule := range rules {
		switch {
		case rule.OnPlan:
			onPlan.add(i, rule)
		case s.baseline == nil || !s.baseline.rules[rule.Name]:
			own.add(i, rule)
		case len(relevant[rule.Name]) > 0:
			packed.add(i, rule)
			needed = append(needed, relevant[rule.Name]...)
		}
	}
	results.Notes = s.optionalInputs.Missing(own.rules, root.Input, root.Plan != nil)
	own.run(ctx, &results, func() Results { return s.evaluateInModules(ctx, own.rules, root, hooks) })
	packed.run(ctx, &results, func() Results {
		set, err := await(ctx, func() (*Set, error) { return s.baseline.setWith(ctx, needed, root.Types, hooks.Trace != nil) })
		if ctx.Err() != nil {
			return Results{Diagnostics: diag.List{interruption("loading the policies", context.Cause(ctx))}}
		} else if err != nil {
			return Results{Diagnostics: diag.From(diag.Internal, err)}
		}
		return set.evaluateInModules(ctx, packed.rules, root, hooks)
	})
	onPlan.run(ctx, &results, func() Results { return s.evaluateOnPlan(ctx, onPlan.rules, root, hooks) })
	if len(own.rules) < len(rules) && len(own.rules)+len(onPlan.rules) > 0 {
		slices.SortStableFunc(results.Issues, func(a, b Issue) int { return cmp.Or(a.Module-b.Module, a.Rule-b.Rule) })
	}
	return results
}

// group is rules that are evaluated together, with their indexes among all rules.
type group struct {
	rules   []Rule
	indexes []int
}

func (g *group) add(index int, rule Rule) {
	g.rules, g.indexes = append(g.rules, rule), append(g.indexes, index)
}

// run adds the group's results to all. Once ctx has ended, it starts only if no group has said so.
func (g *group) run(ctx context.Context, all *Results, evaluate func() Results) {
	if len(g.rules) == 0 || ctx.Err() != nil && len(all.Diagnostics) > 0 {
		return
	}
	results := evaluate()
	all.Issues = slices.Grow(all.Issues, len(results.Issues))
	for _, issue := range results.Issues {
		issue.Rule = g.indexes[issue.Rule]
		all.Issues = append(all.Issues, issue)
	}
	for _, need := range results.Needs {
		need.Rule = g.indexes[need.Rule]
		all.Needs = append(all.Needs, need)
	}
	all.Diagnostics, all.Notes = append(all.Diagnostics, results.Diagnostics...), append(all.Notes, results.Notes...)
}
