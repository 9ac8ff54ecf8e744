package regolint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

// inputRead is a read of a part of input.
type inputRead struct {
	path regocode.DataPath
	at   *ast.Location
	// hasFallback is true if the policy says what holds where that part is missing.
	hasFallback bool
}

// OptionalInputs holds, by the name of a rule, what it reads of the parts of input that a check may lack.
type OptionalInputs map[string][]inputRead

func inputMembers() []string {
	return []string{"deployment", "module", "parameters", regocode.PlanInput}
}

// planMembers lists the keys of what terraform show -json prints for a plan.
func planMembers() []string {
	return strings.Fields(`action_invocations applyable checks complete configuration deferred_changes errored format_version
		output_changes planned_values prior_state relevant_attributes resource_changes resource_drift terraform_version timestamp variables`)
}

// reviewInputs takes the reads of each definition. It returns an error for each that can never succeed, and keeps those
// that depend on the check.
func (r *review) reviewInputs(direct map[*ast.Rule][]inputRead) (diagnostics diag.List) {
	if len(direct) == 0 {
		return nil
	}
	r.Inputs = OptionalInputs{}
	var foreign diag.List
	told, readsPlan, reached := regocode.Names{}, false, map[*ast.Rule][]inputRead{}
	for rule := range regocode.Definitions(r.Compiler.Modules) {
		onPlan := r.IsPlanRule(rule)
		if !onPlan && !regocode.IsCheck(rule) {
			continue
		}
		for _, read := range r.inputsReached(rule, direct, reached) {
			name, part := regocode.RuleName(rule), "input."+read.path[0]
			switch reason := whyNeverThere(read.path); {
			case onPlan && slices.Contains(planMembers(), read.path[0]):
				readsPlan = true
			case onPlan && !told[part]:
				told[part] = true
				foreign = append(foreign, regocode.ErrorAt(read.at, "%s reads %s, which a plan does not have%s",
					regocode.PlanRuleName(rule), part, suggest.Hint(read.path[0], planMembers())))
			case onPlan:
			case reason == "":
				r.Inputs[name] = append(r.Inputs[name], read)
			case !told[name+reason]:
				told[name+reason] = true
				diagnostics = append(diagnostics, regocode.ErrorAt(read.at, "the rule %s reads %s", name, reason))
			}
		}
	}
	// One folder may hold conftest's policies for plans and for other files. If none is for plans, all would pass unseen.
	if !readsPlan {
		return append(diagnostics, foreign...)
	}
	r.Notes = append(r.Notes, foreign...)
	return diagnostics
}

// inputsReached returns the reads of a definition and of its helpers, unless it gives those another input.
func (r *review) inputsReached(rule *ast.Rule, direct, reached map[*ast.Rule][]inputRead) []inputRead {
	if reads, isKnown := reached[rule]; isKnown {
		return reads
	}
	reads, replacesInput := slices.Clone(direct[rule]), false
	ast.WalkWiths(rule, func(with *ast.With) bool {
		replacesInput = replacesInput || strings.HasPrefix(with.Target.String(), "input")
		return false
	})
	for branch := rule; branch != nil && !replacesInput; branch = branch.Else {
		for helper := range r.Compiler.Graph.Dependencies(branch) {
			reads = append(reads, r.inputsReached(helper.(*ast.Rule), direct, reached)...)
		}
	}
	if slices.ContainsFunc(r.Compiler.GetRulesExact(rule.Ref().GroundPrefix()), func(each *ast.Rule) bool { return each.Default }) {
		for i := range reads {
			reads[i].hasFallback = true
		}
	}
	order := func(a, b inputRead) int { return cmp.Or(a.at.Compare(b.at), slices.Compare(a.path, b.path)) }
	slices.SortStableFunc(reads, order)
	reached[rule] = slices.CompactFunc(reads, func(a, b inputRead) bool { return order(a, b) == 0 && a.hasFallback == b.hasFallback })
	return reached[rule]
}

// whyNeverThere is "" for a part of input that a rule of package tflint may find.
func whyNeverThere(path regocode.DataPath) string {
	known, depth := inputMembers(), 0
	if len(path) > 1 && path[0] == "module" {
		known, depth = []string{"address", "root", "source"}, 1
	} else if len(path) > 1 && path[0] == regocode.PlanInput {
		known, depth = planMembers(), 1
	}
	if slices.Contains(known, path[depth]) {
		return ""
	}
	hint := cmp.Or(suggest.Hint(path[depth], known), "; there are only "+strings.Join(known, ", "))
	if depth == 0 && slices.Contains(planMembers(), path[0]) {
		hint = "; read the plan as input.plan, or leave a policy in conftest's style to run by itself, with --plan"
	}
	return "input." + path[:depth+1].String() + ", which never exists" + hint
}

// Missing names the rules that read a parameter, a fact of the deployment or a plan that the check was not given.
// Those may be optional, so each gets a note.
func (o OptionalInputs) Missing(rules []regocode.Rule, input ast.Object, hasPlan bool) (notes diag.List) {
	var missing []string
	readers, first := map[string][]string{}, map[string]inputRead{}
	for _, rule := range rules {
		for _, read := range o[rule.Name] {
			what := read.whatLacks(input, hasPlan)
			if what == "" {
				continue
			}
			if readers[what] == nil {
				missing, first[what] = append(missing, what), read
			}
			if known := readers[what]; len(known) == 0 || known[len(known)-1] != rule.Name {
				readers[what] = append(known, rule.Name)
			}
		}
	}
	for _, what := range missing {
		notes = append(notes, regocode.ErrorAt(first[what].at, "the %s may find nothing without %s", regocode.RuleList(readers[what]), what))
	}
	return notes
}

// whatLacks is "" if a read finds something, or if the policy allows for it to be missing and nothing like it was given.
func (read inputRead) whatLacks(given ast.Object, hasPlan bool) string {
	if read.path[0] == regocode.PlanInput && !hasPlan && !read.hasFallback {
		return "input.plan, as the check has no plan"
	}
	for depth, step := range read.path {
		if given == nil || depth == 0 && (step == regocode.PlanInput || step == "module") {
			break
		}
		member := given.Get(ast.StringTerm(step))
		if member != nil {
			given, _ = member.Value.(ast.Object)
			continue
		}
		if hint := suggest.Closest(step, regocode.MembersOf(nil, given)); hint != "" {
			return "input." + read.path[:depth+1].String() + ", which was not given; the nearest that was given is " + hint
		} else if !read.hasFallback {
			return "input." + read.path[:depth+1].String() + ", which was not given"
		}
		break
	}
	return ""
}
