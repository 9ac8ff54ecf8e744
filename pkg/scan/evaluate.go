package scan

import (
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"

	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplan"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// evaluate runs the rules, and adds to the report their issues, their errors and the unknowns that they needed.
func (c *check) evaluate(policies *policy.Set, rules []policy.Rule) {
	run := func(rules []policy.Rule, hooks policy.Hooks) []report.Issue {
		results := policies.Evaluate(c.ctx, rules, c.policyRoot(c.modules), hooks)
		c.note(results.Notes...)
		c.addDiagnostics(results.Diagnostics...)
		c.addUnknowns(rules, results.Needs)
		return c.issuesOf(rules, results)
	}
	evaluator, issues := c.evaluator.Load(), run(rules, c.hooks())
	// Once the check has ended, a rule that ran out of time may still be using the evaluator.
	if c.ctx.Err() == nil && evaluator.PreferPlan() {
		rules := slices.DeleteFunc(slices.Clone(rules), func(rule policy.Rule) bool { return rule.OnPlan })
		issues = append(issues, c.onlyInPlan(run(rules, policy.Hooks{}), issues)...)
	}
	var assumed []report.Unknown
	if c.ctx.Err() == nil {
		for _, unknown := range evaluator.AssumedVariables() {
			assumed = append(assumed, c.unknownOf(unknown))
		}
	}
	c.update(func(r *report.Report) { r.Issues, r.Unknowns = issues, append(r.Unknowns, assumed...) })
}

// onlyInPlan returns the issues that the plan's values add to those of the configuration, and gives each a note.
// Ranges are not compared, since a nested block that only the plan has is placed on its parent.
func (c *check) onlyInPlan(planned, written []report.Issue) []report.Issue {
	key := func(issue report.Issue) [4]string {
		return [...]string{issue.Rule, issue.Module, strings.Join(issue.Addresses, ","), issue.Message}
	}
	found := map[[4]string]bool{}
	for _, issue := range written {
		found[key(issue)] = true
	}
	planned = slices.DeleteFunc(planned, func(issue report.Issue) bool { return found[key(issue)] })
	for _, issue := range planned {
		c.note(diag.Errorf(diag.Plan, issue.Range, "the issue of %s is in a value of the plan that differs from the configuration; "+
			"if the code has changed since the plan was made, plan again", issue.Rule))
	}
	return planned
}

// policyRoot is what rules see of the check.
func (c *check) policyRoot(instances modules) policy.Root {
	root := policy.Root{
		Modules: make([]policy.Module, len(instances)),
		Input: ast.NewObject(
			c.document("parameters", c.request.Policies.Parameters), c.document("deployment", c.request.Policies.Deployment)),
		Library: c.checker.builtins.NewLibrary(c.evaluator.Load(), c.request.Limits, c.secrets.AddSensitive),
		Types:   declaredTypes(instances),
		Plan:    c.policyPlan(),
	}
	for i, instance := range instances {
		root.Modules[i] = policy.Module{Address: instance.Address, Source: instance.Source}
	}
	return root
}

func (c *check) document(name string, given map[string]any) [2]*ast.Term {
	value, err := ast.InterfaceToValue(given)
	if err != nil {
		c.fail(diag.Setting, fmt.Errorf("input.%s is not JSON: %w", name, err))
		value = ast.NewObject()
	}
	return ast.Item(ast.StringTerm(name), ast.NewTerm(value))
}

// moduleAt returns the index of the module instance at an address, or -1.
func (c *check) moduleAt(address string) int {
	var addresses []string
	for i, module := range c.modules {
		if module.Address == address {
			return i
		}
		addresses = append(addresses, module.Address)
	}
	if len(addresses) > 0 {
		c.fail(diag.Setting, fmt.Errorf("there is no module instance %s%s", address, suggest.Hint(address, addresses[1:])))
	}
	return -1
}

// declaredTypes returns the types of the resources and data sources in some module instances.
func declaredTypes(instances modules) map[string]bool {
	types := map[string]bool{}
	for _, m := range tfeval.OnePerConfig(instances) {
		for _, kind := range [...]string{tfconfig.Resource, tfconfig.Data, tfconfig.Ephemeral} {
			for _, block := range m.Config.Blocks(kind, tfconfig.AnyType) {
				types[block.Labels[0]] = true
			}
		}
	}
	return types
}

// policyPlan returns the request's plan as policies see it, or nil.
func (c *check) policyPlan() *policy.Plan {
	plan := c.request.Module.Plan
	if plan == nil {
		return nil
	}
	return &policy.Plan{Path: filepath.ToSlash(c.absolute(plan.Name)), Document: sync.OnceValue(func() *ast.Term {
		text, err := tfplan.Text(plan.JSON)
		var value ast.Value
		if err == nil {
			value, err = ast.ValueFromReader(bytes.NewReader(text))
		}
		if c.fail(diag.Plan, err); err != nil {
			return ast.ObjectTerm()
		}
		return ast.NewTerm(value)
	})}
}
