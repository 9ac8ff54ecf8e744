package tfexpr

import (
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// forms are ways to write an expression, in which each $ stands for another. They mix types freely, so many are invalid.
var forms = []string{
	"text", "number", "flag", "list", "set", "table", "objects", "secret", "secrets", "none", "null", "0", `"a"`, "true", "[]", "{}",
	"[$, $]", "{ a = $, b = $ }", "{ ($) = $ }", "($).a", "($)[$]", "($)[0]", "($)[*]", "($)[*].a", "($).*.a", "objects[*].b[*]",
	"($ ? $ : $)", "(flag ? $ : $)", "(!flag ? $ : $)", "($ == $)", "($ != null)", "($ && $)", "($ || $)", "(!$)", "(-$)", "($ + $)",
	`"${$}"`, `"a${$}"`, `"%{ if $ }a%{ else }${$}%{ endif }"`, `"%{ for x in $ }${x},%{ endfor }"`,
	"[for x in $ : $]", "[for i, x in $ : [i, x]]", "[for text in $ : text if text != number]",
	"{ for k, x in $ : k => $ }", "{ for x in $ : x => x... }", "[for x in list : [for y in $ : [x, y]]]",
}

func draw(t *rapid.T, depth int) string {
	choices := forms
	if depth == 0 {
		choices = forms[:slices.Index(forms, "[$, $]")]
	}
	form := strings.ReplaceAll(rapid.SampledFrom(choices).Draw(t, "form"), "${", "@")
	var written strings.Builder
	for i, part := range strings.Split(form, "$") {
		if i > 0 {
			written.WriteString(draw(t, depth-1))
		}
		written.WriteString(strings.ReplaceAll(part, "@", "${"))
	}
	return written.String()
}

func TestKnownValuesAreEvaluatedAsHCLDoes(t *testing.T) {
	a, b := cty.StringVal("a"), cty.StringVal("b")
	object := cty.ObjectVal(map[string]cty.Value{"a": a, "b": cty.ListVal([]cty.Value{a, b})})
	variables := Variables{
		"text": a, "number": cty.NumberIntVal(1), "flag": cty.True, "none": cty.NullVal(cty.List(cty.String)),
		"list": cty.ListVal([]cty.Value{b, a, b}), "set": cty.SetVal([]cty.Value{b, a}),
		"table": cty.MapVal(map[string]cty.Value{"a": b}), "objects": cty.ListVal([]cty.Value{object, object}),
		"secret": a.Mark(tfvalue.Sensitive), "secrets": object.Mark(tfvalue.Sensitive),
	}
	for seed := range 20000 {
		source := rapid.Custom(func(t *rapid.T) string { return draw(t, 1+seed%3) }).Example(seed)
		expr, diagnostics := hclsyntax.ParseExpression([]byte(source), "test.tf", hcl.InitialPos)
		if diagnostics.HasErrors() {
			t.Fatalf("%s: %v", source, diagnostics)
		}
		scope := &hcl.EvalContext{Variables: variables}
		if hasInvalidOperand(expr, scope) {
			continue
		}
		want, wantErrors := expr.Value(scope)
		got, gotErrors := New(t.Context(), tffunc.Options{}).Evaluate(expr, NewScope(variables))
		if wantErrors.HasErrors() != gotErrors.HasErrors() || !wantErrors.HasErrors() && !withoutOutlines(got).RawEquals(want) {
			t.Errorf("%s\n is %#v, %v\nnot %#v, %v", source, got, gotErrors, want, wantErrors)
		}
	}
}

// hasInvalidOperand finds a branch or an operand whose error hcl may ignore. It still uses the type and the marks of
// what is left of that operand, which the language does not define.
func hasInvalidOperand(expr hclsyntax.Expression, scope *hcl.EvalContext) bool {
	return hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		var first, second hclsyntax.Expression
		switch node := node.(type) {
		case *hclsyntax.ConditionalExpr:
			first, second = node.TrueResult, node.FalseResult
		case *hclsyntax.BinaryOpExpr:
			first, second = node.LHS, node.RHS
		default:
			return nil
		}
		_, diagnostics := (&hclsyntax.TupleConsExpr{Exprs: []hclsyntax.Expression{first, second}}).Value(scope)
		return diagnostics
	}).HasErrors()
}

func withoutOutlines(value cty.Value) cty.Value {
	value, _ = cty.Transform(value, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		bare, marks := tfvalue.Open(part)
		return bare.WithMarks(marks), nil
	})
	return value
}

// counter gives n, and counts how often it is asked. The value belongs to the outermost scope.
type counter struct{ reads int }

func (c *counter) Resolve(hcl.Traversal) (cty.Value, int) {
	c.reads++
	return cty.NumberIntVal(100), 1
}

func TestWhatIsTheSameAtEachTurnIsNotComputedAtEach(t *testing.T) {
	expr, _ := hclsyntax.ParseExpression([]byte("[for i in range(n) : [for j in range(n) : j][i] + abs(n)]"), "", hcl.InitialPos)
	var environment counter
	value, diagnostics := New(t.Context(), tffunc.Options{}).Evaluate(expr, NewScope(&environment))
	if diagnostics.HasErrors() || !value.Index(cty.NumberIntVal(99)).RawEquals(cty.NumberIntVal(199)) || environment.reads > 5 {
		t.Errorf("%d reads give %#v, %v", environment.reads, value, diagnostics)
	}
}
