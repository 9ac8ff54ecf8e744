// Package tfvalue keeps what is known about a value in its marks: its secrecy, its sources, and an outline of an unknown.
package tfvalue

import (
	"maps"

	"github.com/zclconf/go-cty/cty"
)

type secrecy string

// The marks that Terraform puts on values.
const (
	Sensitive secrecy = "sensitive"
	Ephemeral secrecy = "ephemeral"
)

// Source is a mark that says where a value comes from. Terraform has no such mark, so no result may depend on it.
type Source struct {
	// Address is the resource, data source or variable that the value comes from, if there is one.
	Address string
	// Managed is true if the address is that of a managed resource.
	Managed bool
	// Reason says why the value is unknown, as in "variable `ami` has no value". A source that has one is called a cause,
	// and a result that is known anyway drops it. A source with no reason stays on known values too.
	Reason string
}

// Unknown returns an unknown value that carries its cause.
func Unknown(ty cty.Type, cause Source) cty.Value {
	return cty.UnknownVal(ty).Mark(cause)
}

// Open separates a value from those of its own marks that pass on to what is computed from it.
func Open(value cty.Value) (cty.Value, cty.ValueMarks) {
	bare, marks := value.Unmark()
	maps.DeleteFunc(marks, isOutline)
	return bare, marks
}

// Derived gives a result the marks of what it was computed from.
func Derived(result cty.Value, marks ...cty.ValueMarks) cty.Value {
	result = result.WithMarks(marks...)
	if result.IsMarked() && result.IsKnown() && result.Type().IsPrimitiveType() {
		return without(result, isCause)
	}
	return result
}

// Inherit gives a member the marks of its collection, leaving out causes that do not explain it.
func Inherit(member cty.Value, marks cty.ValueMarks) cty.Value {
	if HasCause(marks) && (HasCause(member.Marks()) || member.IsWhollyKnown()) {
		marks = maps.Clone(marks)
		maps.DeleteFunc(marks, isCause)
	}
	return member.WithMarks(marks)
}

// WithSecrecy makes a value sensitive or ephemeral if any of the others is.
func WithSecrecy(value cty.Value, others ...cty.Value) cty.Value {
	for _, other := range others {
		for _, mark := range [...]any{Sensitive, Ephemeral} {
			if other.HasMark(mark) {
				value = value.Mark(mark)
			}
		}
	}
	return value
}

// IsSecret reports whether a value as a whole is sensitive or ephemeral.
func IsSecret(value cty.Value) bool { return value.HasMark(Sensitive) || value.HasMark(Ephemeral) }

// HasCause reports whether any of the marks says why a value is unknown.
func HasCause(marks cty.ValueMarks) bool {
	for mark := range marks {
		if isCause(mark, struct{}{}) {
			return true
		}
	}
	return false
}

// Causes returns the marks of the parts of a value that are not wholly known.
func Causes(value cty.Value) cty.ValueMarks {
	all := cty.ValueMarks{}
	for _, part := range cty.DeepValues(value) {
		if part.IsMarked() && !part.IsWhollyKnown() {
			_, marks := Open(part)
			maps.Copy(all, marks)
		}
	}
	return all
}

// keySource is a source of the key under which a value is kept. A key can carry no marks, so its value does.
type keySource struct {
	key    string
	source Source
}

// UnderKey lets a value remember the sources of its key, which Members gives back to the key.
func UnderKey(value, key cty.Value, name string) cty.Value {
	if key.IsMarked() {
		for source := range cty.ValueMarksOfType[Source](key) {
			value = value.Mark(keySource{name, source})
		}
	}
	return value
}

func keyWithSources(key, value cty.Value) cty.Value {
	marked := key
	for mark := range cty.ValueMarksOfType[keySource](value) {
		if key.Type() == cty.String && key.AsString() == mark.key {
			marked = marked.Mark(mark.source)
		}
	}
	return marked
}

// Through marks a value that was read from an argument of a resource or data source.
//
// A managed resource takes the place of those that its argument refers to. Otherwise a bucket that is named
// "${aws_s3_bucket.a.bucket}-logs" would join its own safeguards to aws_s3_bucket.a.
func Through(value cty.Value, through Source) cty.Value {
	if through.Managed && (value.IsMarked() || !value.Type().IsPrimitiveType() && value.ContainsMarked()) {
		value = replaceManaged(value, through.Address)
	}
	if sure := outlineOf(value).sure; sure != cty.NilVal && sure.Type() != cty.String {
		names, members := Entries(sure)
		for i, member := range members {
			members[i] = member.Mark(through)
		}
		value = Partly(WithoutOutline(value), Rebuilt(sure, names, members))
	}
	return value.Mark(through)
}

func replaceManaged(value cty.Value, address string) cty.Value {
	replaced, _ := cty.Transform(value, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		part, marks := part.Unmark()
		kept := make(cty.ValueMarks, len(marks))
		for mark := range marks {
			if source, is := mark.(Source); is && source.Managed {
				source.Address = address
				mark = source
			} else if o, is := mark.(*outline); is && o.sure != cty.NilVal {
				mark = &outline{sure: replaceManaged(o.sure, address)}
			}
			kept[mark] = struct{}{}
		}
		return part.WithMarks(kept), nil
	})
	return replaced
}

func without(value cty.Value, unwanted func(any, struct{}) bool) cty.Value {
	value, marks := value.Unmark()
	maps.DeleteFunc(marks, unwanted)
	return value.WithMarks(marks)
}

// SecrecyIn returns those of the marks that make a value sensitive or ephemeral.
func SecrecyIn(marks cty.ValueMarks) (secrecy cty.ValueMarks) {
	for _, mark := range [...]any{Sensitive, Ephemeral} {
		if marks.Has(mark) {
			secrecy = cty.NewValueMarks(secrecy, mark)
		}
	}
	return secrecy
}

// HasSecrecy reports whether any of the marks makes a value sensitive or ephemeral.
func HasSecrecy(marks cty.ValueMarks) bool { return marks.Has(Sensitive) || marks.Has(Ephemeral) }

func isCause(mark any, _ struct{}) bool {
	source, is := mark.(Source)
	return is && source.Reason != ""
}

// Remove takes this mark off a value as a whole.
func (s secrecy) Remove(value cty.Value) cty.Value {
	return without(value, func(mark any, _ struct{}) bool { return mark == s })
}
