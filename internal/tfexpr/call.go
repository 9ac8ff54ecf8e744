package tfexpr

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

func (x *Evaluator) call(expr *hclsyntax.FunctionCallExpr, scope *Scope) (_ cty.Value, diagnostics hcl.Diagnostics) {
	function := x.Functions.Function(expr.Name)
	arguments := make([]tffunc.Argument, len(expr.Args))
	for i, argument := range expr.Args {
		arguments[i].Expr = argument
		if function.IsLazy(i) && (!expr.ExpandFinal || i < len(arguments)-1) {
			continue
		}
		var constant bool
		if arguments[i].Value, constant = Constant(argument); !constant {
			r := x.remember(memoKey{argument, asArgument}, scope, func() (cty.Value, hcl.Diagnostics) {
				return x.compute(argument, scope)
			})
			arguments[i].Value, arguments[i].Memo = r.value, r.argument
			diagnostics = append(diagnostics, r.diagnostics...)
		}
	}
	if diagnostics != nil {
		return cty.DynamicVal, diagnostics
	}
	if expr.ExpandFinal {
		last := arguments[len(arguments)-1]
		bare, marks := tfvalue.Open(last.Value)
		switch ty := bare.Type(); {
		case bare.IsNull() || ty != cty.DynamicPseudoType && !ty.IsTupleType() && !ty.IsListType() && !ty.IsSetType():
			return cty.DynamicVal, failure(last.Expr.Range(), "Invalid expanding argument value",
				"The expanding argument (indicated by ...) must be a tuple, list or set, and not null.")
		case !bare.IsKnown() || !tfvalue.HasKnownOrder(bare):
			return cty.DynamicVal.WithMarks(marks), nil
		}
		arguments = arguments[:len(arguments)-1]
		members, _ := tfvalue.Elements(last.Value)
		for _, member := range members {
			literal := &hclsyntax.LiteralValueExpr{Val: member.Value, SrcRange: last.Expr.Range()}
			arguments = append(arguments, tffunc.Argument{Expr: literal, Value: member.Value})
		}
	}
	return function.Call(expr, arguments, callScope{x, scope})
}

// callScope implements tffunc.Scope.
type callScope struct {
	x     *Evaluator
	scope *Scope
}

func (c callScope) Evaluate(expr hclsyntax.Expression) (cty.Value, hcl.Diagnostics) {
	return c.x.Evaluate(expr, c.scope)
}

func (c callScope) HasKnownParent(reference hcl.Traversal) bool {
	value, steps := c.x.resolve(reference, c.scope)
	if steps == 0 || steps == len(reference) {
		return steps > 0
	}
	parent, diagnostics := c.x.traverse(value, reference[steps:len(reference)-1])
	return diagnostics == nil && parent.IsKnown()
}
