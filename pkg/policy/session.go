package policy

import (
	"context"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regoprobe"
)

// Hooks receive what policy authors ask to see, a whole line at a time, neither escaped nor masked. Each may be nil.
// They get one write at a time, and none after the call that was given them has returned.
type Hooks struct {
	Print, Trace io.Writer
}

// session is what the queries of one call of Evaluate, Query or Test share. They run one at a time.
type session struct {
	set       *Set
	root      Root
	run       *Run
	functions map[string]*topdown.Builtin
	// cache is that of the query under way, and nil where OPA keeps its own.
	cache *helperCache
	// input is that of the module instance inputOf.
	input   *ast.Term
	inputOf int

	now     time.Time
	runtime *ast.Term
	cancel  topdown.Cancel
	output  *output
	// drawsRandom asks for a fixed seed, so that a check can be repeated.
	drawsRandom bool
}

// begin starts a session that ctx can cancel. Once end returns, the hooks get nothing more.
func (s *Set) begin(ctx context.Context, root Root, hooks Hooks) (_ *session, end func()) {
	if root.Plan != nil && s.mentions.MayReadInput() {
		root = root.withPlan()
	}
	started := &session{
		set: s, root: root, run: &Run{}, now: time.Now(), cancel: topdown.NewCancel(),
		runtime: ast.ObjectTerm(ast.Item(ast.StringTerm("env"), ast.ObjectTerm())),
	}
	started.output = &output{hooks: hooks, run: started.run}
	started.bindFunctions()
	stop := context.AfterFunc(ctx, started.cancel.Cancel)
	return started, func() {
		stop()
		started.cancel.Cancel()
		started.output.close()
	}
}

// bindFunctions takes from the set which functions the code may call.
func (s *session) bindFunctions() {
	s.drawsRandom, s.functions = drawsRandom(s.set.mentions), maps.Clone(s.set.twins)
	implemented := s.root.Library.Functions(s.run)
	for _, declaration := range s.set.options.Builtins {
		s.functions[declaration.Name] = builtinOf(declaration, implemented[declaration.Name])
	}
	maps.Copy(s.functions, regoprobe.Listener{
		Read: func(object ast.Object, key string) { s.root.Library.Read(s.run, object, key) },
		Comprehension: func(id ast.Value) {
			if s.cache != nil {
				s.cache.useComprehension(id)
			}
		},
	}.Functions())
}

func builtinOf(declaration *ast.Builtin, function Function) *topdown.Builtin {
	arity, hasResult := declaration.Decl.Arity(), declaration.Decl.Result() != nil
	return &topdown.Builtin{
		Decl: declaration,
		Func: func(call topdown.BuiltinContext, operands []*ast.Term, proceed func(*ast.Term) error) error {
			if hasResult {
				operands = operands[:arity] // One more may follow, for the result.
			}
			result, err := function(call.Context, operands)
			if err != nil {
				return &topdown.Error{Code: topdown.BuiltinErr, Message: declaration.Name + ": " + err.Error(), Location: call.Location}
			}
			if result == nil {
				return nil
			}
			return proceed(result)
		},
	}
}

// query prepares a body, which is compiled or needs no compiling, for the module instance of the run.
func (s *session) query(body ast.Body) *topdown.Query {
	if s.input == nil || s.inputOf != s.run.Module {
		s.input, s.inputOf = s.root.input(s.run.Module), s.run.Module
	}
	query := topdown.NewQuery(body).
		WithCompiler(s.set.compiler).
		WithStore(s.set.store).
		WithTransaction(s.set.txn).
		WithInput(s.input).
		WithBuiltins(s.functions).
		WithRuntime(s.runtime).
		WithTime(s.now).
		WithCancel(s.cancel).
		WithMetrics(metrics.NoOp())
	if s.cache != nil {
		query.WithVirtualCache(s.cache)
	}
	if s.drawsRandom {
		query.WithSeed(rand.NewChaCha8([32]byte{}))
	}
	if s.output.hooks.Print != nil && !s.run.Second {
		query.WithPrintHook(s.output)
	}
	if s.output.hooks.Trace != nil {
		query.WithQueryTracer(newStepTracer(s.output))
	}
	return query
}

const resultVar = ast.Var("$result")

// valueQuery asks for the document at a path.
func valueQuery(path ast.Ref) ast.Body {
	return ast.NewBody(ast.Equality.Expr(ast.NewTerm(path), ast.NewTerm(resultVar)))
}

// solve returns the solutions of a query and its errors. A built-in function that fails spoils only its own solution.
func solve(ctx context.Context, query *topdown.Query) (solutions []topdown.QueryResult, _ diag.List) {
	var failedCalls []topdown.Error
	err := recovering(func() error {
		return query.WithBuiltinErrorList(&failedCalls).Iter(ctx, func(solution topdown.QueryResult) error {
			solutions = append(solutions, solution)
			return nil
		})
	})
	if err != nil {
		solutions = nil
	}
	return solutions, evaluationErrors(failedCalls, err)
}

// errConflict stands behind the diagnostic of a rule, function or object that got two values.
var errConflict = errors.New("conflicting values")

func isConflict(diagnostic diag.Diagnostic) bool { return errors.Is(diagnostic, errConflict) }

func hasConflict(diagnostics diag.List) bool { return slices.ContainsFunc(diagnostics, isConflict) }

// evaluationErrors takes the calls that failed during a query, and the error that ended it or nil.
func evaluationErrors(failedCalls []topdown.Error, err error) (diagnostics diag.List) {
	for _, failure := range failedCalls {
		diagnostics = append(diagnostics, regocode.ErrorAt(failure.Location, "%s", failure.Message))
	}
	if failure, is := errors.AsType[*topdown.Error](err); is {
		diagnostic := regocode.ErrorAt(failure.Location, "%s", failure.Message)
		if failure.Code == topdown.ConflictErr {
			diagnostic.Err = errConflict
		}
		return append(diagnostics, diagnostic)
	} else if err != nil {
		return append(diagnostics, regocode.ErrorAt(nil, "%v", err))
	}
	return diagnostics
}
