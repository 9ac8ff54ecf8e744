package tffunc

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// equal compares unmarked values. cty calls some partly unknown structures unequal that may turn out equal.
func equal(a, b cty.Value) cty.Value {
	if a.Type() == cty.String && b.Type() == cty.String && a.IsKnown() && b.IsKnown() {
		return cty.BoolVal(a.RawEquals(b))
	}
	if a.Type().IsPrimitiveType() || b.Type().IsPrimitiveType() || a.IsWhollyKnown() && b.IsWhollyKnown() {
		return a.Equals(b)
	}
	return cty.UnknownVal(cty.Bool)
}

func contains(c *call) (cty.Value, error) {
	list := c.args[0]
	if !list.IsKnown() {
		for _, member := range tfvalue.SureMembers(c.given[0].Value) {
			if member, _ = member.UnmarkDeep(); equal(member, c.args[1]) == cty.True {
				return cty.True, nil
			}
		}
		return c.unknown()
	}
	if !tfvalue.IsSequence(list.Type()) {
		return c.wrongKind(0, aSequence)
	}
	certain := true
	members, _ := c.candidates()
	for _, member := range members {
		if same := equal(member, c.args[1]); !same.IsKnown() {
			certain = false
			if !c.args[1].IsKnown() {
				break
			}
		} else if same == cty.True {
			return cty.True, nil
		}
	}
	if !certain {
		return c.unknown()
	}
	return cty.False, nil
}

func index(c *call) (cty.Value, error) {
	list := c.args[0]
	if !list.IsKnown() {
		return c.unknown()
	}
	if !tfvalue.IsOrdered(list.Type()) {
		return c.wrongKind(0, anOrdered)
	}
	members, start := c.candidates()
	for i, member := range members {
		if same := equal(member, c.args[1]); !same.IsKnown() {
			return c.unknown()
		} else if same == cty.True {
			return cty.NumberIntVal(int64(start + i)), nil
		}
	}
	return badArgument(1, "the list does not hold this value")
}

// decidedBy makes alltrue, which one false member decides, and anytrue, which one true member decides.
func decidedBy(decisive bool) implementation {
	return func(c *call) (cty.Value, error) {
		if !c.args[0].IsKnown() {
			return c.unknown()
		}
		for _, member := range c.args[0].Elements() {
			if member.IsKnown() && (member == cty.True) == decisive {
				return cty.BoolVal(decisive), nil
			}
		}
		if c.unknowns > 0 {
			return c.unknown()
		}
		return cty.BoolVal(!decisive), nil
	}
}

// valueSet holds known, unmarked values of one type. Strings, the usual case, avoid cty's slow hashing.
type valueSet struct {
	texts  map[string]bool
	others cty.ValueSet
}

func newValueSet(ty cty.Type) valueSet {
	return valueSet{map[string]bool{}, cty.NewValueSet(ty)}
}

func (s valueSet) has(value cty.Value) bool {
	if value.Type() == cty.String && !value.IsNull() {
		return s.texts[value.AsString()]
	}
	return s.others.Has(value)
}

func (s valueSet) add(value cty.Value) {
	if value.Type() == cty.String && !value.IsNull() {
		s.texts[value.AsString()] = true
	} else {
		s.others.Add(value)
	}
}

func distinct(c *call) (cty.Value, error) {
	memberType := c.args[0].Type().ElementType()
	seen := newValueSet(memberType)
	return c.selection(listOf(memberType, slices.DeleteFunc(c.args[0].AsValueSlice(), func(member cty.Value) bool {
		repeated := seen.has(member)
		if !repeated {
			seen.add(member)
		}
		return repeated
	}))), nil
}

func matchKeys(c *call) (cty.Value, error) {
	listType, _ := convert.UnifyUnsafe([]cty.Type{c.args[1].Type(), c.args[2].Type()})
	if listType == cty.NilType {
		return badArgument(2, "the keys and the search set must have the same type")
	}
	if c.args[0].LengthInt() != c.args[1].LengthInt() {
		return badArgument(1, "there must be as many keys as values")
	}
	for i := 1; i <= 2; i++ {
		var err error
		if c.args[i], err = c.convert(c.args[i], listType); err != nil {
			return cty.NilVal, argError(i, err)
		}
	}
	wanted := newValueSet(c.args[2].Type().ElementType())
	for _, key := range c.args[2].Elements() {
		wanted.add(key)
	}
	var matches []cty.Value
	sameType := c.args[1].Type().Equals(c.args[2].Type())
	for position, key := range c.args[1].Elements() {
		if sameType && wanted.has(key) {
			matches = append(matches, c.args[0].Index(position))
		}
	}
	return listOf(c.args[0].Type().ElementType(), matches), nil
}
