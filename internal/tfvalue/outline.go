package tfvalue

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/ctymarks"
)

// outline is a mark that holds what is known of a value beyond what cty can say of it.
//
// Unlike other marks it describes only the very value that carries it, and not what is computed from that.
// cty and hcl copy all marks to their results, so marks are passed on only through Open, which leaves this one out.
type outline struct {
	// sure is the text of a string with holes in it, a tuple of the members that a sequence is sure to have in
	// some order, or an object of the entries that a mapping is sure to have. It is cty.NilVal if another field is set.
	sure cty.Value
	// object gives the attributes of a resource.
	object Object
	// orText is a number or a bool that may have become a string. A conversion to either type makes it known again.
	orText cty.Value
	// mayBeSet marks a tuple that Terraform, which knows the types of all attributes, may have converted to a set.
	mayBeSet bool
}

// Object is a value whose attributes are evaluated one at a time, when they are read.
type Object interface {
	Attribute(name string) cty.Value
}

func isOutline(mark any, _ struct{}) bool {
	_, is := mark.(*outline)
	return is
}

func outlineOf(value cty.Value) outline {
	if value.IsMarked() {
		for o := range cty.ValueMarksOfType[*outline](value) {
			return *o
		}
	}
	return outline{}
}

// HasOutline reports whether more is known of a value than cty can say.
func HasOutline(value cty.Value) bool {
	o := outlineOf(value)
	return o.object != nil || o.mayBeSet || o.sure != cty.NilVal || o.orText != cty.NilVal
}

// WithoutOutline returns a value with all its marks but the outline.
func WithoutOutline(value cty.Value) cty.Value { return without(value, isOutline) }

// Lazy returns an unknown value whose attributes come from an object.
func Lazy(object Object, cause Source) cty.Value {
	return cty.DynamicVal.WithMarks(cty.NewValueMarks(cause, &outline{object: object}))
}

// IsLazy reports whether a value was made by Lazy. It is then an object, and is not null.
func IsLazy(value cty.Value) bool { return outlineOf(value).object != nil }

// Partly adds to a collection the members, as a tuple, or the entries, as an object, that it is sure to have.
func Partly(collection, sure cty.Value) cty.Value {
	if sure == cty.NilVal || sure.LengthInt() == 0 {
		return collection
	}
	return collection.Mark(&outline{sure: sure})
}

// Sure returns what Partly added to a collection that is not wholly known, or cty.NilVal.
func Sure(collection cty.Value) cty.Value {
	if sure := outlineOf(collection).sure; sure != cty.NilVal && sure.Type() != cty.String && !collection.IsWhollyKnown() {
		return sure
	}
	return cty.NilVal
}

// AsMaybeSet marks a tuple that Terraform may have converted to a set, as the first in `c ? ["a"] : aws_lb.a.subnets`.
func AsMaybeSet(tuple cty.Value) cty.Value {
	return WithoutOutline(tuple).Mark(&outline{mayBeSet: true})
}

// MayBeSet reports whether a value was marked by AsMaybeSet.
func MayBeSet(value cty.Value) bool { return outlineOf(value).mayBeSet }

// DoubtKeys makes the keys of a tuple unknown if it may be a set. A list's keys are its indexes, and a set's are its values.
func DoubtKeys(collection cty.Value, members []Member) {
	if MayBeSet(collection) {
		cause := Source{Reason: "a type that only the provider knows makes this a list or a set"}
		for i := range members {
			members[i].Key = WithSecrecy(Unknown(cty.DynamicPseudoType, cause), collection)
		}
	}
}

// Entry returns the attribute or element of an unknown value that is sure to exist under a name.
func Entry(mapping cty.Value, name string) (entry cty.Value, found bool) {
	switch o := outlineOf(mapping); {
	case o.object != nil:
		entry = o.object.Attribute(name)
	case o.sure != cty.NilVal && o.sure.Type().IsObjectType() && o.sure.Type().HasAttribute(name):
		entry = o.sure.GetAttr(name)
	default:
		return cty.NilVal, false
	}
	_, marks := Open(mapping)
	return Inherit(entry, marks), true
}

// Member is an element of a collection, with its index or key.
type Member struct{ Key, Value cty.Value }

// Members returns the members that a collection is sure to have, without the collection's own marks, and reports
// whether those are all. A set with unknown members counts as whole, although some of them may turn out equal.
func Members(collection cty.Value) (members []Member, all bool) {
	bare, marks := Open(collection)
	sure, all := outlineOf(collection).sure, bare.IsKnown()
	if sure != cty.NilVal && sure.Type() == cty.String {
		sure = cty.NilVal
	}
	isSet := bare.Type().IsSetType()
	switch {
	case !all && sure == cty.NilVal, all && (bare.IsNull() || !bare.CanIterateElements()):
		return nil, all
	case all && isSet && sure != cty.NilVal && bare.IsWhollyKnown():
		for _, member := range WithOwnMarks(bare, sure) {
			members = append(members, Member{member, member})
		}
		return members, true
	case all && (!isSet || sure == cty.NilVal):
		sure = bare
	}
	members = make([]Member, 0, sure.LengthInt())
	for it := sure.ElementIterator(); it.Next(); {
		key, value := it.Element()
		switch {
		case isSet:
			key = value
		case !all && sure.Type().IsTupleType():
			key = cty.DynamicVal.WithMarks(marks)
		case value.IsMarked():
			key = keyWithSources(key, value)
		}
		members = append(members, Member{key, value})
	}
	return members, all
}

// Elements is like Members, but each member inherits the marks of the collection.
func Elements(collection cty.Value) (members []Member, all bool) {
	members, all = Members(collection)
	if !collection.IsMarked() {
		return members, all
	}
	_, marks := Open(collection)
	// cty moves the marks of a set's members to the set, and there they would make each member refer to all the others.
	ownMarks := outlineOf(collection).sure != cty.NilVal && (!all || collection.Type().IsSetType())
	for i, m := range members {
		if ownMarks {
			members[i] = Member{WithSecrecy(m.Key, collection), WithSecrecy(m.Value, collection)}
		} else {
			members[i] = Member{Inherit(m.Key, marks), Inherit(m.Value, marks)}
		}
	}
	return members, all
}

// WithOwnMarks returns the members of a known collection, each with the sources of its equal among some originals.
// As in Terraform, secrecy stays with the collection.
func WithOwnMarks(collection, originals cty.Value) []cty.Value {
	marked := map[string]cty.Value{}
	for _, original := range slices.Backward(originals.AsValueSlice()) {
		marked[identity(original)] = original
	}
	members := collection.AsValueSlice()
	for i, member := range members {
		if own, found := marked[identity(member)]; found && own.Type().Equals(member.Type()) {
			members[i], _ = own.WrangleMarksDeep(func(mark any, _ cty.Path) (ctymarks.WrangleAction, error) {
				if _, is := mark.(secrecy); is {
					return ctymarks.WrangleDrop, nil
				}
				return ctymarks.WrangleKeep, nil
			})
		}
	}
	return members
}

// identity is equal for known values that are equal but for their marks.
func identity(value cty.Value) string {
	if bare, _ := value.Unmark(); bare.Type() == cty.String && !bare.IsNull() {
		return `"` + bare.AsString()
	}
	bare, _ := value.UnmarkDeep()
	return bare.GoString()
}

// SureMembers returns the values that a sequence is sure to hold, with their marks.
func SureMembers(sequence cty.Value) []cty.Value {
	if sure := Sure(sequence); sure != cty.NilVal && !sure.Type().IsTupleType() || IsMapping(sequence.Type()) {
		return nil
	} else if sure != cty.NilVal {
		return sure.AsValueSlice()
	}
	members, _ := Elements(sequence)
	values := make([]cty.Value, len(members))
	for i, member := range members {
		values[i] = member.Value
	}
	return values
}

// SureEntries returns the entries that a mapping is sure to hold, with their marks.
func SureEntries(mapping cty.Value) map[string]cty.Value {
	members, _ := Elements(mapping)
	entries := make(map[string]cty.Value, len(members))
	for _, member := range members {
		key, _ := member.Key.Unmark()
		if IsSequence(mapping.Type()) || key.Type() != cty.String {
			return nil
		}
		entries[key.AsString()] = member.Value
	}
	return entries
}
