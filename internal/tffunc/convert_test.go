package tffunc_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
)

func TestKnownValuesAreConvertedAsCtyDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	scalars := []cty.Value{
		cty.StringVal("a"), cty.StringVal("7"), cty.True, cty.Zero, cty.Zero.Negate(), cty.NumberIntVal(-443), cty.NumberIntVal(math.MaxInt64),
		cty.NumberFloatVal(1 << 62), cty.NumberFloatVal(1<<53 - 1), cty.MustParseNumberVal("0.5"), cty.MustParseNumberVal("1e3"),
		cty.NullVal(cty.Number),
	}
	var sample func(depth int) (cty.Value, cty.Type)
	sample = func(depth int) (cty.Value, cty.Type) {
		if depth == 0 {
			return scalars[random.IntN(len(scalars))], []cty.Type{cty.String, cty.DynamicPseudoType}[random.IntN(2)]
		}
		first, inner := sample(depth - 1)
		second, _ := sample(depth - 1)
		switch random.IntN(4) {
		case 0:
			return cty.ObjectVal(map[string]cty.Value{"a": first, "b": second}), cty.Map(inner)
		case 1:
			return cty.ObjectVal(map[string]cty.Value{"a": first}), cty.Object(map[string]cty.Type{"a": inner})
		case 2:
			return cty.TupleVal([]cty.Value{first, second}[:random.IntN(3)]), cty.Set(inner)
		}
		return cty.TupleVal([]cty.Value{first, second}), cty.List(inner)
	}
	library, converted := tffunc.NewLibrary(tffunc.Options{}), 0
	const cases = 5000
	for range cases {
		value, to := sample(random.IntN(4))
		got, gotErr := library.Convert(value, to)
		want, wantErr := convert.Convert(value, to)
		if (gotErr == nil) != (wantErr == nil) || gotErr == nil && !got.RawEquals(want) {
			t.Fatalf("%#v as %#v gives %#v, %v; want %#v, %v", value, to, got, gotErr, want, wantErr)
		}
		if gotErr == nil {
			converted++
		}
	}
	if converted < cases/2 {
		t.Errorf("only %d of %d values could be converted", converted, cases)
	}
}
