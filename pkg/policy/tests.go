package policy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/cover"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/activity"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regoprobe"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

// TestOptions says which tests run, and what is measured.
type TestOptions struct {
	// Run, if set, is a regular expression that a test's name or package.name must match.
	Run      string
	Coverage bool
}

// Test runs the rules named test_*, of any package, in a Set that was loaded with Options.Tests.
// The results are nil if the tests could not run to their end.
func (s *Set) Test(ctx context.Context, root Root, options TestOptions) (*TestResults, diag.List) {
	suite := &testSuite{set: s, root: root}
	if options.Coverage {
		suite.cover = cover.New()
	}
	results, err := await(ctx, func() (*TestResults, error) { return suite.run(ctx, options.Run) })
	if err == nil || ctx.Err() == nil {
		return results, diag.From(diag.Policy, err)
	}
	if test := suite.running.Load(); test != nil {
		diagnostic := interruption("the test "+testName(test), err)
		diagnostic.Range = diag.At(test.Location.File, test.Location.Row, 0)
		return nil, diag.List{diagnostic}
	}
	return nil, diag.List{interruption("running the tests", err)}
}

// testSuite drives OPA's tester, which runs one test at a time for it. It is also the tracer of those tests.
type testSuite struct {
	tracer
	set      *Set
	root     Root
	compiler *ast.Compiler
	cover    *cover.Cover

	ctx     context.Context
	current *testRun
	runs    map[*ast.Location]*testRun // by the place of the test
	running atomic.Pointer[ast.Rule]
}

// testRun is what one run of one test did.
type testRun struct {
	run *Run
	ruleReads
	output      bytes.Buffer
	failedCalls []topdown.Error
	// stops is nil until the test's body has been entered.
	stops  *stopTracer
	result *tester.Result
}

func (t *testSuite) run(ctx context.Context, pattern string) (*TestResults, error) {
	modules, err := withStandIns(t.set.modules)
	if err != nil {
		return nil, err
	}
	capabilities := *t.set.capabilities()
	capabilities.Builtins = slices.AppendSeq(slices.Clip(capabilities.Builtins), maps.Values(standInFunctions()))
	// The tester renames repeated tests while it compiles, so it first gets a filter that matches none.
	t.ctx, t.compiler = ctx, t.set.newCompiler(ctx).WithCapabilities(&capabilities)
	if _, err := finish(t.runner().SetModules(modules).Filter("^$").RunTests(ctx, t.set.txn)); err != nil {
		return nil, err
	}
	tests, err := selectTests(t.compiler, pattern)
	if err != nil {
		return nil, err
	}
	if t.set.readsMetadata() {
		restoreNames(t.compiler.Modules)
	}
	regoprobe.Insert(t.compiler)
	t.runs = map[*ast.Location]*testRun{}
	for pending := slices.Clone(tests); len(pending) > 0; {
		if err := t.runTests(pending); err != nil {
			return nil, err
		}
		pending = slices.DeleteFunc(pending, func(test *ast.Rule) bool { return !t.runs[test.Location].askAgain() })
	}
	results := &TestResults{}
	for _, test := range tests {
		results.Tests = append(results.Tests, t.runs[test.Location].describe(test))
	}
	if t.cover != nil {
		results.Coverage = coverageOf(t.cover, t.compiler.Modules)
	}
	return results, nil
}

func (t *testSuite) runner() *tester.Runner {
	// The check's own limit on time applies in place of the tester's.
	return tester.NewRunner().SetCompiler(t.compiler).SetStore(t.set.store).SetParallel(1).SetTimeout(math.MaxInt64)
}

func finish(results chan *tester.Result, err error) (all []*tester.Result, _ error) {
	if err != nil {
		return nil, err
	}
	for result := range results {
		all = append(all, result)
	}
	return all, nil
}

func (t *testSuite) runTests(tests []*ast.Rule) error {
	paths := make([]ast.Ref, len(tests))
	for i, test := range tests {
		paths[i] = test.Module.Package.Path.Extend(regocode.TestPath(test))
	}
	results, err := finish(t.runner().SetPrefixMatchers(paths...).SetCoverageQueryTracer(t).
		AddCustomBuiltins([]*tester.Builtin{{Func: t.prepare}}).
		RunTests(t.ctx, t.set.txn))
	for _, result := range results {
		if t.runs[result.Location] == nil { // It was skipped, or OPA's rule index ruled it out.
			t.runs[result.Location] = &testRun{run: &Run{}}
		}
		t.runs[result.Location].result = result
	}
	return cmp.Or(err, t.ctx.Err())
}

// prepare is called before each test, and gives it the surroundings that a rule has in a check.
func (t *testSuite) prepare(query *rego.Rego) {
	t.current = &testRun{ruleReads: ruleReads{secondOnly: map[int]bool{}}}
	session, _ := t.set.begin(context.Background(), t.root, Hooks{Print: &t.current.output}) // The tester does the cancelling.
	session.run.Testing, t.current.run = true, session.run
	declared := standInFunctions()
	for name, function := range map[string]Function{startRun: t.current.startRun, uniteRuns: t.current.uniteRuns} {
		session.functions[name] = builtinOf(declared[name], function)
	}
	input, _ := ast.JSON(t.root.input(0).Value) // It was made from JSON.
	options := []func(*rego.Rego){
		rego.Input(input), rego.Runtime(session.runtime), rego.PrintHook(session.output), rego.BuiltinErrorList(&t.current.failedCalls),
	}
	for name, function := range session.functions {
		options = append(options, rego.FunctionDyn(&rego.Function{Name: name, Decl: function.Decl.Decl}, resultOf(function)))
	}
	for _, option := range options {
		option(query)
	}
}

// resultOf adapts a function to the rego package, which recovers from no panic, and adds the function's name to an error.
func resultOf(function *topdown.Builtin) rego.BuiltinDyn {
	return func(call topdown.BuiltinContext, operands []*ast.Term) (result *ast.Term, err error) {
		err = recovering(func() error {
			return function.Func(call, operands, func(term *ast.Term) error {
				result = term
				return nil
			})
		})
		if failure, is := errors.AsType[*topdown.Error](err); is {
			err = errors.New(strings.TrimPrefix(failure.Message, function.Decl.Name+": "))
		}
		return result, err
	}
}

func (t *testSuite) TraceEvent(event topdown.Event) {
	if regoprobe.IsProbe(event.Node) && event.Op != topdown.TestCaseOp {
		return
	}
	if t.cover != nil {
		t.cover.TraceEvent(event)
	}
	if test, is := event.Node.(*ast.Rule); is && t.current.stops == nil {
		if earlier := t.runs[test.Location]; earlier != nil {
			t.current.secondOnly, t.current.run.Second = earlier.secondOnly, earlier.secondOnly[0]
		}
		t.current.stops, t.runs[test.Location] = newStopTracer(test), t.current
		t.running.Store(test)
		activity.Begin(t.ctx, "the test "+testName(test))
	}
	if t.current.stops != nil {
		t.current.stops.TraceEvent(event)
	}
}

func (r *testRun) errors() diag.List { return evaluationErrors(r.failedCalls, r.result.Error) }

func (r *testRun) describe(test *ast.Rule) TestResult {
	result := TestResult{
		Name: testName(test), Package: regocode.PackageName(test.Module), File: test.Location.File, Line: test.Location.Row,
		Status: TestPassed, Output: r.output.String(),
	}
	for _, diagnostic := range r.errors() {
		text := atLine(diagnostic.Range, diagnostic.Message)
		if len(result.Errors) < maxErrorsAtOnePlace && !slices.Contains(result.Errors, text) {
			result.Errors = append(result.Errors, text)
		}
	}
	// OPA passes a table that has no cases, though it tests nothing.
	isEmptyTable := test.Head.DocKind() == ast.PartialObjectDoc && len(r.result.SubResults) == 0
	switch {
	case r.result.Skip:
		result.Status = TestSkipped
	case len(result.Errors) > 0:
		result.Status = TestError
	case r.result.Fail || isEmptyTable:
		result.Status, result.Failures = TestFailed, r.stops.failures(test)
	}
	return result
}

func testName(test *ast.Rule) string {
	path := regocode.TestPath(test)
	steps := make([]string, len(path))
	for i, step := range path {
		steps[i] = strings.Trim(step.String(), `"`)
	}
	return strings.Join(steps, ".")
}

func selectTests(compiler *ast.Compiler, run string) (tests []*ast.Rule, _ error) {
	pattern, err := regexp.Compile(run)
	if err != nil {
		return nil, fmt.Errorf("the tests to run are not a regular expression: %w", err)
	}
	var known []string
	for rule := range regocode.Definitions(compiler.Modules) {
		if regocode.TestPath(rule) == nil {
			continue
		}
		name := testName(rule)
		known = append(known, name)
		if pattern.MatchString(name) || pattern.MatchString(regocode.PackageName(rule.Module)+"."+name) {
			tests = append(tests, rule)
		}
	}
	switch {
	case len(known) == 0:
		return nil, errors.New("no tests found: a test is a rule whose name starts with test_")
	case len(tests) == 0:
		return nil, fmt.Errorf("no tests match %q%s", run, suggest.Hint(run, known))
	default:
		return tests, nil
	}
}
