package tffunc

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// templateKey names a template by its path or by its text.
type templateKey struct{ path, text string }

type template struct {
	expr      hclsyntax.Expression
	variables []hcl.Traversal
}

// rendering describes the templates that are being evaluated, one inside another.
type rendering struct {
	depth    int64
	inString bool
	// secret says that a template was given a secret, which it sees unmarked.
	secret bool
	// fatalErrors is the library's count when the outermost template began.
	fatalErrors int
}

// OutsideTemplates runs an evaluation that a template has set off by reading a resource's argument, but is no part of.
func (l *Library) OutsideTemplates(evaluate func()) {
	outer := l.rendering
	l.rendering = rendering{}
	defer func() { l.rendering = outer }()
	evaluate()
}

func templateFile(c *call, path string) (cty.Value, error) {
	t, err := c.lib.template(templateKey{path: path}, path, func() ([]byte, error) { return c.readText(path) })
	if err != nil {
		return cty.NilVal, err
	}
	return c.render(t, false)
}

func templateString(c *call) (cty.Value, error) {
	strict := c.lib.options.Dialect == Terraform
	if given := c.given[0]; strict && given.Expr != nil && (!isReference(given.Expr) || given.Value.Type() != cty.String) {
		return badArgument(0, "Terraform requires a reference to a string that is defined elsewhere, such as local.template")
	}
	source := c.text(0)
	t, err := c.lib.template(templateKey{text: source}, "<templatestring argument>", func() ([]byte, error) {
		return []byte(source), nil
	})
	if err != nil {
		return cty.NilVal, err
	}
	result, err := c.render(t, true)
	if err != nil || !strict {
		return result, err
	}
	return c.convert(result, cty.String)
}

func isReference(expr hcl.Expression) bool {
	switch expr := expr.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return isReference(expr.Source)
	case *hclsyntax.IndexExpr:
		return isReference(expr.Collection)
	case *hclsyntax.ScopeTraversalExpr:
		return true
	}
	return false
}

func (l *Library) template(key templateKey, filename string, read func() ([]byte, error)) (*template, error) {
	if t, ok := l.templates[key]; ok {
		return t, nil
	}
	src, err := read()
	if err != nil {
		return nil, err
	}
	expr, err := l.options.ParseTemplate(src, filename)
	if err != nil {
		return nil, err
	}
	t := &template{expr: expr, variables: expr.Variables()}
	l.templates[key] = t
	return t, nil
}

func (c *call) render(t *template, fromString bool) (cty.Value, error) {
	vars := c.open(c.args[1])
	if !vars.IsKnown() {
		return c.unknown()
	}
	if !tfvalue.IsMapping(vars.Type()) {
		return c.wrongKind(1, aMapping)
	}
	variables := vars.AsValueMap()
	if err := t.checkVariables(vars, variables); err != nil {
		return cty.NilVal, argError(1, err)
	}
	outer := c.lib.rendering
	defer func() { c.lib.rendering = outer }()
	if err := c.enterTemplate(fromString); err != nil {
		return cty.NilVal, err
	}
	result, diags := c.lib.options.Render(t.expr, variables)
	switch {
	case diags.HasErrors() && c.lib.fatalErrors != c.lib.rendering.fatalErrors:
		return cty.NilVal, c.lib.lastFatal
	case diags.HasErrors():
		return cty.NilVal, errors.New(describe(diags))
	case result.IsNull() && c.lib.options.Dialect == Terraform:
		return cty.NilVal, errors.New("the result of the template is null")
	case !result.IsKnown():
		// HCL drops the marks of some unknown values.
		return result, c.liftAll()
	}
	return c.affordable(result, nil)
}

func (t *template) checkVariables(vars cty.Value, variables map[string]cty.Value) error {
	for name := range vars.Elements() {
		if !hclsyntax.ValidIdentifier(name.AsString()) {
			return fmt.Errorf("%q is not a valid name for a template variable", name.AsString())
		}
	}
	for _, reference := range t.variables {
		if _, ok := variables[reference.RootName()]; !ok {
			return fmt.Errorf("there is no variable %q, which %s uses", reference.RootName(), reference.SourceRange())
		}
	}
	return nil
}

func (c *call) enterTemplate(fromString bool) error {
	l, state := c.lib, &c.lib.rendering
	switch {
	case state.depth == 0:
		state.fatalErrors = l.fatalErrors
	case l.fatalErrors != state.fatalErrors:
		// Otherwise a template that calls itself twice would reach the limit along every path.
		return l.lastFatal
	case l.options.Dialect == Terraform:
		return fatalError{fmt.Errorf("a template calls `%s`, and Terraform allows no such recursion", c.name)}
	case state.depth >= l.options.Limits.Get(limits.Nesting):
		return l.options.Limits.Exceeded(limits.Nesting, "the recursion of `"+c.name+"`")
	}
	state.depth++
	state.inString = fromString
	state.secret = state.secret || tfvalue.HasSecrecy(c.marks)
	return nil
}
