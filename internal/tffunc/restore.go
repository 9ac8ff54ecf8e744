package tffunc

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// Unified returns the result of a conversion that hcl has made, with the outlines that the value had before it.
func (l *Library) Unified(before, after cty.Value) cty.Value {
	if !after.ContainsMarked() {
		return after
	}
	return (&call{lib: l}).restore(before, after, after.Type())
}

// restore mends the outlines in the result of a conversion. cty leaves each as it was, or moves it to an enclosing set.
func (c *call) restore(before, after cty.Value, want cty.Type) cty.Value {
	if before.Type().Equals(after.Type()) && before.IsKnown() && after.IsKnown() {
		return after
	}
	bare, marks := tfvalue.Open(after)
	switch ty := bare.Type(); {
	case !bare.IsKnown() || ty.IsSetType() && !bare.IsNull() && len(marks) > 0 || tfvalue.Sure(before) != cty.NilVal:
		return c.outlineAs(bare.WithMarks(marks), before, want)
	case bare.IsNull() || !tfvalue.IsOrdered(ty) && !tfvalue.IsMapping(ty) || !before.IsKnown() || before.Type().IsSetType():
		return bare.WithMarks(marks)
	}
	original, _ := before.Unmark()
	names, members := tfvalue.Entries(bare)
	var sources []cty.Value
	if tfvalue.IsMapping(bare.Type()) {
		named := original.AsValueMap()
		for _, name := range names {
			sources = append(sources, named[name])
		}
	} else {
		sources = original.AsValueSlice()
	}
	for i, source := range sources {
		if source != cty.NilVal {
			members[i] = c.restore(source, members[i], members[i].Type())
		}
	}
	return tfvalue.Rebuilt(bare, names, members).WithMarks(marks)
}

// outlineAs gives the result of a conversion what is sure of the original, converted likewise.
func (c *call) outlineAs(result, original cty.Value, want cty.Type) cty.Value {
	if converted, done := tfvalue.Converted(result, original, want); done {
		return converted
	}
	if members := tfvalue.SureMembers(original); len(members) > 0 {
		return tfvalue.Partly(result, c.castSure(cty.TupleVal(members), want))
	}
	return tfvalue.Partly(result, c.castSure(cty.ObjectVal(tfvalue.SureEntries(original)), want))
}

// castSure converts the sure members or entries of a collection as the collection is converted.
func (c *call) castSure(sure cty.Value, want cty.Type) cty.Value {
	if want == anyType {
		return sure
	}
	names, members := tfvalue.Entries(sure)
	if tfvalue.IsMapping(sure.Type()) != tfvalue.IsMapping(want) || !want.IsCollectionType() && !want.IsObjectType() {
		return cty.NilVal
	}
	if want.IsCollectionType() && want.ElementType().HasDynamicTypes() {
		tfvalue.MakeUnifiable(members)
	}
	var kept []cty.Value
	named := map[string]cty.Value{}
	for i, member := range members {
		var ty cty.Type
		if want.IsCollectionType() {
			ty = want.ElementType()
		} else if ty = want.AttributeTypes()[names[i]]; ty == cty.NilType {
			continue
		}
		if member, err := c.castVisibly(member, ty); err != nil {
			return cty.NilVal
		} else if tfvalue.IsMapping(want) {
			named[names[i]] = member
		} else {
			kept = append(kept, member)
		}
	}
	switch {
	case tfvalue.IsMapping(want):
		return cty.ObjectVal(named)
	case want.IsSetType():
		kept = tfvalue.WithoutRepeats(kept)
	}
	return cty.TupleVal(kept)
}

// Unifiable returns a partly known collection of no known type as it may be once it shares a type with another.
func (l *Library) Unifiable(collection cty.Value) cty.Value {
	want := cty.List(anyType)
	if tfvalue.Sure(collection).Type().IsObjectType() {
		want = cty.Map(anyType)
	}
	return tfvalue.Partly(tfvalue.WithoutOutline(collection), (&call{lib: l}).castSure(tfvalue.Sure(collection), want))
}
