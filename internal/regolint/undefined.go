package regolint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

// findUndefinedData looks for documents that rules read and nothing defines. Rego takes those for undefined, which suits
// optional data and hides a misspelt name, so each gets a note. A rule that only re-exports one can never fire, and is an error.
func (r *review) findUndefinedData() (diagnostics diag.List) {
	var used map[*ast.Rule]bool
	told := regocode.Names{}
	for rule := range regocode.Definitions(r.Compiler.Modules) {
		ast.WalkRefs(rule, func(ref ast.Ref) bool {
			reason := r.whyUndefined(ref, r.Data)
			if reason == "" {
				return false
			}
			if used == nil {
				all := slices.Collect(regocode.Definitions(r.Compiler.Modules))
				used = r.WithDependencies(slices.DeleteFunc(all, func(each *ast.Rule) bool {
					return !regocode.IsCheck(each) && !r.IsPlanRule(each)
				})...)
			}
			if regocode.IsCheck(rule) && reexports(rule) {
				diagnostics = append(diagnostics,
					regocode.ErrorAt(rule.Location, "the rule %s takes its issues from nowhere: %s", regocode.RuleName(rule), reason))
			} else if (used[rule] || regocode.IsCheck(rule)) && !told[reason] {
				told[reason] = true
				r.Notes = append(r.Notes, regocode.ErrorAt(rule.Location, "%s reads what is always undefined: %s", regocode.RuleName(rule), reason))
			}
			return false
		})
	}
	return diagnostics
}

// reexports knows the compiled forms of `deny_x := data.lib.y` and `deny_x contains issue if some issue in data.lib.y`:
// the head is a variable, and the body binds it with one reference.
func reexports(rule *ast.Rule) bool {
	_, isVariable := cmp.Or(rule.Head.Value, rule.Head.Key).Value.(ast.Var)
	body := slices.DeleteFunc(slices.Clone(rule.Body), func(expr *ast.Expr) bool {
		term, is := expr.Terms.(*ast.Term)
		return is && term.Value.Compare(ast.Boolean(true)) == 0
	})
	if !isVariable || rule.Else != nil || len(body) != 1 || len(body[0].With) > 0 {
		return false
	}
	term, isTerm := body[0].Terms.(*ast.Term)
	if !isTerm && !body[0].IsEquality() {
		return false
	} else if !isTerm {
		term = body[0].Operand(1)
	}
	_, isRef := term.Value.(ast.Ref)
	return isRef
}

// whyUndefined says at which step a reference to data leaves all rules and data files behind, and is "" if it does not.
func (r *review) whyUndefined(ref ast.Ref, data ast.Object) string {
	if !ref[0].Equal(ast.DefaultRootDocument) || len(ref) > 1 && ref[1].Value == ast.String(regocode.ConftestDocument) {
		return ""
	}
	rules := r.Compiler.RuleTree.Child(ref[0].Value)
	for i, step := range ref[1:] {
		name, isName := step.Value.(ast.String)
		if !isName || rules != nil && len(rules.Values) > 0 {
			break
		}
		var nextRules *ast.TreeNode
		var nextData *ast.Term
		if rules != nil {
			nextRules = rules.Child(name)
		}
		if data != nil {
			nextData = data.Get(step)
		}
		if nextRules == nil && nextData == nil {
			return fmt.Sprintf("no policy or data file defines %v%s",
				ref[:i+2], suggest.Hint(string(name), regocode.MembersOf(rules, data)))
		}
		if rules, data = nextRules, nil; nextData != nil {
			if data, _ = nextData.Value.(ast.Object); data == nil {
				break
			}
		}
	}
	return ""
}
