package tffunc

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

func sensitive(c *call) (cty.Value, error) {
	return c.args[0].Mark(tfvalue.Sensitive), nil
}

func nonsensitive(c *call) (cty.Value, error) {
	return tfvalue.Sensitive.Remove(c.args[0]), nil
}

func isSensitive(c *call) (cty.Value, error) {
	// An unknown value has the marks of all that it may come from, and a set takes those of its members.
	value, marks := c.args[0].Unmark()
	if !value.IsKnown() || value.Type().IsSetType() && !marks.Has(tfvalue.Sensitive) && !value.IsWhollyKnown() {
		return c.unknown()
	}
	return cty.BoolVal(marks.Has(tfvalue.Sensitive)), nil
}

func ephemeralAsNull(c *call) (cty.Value, error) {
	if found, err := c.survey(c.args[0]); err != nil || !found.marks.Has(tfvalue.Ephemeral) {
		return c.args[0], err
	}
	return cty.Transform(c.args[0], func(_ cty.Path, value cty.Value) (cty.Value, error) {
		if _, marks := tfvalue.Open(value); marks.Has(tfvalue.Ephemeral) && value.IsKnown() {
			value = cty.NullVal(value.Type()).WithMarks(marks)
		} else if marks.Has(tfvalue.Ephemeral) {
			value = cty.UnknownVal(value.Type()).WithMarks(marks)
		}
		return tfvalue.Ephemeral.Remove(value), nil
	})
}
