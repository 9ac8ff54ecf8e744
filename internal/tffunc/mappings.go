package tffunc

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

const aMapping = "a map or an object"

func lookup(c *call) (cty.Value, error) {
	mapping, key := c.args[0], c.args[1]
	if len(c.args) > 3 {
		return cty.NilVal, fmt.Errorf("two or three arguments are required, not %d", len(c.args))
	}
	switch ty := mapping.Type(); {
	case ty.IsObjectType():
		if ty.HasAttribute(key.AsString()) {
			return mapping.GetAttr(key.AsString()), nil
		}
	case ty.IsMapType():
		// The default must suit a map even when it is not used.
		if len(c.args) == 3 {
			var err error
			if c.args[2], err = c.convert(c.args[2], ty.ElementType()); err != nil {
				return cty.NilVal, argError(2, fmt.Errorf("the default must have the type of the map's elements: %w", err))
			}
		}
		if mapping.HasIndex(key) == cty.True {
			return mapping.Index(key), nil
		}
	default:
		return c.wrongKind(0, aMapping)
	}
	if len(c.args) == 2 {
		return badArgument(1, "there is no key %q, and no default", key.AsString())
	}
	return c.args[2], nil
}

func merge(c *call) (cty.Value, error) {
	if slices.ContainsFunc(c.args, func(arg cty.Value) bool { return !arg.IsKnown() }) {
		return c.unknown()
	}
	merged := map[string]cty.Value{}
	oneMapType := len(c.args) > 0
	checking := true
	for i, arg := range c.args {
		ty := arg.Type()
		oneMapType = oneMapType && ty.IsMapType() && ty.Equals(c.args[0].Type())
		// The engines stop checking types at a plain null, and modules have come to rely on merge(null, []).
		checking = checking && ty != anyType
		if arg.IsNull() && (tfvalue.IsMapping(ty) || !checking) {
			continue
		}
		arg = c.open(arg)
		switch {
		case ty.IsObjectType():
			for name := range ty.AttributeTypes() {
				merged[name] = arg.GetAttr(name)
			}
		case ty.IsMapType():
			for name, member := range arg.Elements() {
				merged[name.AsString()] = member
			}
		case checking || !tfvalue.IsSequence(ty) || arg.LengthInt() > 0:
			return c.wrongKind(i, aMapping)
		}
	}
	if oneMapType {
		return mapOf(c.args[0].Type().ElementType(), merged), nil
	}
	return cty.ObjectVal(merged), nil
}

func keys(c *call) (cty.Value, error) {
	mapping := c.open(c.args[0])
	switch ty := mapping.Type(); {
	case ty.IsObjectType() && (!mapping.IsKnown() || mapping.IsNull()):
		return cty.TupleVal(textValues(slices.Sorted(maps.Keys(ty.AttributeTypes())))), nil
	case !mapping.IsKnown():
		return c.unknown()
	case tfvalue.IsMapping(ty):
		members, _ := tfvalue.Members(mapping)
		names := make([]cty.Value, len(members))
		for i, member := range members {
			names[i] = member.Key
		}
		if ty.IsObjectType() {
			return cty.TupleVal(names), nil
		}
		return listOf(cty.String, names), nil
	}
	return c.wrongKind(0, aMapping)
}

func values(c *call) (cty.Value, error) {
	switch mapping := c.args[0]; {
	case mapping.Type().IsObjectType():
		return cty.TupleVal(mapping.AsValueSlice()), nil
	case mapping.Type().IsMapType():
		return listOf(mapping.Type().ElementType(), mapping.AsValueSlice()), nil
	}
	return c.wrongKind(0, aMapping)
}

func transpose(c *call) (cty.Value, error) {
	holders := map[string][]cty.Value{}
	for name, list := range c.args[0].Elements() {
		if list.IsNull() || slices.ContainsFunc(list.AsValueSlice(), cty.Value.IsNull) {
			return cty.NilVal, argError(0, errors.New("the map must hold no null list or string"))
		}
		for _, member := range list.Elements() {
			holders[member.AsString()] = append(holders[member.AsString()], name)
		}
	}
	lists := make(map[string]cty.Value, len(holders))
	for member, names := range holders {
		lists[member] = cty.ListVal(names)
	}
	return mapOf(cty.List(cty.String), lists), nil
}
