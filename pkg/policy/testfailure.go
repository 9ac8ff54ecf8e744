package policy

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// stopTracer notes how far the body of a test got, for each of its cases, to explain a failure. OPA's tester could
// do that only from a full trace, which holds a copy of all variables for each step of each rule.
type stopTracer struct {
	test *ast.Rule
	// body is the query that evaluates the test's own body, and everys are those of each `every` in it.
	body   uint64
	everys map[uint64]bool
	// inEvery is the last failure inside an `every`, which says more than the failure of the `every` itself.
	inEvery *stop
	// current names the case that is under way, and is "" in a test that has none.
	current string
	stops   map[string]stop
	passed  map[string]bool
}

// stop is the furthest expression that failed.
type stop struct {
	index    int // in the test's body
	expr     *ast.Expr
	operands []operand
}

func newStopTracer(test *ast.Rule) *stopTracer {
	return &stopTracer{test: test, everys: map[uint64]bool{}, stops: map[string]stop{}, passed: map[string]bool{}}
}

func (t *stopTracer) TraceEvent(event topdown.Event) {
	expr, isExpr := event.Node.(*ast.Expr)
	switch isTest := event.Node == ast.Node(t.test); {
	case isTest && event.Op == topdown.EnterOp:
		t.body = event.QueryID
	case isTest && event.Op == topdown.ExitOp:
		t.passed[t.current] = true
	case event.Op == topdown.TestCaseOp:
		t.current = ""
		regocode.EachMember(expr.Operand(0).Value, func(key *ast.Term) { t.current += "[" + key.String() + "]" })
	case event.Op == topdown.EnterOp:
		_, isRule := event.Node.(*ast.Rule)
		t.everys[event.QueryID] = !isRule && (t.everys[event.ParentID] || event.ParentID == t.body && isExpr && expr.IsEvery())
	case !isExpr || event.Op != topdown.FailOp:
	case t.everys[event.QueryID] && !expr.IsEvery():
		t.inEvery = &stop{expr: expr, operands: operands(event, expr)}
	case event.QueryID == t.body:
		if furthest, seen := t.stops[t.current]; seen && expr.Index <= furthest.index {
			return
		}
		if expr.IsEvery() && t.inEvery != nil {
			t.stops[t.current] = stop{expr.Index, t.inEvery.expr, t.inEvery.operands}
		} else {
			t.stops[t.current] = stop{expr.Index, expr, operands(event, expr)}
		}
	}
}

// failures explains a test that failed. The tracer is nil if its body was never entered.
func (t *stopTracer) failures(test *ast.Rule) (failures []Failure) {
	if t != nil {
		for _, name := range slices.Sorted(maps.Keys(t.stops)) {
			// What fails before the first case is only the search for cases.
			if !t.passed[name] && (name != "" || t.current == "") {
				failures = append(failures, t.stops[name].failure(name))
			}
		}
	}
	if failures == nil {
		return []Failure{{File: test.Location.File, Line: test.Location.Row, Expression: testName(test) + " is not true"}}
	}
	return failures
}

func (s stop) failure(name string) Failure {
	failure := Failure{Case: name, File: s.expr.Location.File, Line: s.expr.Location.Row, Expression: sourceOf(s.expr)}
	for _, operand := range s.operands {
		failure.Values = append(failure.Values, Value{Source: operand.source, Value: operand.value.String()})
	}
	return failure
}
