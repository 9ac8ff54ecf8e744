package tfexpr

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

func (x *Evaluator) unary(expr *hclsyntax.UnaryOpExpr, scope *Scope) (cty.Value, hcl.Diagnostics) {
	settled, given := *expr, x.operand(expr.Val, scope)
	if expr.Op == hclsyntax.OpLogicalNot && isFlag(given) {
		return given.value.Not(), nil
	}
	settled.Val = given
	value, diagnostics := settled.Value(nil)
	return tfvalue.Derived(tfvalue.Open(value)), diagnostics
}

func (x *Evaluator) binary(expr *hclsyntax.BinaryOpExpr, scope *Scope) (cty.Value, hcl.Diagnostics) {
	left, right := x.operand(expr.LHS, scope), x.operand(expr.RHS, scope)
	if value, done := shortcut(expr.Op, left, right); done {
		return value, nil
	}
	settled := hclsyntax.BinaryOpExpr{LHS: left, Op: expr.Op, RHS: right, SrcRange: expr.SrcRange}
	value, diagnostics := settled.Value(nil)
	return tfvalue.Derived(tfvalue.Open(value)), diagnostics
}

// shortcut does the commonest operations. hcl makes a function call of each, which walks both operands several times.
func shortcut(op *hclsyntax.Operation, left, right *operand) (_ cty.Value, done bool) {
	a, b := left.value, right.value
	switch {
	case op == hclsyntax.OpLogicalAnd && isFlag(left) && isFlag(right):
		return cty.BoolVal(a == cty.True && b == cty.True), true
	case op == hclsyntax.OpLogicalOr && isFlag(left) && isFlag(right):
		return cty.BoolVal(a == cty.True || b == cty.True), true
	case op != hclsyntax.OpEqual && op != hclsyntax.OpNotEqual, left.diagnostics != nil, right.diagnostics != nil:
		return cty.NilVal, false
	}
	var equal bool
	switch exists := func(v cty.Value) bool { return v.IsKnown() || tfvalue.IsLazy(v) }; {
	case a.IsNull() && exists(b), b.IsNull() && exists(a):
		equal = a.IsNull() && b.IsNull()
	case a.Type() == cty.String && b.Type() == cty.String && a.IsKnown() && b.IsKnown() && !a.IsMarked() && !b.IsMarked():
		equal = a.AsString() == b.AsString()
	default:
		return cty.NilVal, false
	}
	return tfvalue.WithSecrecy(cty.BoolVal(equal == (op == hclsyntax.OpEqual)), a, b), true
}

// isFlag reports whether an operand is plainly true or false.
func isFlag(o *operand) bool {
	return o.diagnostics == nil && o.value.Type() == cty.Bool && !o.value.IsMarked() && o.value.IsKnown() && !o.value.IsNull()
}
