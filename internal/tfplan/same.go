package tfplan

import (
	"crypto/sha1" //nolint:gosec // It only recognises a digest that a provider has made.
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// Agrees reports whether a planned value is the written one, as a provider may have respelt it.
// What is unknown on either side agrees with anything.
func Agrees(written, planned cty.Value) bool { return comparison{}.same(written, planned) }

// Fits is Agrees for the arguments of a nested block. The provider may have filled in those that are null or absent.
func Fits(written, planned cty.Value) bool { return comparison{defaults: true}.same(written, planned) }

type comparison struct{ defaults bool }

func (c comparison) same(written, planned cty.Value) bool {
	written, _ = written.Unmark()
	planned, _ = planned.Unmark()
	switch {
	case !written.IsKnown() || !planned.IsKnown() || c.defaults && written.IsNull():
		return true
	case tfvalue.IsEmpty(written) || tfvalue.IsEmpty(planned):
		return tfvalue.IsEmpty(written) == tfvalue.IsEmpty(planned)
	case written.Type().IsPrimitiveType() && planned.Type().IsPrimitiveType():
		return c.sameText(textOf(written), textOf(planned))
	case tfvalue.IsMapping(written.Type()) && tfvalue.IsMapping(planned.Type()):
		return c.sameMembers(written.AsValueMap(), planned.AsValueMap())
	case !written.CanIterateElements() || !planned.CanIterateElements() || tfvalue.IsMapping(written.Type()):
		return false
	case tfvalue.IsMapping(planned.Type()): // Some nested blocks are planned as an object, and not as a list of one.
		return written.LengthInt() == 1 && c.same(written.AsValueSlice()[0], planned)
	case planned.Type().IsListType() && !written.Type().IsSetType():
		return slices.EqualFunc(written.AsValueSlice(), planned.AsValueSlice(), c.same)
	}
	ours, theirs := written.AsValueSlice(), planned.AsValueSlice()
	// In a set, one unknown member would otherwise account for any number of planned ones.
	accountsFor := func(p, w cty.Value) bool { return (c.defaults || w.IsKnown() || !p.IsKnown()) && c.same(w, p) }
	return allAmong(ours, theirs, c.same) && allAmong(theirs, ours, accountsFor)
}

func (c comparison) sameMembers(written, planned map[string]cty.Value) bool {
	for name, member := range written {
		if other, found := planned[name]; found && !c.same(member, other) || !found && !c.defaults && !tfvalue.IsEmpty(member) {
			return false
		}
	}
	for name := range planned {
		if _, found := written[name]; !found && !c.defaults {
			return false
		}
	}
	return true
}

// sameText knows the common ways in which providers rewrite a string. One that it misses costs only a second look.
func (c comparison) sameText(written, planned string) bool {
	switch planned {
	case written, strings.ToLower(written), strings.ToUpper(written), strings.TrimSpace(written), strings.TrimSuffix(written, "."),
		strings.ReplaceAll(written, "\r\n", "\n"), strings.ReplaceAll(written, "\n", "\r\n"),
		map[string]string{"6": "tcp", "17": "udp", "all": "-1"}[written]:
		return true
	}
	// Before version 6, AWS plans a digest of user_data.
	if planned == fmt.Sprintf("%x", sha1.Sum([]byte(written))) { //nolint:gosec // See the import.
		return true
	}
	var ours, theirs ctyjson.SimpleJSONValue
	return strings.ContainsAny(written, "{[") && ours.UnmarshalJSON([]byte(written)) == nil &&
		theirs.UnmarshalJSON([]byte(planned)) == nil && c.same(ours.Value, theirs.Value)
}

// allAmong reports whether each value has its like among the others. Equal texts are looked up, as a set may be large.
func allAmong(values, others []cty.Value, same func(value, other cty.Value) bool) bool {
	texts := map[string]bool{}
	for _, other := range others {
		texts[textOf(other)] = true
	}
	for i, value := range values {
		like := func(other cty.Value) bool { return same(value, other) }
		if text := textOf(value); (text == "" || !texts[text]) && (i >= len(others) || !like(others[i])) && !slices.ContainsFunc(others, like) {
			return false
		}
	}
	return true
}

// textOf returns "" for all but a known string, number or bool.
func textOf(value cty.Value) string {
	if value, _ = value.Unmark(); !value.IsKnown() || value.IsNull() || !value.Type().IsPrimitiveType() {
		return ""
	}
	text, _ := convert.Convert(value, cty.String)
	return text.AsString()
}
