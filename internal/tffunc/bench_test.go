package tffunc_test

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// BenchmarkCalls times the functions that modules call most, on small and on large values.
func BenchmarkCalls(b *testing.B) {
	for _, size := range []int{10, 1000, 10000} {
		names, objects := make([]string, size), make([]cty.Value, size)
		for i := range size {
			names[i] = fmt.Sprint("name", i)
			objects[i] = cty.ObjectVal(map[string]cty.Value{
				"name": cty.StringVal(names[i]), "port": cty.NumberIntVal(int64(i)),
				"id": tfvalue.Unknown(anyType, tfvalue.Source{Reason: names[i]}),
			})
		}
		variables := map[string]cty.Value{
			"names": cty.TupleVal(tffunc.TextValues(names)), "objects": cty.TupleVal(objects),
			"by_name": cty.ObjectVal(tfvalue.ByName(names, objects)),
		}
		for _, source := range []string{
			`try(by_name.name1, {})`, `try(by_name.missing, null)`, `can(by_name.name1.port)`,
			`lookup(by_name, "name1", null)`, `length(objects)`, `element(objects, 1)`,
			`coalesce("", "a")`, `format("%s-%03d", "a", 1)`, `regexall("^[a-z]{2}-", "eu-west-1")`,
			`merge(by_name, {a = 1})`, `keys(by_name)`, `concat(objects, objects)`, `flatten([objects])`, `tomap(by_name)`,
			`contains(names, "missing")`, `toset(names)`, `distinct(names)`, `compact(names)`, `join(",", names)`,
		} {
			b.Run(fmt.Sprintf("%s/%d", source, size), func(b *testing.B) {
				expr := parse(b, source)
				library := newBench("", tffunc.Both, limits.Set{})
				b.ReportAllocs()
				for b.Loop() {
					if _, err := library.eval(expr, variables); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
