package builtins

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
)

func rawTerm(source string, span *ast.Term) *ast.Term {
	return ast.ObjectTerm(ast.Item(keys().value, ast.StringTerm(source)), ast.Item(keys().span, span))
}

// rawExpression is the source text of an expression, parsed again.
type rawExpression struct {
	hcl.Expression
	source string
	start  int
	owner  owner
}

// splitter makes a function of one way to take a raw expression apart.
func (l *Library) splitter(split func(rawExpression) (*ast.Term, hcl.Diagnostics)) policy.Function {
	return func(_ context.Context, operands []*ast.Term) (*ast.Term, error) {
		source, hasSource := policy.Field[ast.String](operands[0].Value, keys().value)
		span, _ := policy.Field[ast.Object](operands[0].Value, keys().span)
		at, err := ParseRange(span)
		if !hasSource || err != nil {
			return nil, errors.New(`the argument must be an attribute that the schema asks for as "expr"`)
		}
		raw := rawExpression{source: string(source), start: at.Start.Byte, owner: owner{span.Get(keys().address), span.Get(keys().module)}}
		var diagnostics hcl.Diagnostics
		if strings.HasSuffix(at.Filename, ".json") {
			raw.Expression, diagnostics = l.parser.JSONExpression([]byte(source), at.Filename, at.Start)
		} else {
			// A heredoc ends with its line.
			raw.Expression, diagnostics = l.parser.Expression([]byte(source+"\n"), at.Filename, at.Start)
		}
		if diagnostics.HasErrors() {
			return nil, diagnostics
		}
		parts, diagnostics := split(raw)
		if diagnostics.HasErrors() {
			return nil, diagnostics
		}
		return parts, nil
	}
}

func (r rawExpression) part(expr hcl.Expression) *ast.Term {
	at := expr.Range()
	within := func(offset int) int { return min(max(offset-r.start, 0), len(r.source)) }
	return rawTerm(r.source[within(at.Start.Byte):within(max(at.Start.Byte, at.End.Byte))], rangeTerm(at, r.owner))
}

func (r rawExpression) parts(exprs []hcl.Expression) *ast.Term {
	members := make([]*ast.Term, len(exprs))
	for i, expr := range exprs {
		members[i] = r.part(expr)
	}
	return ast.ArrayTerm(members...)
}

func exprList(raw rawExpression) (*ast.Term, hcl.Diagnostics) {
	items, diagnostics := hcl.ExprList(raw.Expression)
	return raw.parts(items), diagnostics
}

func exprMap(raw rawExpression) (*ast.Term, hcl.Diagnostics) {
	pairs, diagnostics := hcl.ExprMap(raw.Expression)
	members := make([]*ast.Term, len(pairs))
	for i, pair := range pairs {
		members[i] = ast.ObjectTerm(ast.Item(keys().key, raw.part(pair.Key)), ast.Item(keys().value, raw.part(pair.Value)))
	}
	return ast.ArrayTerm(members...), diagnostics
}

func exprCall(raw rawExpression) (*ast.Term, hcl.Diagnostics) {
	call, diagnostics := hcl.ExprCall(raw.Expression)
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	k := keys()
	return ast.ObjectTerm(
		ast.Item(k.name, ast.StringTerm(call.Name)),
		ast.Item(k.nameRange, rangeTerm(call.NameRange, raw.owner)),
		ast.Item(k.arguments, raw.parts(call.Arguments)),
		ast.Item(k.argumentsRange, rangeTerm(call.ArgsRange, raw.owner)),
	), nil
}
