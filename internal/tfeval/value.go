package tfeval

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// Value is the value of an attribute as a policy may see it. Instances that agree on a value share one.
type Value struct {
	// Partial is the value without marks, or what is known of it. For a string that is its text, with ${address} for each
	// computed part. For a collection it is the members that are sure to be there, some of which may be unknown.
	Partial cty.Value
	// Texts is Partial with the text of each partly known string in it. It is cty.NilVal if that adds nothing.
	Texts cty.Value
	// Known is true if Partial is the whole value.
	Known bool
	// Open is true if a collection in Partial, at any depth, may have members that Partial lacks.
	Open bool
	// Unknown is what rules know by that name: it is also true for a known value that is sensitive or ephemeral.
	Unknown, Sensitive, Ephemeral bool
	// References are the sorted addresses of the objects that the value comes from.
	References []string
	// Cause says why the value is not known, and is "" if it is.
	Cause string
}

func (e *Evaluator) describe(value cty.Value) *Value {
	if isPlain(value) {
		return &Value{Partial: value, Known: true}
	}
	d := description{Value: Value{Known: true}, tell: e.options.Secret, withTexts: value.Type() == cty.String}
	if d.Partial = d.visible(value, nil, false); d.hasTexts && !d.withTexts {
		d.Texts = (&description{withTexts: true}).visible(value, nil, false)
	}
	d.Unknown = !d.Known || d.Sensitive || d.Ephemeral
	var reasons []string
	for source := range d.sources {
		if source.Reason != "" {
			reasons = append(reasons, source.Reason)
		}
		if source.Address != "" {
			d.References = append(d.References, source.Address)
		}
	}
	slices.Sort(d.References)
	if d.References = slices.Compact(d.References); !d.Known {
		d.Cause = summary(reasons)
	}
	return &d.Value
}

func isPlain(value cty.Value) bool {
	if value.IsMarked() || !value.IsKnown() {
		return false
	}
	return value.Type().IsPrimitiveType() || value.IsWhollyKnown() && !value.ContainsMarked()
}

func summary(reasons []string) string {
	const named = 3
	slices.Sort(reasons)
	reasons = slices.Compact(reasons)
	if more := len(reasons) - named; more > 0 {
		reasons = append(reasons[:named], "and "+strconv.Itoa(more)+" more")
	}
	return cmp.Or(strings.Join(reasons, "; "), "it depends on a value that is known only when Terraform runs")
}

// tellSecret passes on a value that is sensitive or ephemeral as a whole.
func (e *Evaluator) tellSecret(value cty.Value) {
	if e.options.Secret != nil {
		e.options.Secret((&description{withTexts: true}).visible(value, nil, true))
	}
}

type description struct {
	Value
	sources map[tfvalue.Source]bool
	tell    func(cty.Value)
	// withTexts shows each partly known string as its text, and hasTexts is true once one has been met.
	withTexts, hasTexts bool
}

// visible returns what may be seen of a value. The marks of its container explain an unknown that has no cause of its own.
func (d *description) visible(value cty.Value, outer cty.ValueMarks, inSecret bool) cty.Value {
	seen, marks := value.Unmark()
	if tfvalue.HasCause(marks) {
		outer = marks
	}
	d.note(marks, false)
	isSecret := tfvalue.IsSecret(value)
	d.Sensitive, d.Ephemeral = d.Sensitive || marks.Has(tfvalue.Sensitive), d.Ephemeral || marks.Has(tfvalue.Ephemeral)
	if isSecret && !inSecret && d.tell != nil {
		d.tell((&description{withTexts: true}).visible(value, nil, true))
	}
	if sure := tfvalue.Sure(value); !seen.IsKnown() || sure != cty.NilVal {
		d.Known = false
		d.note(outer, true)
		if text, partlyKnown := tfvalue.Shown(value); partlyKnown {
			if d.hasTexts = true; d.withTexts {
				return cty.StringVal(text)
			}
		}
		if sure == cty.NilVal {
			return seen
		}
		seen, d.Open = sure, d.Open || !seen.IsKnown()
	}
	switch ty := seen.Type(); {
	case seen.IsNull() || !seen.CanIterateElements():
		return seen
	case ty.IsObjectType() || ty.IsMapType():
		members := make(map[string]cty.Value, seen.LengthInt())
		for key, member := range seen.Elements() {
			members[key.AsString()] = d.visible(member, outer, inSecret || isSecret)
		}
		return cty.ObjectVal(members)
	}
	members := seen.AsValueSlice()
	for i, member := range members {
		members[i] = d.visible(member, outer, inSecret || isSecret)
	}
	return cty.TupleVal(members)
}

// note takes the sources among some marks. A cause counts only where it explains an unknown part.
func (d *description) note(marks cty.ValueMarks, withCauses bool) {
	for mark := range marks {
		if source, is := mark.(tfvalue.Source); is && (withCauses || source.Reason == "") {
			if d.sources == nil {
				d.sources = map[tfvalue.Source]bool{}
			}
			d.sources[source] = true
		}
	}
}
