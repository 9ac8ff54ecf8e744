package tffunc

import (
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

func coalesce(c *call) (cty.Value, error) {
	ty := anyType
	if types := distinctTypes(c.args); len(types) == 1 {
		ty = types[0]
	} else if len(types) > 1 {
		ty, _ = convert.UnifyUnsafe(types)
	}
	if c.untyped > 0 && ty != cty.String {
		ty = anyType
	}
	if ty == cty.NilType {
		return cty.NilVal, errors.New("all arguments must have the same type")
	}
	for i, arg := range c.args {
		bare, _ := arg.Unmark()
		if tfvalue.IsLazy(arg) || !bare.IsKnown() && ty == cty.String && !mayBeBlank(arg) {
			return arg, nil
		}
		if !bare.IsKnown() {
			result, err := c.unknown()
			if ty != anyType {
				result = cty.UnknownVal(ty).RefineNotNull()
			}
			return result, err
		}
		if bare.IsNull() || ty == cty.String && isBlank(bare) {
			continue
		}
		if c.untyped > 0 && c.claimsTypes(arg) {
			return c.unknown()
		}
		result, err := c.convert(arg, ty)
		if err != nil {
			return cty.NilVal, argError(i, err)
		}
		return result, nil
	}
	return cty.NilVal, errors.New("every argument is null or an empty string")
}

func coalesceList(c *call) (cty.Value, error) {
	for i, arg := range c.args {
		if !arg.IsKnown() {
			break
		}
		if !tfvalue.IsOrdered(arg.Type()) {
			return c.wrongKind(i, anOrdered)
		}
	}
	for _, arg := range c.args {
		bare, _ := arg.Unmark()
		if !bare.IsKnown() && tfvalue.Sure(arg) == cty.NilVal {
			return c.unknown()
		}
		if !bare.IsKnown() || !bare.IsNull() && bare.LengthInt() > 0 {
			return arg, nil
		}
	}
	return cty.NilVal, errors.New("every argument is null or empty")
}

func one(c *call) (cty.Value, error) {
	list := c.open(c.args[0])
	switch ty := list.Type(); {
	case !hasKnownShape(list):
		return c.unknown()
	case !tfvalue.IsSequence(ty):
		return c.wrongKind(0, aSequence)
	case list.LengthInt() > 1:
		return badArgument(0, "there must be at most one element")
	case list.LengthInt() == 1:
		members, _ := tfvalue.Members(c.args[0])
		return members[0].Value, nil
	case ty.IsTupleType():
		return cty.NullVal(anyType), nil
	default:
		return cty.NullVal(ty.ElementType()), nil
	}
}
