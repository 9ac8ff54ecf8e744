package tfexpr

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

func (x *Evaluator) template(expr *hclsyntax.TemplateExpr, scope *Scope) (_ cty.Value, diagnostics hcl.Diagnostics) {
	parts := make([]cty.Value, len(expr.Parts))
	for i, part := range expr.Parts {
		value, failed := x.Evaluate(part, scope)
		text, invalid := asText(value, part)
		parts[i], diagnostics = text, append(append(diagnostics, failed...), invalid...)
	}
	return tfvalue.Join(parts), diagnostics
}

// templateLoop joins the turns of a %{ for } directive.
func (x *Evaluator) templateLoop(expr *hclsyntax.TemplateJoinExpr, scope *Scope) (cty.Value, hcl.Diagnostics) {
	turns, diagnostics := x.Evaluate(expr.Tuple, scope)
	bare, marks := tfvalue.Open(turns)
	if !bare.IsKnown() {
		return cty.UnknownVal(cty.String).WithMarks(marks), diagnostics
	}
	parts := bare.AsValueSlice()
	for i, part := range parts {
		var invalid hcl.Diagnostics
		parts[i], invalid = asText(part, expr)
		diagnostics = join(diagnostics, invalid)
	}
	return tfvalue.Derived(tfvalue.Join(parts), marks), diagnostics
}

func asText(value cty.Value, expr hclsyntax.Expression) (cty.Value, hcl.Diagnostics) {
	const summary = "Invalid template interpolation value"
	switch {
	case value.IsNull():
		return cty.DynamicVal, failure(expr.Range(), summary,
			"The expression result is null. Cannot include a null value in a string template.")
	case !value.IsKnown() || value.Type() == cty.String:
		return value, nil
	}
	text, err := tfvalue.Convert(value, cty.String)
	if err != nil {
		return cty.DynamicVal, failure(expr.Range(), summary,
			fmt.Sprintf("Cannot include the given value in a string template: %s.", err))
	}
	return text, nil
}
