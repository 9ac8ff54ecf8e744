package tffunc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

func try(c *call) (cty.Value, error) {
	if len(c.args) == 0 {
		return cty.NilVal, errors.New("at least one argument is required")
	}
	var failures hcl.Diagnostics
	for i := range c.args {
		value, diags, err := c.attempt(i)
		if err != nil || !diags.HasErrors() {
			return value, err
		}
		failures = append(failures, diags...)
	}
	return cty.NilVal, fmt.Errorf("no expression succeeded: %s", describe(failures))
}

func can(c *call) (cty.Value, error) {
	value, diags, err := c.attempt(0)
	switch {
	case err != nil:
		return cty.NilVal, err
	case diags.HasErrors() || value.IsKnown() || tfvalue.HasOutline(value):
		return cty.BoolVal(!diags.HasErrors()), nil
	}
	return c.unknown()
}

// attempt evaluates argument i. The value is unknown if the expression might yet fail once everything is known.
func (c *call) attempt(i int) (cty.Value, hcl.Diagnostics, error) {
	expr := c.given[i].Expr
	fatalErrors := c.lib.fatalErrors
	value, diags := c.scope.Evaluate(expr)
	if diags.HasErrors() {
		if c.lib.fatalErrors != fatalErrors {
			return cty.NilVal, nil, c.lib.lastFatal
		}
		return cty.NilVal, diags, nil
	}
	if value.IsKnown() && !isReference(expr) {
		if doubt, found := stepIntoUnknown(expr, c.scope); found {
			whole, err := c.survey(cty.TupleVal([]cty.Value{value, doubt}))
			c.lift(whole.marks)
			return cty.DynamicVal, nil, err
		}
	}
	if value.IsKnown() && knownIsFinal(expr, c.scope) || tfvalue.HasOutline(value) && selects(expr) {
		return value, nil, nil
	}
	found, err := c.survey(value)
	if found.unknowns == 0 {
		return value, nil, err
	}
	c.lift(found.marks)
	return cty.DynamicVal, nil, err
}

// stepIntoUnknown finds an operand that is taken from an unknown value, as in coalesce("a", var.unknown.b).
// The result may not need it, but the whole expression fails if the member turns out to be missing.
func stepIntoUnknown(expr hclsyntax.Expression, scope Scope) (cty.Value, bool) {
	var operands []hclsyntax.Expression
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if !scope.HasKnownParent(expr.Traversal) {
			value, _ := scope.Evaluate(expr)
			return value, !value.IsKnown()
		}
	case *hclsyntax.IndexExpr:
		if value, _ := scope.Evaluate(expr.Collection); !value.IsKnown() && !tfvalue.HasOutline(value) {
			return value, true
		}
		operands = append(operands, expr.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		operands = append(operands, expr.Source)
	case *hclsyntax.ParenthesesExpr:
		operands = append(operands, expr.Expression)
	case *hclsyntax.BinaryOpExpr:
		if expr.Op != hclsyntax.OpLogicalAnd && expr.Op != hclsyntax.OpLogicalOr { // These two ignore an error that they do not need.
			operands = append(operands, expr.LHS, expr.RHS)
		}
	case *hclsyntax.TupleConsExpr:
		operands = expr.Exprs
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			operands = append(operands, item.ValueExpr)
		}
	case *hclsyntax.FunctionCallExpr:
		switch ShortName(expr.Name) {
		case "try", "can":
		case "convert": // Its second argument is a type.
			operands = expr.Args[:min(1, len(expr.Args))]
		default:
			operands = expr.Args
		}
	}
	for _, operand := range operands {
		if value, found := stepIntoUnknown(operand, scope); found {
			return value, true
		}
	}
	return cty.NilVal, false
}

// selects reports whether an expression only picks a part of a value. A step into what is unknown gives no outline,
// so if the part has one, every step is sure to succeed.
func selects(expr hclsyntax.Expression) bool {
	call, is := expr.(*hclsyntax.FunctionCallExpr)
	if !is || len(call.Args) == 0 {
		return isReference(expr)
	}
	splat, isSplat := call.Args[0].(*hclsyntax.SplatExpr)
	name := ShortName(call.Name)
	return name == "try" || name == "one" && (isSplat && isReference(splat.Source) || isReference(call.Args[0]))
}

// knownIsFinal reports whether an expression that gave a known value will succeed whatever its unknown members become.
func knownIsFinal(expr hclsyntax.Expression, scope Scope) bool {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.LiteralValueExpr:
		return true
	case *hclsyntax.ParenthesesExpr:
		return knownIsFinal(expr.Expression, scope)
	case *hclsyntax.RelativeTraversalExpr:
		return knownIsFinal(expr.Source, scope)
	case *hclsyntax.IndexExpr:
		return knownIsFinal(expr.Collection, scope)
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
		return cannotFail(expr, scope)
	case *hclsyntax.FunctionCallExpr:
		switch ShortName(expr.Name) {
		case "try":
			return true
		case "concat", "element", "flatten", "merge", "values":
			// These give a known value only if each argument is known, and accept any members.
			return !slices.ContainsFunc(expr.Args, func(arg hclsyntax.Expression) bool { return !knownIsFinal(arg, scope) })
		case "lookup":
			return knownIsFinal(expr.Args[0], scope) && (len(expr.Args) < 3 || cannotFail(expr.Args[2], scope))
		}
	}
	return false
}

// cannotFail reports whether an expression that succeeded will do so again, even if its value is unknown now.
func cannotFail(expr hclsyntax.Expression, scope Scope) bool {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return true
	case *hclsyntax.TemplateExpr:
		return expr.IsStringLiteral()
	case *hclsyntax.ScopeTraversalExpr:
		return scope.HasKnownParent(expr.Traversal)
	case *hclsyntax.TupleConsExpr:
		return !slices.ContainsFunc(expr.Exprs, func(item hclsyntax.Expression) bool { return !cannotFail(item, scope) })
	case *hclsyntax.ObjectConsExpr:
		return !slices.ContainsFunc(expr.Items, func(item hclsyntax.ObjectConsItem) bool {
			key, diags := item.KeyExpr.Value(nil)
			return diags.HasErrors() || !key.IsKnown() || !cannotFail(item.ValueExpr, scope)
		})
	}
	return false
}
