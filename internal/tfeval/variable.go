package tfeval

import (
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfexpr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// variable is a variable block, or the type of an output, ready for all instances of its module.
type variable struct {
	*tfconfig.VariableSpec
	// fallback is the default in the variable's type, and cty.NilVal if there is none.
	fallback cty.Value
	// converted is the latest value that was given, which serves every instance within its scope.
	converted cty.Value
	scope     *tfexpr.Scope
}

func (m *Module) decoded(block *tfconfig.Block) *variable {
	if v := m.e.variables[block]; v != nil {
		return v
	}
	spec, diagnostics := tfconfig.DecodeVariable(block)
	m.report("", diagnostics...)
	v := &variable{VariableSpec: spec, fallback: spec.Default}
	for _, as := range [...]*tfconfig.VariableSpec{spec.DefaultFrom, spec} {
		if as == nil || v.fallback == cty.NilVal {
			continue
		}
		var err error
		if v.fallback, err = m.e.conform(as, v.fallback); err != nil {
			m.report("", tfconfig.Errorf(block.DefRange, "the default of %s does not fit its type: %w", block.Address, err))
		}
	}
	m.e.variables[block] = v
	return v
}

// accept returns the value that a variable has when it is given one.
func (e *Evaluator) accept(v *variable, given cty.Value) (cty.Value, error) {
	switch {
	case v.Nullable || !given.IsNull():
		return e.conform(v.VariableSpec, given)
	case v.fallback == cty.NilVal:
		return failed(), errors.New("it is null, but the variable is not nullable and has no default")
	default:
		return v.fallback, nil
	}
}

func (e *Evaluator) conform(spec *tfconfig.VariableSpec, value cty.Value) (cty.Value, error) {
	converted, err := e.functions.Convert(tffunc.WithDefaults(value, spec.Optional), spec.Type)
	if err != nil {
		return failed(), err
	}
	return converted, nil
}

// withSecrecy marks the value of a variable or an output as its block declares.
func (e *Evaluator) withSecrecy(value cty.Value, v *variable) cty.Value {
	if v.Sensitive {
		value = value.Mark(tfvalue.Sensitive)
	}
	if v.Ephemeral {
		value = value.Mark(tfvalue.Ephemeral)
	}
	if v.Sensitive || v.Ephemeral {
		e.tellSecret(value)
	}
	return value
}

func (m *Module) variable(block *tfconfig.Block) cty.Value {
	c := &m.declaration(block).value
	if c.progress == computed && c.failures == nil {
		return c.value
	}
	return m.written(block).fill(c, &block.DefRange, func() cty.Value {
		v := m.decoded(block)
		if m.call == nil {
			return m.e.withSecrecy(m.supplied(block, v), v)
		}
		return m.e.withSecrecy(m.passed(block, v), v)
	})
}

// supplied returns the value of a variable of the root module.
func (m *Module) supplied(block *tfconfig.Block, v *variable) cty.Value {
	name := block.Labels[0]
	given, isGiven := m.e.options.Variables[name]
	if planned, found := m.e.plannedVariable(block, v); found {
		given, isGiven = tfconfig.Assignment{Value: planned}, true
	}
	if !isGiven {
		return m.unset(block, v)
	}
	value, err := m.e.accept(v, given.Value)
	if err != nil {
		if given.Range.Filename == "" {
			given.Range = block.DefRange
		}
		m.written(block).fail(tfconfig.Errorf(given.Range, "invalid value for the variable %s: %w", name, err))
	}
	return value
}

// passed returns the value of a child's variable.
func (m *Module) passed(block *tfconfig.Block, v *variable) cty.Value {
	e, name := m.e, block.Labels[0]
	e.exprs.DependOn(m.argumentScope(0).Depth())
	attribute := m.call.config.Body.Holding(name).Attribute(name)
	if attribute == nil {
		return m.unset(block, v)
	}
	given, argument := m.call.evaluate(attribute)
	scope := m.argumentScope(argument.depth)
	if argument.invalid != nil || argument.progress != computed {
		scope = m.scope
	}
	if e.exprs.DependOn(scope.Depth()); v.scope == scope {
		return v.converted
	}
	if e.options.Passed != nil {
		e.options.Passed(name, v.Sensitive, given)
	}
	value, err := e.accept(v, given)
	if err != nil {
		return m.call.invalid(tfconfig.Errorf(attribute.Expr.Range(), "invalid value for the variable %s: %w", name, err))
	}
	v.scope, v.converted = scope, value
	return value
}

func (m *Module) unset(block *tfconfig.Block, v *variable) cty.Value {
	if v.fallback != cty.NilVal {
		return v.fallback
	}
	m.e.exprs.DependOn(m.scope.Depth())
	cause := tfvalue.Source{Address: m.qualify(block), Reason: "variable `" + block.Labels[0] + "` has no value"}
	return tfvalue.Unknown(v.Type.WithoutOptionalAttributesDeep(), cause)
}

func (m *Module) output(block *tfconfig.Block) cty.Value {
	written := m.written(block)
	return written.fill(&m.declaration(block).value, &block.DefRange, func() cty.Value {
		v := m.decoded(block)
		value, err := m.e.conform(v.VariableSpec, written.valueOf("value"))
		if err != nil {
			return written.invalid(tfconfig.Errorf(block.DefRange, "the value of %s does not fit its type: %w", block.Address, err))
		}
		return m.e.withSecrecy(value, v)
	})
}

// findPassedSecrets evaluates the secret variables of children. A rule may show the same value from another place.
func (e *Evaluator) findPassedSecrets(children []*Module) {
	if e.options.Watches == nil {
		return
	}
	watched := map[*tfconfig.Block][]*tfconfig.Block{}
	for _, m := range children {
		call := m.call.config
		variables, known := watched[call]
		if !known {
			for _, block := range m.Config.Blocks(tfconfig.Variable, tfconfig.AnyType) {
				name := block.Labels[0]
				if call.Body.Attribute(name) != nil && e.options.Watches(name, tfconfig.IsSet(block.Body, "sensitive")) {
					variables = append(variables, block)
				}
			}
			watched[call] = variables
		}
		for _, block := range variables {
			m.quietly(func() { m.variable(block) })
		}
	}
}

// CheckVariables reports the supplied values that Terraform would refuse, whether or not a rule reads them.
func (e *Evaluator) CheckVariables() {
	for _, block := range e.root.Config.Blocks(tfconfig.Variable, tfconfig.AnyType) {
		if _, given := e.options.Variables[block.Labels[0]]; !given {
			continue
		}
		e.root.variable(block)
		validations, _ := e.root.written(block).Nested("validation", 0)
		for _, validation := range validations {
			condition, _ := validation.valueOf("condition").Unmark()
			if holds, err := convert.Convert(condition, cty.Bool); err != nil || !holds.RawEquals(cty.False) {
				continue
			}
			reason := "it fails this validation"
			if message := e.describe(validation.valueOf("error_message")); !message.Unknown && isText(message.Partial) {
				reason = message.Partial.AsString()
			}
			e.add("", tfconfig.Errorf(validation.DeclRange, "invalid value for the variable %s: %s", block.Labels[0], reason))
		}
	}
}

// isText reports whether a value without marks is a known string.
func isText(value cty.Value) bool {
	return value.Type() == cty.String && value.IsKnown() && !value.IsNull()
}
