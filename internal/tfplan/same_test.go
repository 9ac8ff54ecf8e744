package tfplan

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func TestOnlyARespellingAgrees(t *testing.T) {
	scope := &hcl.EvalContext{
		Variables: map[string]cty.Value{"unknown": cty.DynamicVal},
		Functions: map[string]function.Function{"list": stdlib.MakeToFunc(cty.List(cty.String))},
	}
	for pair, want := range map[string]bool{
		`["us", "US"]`:                          true,
		`["prod", "Prod"]`:                      false,
		`[22, "22"]`:                            true,
		`[true, false]`:                         false,
		`["a.example.", "a.example"]`:           true,
		`["8.0", "8.0.35"]`:                     false,
		`["TLSv1.2", "TLSv1"]`:                  false,
		`["n", "projects/p/global/networks/n"]`: false,
		`["nginx", "example.com/nginx"]`:        false,
		`["abc", "a9993e364706816aba3e25717850c26c9cd0d89d"]`: true,
		`["{\"b\": 1, \"a\": 2}", "{\"a\":2,\"b\":1}"]`:       true,
		`["{\"a\": 2}", "{\"a\":2,\"b\":1}"]`:                 false,
		`[[], null]`:                                          true,
		`["key", null]`:                                       false,
		`[null, false]`:                                       false,
		`[{a = 1, b = null}, {a = "1"}]`:                      true,
		`[{a = 1, b = 2}, {a = 1}]`:                           false,
		`[["b", "a", "a"], ["a", "b"]]`:                       true,
		`[["b", "a"], list(["a", "b"])]`:                      false,
		`[["a"], ["a", "b"]]`:                                 false,
		`[["a", unknown], ["a", unknown]]`:                    true,
		`[["a", unknown], ["b", unknown]]`:                    false,
		`["a", unknown]`:                                      true,
		`["a", ["a"]]`:                                        false,
	} {
		expr, _ := hclsyntax.ParseExpression([]byte(pair), "", hcl.InitialPos)
		both, diagnostics := expr.Value(scope)
		if diagnostics.HasErrors() {
			t.Fatal(diagnostics)
		}
		if got := Agrees(both.AsValueSlice()[0], both.AsValueSlice()[1]); got != want {
			t.Errorf("written and planned %s: got %t", pair, got)
		}
	}
}
