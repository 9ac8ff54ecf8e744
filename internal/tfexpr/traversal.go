package tfexpr

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

func (x *Evaluator) reference(traversal hcl.Traversal, scope *Scope) (cty.Value, hcl.Diagnostics) {
	value, steps := x.resolve(traversal, scope)
	if steps == 0 {
		return cty.DynamicVal, failure(traversal[0].SourceRange(), "Unknown variable",
			fmt.Sprintf("There is no variable named %q.", traversal.RootName()))
	}
	return x.traverse(value, traversal[steps:])
}

func (x *Evaluator) resolve(traversal hcl.Traversal, scope *Scope) (value cty.Value, steps int) {
	if value, found := x.bound(traversal.RootName(), scope); found {
		return value, 1
	}
	return scope.environment.Resolve(traversal)
}

func (x *Evaluator) traverse(value cty.Value, steps hcl.Traversal) (_ cty.Value, diagnostics hcl.Diagnostics) {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			value, diagnostics = x.attribute(value, step.Name, step.SrcRange)
		case hcl.TraverseIndex:
			value, diagnostics = x.index(value, step.Key, step.SrcRange)
		}
		if diagnostics != nil {
			return cty.DynamicVal, diagnostics
		}
	}
	return value, nil
}

func (x *Evaluator) attribute(object cty.Value, name string, at hcl.Range) (cty.Value, hcl.Diagnostics) {
	if ty := object.Type(); ty.IsObjectType() && ty.HasAttribute(name) && !object.IsMarked() && !object.IsNull() {
		return object.GetAttr(name), nil
	}
	if entry, found := x.entry(object, name); found {
		return entry, nil
	}
	bare, marks := tfvalue.Open(object)
	member, diagnostics := hcl.GetAttr(bare, name, new(at))
	return tfvalue.Inherit(member, marks), diagnostics
}

// entry returns what an unknown mapping is sure to hold under a name, in the type that the mapping has been given.
func (x *Evaluator) entry(mapping cty.Value, name string) (cty.Value, bool) {
	if mapping.IsKnown() {
		return cty.NilVal, false
	}
	want := cty.DynamicPseudoType
	switch ty := mapping.Type(); {
	case ty.IsObjectType() && ty.HasAttribute(name):
		want = ty.AttributeType(name)
	case ty.IsMapType():
		want = ty.ElementType()
	case ty != cty.DynamicPseudoType:
		return cty.NilVal, false
	}
	entry, found := tfvalue.Entry(mapping, name)
	if !found {
		return cty.NilVal, false
	}
	entry, err := x.Functions.Convert(entry, want)
	return entry, err == nil
}

func (x *Evaluator) index(collection, key cty.Value, at hcl.Range) (cty.Value, hcl.Diagnostics) {
	bareKey, keyMarks := tfvalue.Open(key)
	if !collection.IsKnown() && bareKey.IsKnown() && !bareKey.IsNull() {
		if name, err := tfvalue.Convert(bareKey, cty.String); err == nil {
			if entry, found := x.entry(collection, name.AsString()); found {
				return entry, nil
			}
		}
	}
	bare, marks := tfvalue.Open(collection)
	member, diagnostics := hcl.Index(bare, bareKey, new(at))
	if !bareKey.IsKnown() {
		return member.WithMarks(marks, keyMarks), diagnostics
	}
	if !bare.Type().IsObjectType() { // hcl, and so Terraform, lets a sensitive key choose an attribute in the open.
		member = tfvalue.WithSecrecy(member, key)
	}
	return tfvalue.Inherit(member, marks), diagnostics
}

func (x *Evaluator) indexed(expr *hclsyntax.IndexExpr, scope *Scope) (cty.Value, hcl.Diagnostics) {
	collection, diagnostics := x.Evaluate(expr.Collection, scope)
	key, keyDiagnostics := x.Evaluate(expr.Key, scope)
	member, more := x.index(collection, key, expr.BracketRange)
	if !key.IsKnown() && collection.IsKnown() {
		// Any member may be the one, so the result refers to what each refers to.
		causes := x.remember(memoKey{expr, itsCauses}, scope, func() (cty.Value, hcl.Diagnostics) {
			collection, _ := x.Evaluate(expr.Collection, scope)
			return cty.DynamicVal.WithMarks(tfvalue.Causes(collection)), nil
		})
		member = member.WithSameMarks(causes.value)
	}
	return member, join(join(diagnostics, keyDiagnostics), more)
}

// splatItem is the name under which a scope holds the element of a splat.
const splatItem = "*"

func (x *Evaluator) splat(expr *hclsyntax.SplatExpr, scope *Scope) (cty.Value, hcl.Diagnostics) {
	source, diagnostics := x.Evaluate(expr.Source, scope)
	if diagnostics != nil {
		return cty.DynamicVal, diagnostics
	}
	bare, marks := tfvalue.Open(source)
	ty, sure := bare.Type(), tfvalue.Sure(source)
	isCollection := ty.IsListType() || ty.IsSetType()
	isSequence := isCollection || ty.IsTupleType() || sure != cty.NilVal && sure.Type().IsTupleType()
	each := func(item cty.Value) cty.Value {
		value, more := x.turn(expr.Each, scope.turn("", splatItem, tfvalue.Member{Value: item}))
		diagnostics = join(diagnostics, more)
		return value
	}
	switch {
	case bare.IsNull() && isSequence:
		return cty.DynamicVal, failure(expr.Source.Range(), "Splat of null value",
			"Splat expressions (with the * symbol) cannot be applied to null sequences.")
	case bare.IsNull():
		return tfvalue.Derived(cty.EmptyTupleVal, marks), nil
	case !isSequence && (bare.IsKnown() || sure != cty.NilVal || tfvalue.IsLazy(source) ||
		ty != cty.DynamicPseudoType && !bare.Range().CouldBeNull()):
		return tfvalue.WithSecrecy(cty.TupleVal([]cty.Value{each(source)}), source), diagnostics
	}
	members, all := tfvalue.Members(source)
	values := make([]cty.Value, len(members))
	for i, member := range members {
		values[i] = each(member.Value)
	}
	result := cty.TupleVal(values)
	switch {
	case diagnostics != nil:
		return cty.DynamicVal, diagnostics
	case isCollection && !all:
		list := cty.UnknownVal(cty.List(each(cty.UnknownVal(ty.ElementType())).Type()))
		result = tfvalue.Partly(list.RefineNotNull(), result)
	case !all || !tfvalue.HasKnownOrder(bare):
		result = tfvalue.Partly(cty.DynamicVal, result)
	case isCollection && len(values) == 0:
		result = cty.ListValEmpty(each(cty.UnknownVal(ty.ElementType())).Type())
	case isCollection && haveOneType(values):
		result = cty.ListVal(values)
	}
	return tfvalue.Derived(result, marks), diagnostics
}

func haveOneType(values []cty.Value) bool {
	for _, value := range values {
		if !value.Type().Equals(values[0].Type()) {
			return false
		}
	}
	return true
}
