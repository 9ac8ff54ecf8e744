package scan

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/builtins"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// issuePlace is where an issue is, in the evaluator's terms.
type issuePlace struct {
	builtins.Place
	module *tfeval.Module
}

// issuesOf gives each issue to the module instance and the block of its range.
func (c *check) issuesOf(rules []policy.Rule, results policy.Results) []report.Issue {
	issues, places := make([]report.Issue, 0, len(results.Issues)), make([]issuePlace, 0, len(results.Issues))
	schemas := map[string][]*builtins.Schema{}
	for _, need := range results.Needs {
		if schema, is := need.What.(*builtins.Schema); is {
			name := rules[need.Rule].Name
			schemas[name] = append(schemas[name], schema)
		}
	}
	byAddress, malformed := tfeval.ByAddress(c.modules), map[int]bool{}
	planned := planPlaces{modules: byAddress, plan: c.plan}
	for _, each := range results.Issues {
		rule, module := rules[each.Rule], c.modules[each.Module]
		at, err := builtins.ParseRange(each.Range)
		if rule.OnPlan {
			at, module = planned.of(each)
			err = nil
		}
		if err != nil && !malformed[each.Rule] {
			malformed[each.Rule] = true
			c.addDiagnostics(diag.Errorf(diag.Policy, diag.At(rule.File, rule.Line, 0),
				"%s gives an issue that has no place: %w", rule.Name, err))
		}
		if named := byAddress[at.Module]; at.HasModule && named != nil {
			module = named
		}
		if at.Empty() && at.Range == module.Range() {
			// "Must have a backend" and its like are said of the deployment, not of each child.
			if module.Address != "" && rule.Scope != "all" {
				continue
			}
		} else if at.Address == "" {
			at.Address = module.AddressAt(at.Range)
		}
		issue := report.Issue{
			Rule: rule.Name, Severity: report.Severity(rule.Severity), Message: each.Message,
			Range: diag.RangeOf(at.Range), Module: module.Address,
		}
		if at.Address != "" {
			issue.Addresses = []string{at.Address}
		}
		issues, places = append(issues, issue), append(places, issuePlace{at, module})
	}
	c.addOrigins(issues, places, schemas)
	return issues
}

// addOrigins does nothing once the check has ended, since a rule that ran out of time may still be using the evaluator.
func (c *check) addOrigins(issues []report.Issue, places []issuePlace, schemasByRule map[string][]*builtins.Schema) {
	if len(issues) == 0 || c.ctx.Err() != nil {
		return
	}
	origins := make([][]report.Origin, len(places))
	finished := c.readModule(func() {
		for i, at := range places {
			origins[i] = c.originsOf(at, schemasByRule[issues[i].Rule])
		}
	})
	for i := 0; finished && i < len(issues); i++ {
		issues[i].Origins = origins[i]
	}
}

// originsOf traces an issue about a whole block from the attributes that the schemas of its own rule name.
func (c *check) originsOf(at issuePlace, schemas []*builtins.Schema) (origins []report.Origin) {
	asked := func(name string) bool {
		return slices.ContainsFunc(schemas, func(schema *builtins.Schema) bool { return schema.Names(name) })
	}
	for _, origin := range at.module.Origins(at.Address, at.Range, asked) {
		if origin.Range.Filename != "" {
			origins = append(origins, report.Origin{Description: origin.Description, Range: diag.RangeOf(origin.Range)})
		}
		origins = append(origins, c.request.Module.Origins[origin.Variable]...)
	}
	if at.module.Address == "" {
		return origins
	}
	// The child may be someone else's code, so the reader is always led to a line of the root module.
	root := c.modules[0].Config
	isInRoot := func(origin report.Origin) bool {
		return root.Enclosing(hcl.Range{Filename: origin.Range.Filename, Start: hcl.Pos(origin.Range.Start)}) != nil
	}
	if call := at.module.RootCall(); !slices.ContainsFunc(origins, isInRoot) {
		origins = append(origins, report.Origin{Description: "the call of " + call.Address, Range: diag.RangeOf(call.DefRange)})
	}
	return origins
}
