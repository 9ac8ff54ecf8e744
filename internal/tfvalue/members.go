package tfvalue

import (
	"github.com/zclconf/go-cty/cty"
)

// Entries returns the members of a known, unmarked value in order, with their names if it is a map or an object.
func Entries(value cty.Value) (names []string, members []cty.Value) {
	if !IsMapping(value.Type()) {
		return nil, value.AsValueSlice()
	}
	names, members = make([]string, 0, value.LengthInt()), make([]cty.Value, 0, value.LengthInt())
	for it := value.ElementIterator(); it.Next(); {
		name, member := it.Element()
		names, members = append(names, name.AsString()), append(members, member)
	}
	return names, members
}

// Collect returns a list, set or map, as kind says, of at least one member.
func Collect(kind cty.Type, names []string, members []cty.Value) cty.Value {
	switch {
	case kind.IsListType():
		return cty.ListVal(members)
	case kind.IsSetType():
		return cty.SetVal(members)
	}
	return cty.MapVal(ByName(names, members))
}

// ByName pairs the names and the members that Entries returns.
func ByName(names []string, members []cty.Value) map[string]cty.Value {
	named := make(map[string]cty.Value, len(names))
	for i, name := range names {
		named[name] = members[i]
	}
	return named
}

// IsMapping reports whether a type is that of a map or an object.
func IsMapping(ty cty.Type) bool { return ty.IsMapType() || ty.IsObjectType() }

// IsOrdered reports whether a type is that of a list or a tuple.
func IsOrdered(ty cty.Type) bool { return ty.IsListType() || ty.IsTupleType() }

// IsSequence reports whether a type is that of a list, a tuple or a set.
func IsSequence(ty cty.Type) bool { return IsOrdered(ty) || ty.IsSetType() }

// Rebuilt returns a known list, tuple, map or object with other members of the same types.
func Rebuilt(original cty.Value, names []string, members []cty.Value) cty.Value {
	switch ty := original.Type(); {
	case len(members) == 0:
		return original
	case ty.IsObjectType():
		return cty.ObjectVal(ByName(names, members))
	case ty.IsTupleType():
		return cty.TupleVal(members)
	default:
		return Collect(ty, names, members)
	}
}

// HasKnownOrder is false for a set with an unknown member among others, which may sort anywhere or equal another.
func HasKnownOrder(collection cty.Value) bool {
	return !collection.Type().IsSetType() || collection.Length().IsKnown()
}

// IsEmpty is true for null, and for the values that most providers do not tell from it.
func IsEmpty(value cty.Value) bool {
	value, _ = value.Unmark()
	return value.IsKnown() && (value.IsNull() || value.RawEquals(cty.StringVal("")) || value.CanIterateElements() && value.LengthInt() == 0)
}
