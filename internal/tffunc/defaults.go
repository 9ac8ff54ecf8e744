package tffunc

import (
	"strconv"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// WithDefaults fills in the optional attributes of a value. The defaults may be nil.
func WithDefaults(value cty.Value, defaults *typeexpr.Defaults) cty.Value {
	if defaults == nil || value.IsNull() {
		return value
	}
	return defaults.Apply(loosened(value, defaults))
}

// loosened prepares the parts of a value that are not wholly known for hcl. It makes objects and tuples of the
// collections that hold them, since hcl panics when it adds a default to one whose members have no type, as those of
// `c ? {id = x.a.id} : {}`. It also adds the defaults to what is sure of an unknown collection, which hcl cannot see.
func loosened(value cty.Value, defaults *typeexpr.Defaults) cty.Value {
	if value.IsWhollyKnown() {
		return value
	}
	bare, marks := tfvalue.Open(value)
	if sure := tfvalue.Sure(value); sure != cty.NilVal && defaults != nil {
		if defaults.Type.IsObjectType() {
			return bare.WithMarks(marks) // An attribute that is not among the sure ones may not need its default.
		}
		return tfvalue.Partly(cty.UnknownVal(bare.Type()).WithMarks(marks), WithDefaults(sure, defaults))
	} else if sure != cty.NilVal || !hasKnownShape(bare) || defaults == nil && !bare.Type().HasDynamicTypes() {
		return value
	}
	names, members := tfvalue.Entries(bare)
	for i, member := range members {
		members[i] = loosened(member, memberDefaults(defaults, names, i))
	}
	if tfvalue.IsMapping(bare.Type()) {
		return cty.ObjectVal(tfvalue.ByName(names, members)).WithMarks(marks)
	}
	return cty.TupleVal(members).WithMarks(marks)
}

func memberDefaults(defaults *typeexpr.Defaults, names []string, i int) *typeexpr.Defaults {
	switch {
	case defaults == nil:
		return nil
	case defaults.Type.IsCollectionType():
		return defaults.Children[""]
	case names != nil:
		return defaults.Children[names[i]]
	}
	return defaults.Children[strconv.Itoa(i)]
}
