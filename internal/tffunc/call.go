package tffunc

import (
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// Argument is one argument of a call.
type Argument struct {
	Expr hclsyntax.Expression
	// Value is cty.NilVal for an argument that the function evaluates itself.
	Value cty.Value
	// Memo, if set, is kept for as long as the argument keeps its value from call to call.
	Memo *Memo
}

// Scope evaluates the arguments of try and can.
type Scope interface {
	Evaluate(expr hclsyntax.Expression) (cty.Value, hcl.Diagnostics)
	// HasKnownParent reports whether the last step of a reference is taken from a value that is known.
	HasKnownParent(reference hcl.Traversal) bool
}

// Function is a built-in function, or what stands for one that is not recognised.
type Function struct {
	lib     *Library
	name    string
	builtin *builtin
}

// IsLazy reports whether the function evaluates argument i itself.
func (f *Function) IsLazy(i int) bool {
	p := f.builtin.param(i)
	return p != nil && p.handling == lazy
}

// Call calls the function. Its errors are worded as those of hcl.
func (f *Function) Call(site *hclsyntax.FunctionCallExpr, arguments []Argument, scope Scope) (cty.Value, hcl.Diagnostics) {
	failure := func(at hcl.Range, summary, format string, args ...any) (cty.Value, hcl.Diagnostics) {
		return cty.DynamicVal, hcl.Diagnostics{
			{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(format, args...), Subject: &at},
		}
	}
	if params := f.builtin.params; len(arguments) < len(params) {
		return failure(site.CloseParenRange, "Not enough function arguments",
			"Function %q expects %d argument(s). Missing value for %q.", site.Name, len(params), params[len(arguments)].name)
	} else if len(arguments) > len(params) && f.builtin.rest == nil {
		return failure(arguments[len(params)].Expr.StartRange(), "Too many function arguments",
			"Function %q expects only %d argument(s).", site.Name, len(params))
	}
	result, err := f.apply(arguments, scope)
	if err == nil {
		return result, nil
	}
	if blamed, is := err.(function.ArgError); is && blamed.Index < len(arguments) { //nolint:errorlint // As hcl does.
		return failure(arguments[blamed.Index].Expr.StartRange(), "Invalid function argument",
			"Invalid value for %q parameter: %s.", f.builtin.param(blamed.Index).name, err)
	}
	return failure(site.StartRange(), "Error in function call", "Call to function %q failed: %s.", site.Name, err)
}

func (f *Function) apply(arguments []Argument, scope Scope) (cty.Value, error) {
	c := &call{lib: f.lib, name: f.name, builtin: f.builtin, given: arguments, scope: scope}
	result, err := c.run()
	if err != nil {
		return cty.NilVal, c.fail(err)
	}
	// The answer to a question about a collection is none of its members, so it does not refer to what they refer to.
	if result.Type() == cty.Bool && result.IsKnown() {
		c.sources = nil
	}
	return tfvalue.Derived(result, append(c.sources, c.marks)...), nil
}

// call is one call of a builtin.
type call struct {
	lib     *Library
	name    string
	builtin *builtin
	given   []Argument
	scope   Scope
	// args are converted and prepared as their parameters ask.
	args []cty.Value
	// marks go on the result.
	marks cty.ValueMarks
	// sources are the marks of whole arguments, which may be many and are seldom all needed.
	sources []cty.ValueMarks
	// size, unknowns and untyped are totals over the arguments that were surveyed.
	size              float64
	unknowns, untyped int
}

func (c *call) run() (result cty.Value, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fatalError{fmt.Errorf("internal error in function `%s`: %s", c.name, c.quote(fmt.Sprint(r)))}
		}
	}()
	c.args = make([]cty.Value, len(c.given))
	ready := true
	for i := range c.given {
		usable, err := c.prepare(i)
		if err != nil {
			return cty.NilVal, argError(i, err)
		}
		ready = ready && usable
	}
	if !ready {
		return c.unknown()
	}
	return c.builtin.impl(c)
}

// prepare fills args[i], and reports whether enough of it is known for the function to run.
func (c *call) prepare(i int) (bool, error) {
	p := c.builtin.param(i)
	if p.handling == lazy {
		return true, nil
	}
	memo := c.given[i].Memo
	if memo == nil {
		memo = &Memo{}
	} else if memo.converted != cty.NilVal {
		return c.take(i, memo), nil
	}
	value := c.given[i].Value
	if !p.nullable && value.IsNull() {
		return false, errors.New("argument must not be null")
	}
	value, err := c.convert(value, p.ty)
	if err != nil {
		return false, err
	}
	switch p.handling {
	case raw:
		c.args[i] = value
		return true, nil
	case shell:
		c.args[i] = c.open(value)
		return hasKnownShape(c.args[i]), nil
	}
	if memo.found, err = c.survey(value); err != nil {
		return false, err
	}
	memo.converted = value
	return c.take(i, memo), nil
}

// take is the rest of prepare for an argument that has been surveyed.
func (c *call) take(i int, memo *Memo) bool {
	handling, found := c.builtin.param(i).handling, &memo.found
	c.args[i] = memo.converted
	c.size += found.size
	c.unknowns += found.unknowns
	c.untyped += found.untyped
	switch {
	case handling == whole && found.unknowns > 0:
		return false
	case handling == sealed && !tfvalue.HasSecrecy(found.marks):
	case len(found.marks) > 0 || found.outlined:
		if memo.bare == cty.NilVal {
			memo.bare, _ = memo.converted.UnmarkDeep()
		}
		c.args[i] = memo.bare
		c.sources = append(c.sources, found.marks)
		c.lift(tfvalue.SecrecyIn(found.marks))
	}
	return true
}

func (c *call) text(i int) string {
	return c.args[i].AsString()
}

// lift adds marks, which it may keep, to those of the result.
func (c *call) lift(marks cty.ValueMarks) {
	if c.marks == nil {
		c.marks = marks
		return
	}
	maps.Copy(c.marks, marks)
}

// open moves a value's own marks to the result. Its members keep theirs.
func (c *call) open(value cty.Value) cty.Value {
	value, marks := tfvalue.Open(value)
	c.lift(marks)
	return value
}

// liftAll gives the result every mark that is anywhere in the arguments.
func (c *call) liftAll() error {
	for i := range c.given {
		if c.builtin.param(i).handling == lazy {
			continue
		}
		if memo := c.given[i].Memo; memo != nil && memo.converted != cty.NilVal {
			c.lift(maps.Clone(memo.found.marks))
			continue
		}
		found, err := c.survey(c.given[i].Value)
		if err != nil {
			return err
		}
		c.lift(found.marks)
	}
	return nil
}

// unknown is the result of a call whose arguments are not known well enough.
func (c *call) unknown() (cty.Value, error) {
	if err := c.liftAll(); err != nil {
		return cty.NilVal, err
	}
	if c.builtin.partial != nil {
		if result := c.builtin.partial(c); result != cty.NilVal {
			return result, nil
		}
	}
	return c.unknownResult(), nil
}

func (c *call) unknownResult() cty.Value {
	if c.builtin.result == anyType {
		return cty.DynamicVal
	}
	return cty.UnknownVal(c.builtin.result).RefineNotNull()
}

// unknownBecause is the result of a call that cannot be made here, whatever its arguments.
func (c *call) unknownBecause(reason string) (cty.Value, error) {
	c.lift(cty.NewValueMarks(tfvalue.Source{Reason: reason}))
	return c.unknown()
}

// hasKnownShape reports whether an unmarked value is known, and its members can be counted and put in order.
func hasKnownShape(value cty.Value) bool {
	return value.IsKnown() && (value.IsNull() || tfvalue.HasKnownOrder(value))
}
