package tffunc

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// The functions here say what is sure of a result whose arguments are not wholly known.
// Each takes the arguments as they were given, and returns cty.NilVal if nothing is sure.

// partly returns a call's unknown result with some sure members or entries.
func (c *call) partly(sure cty.Value) cty.Value {
	if c.afford(product(sure.LengthInt(), valueSize)) != nil {
		return cty.NilVal
	}
	return tfvalue.Partly(c.unknownResult(), c.castSure(sure, c.builtin.result))
}

// allMembers serves the functions that keep each member of each argument.
func allMembers(c *call) cty.Value {
	return c.partly(cty.TupleVal(c.givenMembers()))
}

func (c *call) givenMembers() (members []cty.Value) {
	for _, argument := range c.given {
		members = append(members, tfvalue.SureMembers(argument.Value)...)
	}
	return members
}

// concatMembers allows for concat converting its arguments to one type, which it does if all are lists.
func concatMembers(c *call) cty.Value {
	members := c.givenMembers()
	if !slices.ContainsFunc(c.given, func(argument Argument) bool { return !mayBeList(argument.Value) }) {
		tfvalue.MakeUnifiable(members)
	}
	return c.partly(cty.TupleVal(members))
}

func mayBeList(value cty.Value) bool {
	return value.Type().IsListType() || value.Type() == anyType && tfvalue.Sure(value) == cty.NilVal
}

// distinctMembers serves distinct and setunion, which convert all members to one type.
func distinctMembers(c *call) cty.Value {
	members := c.givenMembers()
	tfvalue.MakeUnifiable(members)
	return c.partly(cty.TupleVal(tfvalue.WithoutRepeats(members)))
}

// unionMembers gives the result its type where that is sure, so that it can serve as a for_each.
func unionMembers(c *call) cty.Value {
	if members := c.givenMembers(); slices.ContainsFunc(members, func(member cty.Value) bool { return member.Type() == cty.String }) {
		texts := cty.Set(cty.String)
		return tfvalue.Partly(cty.UnknownVal(texts).RefineNotNull(), c.castSure(cty.TupleVal(members), texts))
	}
	return distinctMembers(c)
}

// compactMembers knows the whole list if each unknown member has some known text, as a policy document does.
func compactMembers(c *call) cty.Value {
	list, members := c.given[0].Value, c.givenMembers()
	whole := list.IsKnown() && tfvalue.IsOrdered(list.Type()) && tfvalue.Sure(list) == cty.NilVal &&
		!slices.ContainsFunc(members, func(member cty.Value) bool { return !member.IsKnown() && mayBeBlank(member) })
	sure := cty.TupleVal(slices.DeleteFunc(members, mayBeBlank))
	if texts := c.castSure(sure, c.builtin.result); whole && texts != cty.NilVal {
		c.marks = tfvalue.SecrecyIn(c.marks)
		return listOf(cty.String, texts.AsValueSlice())
	}
	return c.partly(sure)
}

func mayBeBlank(value cty.Value) bool {
	if bare, _ := value.Unmark(); bare.IsKnown() {
		return isBlank(bare)
	}
	return !tfvalue.HasKnownPart(tfvalue.OutlinedText(value))
}

func flatMembers(c *call) cty.Value {
	var flat []cty.Value
	var visited float64
	var add func(sequence cty.Value)
	add = func(sequence cty.Value) {
		for _, member := range tfvalue.SureMembers(sequence) {
			if visited += valueSize; visited > c.budget() {
				return
			} else if staysWhole(member) {
				flat = append(flat, member)
			} else {
				add(member)
			}
		}
	}
	add(c.given[0].Value)
	return c.partly(cty.TupleVal(flat))
}

// mergedEntries keeps a key that comes before an unknown argument, but not its value, which that argument may replace.
func mergedEntries(c *call) cty.Value {
	merged := map[string]cty.Value{}
	for _, argument := range c.given {
		if !argument.Value.IsKnown() {
			_, marks := tfvalue.Open(argument.Value)
			for name := range merged {
				merged[name] = cty.DynamicVal.WithMarks(marks)
			}
		}
		maps.Copy(merged, tfvalue.SureEntries(argument.Value))
	}
	return c.partly(cty.ObjectVal(merged))
}

func sureKeys(c *call) cty.Value {
	return c.partly(cty.TupleVal(textValues(slices.Sorted(maps.Keys(tfvalue.SureEntries(c.given[0].Value))))))
}

func sureValues(c *call) cty.Value {
	return c.partly(cty.TupleVal(cty.ObjectVal(tfvalue.SureEntries(c.given[0].Value)).AsValueSlice()))
}

// sureEntry serves lookup. The entry has its own sources, so it takes only the secrecy of the arguments.
func sureEntry(c *call) cty.Value {
	key, _ := c.given[1].Value.Unmark()
	if !key.IsKnown() || key.Type() != cty.String {
		return cty.NilVal
	}
	entry, found := tfvalue.Entry(c.given[0].Value, key.AsString())
	if !found {
		return cty.NilVal
	}
	c.marks, c.sources = nil, nil
	return tfvalue.WithSecrecy(entry, c.given[1].Value)
}

// withHoles returns a known value that has a string with holes for each unknown part.
// A collection that may have further members gets one more, which is a hole.
func (c *call) withHoles(value cty.Value) cty.Value {
	bare := c.open(value)
	sure := tfvalue.Sure(value)
	switch {
	case sure == cty.NilVal && !bare.IsKnown():
		return cty.StringVal(tfvalue.TextOf(value))
	case bare.IsNull() || bare.Type().IsPrimitiveType():
		return bare
	case sure == cty.NilVal:
		sure = bare
	}
	names, members := tfvalue.Entries(sure)
	for i, member := range members {
		members[i] = c.withHoles(member)
	}
	// Where the order of a set's objects is not known, the extra hole keeps jsondecode from taking this one for it.
	if !hasKnownShape(bare) && (!bare.IsKnown() || !bare.Type().ElementType().IsPrimitiveType()) {
		names, members = append(names, tfvalue.Hole(value)), append(members, cty.StringVal(tfvalue.Hole(value)))
	}
	if tfvalue.IsMapping(sure.Type()) {
		return cty.ObjectVal(tfvalue.ByName(names, members))
	}
	return cty.TupleVal(members)
}

func encodedText(c *call) cty.Value {
	value := c.given[0].Value
	if !value.IsKnown() && tfvalue.Sure(value) == cty.NilVal && !tfvalue.HasKnownPart(tfvalue.OutlinedText(value)) {
		return cty.NilVal
	}
	return asText(delegate(stdlib.JSONEncodeFunc, c.withHoles(value)))
}

func decodedValue(c *call) cty.Value {
	document, valid := tfvalue.FillJSON(tfvalue.OutlinedText(c.given[0].Value), func(hole string) string { return hole })
	if !valid || c.affordExtent(jsonExtent(document)) != nil {
		return cty.NilVal
	}
	value, err := delegate(stdlib.JSONDecodeFunc, cty.StringVal(document))
	if err != nil {
		return cty.NilVal
	}
	return tfvalue.WithoutHoles(value)
}

func asText(text cty.Value, err error) cty.Value {
	if err != nil {
		return cty.NilVal
	}
	return tfvalue.PartlyText(text.AsString())
}

// formattedText gives up on a width or a precision for an unknown argument, which would act on the hole.
func formattedText(layout string, arguments []cty.Value) cty.Value {
	filled := append(make([]cty.Value, 1, 1+len(arguments)), arguments...)
	for i, argument := range arguments {
		if argument.IsWhollyKnown() {
			filled[i+1], _ = argument.UnmarkDeep()
		} else {
			filled[i+1] = cty.StringVal(tfvalue.TextOf(argument))
		}
	}
	relaxed := []byte(layout)
	for _, v := range verbs(layout) {
		if v.argument < 1 || v.argument > len(arguments) || arguments[v.argument-1].IsWhollyKnown() {
			continue
		}
		if v.hasOptions {
			return cty.NilVal
		}
		if relaxed[v.mode] != 'q' {
			relaxed[v.mode] = 's'
		}
	}
	filled[0] = cty.StringVal(string(relaxed))
	return asText(delegate(stdlib.FormatFunc, filled...))
}

func joinedText(c *call) cty.Value {
	var parts []cty.Value
	separator, err := c.convert(c.given[0].Value, cty.String)
	for _, list := range c.given[1:] {
		if !list.Value.IsKnown() || !tfvalue.IsOrdered(list.Value.Type()) {
			return cty.NilVal
		}
		members, _ := tfvalue.Members(list.Value)
		for _, member := range members {
			text, notText := c.convert(member.Value, cty.String)
			if err != nil || notText != nil || text.IsNull() {
				return cty.NilVal
			}
			parts = append(parts, separator, text)
		}
	}
	if len(parts) == 0 || c.afford(c.size*float64(len(parts))/valueSize) != nil {
		return cty.NilVal
	}
	if joined := tfvalue.Join(parts[1:]); !joined.IsKnown() {
		return joined
	}
	return cty.NilVal
}

// trimmedText gives up where trimming reaches a hole, since it would go on past one that is blank.
func trimmedText(trim func(string) string) func(*call) cty.Value {
	return func(c *call) cty.Value {
		text := trim(tfvalue.OutlinedText(c.given[0].Value))
		if text == "" || strings.HasPrefix(text, tfvalue.HoleStart) || strings.HasSuffix(text, tfvalue.HoleEnd) {
			return cty.NilVal
		}
		return tfvalue.PartlyText(text)
	}
}
