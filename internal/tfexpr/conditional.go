package tfexpr

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

func (x *Evaluator) conditional(expr *hclsyntax.ConditionalExpr, scope *Scope) (cty.Value, hcl.Diagnostics) {
	condition := x.operand(expr.Condition, scope)
	bare, _ := condition.value.Unmark()
	flag, err := convert.Convert(bare, cty.Bool)
	if err != nil || !flag.IsKnown() || flag.IsNull() {
		first, second := x.operand(expr.TrueResult, scope), x.operand(expr.FalseResult, scope)
		value, diagnostics := x.unify(expr, condition, first, second, second)
		value, marks := tfvalue.Open(value)
		return value.WithMarks(marks, tfvalue.Causes(first.value), tfvalue.Causes(second.value)), diagnostics
	}
	// The branches are often the same for all instances while the condition is not, and they may be large.
	key := memoKey{expr, whenTrue}
	if flag.False() {
		key.aspect = whenFalse
	}
	chosen := x.remember(key, scope, func() (cty.Value, hcl.Diagnostics) { return x.choose(expr, flag, scope) })
	return tfvalue.WithSecrecy(chosen.value, condition.value), join(condition.diagnostics, chosen.diagnostics)
}

// choose returns the branch that a known condition chooses. The other gives it a type and its secrecy, but no sources.
func (x *Evaluator) choose(expr *hclsyntax.ConditionalExpr, flag cty.Value, scope *Scope) (cty.Value, hcl.Diagnostics) {
	first, second := x.operand(expr.TrueResult, scope), x.operand(expr.FalseResult, scope)
	chosen, other := first, second
	if flag.False() {
		chosen, other = second, first
	}
	otherValue := other.value
	switch ty := otherValue.Type(); {
	case ty == cty.DynamicPseudoType && !otherValue.IsKnown() && chosen.value.Type().IsTupleType() && chosen.value.IsKnown():
		return tfvalue.WithSecrecy(tfvalue.AsMaybeSet(chosen.value), otherValue), chosen.diagnostics
	case chosen.value.Type() == cty.DynamicPseudoType && tfvalue.Sure(chosen.value) != cty.NilVal && !otherValue.IsNull():
		return tfvalue.WithSecrecy(x.Functions.Unifiable(chosen.value), otherValue), chosen.diagnostics
	case ty == cty.DynamicPseudoType, ty.Equals(chosen.value.Type()):
		return tfvalue.WithSecrecy(chosen.value, otherValue), chosen.diagnostics
	}
	other.value, _ = otherValue.Unmark()
	value, diagnostics := x.unify(expr, &operand{Expression: expr.Condition, value: flag}, first, second, other)
	if diagnostics != nil && tfvalue.IsSecret(otherValue) {
		diagnostics = withoutDetails(diagnostics)
	}
	return tfvalue.WithSecrecy(x.Functions.Unified(chosen.value, value), otherValue), diagnostics
}

// unify lets hcl convert the branches to one type. Where it cannot for want of a provider's schema, as in
// `c ? [x.a.id, ["x"]] : []`, the type of the spare branch is ignored.
func (x *Evaluator) unify(expr *hclsyntax.ConditionalExpr, condition, first, second, spare *operand) (cty.Value, hcl.Diagnostics) {
	x.collect(first, second)
	x.collect(second, first)
	settled := hclsyntax.ConditionalExpr{Condition: condition, TrueResult: first, FalseResult: second, SrcRange: expr.SrcRange}
	value, diagnostics := settled.Value(nil)
	if diagnostics != nil && (holdsUntyped(first.value) || holdsUntyped(second.value)) {
		spare.value = cty.DynamicVal.WithSameMarks(spare.value) // hcl unifies nothing with a value that has no type.
		value, diagnostics = settled.Value(nil)
	}
	if diagnostics != nil && (tfvalue.IsSecret(first.value) || tfvalue.IsSecret(second.value)) {
		diagnostics = withoutDetails(diagnostics)
	}
	return value, diagnostics
}

// collect makes a list or map of a long branch whose rival has another shape, as unifying them would in quadratic time.
func (x *Evaluator) collect(branch, rival *operand) {
	const long = 32
	var want cty.Type
	switch ty, other := branch.value.Type(), rival.value.Type(); {
	case ty.IsTupleType() && ty.Length() > long && (other.IsListType() || other.IsTupleType() && other.Length() != ty.Length()):
		want = cty.List(cty.DynamicPseudoType)
	case ty.IsObjectType() && len(ty.AttributeTypes()) > long && (other.IsMapType() || other.IsObjectType() && !sameNames(ty, other)):
		want = cty.Map(cty.DynamicPseudoType)
	default:
		return
	}
	if collected, err := x.Functions.Convert(branch.value, want); err == nil && collected.IsKnown() {
		branch.value = collected
	}
}

func sameNames(a, b cty.Type) bool {
	for name := range a.AttributeTypes() {
		if !b.HasAttribute(name) {
			return false
		}
	}
	return len(a.AttributeTypes()) == len(b.AttributeTypes())
}

func holdsUntyped(value cty.Value) bool {
	return value.Type().HasDynamicTypes() && !value.IsWhollyKnown()
}
