package tffunc_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/ctymarks"
	"pgregory.net/rapid"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// sample is a call whose arguments are values that a test can vary.
type sample struct {
	name string
	args []cty.Value
}

func (s sample) String() string {
	shown := make([]string, len(s.args))
	for i, arg := range s.args {
		shown[i] = show(arg)
	}
	return s.name + "(" + strings.Join(shown, ", ") + ")"
}

// laboratory holds the calls of the other tests, by function, and every value that occurs in them.
type laboratory struct {
	*bench
	samples map[string][]sample
	values  []cty.Value
}

func newLaboratory(t *testing.T) *laboratory {
	lab := &laboratory{
		bench: newBench(moduleFiles(t), tffunc.Both, limits.Set{}.With(limits.Memory, 16<<20)), samples: map[string][]sample{},
	}
	for _, source := range everyCall(t) {
		call, is := parse(t, source).(*hclsyntax.FunctionCallExpr)
		if !is || call.ExpandFinal || tffunc.Builtins()[call.Name] == nil {
			continue
		}
		s := sample{name: call.Name}
		for _, expr := range call.Args {
			if arg, err := lab.eval(expr, nil); err == nil && arg.IsWhollyKnown() {
				s.args = append(s.args, arg)
				for _, part := range cty.DeepValues(arg) {
					lab.values = append(lab.values, part)
				}
			}
		}
		if len(s.args) == len(call.Args) {
			lab.samples[s.name] = append(lab.samples[s.name], s)
		}
	}
	return lab
}

func (lab *laboratory) call(s sample) (cty.Value, error) {
	expr := &hclsyntax.FunctionCallExpr{Name: s.name}
	variables := map[string]cty.Value{}
	for i, arg := range s.args {
		name := fmt.Sprint("arg", i)
		variables[name] = arg
		expr.Args = append(expr.Args, &hclsyntax.ScopeTraversalExpr{Traversal: hcl.Traversal{hcl.TraverseRoot{Name: name}}})
	}
	return lab.eval(expr, variables)
}

// check tries a law on every function, with known calls and with strange parts put into them.
func (lab *laboratory) check(t *testing.T, law func(*rapid.T, sample)) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		must(t, seed.Value.Set("1"))
	}
	must(t, flag.Set("rapid.nofailfile", "true"))
	for _, name := range slices.Sorted(maps.Keys(lab.samples)) {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			s := rapid.SampledFrom(lab.samples[name]).Draw(t, "call")
			if rapid.Bool().Draw(t, "strange") {
				s = s.vary(func(part cty.Value, free bool) cty.Value {
					if free && sometimes(t) {
						return rapid.SampledFrom(lab.values).Draw(t, "part")
					}
					return part
				})
			}
			law(t, s)
		}))
	}
}

func sometimes(t *rapid.T) bool {
	return rapid.IntRange(0, 4).Draw(t, "change") == 4
}

// vary offers every part of the arguments for change, innermost first. A part is free if it may change its type.
func (s sample) vary(change func(part cty.Value, free bool) cty.Value) sample {
	var visit func(value cty.Value, free bool) cty.Value
	visit = func(value cty.Value, free bool) cty.Value {
		bare, marks := value.Unmark()
		if ty := bare.Type(); bare.CanIterateElements() && !bare.IsNull() && bare.LengthInt() > 0 {
			names, members := tfvalue.Entries(bare)
			for i := range members {
				members[i] = visit(members[i], free && !ty.IsCollectionType())
			}
			switch {
			case ty.IsObjectType():
				bare = cty.ObjectVal(tfvalue.ByName(names, members))
			case ty.IsTupleType():
				bare = cty.TupleVal(members)
			default:
				bare = tfvalue.Collect(ty, names, members)
			}
		}
		return change(bare.WithMarks(marks), free)
	}
	varied := sample{name: s.name}
	for _, arg := range s.args {
		varied.args = append(varied.args, visit(arg, true))
	}
	return varied
}

func TestHidingAnInputNeverChangesAResult(t *testing.T) {
	lab := newLaboratory(t)
	lab.check(t, func(t *rapid.T, s sample) {
		want, err := lab.call(s)
		if err != nil || !want.IsWhollyKnown() || coalescesByAccident(s) {
			return
		}
		cause, untyped := tfvalue.Source{Reason: "hidden"}, false
		hidden := s.vary(func(part cty.Value, free bool) cty.Value {
			if !sometimes(t) {
				return part
			}
			ty := part.Type()
			if free && rapid.Bool().Draw(t, "untyped") {
				ty = anyType
			}
			untyped = untyped || ty.HasDynamicTypes()
			return tfvalue.Unknown(ty, cause)
		})
		got, err := lab.call(hidden)
		if err != nil {
			t.Fatalf("%v = %s, but %v fails: %v", s, show(want), hidden, err)
		}
		if !got.IsWhollyKnown() && !got.HasMarkDeep(cause) {
			t.Fatalf("%v = %s, without the cause", hidden, show(got))
		}
		if !admits(unmarked(got), unmarked(want), untyped) {
			t.Fatalf("%v = %s, but %v = %s", s, show(want), hidden, show(got))
		}
	})
}

// coalescesByAccident reports whether coalesce mixes a string with a structure, which works only beside a plain null.
// The engines take such a result to be a string while it is unknown, and so does the library.
func coalescesByAccident(s sample) bool {
	has := func(test func(cty.Type) bool) bool {
		return slices.ContainsFunc(s.args, func(arg cty.Value) bool { return test(arg.Type()) })
	}
	return s.name == "coalesce" && has(cty.String.Equals) && (has(tfvalue.IsSequence) || has(tfvalue.IsMapping))
}

// admits reports whether got may turn out to be want. Beside an unknown of unknown type, a number or a bool
// may yet become a string, and a tuple or an object a list or a map.
func admits(got, want cty.Value, untyped bool) bool {
	switch {
	case !got.IsKnown() && want.Type() == cty.Number && !want.IsNull() && want.AsBigFloat().IsInf():
		return true // cty leaves the infinities out of every range.
	case !got.IsKnown():
		return got.Type() == anyType || got.Range().Includes(want) != cty.False || untyped && got.Type().HasDynamicTypes()
	case got.IsNull() || want.IsNull():
		return got.IsNull() == want.IsNull()
	case got.Type().IsPrimitiveType():
		if untyped && want.Type() == cty.String {
			got, _ = convert.Convert(got, cty.String)
		}
		return got.RawEquals(want)
	case !want.CanIterateElements() || !untyped && want.Type().TestConformance(got.Type()) != nil:
		return false
	case got.Type().IsSetType():
		covers := func(a, b cty.Value, match func(x, y cty.Value) bool) bool {
			return !slices.ContainsFunc(a.AsValueSlice(), func(x cty.Value) bool {
				return !slices.ContainsFunc(b.AsValueSlice(), func(y cty.Value) bool { return match(x, y) })
			})
		}
		return covers(got, want, func(g, w cty.Value) bool { return admits(g, w, untyped) }) &&
			covers(want, got, func(w, g cty.Value) bool { return admits(g, w, untyped) })
	}
	gotNames, gotMembers := tfvalue.Entries(got)
	wantNames, wantMembers := tfvalue.Entries(want)
	return slices.Equal(gotNames, wantNames) &&
		slices.EqualFunc(gotMembers, wantMembers, func(g, w cty.Value) bool { return admits(g, w, untyped) })
}

func TestCausesNeverChangeAResult(t *testing.T) {
	lab := newLaboratory(t)
	lab.check(t, func(t *rapid.T, s sample) {
		stale := s.vary(func(part cty.Value, _ bool) cty.Value {
			if sometimes(t) {
				return part.Mark(tfvalue.Source{Reason: "stale"})
			}
			return part
		})
		want, wantErr := lab.call(s)
		got, gotErr := lab.call(stale)
		if (wantErr == nil) != (gotErr == nil) || !withoutCauses(got).RawEquals(withoutCauses(want)) {
			t.Fatalf("%v = %s, %v; but %v = %s, %v", s, show(want), wantErr, stale, show(got), gotErr)
		}
		if message := fmt.Sprint(wantErr); strings.Contains(message, "goroutine") || strings.Contains(message, "internal error") {
			t.Fatalf("%v: %s", s, message)
		}
	})
}

// Two calls that differ only in a secret must look the same to whoever cannot see marked values.
func TestSecretsNeverShow(t *testing.T) {
	const secret = "s3cr3t"
	lab := newLaboratory(t)
	delete(lab.samples, "nonsensitive")
	lab.check(t, func(t *rapid.T, s sample) {
		chosen := rapid.IntRange(0, 5).Draw(t, "secret")
		other := map[cty.Type]cty.Value{
			cty.String: cty.StringVal(rapid.SampledFrom([]string{secret, "../" + secret,
				"${" + secret + "}", "", "a", "1"}).Draw(t, "text")),
			cty.Number: cty.NumberIntVal(rapid.Int64Range(0, 3).Draw(t, "number")),
			cty.Bool:   cty.BoolVal(rapid.Bool().Draw(t, "truth")),
		}
		var seen []string
		var calls []sample
		for _, replace := range []bool{false, true} {
			position := -1
			call := s.vary(func(part cty.Value, _ bool) cty.Value {
				if !part.Type().IsPrimitiveType() || part.IsNull() {
					return part
				}
				if position++; position != chosen {
					return part
				}
				if replace {
					part = other[part.Type()]
				}
				return part.Mark(tfvalue.Sensitive)
			})
			result, err := lab.call(call)
			if err == nil {
				seen, calls = append(seen, show(redacted(result))), append(calls, call)
			}
			if text := fmt.Sprint(err, result.Marks()); strings.Contains(text, secret) {
				t.Fatalf("%v shows its secret: %s", call, text)
			}
		}
		if len(seen) == 2 && seen[0] != seen[1] {
			t.Fatalf("%v = %s, but %v = %s", calls[0], seen[0], calls[1], seen[1])
		}
	})
}

func redacted(value cty.Value) cty.Value {
	switch {
	case value.HasMark(tfvalue.Sensitive):
		return cty.StringVal("secret")
	case !value.IsKnown() || value.IsNull() || value.Type().IsPrimitiveType():
		return value
	}
	value, _ = value.Unmark()
	names, members := tfvalue.Entries(value)
	for i := range members {
		members[i] = redacted(members[i])
	}
	return cty.TupleVal(append(tffunc.TextValues(names), members...))
}

func unmarked(value cty.Value) cty.Value {
	value, _ = value.UnmarkDeep()
	return value
}

func withoutCauses(value cty.Value) cty.Value {
	value, _ = value.WrangleMarksDeep(func(mark any, _ cty.Path) (ctymarks.WrangleAction, error) {
		if mark != tfvalue.Sensitive && mark != tfvalue.Ephemeral {
			return ctymarks.WrangleDrop, nil
		}
		return nil, nil
	})
	return value
}
