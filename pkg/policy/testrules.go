package policy

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// A check runs a rule once or twice, and unites the issues. A test reads a rule in the middle of its own query, so there
// each rule is renamed, and this stands in for it. Each `with` makes OPA compute the helpers anew, as that run sees them.
const standIn = `
%[1]s := __unite_runs__(
	[value | __start_run__(false); value := data.tflint.__%[1]s__ with data.__run__ as 1],
	[value | __start_run__(true); value := data.tflint.__%[1]s__ with data.__run__ as 2],
)`

const (
	standInFile = "__stand_ins_test.rego"
	startRun    = "__start_run__"
	uniteRuns   = "__unite_runs__"
)

// withStandIns returns the modules with a standIn for each rule. It changes none of those given.
func withStandIns(modules map[string]*ast.Module) (map[string]*ast.Module, error) {
	changed, source, seen := maps.Clone(modules), []string{"package " + regocode.RulePackage}, map[string]bool{}
	for file, module := range modules {
		if regocode.PackageName(module) != regocode.RulePackage {
			continue
		}
		changed[file] = module.Copy()
		for _, rule := range changed[file].Rules {
			if !regocode.IsCheck(rule) {
				continue
			}
			name := regocode.RuleName(rule)
			if !seen[name] {
				seen[name], source = true, append(source, fmt.Sprintf(standIn, name))
			}
			for hidden := ast.Var("__" + name + "__"); rule != nil; rule = rule.Else {
				rule.Head.Name, rule.Head.Reference = hidden, ast.Ref{ast.NewTerm(hidden)}
			}
		}
	}
	var err error
	changed[standInFile], err = ast.ParseModule(standInFile, strings.Join(source, ""))
	return changed, err
}

// restoreNames mends the paths that rego.metadata.chain gives, which the compiler has taken from the renamed rules.
func restoreNames(compiled map[string]*ast.Module) {
	for rule := range regocode.Definitions(compiled) {
		hidden := regocode.RuleName(rule)
		if name := strings.TrimSuffix(strings.TrimPrefix(hidden, "__"), "__"); hidden == "__"+name+"__" && regocode.Severity(name) != "" {
			_, _ = ast.Transform(ast.NewGenericTransformer(func(node any) (any, error) { // The transformer gives no error.
				if node == ast.String(hidden) {
					return ast.String(name), nil
				}
				return node, nil
			}), rule.Body)
		}
	}
}

func standInFunctions() map[string]*ast.Builtin {
	return map[string]*ast.Builtin{
		startRun:  {Name: startRun, Decl: types.NewFunction(types.Args(types.B), types.B)},
		uniteRuns: {Name: uniteRuns, Decl: types.NewFunction(types.Args(types.A, types.A), types.A)},
	}
}

// ruleReads follows the reads of rules within one run of a test.
type ruleReads struct {
	// count numbers the reads from 1, and depth is above 1 where one rule reads another.
	count, depth int
	// secondOnly holds the reads whose first run has met a conflict. The number 0 stands for the test's own expressions.
	secondOnly map[int]bool
	// outer is the test's own Run, which is set aside during a read. printed is the size of the output after the first run.
	outer   Run
	printed int
}

// startRun reports whether the first or the second run of a rule takes place.
func (r *testRun) startRun(_ context.Context, operands []*ast.Term) (*ast.Term, error) {
	second := operands[0].Value == ast.Boolean(true)
	if !second {
		r.depth++
	}
	if r.depth > 1 {
		return ast.InternedTerm(!second), nil
	}
	if second {
		r.printed, r.run.Second = r.output.Len(), r.secondOnly[r.count] || needsSecondRun(r.run.traitsSince(0), nil)
		return ast.InternedTerm(r.run.Second), nil
	}
	r.count++
	r.outer, *r.run = *r.run, Run{Testing: true}
	return ast.InternedTerm(!r.secondOnly[r.count]), nil
}

// uniteRuns takes, for each of the two runs, a list that holds the rule's value or is empty.
func (r *testRun) uniteRuns(_ context.Context, operands []*ast.Term) (*ast.Term, error) {
	if r.depth--; r.depth == 0 {
		if *r.run = r.outer; !r.secondOnly[r.count] {
			r.output.Truncate(r.printed)
		}
	}
	first, second := operands[0].Get(ast.InternedTerm(0)), operands[1].Get(ast.InternedTerm(0))
	if first == nil {
		return second, nil
	} else if second == nil || ast.IsScalar(first.Value) || first.Equal(second) {
		return first, nil
	}
	issues := ast.NewSet()
	regocode.EachMember(first.Value, issues.Add)
	regocode.EachMember(second.Value, issues.Add)
	if _, isArray := first.Value.(*ast.Array); isArray {
		return ast.ArrayTerm(issues.Slice()...), nil
	}
	return ast.NewTerm(issues), nil
}

// askAgain reports whether the test must be run again. A conflict ends the whole query, so the second run that follows
// from it has to take the place of the first.
func (r *testRun) askAgain() bool {
	read, errors := 0, r.errors()
	if r.depth > 0 {
		read = r.count
	}
	if r.run.Second || read > 0 && !hasConflict(errors) || !needsSecondRun(r.run.traitsSince(0), errors) {
		return false
	}
	r.secondOnly[read] = true
	return true
}
