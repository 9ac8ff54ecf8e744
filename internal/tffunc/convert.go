package tffunc

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// Convert converts a value as the function `convert` does, without defaults. Unlike cty it takes linear time, and keeps
// the keys and known members of a list or map whose element type is not known yet. Options.Fatal is not told of its errors.
func (l *Library) Convert(value cty.Value, want cty.Type) (cty.Value, error) {
	c := &call{lib: l}
	result, err := c.cast(value, want)
	if err != nil && !isFatal(err) {
		if found, _ := c.survey(value); tfvalue.HasSecrecy(found.marks) {
			return cty.NilVal, fmt.Errorf("%s is required, and the value is sensitive", want.FriendlyNameForConstraint())
		}
	}
	return result, err
}

// convertTo is the function `convert`.
func convertTo(c *call) (cty.Value, error) {
	want, defaults, diags := typeexpr.TypeConstraintWithDefaults(c.given[1].Expr)
	if diags.HasErrors() {
		return cty.NilVal, argError(1, diags)
	}
	return c.cast(WithDefaults(c.args[0], defaults), want)
}

// cast is an explicit conversion of the first argument.
func (c *call) cast(value cty.Value, want cty.Type) (cty.Value, error) {
	result, err := c.castVisibly(value, want)
	if err != nil {
		return cty.NilVal, argError(0, err)
	}
	return result, nil
}

// castVisibly leaves a list or map whose element type depends on an unknown value as a tuple or an object,
// at any depth, so that its keys and known members remain visible.
func (c *call) castVisibly(value cty.Value, want cty.Type) (cty.Value, error) {
	result, err := c.convert(value, want)
	if err != nil || result.IsKnown() || !value.IsKnown() {
		return result, err
	}
	bare, marks := tfvalue.Open(value)
	switch ty := bare.Type(); {
	case tfvalue.IsMapping(ty) && want.IsObjectType():
		result, err = c.castAttributes(bare, want)
	case tfvalue.IsOrdered(ty) && (want.IsListType() || want.IsSetType()), tfvalue.IsMapping(ty) && want.IsMapType():
		if want.ElementType() != anyType {
			result, err = c.castElements(bare, want)
		} else if !want.IsSetType() && !ty.IsCollectionType() && !c.claimsTypes(value) {
			result = bare
		}
	}
	if err != nil {
		return cty.NilVal, err
	}
	return result.WithMarks(marks), nil
}

func (c *call) castAttributes(object cty.Value, want cty.Type) (_ cty.Value, err error) {
	given, attributes := object.AsValueMap(), map[string]cty.Value{}
	for _, name := range slices.Sorted(maps.Keys(want.AttributeTypes())) {
		ty := want.AttributeType(name)
		if attribute, isGiven := given[name]; isGiven {
			if attributes[name], err = c.castVisibly(attribute, ty); err != nil {
				return cty.NilVal, fmt.Errorf("attribute %q: %w", name, err)
			}
		} else if want.AttributeOptional(name) {
			attributes[name] = cty.NullVal(ty.WithoutOptionalAttributesDeep())
		} else {
			return cty.NilVal, fmt.Errorf("attribute %q is required", name)
		}
	}
	return cty.ObjectVal(attributes), nil
}

// castElements tries the whole again once the elements are cast, since that may give every unknown its type.
func (c *call) castElements(collection cty.Value, want cty.Type) (_ cty.Value, err error) {
	names, members := tfvalue.Entries(collection)
	for i, member := range members {
		if members[i], err = c.castVisibly(member, want.ElementType()); err != nil {
			return cty.NilVal, inElement(names, i, err)
		}
	}
	loose := cty.TupleVal(members)
	if want.IsMapType() {
		loose = cty.ObjectVal(tfvalue.ByName(names, members))
	}
	if result, err := c.convert(loose, want); err != nil || result.IsKnown() || want.IsSetType() {
		return result, err
	}
	return loose, nil
}

func inElement(names []string, i int, err error) error {
	if names != nil {
		return fmt.Errorf("element %q: %w", names[i], err)
	}
	return fmt.Errorf("element %d: %w", i, err)
}

// claimsTypes reports whether a value has an unknown part whose type a conversion that is left undone might change.
func (c *call) claimsTypes(value cty.Value) bool {
	found, err := c.survey(value)
	return err != nil || found.unknowns > found.untyped+found.texts
}

// convert is cty's conversion within the budget, and without its guesses: asked for "any" type, cty gives an
// untyped unknown the type of its neighbours, or fails for want of one. The result is then unknown.
func (c *call) convert(value cty.Value, want cty.Type) (cty.Value, error) {
	if want == anyType || value.Type().Equals(want) {
		return value, nil
	}
	before, err := c.survey(value)
	if err != nil {
		return cty.NilVal, err
	}
	result, err := c.reshape(value, want)
	if isFatal(err) {
		return cty.NilVal, err
	}
	if before.untyped > 0 && want.HasDynamicTypes() && (err != nil || c.guessed(before, result)) {
		return c.restore(value, cty.DynamicVal.WithMarks(before.marks), want), nil
	}
	if err == nil && !result.IsKnown() {
		if result.Type().TestConformance(want) != nil {
			result = cty.UnknownVal(want.WithoutOptionalAttributesDeep())
		}
		result = result.WithMarks(before.marks)
	}
	if err == nil && (before.outlined || len(before.marks) > 0 || !result.IsKnown()) {
		result = c.restore(value, result, result.Type())
	}
	return result, err
}

// guessed reports whether a conversion gave an untyped unknown a type. A string is no guess:
// whatever can share a collection with a string becomes one.
func (c *call) guessed(before survey, result cty.Value) bool {
	after, err := c.survey(result)
	return err != nil || !result.IsKnown() || after.unknowns != before.unknowns ||
		after.untyped+after.texts < before.untyped+before.texts
}

// reshape converts a tuple or an object to a collection member by member, where cty takes quadratic time.
func (c *call) reshape(value cty.Value, want cty.Type) (cty.Value, error) {
	ty := value.Type()
	if want == cty.Number {
		return c.toNumber(value)
	}
	structural := ty.IsTupleType() && (want.IsListType() || want.IsSetType()) || ty.IsObjectType() && want.IsMapType()
	bare, marks := value.Unmark()
	if !structural || !bare.IsKnown() || bare.IsNull() || bare.LengthInt() == 0 {
		return tfvalue.Convert(value, want)
	}
	names, members := tfvalue.Entries(bare)
	memberType, settled := commonType(members, want.ElementType())
	if !settled && want.ElementType() != anyType && bare.IsWhollyKnown() {
		memberType, settled = c.reshapeAlike(members, want.ElementType())
	}
	if !settled {
		return convert.Convert(value, want)
	}
	for i, member := range members {
		if member.Type().Equals(memberType) {
			continue
		}
		converted, err := c.reshape(member, memberType)
		if err != nil {
			return cty.NilVal, inElement(names, i, err)
		}
		members[i] = converted
	}
	return tfvalue.Collect(want, names, members).WithMarks(marks), nil
}

// reshapeAlike converts members to a type with any inside, such as list(any), and reports whether that gave them all one type.
func (c *call) reshapeAlike(members []cty.Value, want cty.Type) (_ cty.Type, alike bool) {
	for i, member := range members {
		var err error
		if members[i], err = c.reshape(member, want); err != nil || !members[i].Type().Equals(members[0].Type()) {
			return cty.NilType, false
		}
	}
	return members[0].Type(), !members[0].Type().HasDynamicTypes()
}

func (c *call) toNumber(value cty.Value) (cty.Value, error) {
	if err := c.affordDigits(value); err != nil {
		return cty.NilVal, err
	}
	return c.affordable(convert.Convert(value, cty.Number))
}

// affordable passes on a result unless it is past the budget.
func (c *call) affordable(result cty.Value, err error) (cty.Value, error) {
	if err == nil {
		_, err = c.survey(result)
	}
	return result, err
}

// commonType returns the type that members take in a collection of want, if that can be told from their types alone.
func commonType(members []cty.Value, want cty.Type) (cty.Type, bool) {
	if want != anyType {
		return want, !want.HasDynamicTypes()
	}
	types := distinctTypes(members)
	if len(types) == 1 {
		return types[0], true
	}
	unified, _ := convert.UnifyUnsafe(types)
	return unified, unified != cty.NilType && !unified.HasDynamicTypes()
}

// distinctTypes keeps the list short for cty's unification, which compares every pair.
func distinctTypes(values []cty.Value) []cty.Type {
	const remembered = 64
	var types []cty.Type
	for _, value := range values {
		if !slices.ContainsFunc(types[:min(len(types), remembered)], value.Type().Equals) {
			types = append(types, value.Type())
		}
	}
	return types
}
