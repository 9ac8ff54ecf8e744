// Package tfexpr evaluates one HCL expression without changing its syntax tree, which many goroutines may share.
//
// hcl still performs the single operations. The walk is done here because hcl needs every reference before it starts,
// drops what is known of a partly known value, and repeats the work that is the same at each turn of a loop.
package tfexpr

import (
	"context"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// Evaluator evaluates the expressions of one root module, on one goroutine at a time.
type Evaluator struct {
	Functions *tffunc.Library
	// Secret, if set, is told of each sensitive or ephemeral string that an expression computes.
	Secret func(value cty.Value)

	ctx context.Context
	// read has a bit for the depth of each scope that the running evaluation has read from.
	read  uint64
	memos map[memoKey]*memo
}

// New returns an Evaluator whose loops stop when ctx ends. It supplies options.Render itself.
func New(ctx context.Context, options tffunc.Options) *Evaluator {
	x := &Evaluator{ctx: ctx, memos: map[memoKey]*memo{}}
	options.Render = x.render
	x.Functions = tffunc.NewLibrary(options)
	return x
}

// Evaluate computes an expression.
func (x *Evaluator) Evaluate(expr hclsyntax.Expression, scope *Scope) (cty.Value, hcl.Diagnostics) {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return x.reference(expr.Traversal, scope)
	case *hclsyntax.ParenthesesExpr:
		return x.Evaluate(expr.Expression, scope)
	case *hclsyntax.TemplateWrapExpr:
		return x.Evaluate(expr.Wrapped, scope)
	}
	if value, is := Constant(expr); is {
		return value, nil
	}
	result := x.remember(memoKey{expr: expr}, scope, func() (cty.Value, hcl.Diagnostics) { return x.compute(expr, scope) })
	return result.value, result.diagnostics
}

// Constant returns the value of the commonest expressions, which need no scope.
func Constant(expr hclsyntax.Expression) (cty.Value, bool) {
	if template, is := expr.(*hclsyntax.TemplateExpr); is && template.IsStringLiteral() {
		expr = template.Parts[0]
		if literal := expr.(*hclsyntax.LiteralValueExpr); literal.Val.Type() != cty.String {
			return cty.NilVal, false
		}
	}
	if literal, is := expr.(*hclsyntax.LiteralValueExpr); is {
		return literal.Val, true
	}
	return cty.NilVal, false
}

// compute is Evaluate without a memo for the expression as a whole.
func (x *Evaluator) compute(expr hclsyntax.Expression, scope *Scope) (cty.Value, hcl.Diagnostics) {
	switch expr := expr.(type) {
	case *hclsyntax.FunctionCallExpr:
		return x.told(x.call(expr, scope))
	case *hclsyntax.ConditionalExpr:
		return x.conditional(expr, scope)
	case *hclsyntax.BinaryOpExpr:
		return x.binary(expr, scope)
	case *hclsyntax.UnaryOpExpr:
		return x.unary(expr, scope)
	case *hclsyntax.TemplateExpr:
		return x.told(x.template(expr, scope))
	case *hclsyntax.TemplateJoinExpr:
		return x.templateLoop(expr, scope)
	case *hclsyntax.TupleConsExpr:
		return x.tuple(expr, scope)
	case *hclsyntax.ObjectConsExpr:
		return x.object(expr, scope)
	case *hclsyntax.ForExpr:
		defer x.endLoop(scope)
		return x.loop(expr, scope)
	case *hclsyntax.SplatExpr:
		defer x.endLoop(scope)
		return x.splat(expr, scope)
	case *hclsyntax.IndexExpr:
		return x.indexed(expr, scope)
	case *hclsyntax.RelativeTraversalExpr:
		source, diagnostics := x.Evaluate(expr.Source, scope)
		value, more := x.traverse(source, expr.Traversal)
		return value, join(diagnostics, more)
	case *hclsyntax.AnonSymbolExpr:
		value, _ := x.bound(splatItem, scope)
		return value, nil
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.ParenthesesExpr, *hclsyntax.TemplateWrapExpr:
		return x.Evaluate(expr, scope)
	}
	return expr.Value(nil) // A literal, or a syntax error.
}

func (x *Evaluator) told(value cty.Value, diagnostics hcl.Diagnostics) (cty.Value, hcl.Diagnostics) {
	if x.Secret != nil && value.Type() == cty.String && tfvalue.IsSecret(value) {
		x.Secret(value)
	}
	return value, diagnostics
}

// render evaluates a template file or string, whose scope is no part of the caller's.
func (x *Evaluator) render(template hclsyntax.Expression, variables map[string]cty.Value) (value cty.Value, diagnostics hcl.Diagnostics) {
	if x.Measure(func() { value, diagnostics = x.Evaluate(template, NewScope(Variables(variables))) }) == Volatile {
		x.DependOn(Volatile)
	}
	return value, diagnostics
}

// operand stands for an expression that has been evaluated, in a node that hcl is to evaluate.
type operand struct {
	hclsyntax.Expression
	value       cty.Value
	diagnostics hcl.Diagnostics
}

func (o *operand) Value(*hcl.EvalContext) (cty.Value, hcl.Diagnostics) { return o.value, o.diagnostics }

func (x *Evaluator) operand(expr hclsyntax.Expression, scope *Scope) *operand {
	value, diagnostics := x.Evaluate(expr, scope)
	return &operand{expr, value, diagnostics}
}

// join never appends in place, since a memo may hold the first list.
func join(first, second hcl.Diagnostics) hcl.Diagnostics {
	if len(second) == 0 {
		return first
	}
	return append(first[:len(first):len(first)], second...)
}

func failure(at hcl.Range, summary, detail string) hcl.Diagnostics {
	return hcl.Diagnostics{{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &at}}
}

// withoutDetails serves errors about a sensitive value, whose keys or members the details may quote.
func withoutDetails(diagnostics hcl.Diagnostics) (short hcl.Diagnostics) {
	for _, diagnostic := range diagnostics {
		hidden := *diagnostic
		hidden.Detail = "The reason is not shown, because a value is sensitive."
		short = append(short, &hidden)
	}
	return short
}
