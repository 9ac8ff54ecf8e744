package tffunc

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

const (
	anOrdered = "a list or a tuple"
	aSequence = "a list, a set or a tuple"
)

func length(c *call) (cty.Value, error) {
	value := c.open(c.args[0])
	switch ty := value.Type(); {
	case !value.IsKnown() && !ty.IsObjectType() && tfvalue.Sure(c.args[0]) != cty.NilVal:
		return cty.UnknownVal(cty.Number).Refine().NotNull().NumberRangeLowerBound(cty.NumberIntVal(1), true).NewValue(), nil
	case ty == anyType:
		return c.unknown()
	case ty == cty.String && value.IsKnown() && hasOneByteCharacters(value.AsString()):
		return cty.NumberIntVal(int64(len(value.AsString()))), nil
	case ty == cty.String:
		return delegate(stdlib.StrlenFunc, value)
	case ty.IsObjectType():
		return cty.NumberIntVal(int64(len(ty.AttributeTypes()))), nil
	case ty.IsTupleType() || ty.IsCollectionType():
		return value.Length(), nil
	}
	return c.wrongKind(0, "a string, a collection or a structure")
}

// hasOneByteCharacters spares most strings the slow search for grapheme clusters, of which CRLF is one.
func hasOneByteCharacters(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf || r == '\r' })
}

func element(c *call) (cty.Value, error) {
	list := c.args[0]
	if !tfvalue.IsOrdered(list.Type()) {
		return c.wrongKind(0, anOrdered)
	}
	position, err := c.integer(1)
	if err != nil {
		return cty.NilVal, err
	}
	count := list.LengthInt()
	if count == 0 {
		return badArgument(0, "the list is empty")
	}
	return list.Index(cty.NumberIntVal(int64((position%count + count) % count))), nil
}

func concat(c *call) (cty.Value, error) {
	if len(c.args) == 0 {
		return cty.NilVal, errors.New("at least one argument is required")
	}
	count := 0
	for i, arg := range c.args {
		if !tfvalue.IsOrdered(arg.Type()) {
			return c.wrongKind(i, anOrdered)
		}
		count += arg.LengthInt()
	}
	if err := c.afford(float64(count) * valueSize); err != nil {
		return cty.NilVal, err
	}
	listType := commonListType(c.args)
	members := make([]cty.Value, 0, count)
	for i, arg := range c.args {
		arg, err := c.convert(arg, listType)
		if err != nil {
			return cty.NilVal, argError(i, err)
		}
		if !arg.IsKnown() {
			return c.unknown()
		}
		members = append(members, arg.AsValueSlice()...)
	}
	if listType == anyType || !cty.CanListVal(members) {
		return cty.TupleVal(members), nil
	}
	return listOf(listType.ElementType(), members), nil
}

// commonListType returns the type that all of lists can take, or anyType if one is a tuple or there is none.
func commonListType(lists []cty.Value) cty.Type {
	if slices.ContainsFunc(lists, func(list cty.Value) bool { return !list.Type().IsListType() }) {
		return anyType
	}
	types := distinctTypes(lists)
	if len(types) == 1 {
		return types[0]
	}
	unified, _ := convert.UnifyUnsafe(types)
	hidesTypes := func(list cty.Value) bool { return list.Type().HasDynamicTypes() && !list.IsWhollyKnown() }
	if unified == cty.NilType || !unified.Equals(cty.List(cty.String)) && slices.ContainsFunc(lists, hidesTypes) {
		return anyType
	}
	return unified
}

func flatten(c *call) (cty.Value, error) {
	if !tfvalue.IsSequence(c.args[0].Type()) {
		return c.wrongKind(0, aSequence)
	}
	var flat []cty.Value
	var visited float64
	budget := c.budget()
	var add func(list cty.Value) bool
	add = func(list cty.Value) bool {
		for _, member := range list.Elements() {
			if visited += valueSize; visited > budget {
				return false
			}
			if staysWhole(member) {
				flat = append(flat, member)
			} else if member = c.open(member); !hasKnownShape(member) || !add(member) {
				return false
			}
		}
		return true
	}
	if add(c.args[0]) {
		return cty.TupleVal(flat), nil
	}
	if err := c.afford(visited); err != nil {
		return cty.NilVal, err
	}
	return c.unknown()
}

// staysWhole reports whether flatten is sure to leave a member as it is.
func staysWhole(member cty.Value) bool {
	return !tfvalue.IsSequence(member.Type()) && member.Type() != anyType || member.IsNull() || tfvalue.IsLazy(member)
}

// sorted keeps the length of a list with unknown members, as Terraform does, although none of its places is known.
func sorted(c *call) (cty.Value, error) {
	if !c.args[0].IsKnown() {
		return c.unknown()
	}
	list, err := delegate(stdlib.SortFunc, c.args...)
	if err != nil {
		return cty.NilVal, err
	}
	if c.unknowns == 0 {
		return c.selection(list), nil
	}
	return tfvalue.Partly(list, c.castSure(cty.TupleVal(c.givenMembers()), c.builtin.result)), nil
}

// selection gives each member of a list that was picked from the first argument its own sources, in place of all of them.
func (c *call) selection(list cty.Value) cty.Value {
	if c.sources == nil || list.LengthInt() == 0 {
		return list
	}
	given := c.castSure(cty.TupleVal(tfvalue.SureMembers(c.given[0].Value)), list.Type())
	if given == cty.NilVal {
		return list
	}
	c.sources = nil
	return cty.ListVal(tfvalue.WithOwnMarks(list, given))
}

func compact(c *call) (cty.Value, error) {
	return c.selection(listOf(cty.String, slices.DeleteFunc(c.args[0].AsValueSlice(), isBlank))), nil
}

// isBlank reports whether a known, unmarked value is null or the empty string.
func isBlank(value cty.Value) bool {
	return value.IsNull() || value.Type() == cty.String && value.AsString() == ""
}

func setProduct(c *call) (cty.Value, error) {
	size := float64(len(c.args)+2) * valueSize
	for i, arg := range c.args {
		if !tfvalue.IsSequence(arg.Type()) {
			return c.wrongKind(i, aSequence)
		}
		size *= float64(arg.LengthInt())
		if !arg.Type().IsTupleType() {
			continue
		}
		list, err := c.convert(arg, cty.List(anyType))
		if err != nil {
			return cty.NilVal, argError(i, err)
		}
		if !list.IsKnown() {
			return c.unknown()
		}
		c.args[i] = list
	}
	if err := c.afford(size); err != nil {
		return cty.NilVal, err
	}
	product, err := delegate(stdlib.SetProductFunc, c.args...)
	return tfvalue.WithoutOutline(product), err // A set takes the marks of its members.
}

func setUnion(c *call) (cty.Value, error) {
	if slices.ContainsFunc(c.args, func(set cty.Value) bool { return !set.IsKnown() }) {
		return c.unknown()
	}
	union, err := delegate(stdlib.SetUnionFunc, c.args...)
	if c.untyped > 0 && (err != nil || !union.Type().Equals(cty.Set(cty.String))) {
		return c.unknown()
	}
	if err == nil && c.unknowns > 0 {
		union = tfvalue.Partly(union, c.castSure(cty.TupleVal(c.givenMembers()), union.Type()))
	}
	return union, err
}
