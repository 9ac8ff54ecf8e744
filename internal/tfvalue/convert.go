package tfvalue

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Convert is cty's conversion, but quick where it makes text of a whole number. cty seeks the shortest digits that
// give back all 512 bits, which takes a hundred times as long.
func Convert(value cty.Value, want cty.Type) (cty.Value, error) {
	if bare, marks := value.Unmark(); want == cty.String && bare.Type() == cty.Number && bare.IsKnown() && !bare.IsNull() {
		const exactInFloat = 1 << 53
		number := bare.AsBigFloat()
		whole, accuracy := number.Int64()
		if accuracy == big.Exact && -exactInFloat < whole && whole < exactInFloat && (whole != 0 || !number.Signbit()) {
			return cty.StringVal(strconv.FormatInt(whole, 10)).WithMarks(marks), nil
		}
	}
	return convert.Convert(value, want)
}

// Converted gives the result of a conversion the outline of the original, if that is a resource, a string or a primitive.
// It reports false for a collection, whose sure members the caller has to convert.
func Converted(result, original cty.Value, want cty.Type) (_ cty.Value, done bool) {
	o := outlineOf(original)
	isText := o.sure != cty.NilVal && o.sure.Type() == cty.String
	switch {
	case o.object != nil && !want.IsPrimitiveType(), isText && (want == cty.String || want == cty.DynamicPseudoType):
		return result.Mark(&o), true
	case o.orText != cty.NilVal:
		if known, err := Convert(o.orText, want); err == nil && want.IsPrimitiveType() {
			return Derived(known, result.Marks()), true
		}
		return result, true
	}
	return result, isText
}

// MakeUnifiable allows for the members of a collection taking one type with others that are not known. A number or a bool
// becomes a string beside a string, so it is converted if one is sure to be there, and is otherwise unknown.
func MakeUnifiable(members []cty.Value) {
	hasText := slices.ContainsFunc(members, func(member cty.Value) bool { return member.Type() == cty.String })
	for i, member := range members {
		if text, err := Convert(member, cty.String); hasText && member.Type().IsPrimitiveType() && err == nil {
			members[i] = text
		} else {
			members[i] = withOnlyTexts(member)
		}
	}
}

func withOnlyTexts(value cty.Value) cty.Value {
	bare, marks := Open(value)
	switch ty := bare.Type(); {
	case bare.IsNull() || ty == cty.String || !bare.IsKnown() && !ty.IsPrimitiveType():
		return value
	case ty.IsPrimitiveType() || ty.IsSetType() && ty.ElementType() != cty.String:
		unknown := Unknown(cty.DynamicPseudoType, Source{Reason: "a member that is not known may make it a string"}).WithMarks(marks)
		if bare.IsKnown() && ty.IsPrimitiveType() {
			return unknown.Mark(&outline{orText: bare})
		}
		return unknown
	case ty.IsSetType() || Sure(value) != cty.NilVal:
		return value
	}
	names, members := Entries(bare)
	for i, member := range members {
		members[i] = withOnlyTexts(member)
	}
	if IsMapping(bare.Type()) {
		return cty.ObjectVal(ByName(names, members)).WithMarks(marks)
	}
	return cty.TupleVal(members).WithMarks(marks)
}

// WithoutRepeats keeps the first of each known value, and all that are unknown.
func WithoutRepeats(members []cty.Value) []cty.Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(members, func(member cty.Value) bool {
		if !member.IsWhollyKnown() {
			return false
		}
		key := identity(member)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}
