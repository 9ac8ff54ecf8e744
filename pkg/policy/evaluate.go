package policy

import (
	"context"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/activity"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// Results is what the rules gave for one root module.
type Results struct {
	// Issues are in the order of module instances and rules.
	Issues      []Issue
	Needs       []Need
	Diagnostics diag.List
	Notes       diag.List
}

// Need is something that a rule needed.
type Need struct {
	// Rule is an index into the rules that Evaluate was given.
	Rule int
	// What is what the Library gave to Run.Need.
	What any
}

// evaluation is one call of Evaluate.
type evaluation struct {
	*session
	rules []ruleState
	// firstRuns and secondRuns are the caches for the two ways to show blocks.
	firstRuns, secondRuns *helperCache

	// mutex guards the rest, which Evaluate reads while a rule that ran out of time may still be running.
	mutex   sync.Mutex
	running *Rule
	results Results
	errors  errorLog
}

type ruleState struct {
	Rule
	index int
	// reusable is an earlier outcome that may hold in other module instances.
	reusable *reusable
	// seen holds the facts that have been taken from the rule's runs.
	seen map[any]bool
}

// outcome is what one rule gave in one module instance.
type outcome struct {
	issues []Issue
	errors diag.List
	record record
}

// evaluateInModules runs each rule in each module instance.
func (s *Set) evaluateInModules(ctx context.Context, rules []Rule, root Root, hooks Hooks) Results {
	session, end := s.begin(ctx, root, hooks)
	defer end()
	e := &evaluation{session: session, rules: make([]ruleState, len(rules))}
	for i, rule := range rules {
		e.rules[i] = ruleState{Rule: rule, index: i, reusable: e.idleElsewhere(rule)}
	}
	return e.await(ctx, func() {
		for module := range root.Modules {
			for i := 0; i < len(rules) && ctx.Err() == nil; i++ {
				e.evaluate(ctx, &e.rules[i], module)
			}
		}
	})
}

// await returns the results when the work or ctx ends.
func (e *evaluation) await(ctx context.Context, work func()) Results {
	_, stopped := await(ctx, func() (any, error) { work(); return nil, nil })
	e.mutex.Lock()
	defer e.mutex.Unlock()
	results := Results{slices.Clip(e.results.Issues), slices.Clip(e.results.Needs), e.errors.diagnostics(), slices.Clip(e.results.Notes)}
	if stopped != nil {
		results.Diagnostics = append(results.Diagnostics, e.interrupted(stopped))
	}
	return results
}

// start names the rule that is about to run, for an interruption and in the trace.
func (e *evaluation) start(ctx context.Context, rule *Rule) {
	e.mutex.Lock()
	e.running = rule
	e.mutex.Unlock()
	activity.Begin(ctx, "evaluating the rule "+rule.Name)
	e.output.traceHeading(rule.Name, e.root.Modules[e.run.Module])
}

func (e *evaluation) evaluate(ctx context.Context, rule *ruleState, module int) {
	if rule.Scope == regocode.ScopeRoot && module > 0 {
		return
	}
	e.run.Module = module
	if earlier := rule.reusable; earlier.holdsIn(e.root.Library, module) {
		if len(earlier.issues) > 0 {
			e.keep(rule, outcome{issues: earlier.issues})
		}
		return
	}
	e.start(ctx, &rule.Rule)
	result := e.runOnce(ctx, rule.Rule, false)
	if needsSecondRun(result.record.traits, result.errors) && ctx.Err() == nil {
		result.addSecondRun(e.runOnce(ctx, rule.Rule, true))
	}
	if ctx.Err() == nil { // Otherwise it stays the running rule, so that the interruption names it.
		e.keep(rule, result)
		e.offerForReuse(rule, result)
	}
}

// sharesWork is false where the work of one rule would show in another: as a hole in a trace, or as the next random number.
func (e *evaluation) sharesWork() bool {
	return e.output.hooks.Trace == nil && !e.drawsRandom
}

func (e *evaluation) runOnce(ctx context.Context, rule Rule, second bool) (result outcome) {
	cache := &e.firstRuns
	if second {
		cache = &e.secondRuns
	}
	if *cache == nil || !e.sharesWork() {
		if *cache = newHelperCache(e.run, e.set.watched); e.sharesWork() {
			(*cache).constants = &e.set.watched.constants
		}
	}
	e.cache, e.run.Second = *cache, second
	e.run.restart()
	path := regocode.PackagePath().Append(ast.StringTerm(rule.Name))
	e.run.Mark(e.set.watched.inputTraits(path))

	var solutions []topdown.QueryResult
	solutions, result.errors = solve(ctx, e.query(valueQuery(path)))
	failed := len(result.errors) > 0
	e.cache.endQuery(failed)
	for _, solution := range solutions {
		result.collect(solution[resultVar].Value)
	}
	if len(solutions) == 0 && failed && ctx.Err() == nil {
		result.collect(e.issuesBeforeError(ctx, path))
	}
	result.record = e.run.since(moment{})
	return result
}

// issuesBeforeError serves a rule whose evaluation an error has ended. It gives the issues that each definition
// finds before it meets the error.
func (e *evaluation) issuesBeforeError(ctx context.Context, rule ast.Ref) ast.Set {
	issues := ast.NewSet()
	e.cache = nil
	for _, definition := range e.set.compiler.GetRulesExact(rule) {
		if definition.Head.RuleKind() != ast.MultiValue {
			continue
		}
		body := append(slices.Clip(definition.Body), ast.Equality.Expr(ast.NewTerm(resultVar), definition.Head.Key))
		_ = recovering(func() error { // The rule's own evaluation has reported the error.
			return e.query(body).WithPrintHook(nil).Iter(ctx, func(solution topdown.QueryResult) error {
				issues.Add(solution[resultVar])
				return nil
			})
		})
	}
	return issues
}

// keep adds an outcome to the results.
func (e *evaluation) keep(rule *ruleState, result outcome) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.running = nil
	e.results.Issues = slices.Grow(e.results.Issues, len(result.issues))
	for _, issue := range result.issues {
		issue.Rule, issue.Module = rule.index, e.run.Module
		e.results.Issues = append(e.results.Issues, issue)
	}
	for _, diagnostic := range result.errors {
		e.errors.add(diagnostic, rule.Rule, e.root.Modules[e.run.Module])
	}
	if rule.seen == nil && len(result.record.facts) > 0 {
		rule.seen = map[any]bool{}
	}
	result.record.eachFact(rule.seen, func(fact any) {
		if _, isSelection := fact.(Selection); !isSelection {
			e.results.Needs = append(e.results.Needs, Need{rule.index, fact})
		}
	})
}

func (e *evaluation) interrupted(cause error) diag.Diagnostic {
	if e.running == nil {
		return interruption("evaluating the policies", cause)
	}
	diagnostic := interruption("evaluating the rule "+e.running.Name, cause)
	diagnostic.Range = diag.At(e.running.File, e.running.Line, 0)
	return diagnostic
}
