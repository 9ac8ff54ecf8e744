package tffunc

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// verb is what the size of its output depends on in a % sequence of a format string.
type verb struct {
	argument int
	padding  float64
	numeric  bool
	// hasOptions is true if it has a flag, a width or a precision. mode is the place of its letter in the string.
	hasOptions bool
	mode       int
}

// verbs reads a format string for an estimate only, and leaves its errors to cty.
func verbs(layout string) []verb {
	var found []verb
	next, length := 1, len(layout)
	for {
		var more bool
		if _, layout, more = strings.Cut(layout, "%"); !more {
			return found
		}
		rest := strings.TrimLeft(layout, "0123456789#+-. []")
		if rest == "" {
			return found
		}
		options, mode := layout[:len(layout)-len(rest)], rest[:1]
		layout = rest[1:]
		if mode == "%" {
			continue
		}
		options, position, _ := strings.Cut(options, "[")
		if n, err := strconv.Atoi(strings.TrimSuffix(position, "]")); err == nil {
			next = n
		}
		width, precision, _ := strings.Cut(strings.TrimLeft(options, "#+- 0"), ".")
		v := verb{argument: next, padding: digits(width), numeric: strings.ContainsAny(mode, "bdoxXeEfgG")}
		v.hasOptions, v.mode = options != "", length-len(rest)
		if v.numeric {
			v.padding += digits(precision)
		}
		found = append(found, v)
		next++
	}
}

func digits(s string) float64 {
	if s == "" {
		return 0
	}
	n, _ := strconv.ParseFloat(s, 64)
	return max(n, 0)
}

// formattedSize estimates the output for args, of which the first is the format string.
func (c *call) formattedSize(verbs []verb, args []cty.Value) (float64, error) {
	size := float64(valueSize + len(args[0].AsString()))
	for _, v := range verbs {
		if v.argument < 1 || v.argument >= len(args) || size > c.budget() {
			break
		}
		arg := args[v.argument]
		if v.numeric {
			if _, err := c.convert(arg, cty.Number); isFatal(err) {
				return 0, err
			}
		}
		found, err := c.survey(arg)
		if err != nil {
			return 0, err
		}
		size += found.size + v.padding
	}
	return size, c.afford(size)
}

func format(c *call) (cty.Value, error) {
	if _, err := c.formattedSize(verbs(c.text(0)), c.args); err != nil {
		return cty.NilVal, err
	}
	given := make([]cty.Value, len(c.given))
	for i, argument := range c.given {
		given[i] = argument.Value
	}
	return c.formatted(c.args, given)
}

// formatted takes the arguments without marks, and as they were given.
func (c *call) formatted(args, given []cty.Value) (cty.Value, error) {
	result, err := delegate(stdlib.FormatFunc, args...)
	if err == nil && !result.IsKnown() {
		if text := formattedText(c.text(0), given[1:]); text != cty.NilVal {
			return text, nil
		}
	}
	return result, err
}

// formatList does its own iteration, because cty's falls out of step after an unknown member.
func formatList(c *call) (cty.Value, error) {
	columns := map[int][]cty.Value{}
	count := 1
	for i, arg := range c.args {
		if arg.IsNull() || !tfvalue.IsSequence(arg.Type()) && arg.Type() != anyType {
			continue
		}
		if !hasKnownShape(arg) {
			return c.unknown()
		}
		if len(columns) > 0 && arg.LengthInt() != count {
			return badArgument(i, "the length is %d, but that of an earlier list is %d", arg.LengthInt(), count)
		}
		columns[i], count = arg.AsValueSlice(), arg.LengthInt()
	}
	row := func(position int) []cty.Value {
		for i, column := range columns {
			c.args[i] = column[position]
		}
		return c.args
	}
	layout := verbs(c.text(0))
	var total float64
	for position := range count {
		size, err := c.formattedSize(layout, row(position))
		if total += size; err != nil || total > c.budget() {
			return cty.NilVal, c.exceeded(limits.Memory)
		}
	}
	givenRow := func(position int) (given []cty.Value) {
		for i := 0; c.unknowns > 0 && i < len(c.given); i++ {
			value := c.given[i].Value
			if bare, _ := value.Unmark(); columns[i] != nil && tfvalue.IsOrdered(bare.Type()) {
				value = bare.Index(cty.NumberIntVal(int64(position)))
			} else if columns[i] != nil {
				value = columns[i][position]
			}
			given = append(given, value)
		}
		return given
	}
	lines := make([]cty.Value, count)
	for position := range lines {
		var err error
		if lines[position], err = c.formatted(row(position), givenRow(position)); err != nil {
			return cty.NilVal, fmt.Errorf("element %d: %w", position, err)
		}
	}
	return listOf(cty.String, lines), nil
}
