package policy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regosource"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

// Query evaluates Rego in one module instance, as if it stood in the package of the rules. The value marshals to JSON.
// One expression gives its value, or a list of them if it iterates. Anything else gives the variables of each solution.
func (s *Set) Query(ctx context.Context, query string, root Root, module int, hooks Hooks) (any, error) {
	extended := *s
	session, end := extended.begin(ctx, root, hooks)
	defer end()
	value, err := await(ctx, func() (any, error) { return session.answer(ctx, query, module) })
	if err != nil && ctx.Err() != nil {
		return nil, errors.New(interruption("the query", err).Message)
	}
	return value, err
}

// answer compiles its set again, with the functions that the query names.
func (s *session) answer(ctx context.Context, query string, module int) (any, error) {
	set := s.set
	body, err := ast.ParseBodyWithOpts(query, regosource.ParserOptions(ast.RegoV1))
	if err != nil {
		return nil, errors.New("cannot parse the query: " + regocode.Errors(err)[0].Message)
	}
	if len(body) == 0 {
		return nil, errors.New("cannot parse the query: it is empty")
	}
	if err := set.extend(ctx, body); err != nil {
		return nil, err
	}
	s.bindFunctions()

	term := soleTerm(body)
	isList := term == nil || iterates(term)
	if term != nil {
		capture := ast.Equality.Expr(ast.NewTerm(resultVar), term)
		capture.With, capture.Location = body[0].With, body[0].Location
		body = ast.NewBody(capture)
	}
	compiler := set.compiler.QueryCompiler().
		WithContext(ast.NewQueryContext().WithPackage(&ast.Package{Path: regocode.PackagePath()})).
		WithEnablePrintStatements(true).
		WithStrict(false)
	if body, err = compiler.Compile(body); err != nil {
		return nil, errors.New("cannot compile the query: " + set.explainQuery(term, regocode.Errors(err)[0]))
	}
	s.run.Module = module
	solutions, failures := solve(ctx, s.query(body).WithQueryCompiler(compiler))
	// A query has no issues to unite, so it gets the second run only in place of a first that has failed.
	if s.run.Second = hasConflict(failures) && needsSecondRun(s.run.traitsSince(0), failures); s.run.Second {
		solutions, failures = solve(ctx, s.query(body).WithQueryCompiler(compiler))
	}
	if len(failures) > 0 {
		return nil, errors.New("the query failed: " + atLine(failures[0].Range, failures[0].Message))
	}

	values := make([]*ast.Term, len(solutions))
	for i, solution := range solutions {
		if values[i] = solution[resultVar]; term == nil {
			values[i] = variablesOf(solution, compiler.RewrittenVars())
		}
	}
	switch {
	case isList:
		return ast.JSON(ast.NewArray(values...))
	case len(values) == 0:
		return nil, errors.New("the query is undefined")
	default:
		return ast.JSON(values[0].Value)
	}
}

// explainQuery knows that a lone name, which the compiler takes for a variable, was meant for a rule.
func (s *Set) explainQuery(term *ast.Term, failure *ast.Error) string {
	if term == nil || failure.Code != ast.UnsafeVarErr {
		return s.explain(failure)
	}
	name, isName := term.Value.(ast.Var)
	if !isName {
		return s.explain(failure)
	}
	known := regocode.MembersOf(s.compiler.RuleTree.Find(regocode.PackagePath()), nil)
	for _, rule := range s.rules { // The baseline's rules are compiled only if the query names them.
		known = append(known, rule.Name)
	}
	return fmt.Sprintf("the policies define no %s%s",
		name, cmp.Or(suggest.Hint(string(name), known), "; --policy says where they are"))
}

// soleTerm returns a query as a term, or nil if it is not one expression with a value.
func soleTerm(body ast.Body) *ast.Term {
	expr := body[0]
	if len(body) > 1 || expr.Negated || expr.IsAssignment() || expr.IsEquality() {
		return nil
	}
	switch terms := expr.Terms.(type) {
	case *ast.Term:
		return terms
	case []*ast.Term:
		return ast.CallTerm(terms...).SetLocation(expr.Location)
	default:
		return nil
	}
}

// iterates reports whether a reference has a variable for a step, outside any comprehension.
func iterates(term *ast.Term) (found bool) {
	ast.WalkTerms(term, func(part *ast.Term) bool {
		if ref, ok := part.Value.(ast.Ref); ok {
			for _, step := range ref[1:] {
				_, isVar := step.Value.(ast.Var)
				found = found || isVar
			}
		}
		return ast.IsComprehension(part.Value)
	})
	return found
}

func variablesOf(solution topdown.QueryResult, written map[ast.Var]ast.Var) *ast.Term {
	variables := ast.NewObject()
	for name, value := range solution {
		if original, ok := written[name]; ok {
			name = original
		}
		if !name.IsGenerated() && !name.IsWildcard() {
			variables.Insert(ast.StringTerm(string(name)), value)
		}
	}
	return ast.NewTerm(variables)
}
