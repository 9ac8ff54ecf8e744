package tfexpr

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

func (x *Evaluator) tuple(expr *hclsyntax.TupleConsExpr, scope *Scope) (_ cty.Value, diagnostics hcl.Diagnostics) {
	members := make([]cty.Value, len(expr.Exprs))
	for i, item := range expr.Exprs {
		var more hcl.Diagnostics
		members[i], more = x.Evaluate(item, scope)
		diagnostics = append(diagnostics, more...)
	}
	return cty.TupleVal(members), diagnostics
}

// builder gathers the members of an object or of a for expression.
type builder struct {
	diagnostics hcl.Diagnostics
	marks       []cty.ValueMarks
	// unsure is true once a member may or may not be there.
	unsure bool
}

// decide converts a key or a condition, and reports whether it is known. A known one gives the result only its secrecy:
// with its sources, each member would refer to what all the keys refer to.
func (b *builder) decide(value cty.Value, want cty.Type, expr hclsyntax.Expression, summary string) (cty.Value, bool) {
	bare, marks := tfvalue.Open(value)
	converted, err := tfvalue.Convert(bare, want)
	switch {
	case bare.IsNull():
		b.diagnostics = append(b.diagnostics, failure(expr.Range(), summary, "The value must not be null.")...)
	case err != nil:
		b.diagnostics = append(b.diagnostics, failure(expr.Range(), summary, fmt.Sprintf("The value is invalid: %s.", err))...)
	case !bare.IsKnown():
		b.marks = append(b.marks, marks)
	default:
		if tfvalue.IsSecret(value) {
			b.marks = append(b.marks, tfvalue.WithSecrecy(cty.True, value).Marks())
		}
		return converted, true
	}
	b.unsure = true
	return cty.NilVal, false
}

func (b *builder) keep(value cty.Value, diagnostics hcl.Diagnostics) cty.Value {
	b.diagnostics = append(b.diagnostics, diagnostics...)
	return value
}

func (b *builder) finish(sure cty.Value) (cty.Value, hcl.Diagnostics) {
	if b.unsure {
		b.marks = append(b.marks, tfvalue.Causes(sure))
		sure = tfvalue.Partly(cty.DynamicVal, sure)
	}
	return sure.WithMarks(b.marks...), b.diagnostics
}

func (x *Evaluator) object(expr *hclsyntax.ObjectConsExpr, scope *Scope) (cty.Value, hcl.Diagnostics) {
	var b builder
	members := make(map[string]cty.Value, len(expr.Items))
	for _, item := range expr.Items {
		given := b.keep(x.Key(item.KeyExpr, scope))
		value := b.keep(x.Evaluate(item.ValueExpr, scope))
		if key, known := b.decide(given, cty.String, item.KeyExpr, "Invalid object key"); known {
			members[key.AsString()] = tfvalue.UnderKey(value, given, key.AsString())
			continue
		}
		// The unknown key may be any of the earlier ones, whose value it would replace.
		b.marks = append(b.marks, tfvalue.Causes(value))
		_, marks := tfvalue.Open(given)
		for name := range members {
			members[name] = cty.DynamicVal.WithMarks(marks)
		}
	}
	return b.finish(cty.ObjectVal(members))
}

// Key evaluates the key of an item in an object, where a bare name stands for itself.
func (x *Evaluator) Key(expr hclsyntax.Expression, scope *Scope) (cty.Value, hcl.Diagnostics) {
	key, is := expr.(*hclsyntax.ObjectConsKeyExpr)
	if !is {
		return x.Evaluate(expr, scope)
	}
	if _, isName := key.Wrapped.(*hclsyntax.ScopeTraversalExpr); !key.ForceNonLiteral && (isName || hcl.ExprAsKeyword(key.Wrapped) != "") {
		return key.Value(nil)
	}
	return x.Evaluate(key.Wrapped, scope)
}

// turn returns the scope of one turn of a loop.
func (s *Scope) turn(keyName, valueName string, member tfvalue.Member) *Scope {
	inner := s.Inner(s.environment)
	inner.names, inner.values = [2]string{keyName, valueName}, [2]cty.Value{member.Key, member.Value}
	return inner
}

// Turn returns the scope in which a for expression handles one member.
func (s *Scope) Turn(expr *hclsyntax.ForExpr, member tfvalue.Member) *Scope {
	return s.turn(expr.KeyVar, expr.ValVar, member)
}

// turn evaluates the body of a loop, and never keeps it whole. If the turns shared one value, nested loops could
// build a value that is too large to walk, at no cost in the memory that limits them.
func (x *Evaluator) turn(body hclsyntax.Expression, scope *Scope) (cty.Value, hcl.Diagnostics) {
	if value, is := Constant(body); is {
		return value, nil
	}
	return x.compute(body, scope)
}

func (x *Evaluator) loop(expr *hclsyntax.ForExpr, scope *Scope) (cty.Value, hcl.Diagnostics) {
	var b builder
	collection := b.keep(x.Evaluate(expr.CollExpr, scope))
	bare, marks := tfvalue.Open(collection)
	switch {
	case x.ctx.Err() != nil:
		return cty.DynamicVal, nil
	case bare.IsNull() || bare.Type().IsPrimitiveType():
		refused := *expr
		refused.CollExpr = &operand{expr.CollExpr, bare, b.diagnostics}
		return refused.Value(nil) // hcl words the error.
	}
	members, all := tfvalue.Members(collection)
	tfvalue.DoubtKeys(collection, members)
	// An object does not depend on the order of a set, and equal members would be an error unless they are grouped.
	b.unsure = !all || !tfvalue.HasKnownOrder(bare) && (expr.KeyExpr == nil || expr.Group)
	b.marks = append(b.marks, marks)
	listed, grouped := make([]cty.Value, 0, len(members)), map[string][]cty.Value{}
	for _, member := range members {
		inner := scope.Turn(expr, member)
		if expr.CondExpr != nil {
			wanted, known := b.decide(b.keep(x.Evaluate(expr.CondExpr, inner)), cty.Bool, expr.CondExpr, "Invalid 'for' condition")
			if !known || wanted.False() {
				continue
			}
		}
		if expr.KeyExpr == nil {
			listed = append(listed, b.keep(x.turn(expr.ValExpr, inner)))
			continue
		}
		given := b.keep(x.Evaluate(expr.KeyExpr, inner))
		if key, known := b.decide(given, cty.String, expr.KeyExpr, "Invalid object key"); known {
			name := key.AsString()
			grouped[name] = append(grouped[name], tfvalue.UnderKey(b.keep(x.turn(expr.ValExpr, inner)), given, name))
			if len(grouped[name]) == 2 && !expr.Group && all && tfvalue.HasKnownOrder(bare) {
				b.diagnostics = append(b.diagnostics, failure(expr.KeyExpr.Range(), "Duplicate object key", fmt.Sprintf(
					"Two different items produced the key %q. To group the values by key, write ... after the value.", name))...)
			}
		}
	}
	sure := cty.TupleVal(listed)
	if expr.KeyExpr != nil {
		sure = b.byKey(grouped, expr.Group)
	}
	result, diagnostics := b.finish(sure)
	if tfvalue.IsSecret(result) {
		// As in Terraform, the members of a sensitive collection are not marked within the loop.
		diagnostics = withoutDetails(diagnostics)
	}
	return result, diagnostics
}

func (b *builder) byKey(grouped map[string][]cty.Value, group bool) cty.Value {
	members := make(map[string]cty.Value, len(grouped))
	for name, values := range grouped {
		switch {
		case !group:
			members[name] = values[0]
		case b.unsure:
			members[name] = tfvalue.Partly(cty.DynamicVal, cty.TupleVal(values))
		default:
			members[name] = cty.TupleVal(values)
		}
	}
	return cty.ObjectVal(members)
}
