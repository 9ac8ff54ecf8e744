package tffunc

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// Sizes are estimates in bytes. They are floating-point numbers so that products cannot overflow.
const (
	valueSize = 64
	// copies is how many times a result is held while it is built, normalised and handed to a policy.
	copies = 8
)

// budget is the size of the largest value that one call may read or make.
func (c *call) budget() float64 {
	return float64(c.lib.options.Limits.Get(limits.Memory)) / copies
}

func (c *call) afford(size float64) error {
	if size > c.budget() {
		return c.exceeded(limits.Memory)
	}
	return nil
}

func (c *call) exceeded(limit limits.Limit) error {
	subject := "the value"
	if c.name != "" {
		subject = "the call of `" + c.name + "`"
	}
	return c.lib.options.Limits.Exceeded(limit, subject)
}

// affordDigits refuses text that is too long to be read as a number.
func (c *call) affordDigits(value cty.Value) error {
	if value.Type() != cty.String || !value.IsKnown() || value.IsNull() {
		return nil
	}
	value, _ = value.Unmark()
	return c.afford(digitsSize(len(value.AsString())))
}

func digitsSize(digits int) float64 {
	const bitsPerDigit = 3
	return numberSize(bitsPerDigit * digits)
}

// numberSize grows as the square of a binary exponent, as does the work of writing the number out or comparing it.
func numberSize(exponent int) float64 {
	const wordBits = 64
	size := float64(exponent) * float64(exponent) / wordBits
	if exponent < 0 {
		return size * 8 // Fractions take math/big that much longer.
	}
	return size
}

// extent is the size and the depth of a value.
type extent struct {
	size  float64
	depth int
}

func (c *call) affordExtent(e extent) error {
	if int64(e.depth) > c.lib.options.Limits.Get(limits.Nesting) {
		return c.exceeded(limits.Nesting)
	}
	return c.afford(e.size)
}

// survey is what one walk over a value tells.
type survey struct {
	extent
	// marks holds all but the outlines, and outlined says whether there are any of those.
	marks    cty.ValueMarks
	outlined bool
	// unknowns counts the unknown parts. Of those, untyped have an unknown type too, and texts are strings.
	unknowns, untyped, texts int
}

// survey walks a value. It gives up past the budget, since a value that shares its parts can be endless to walk.
func (c *call) survey(value cty.Value) (survey, error) {
	var found survey
	found.add(value, 0, c.budget())
	return found, c.afford(found.size)
}

func (f *survey) add(value cty.Value, depth int, budget float64) {
	if f.size > budget {
		return
	}
	if value.IsMarked() {
		f.outlined = f.outlined || tfvalue.HasOutline(value)
		var marks cty.ValueMarks
		if value, marks = tfvalue.Open(value); f.marks == nil {
			f.marks = marks
		} else {
			maps.Copy(f.marks, marks)
		}
	}
	f.size += float64(valueSize + 2*depth)
	f.depth = max(f.depth, depth)
	switch ty := value.Type(); {
	case !value.IsKnown():
		f.unknowns++
		if ty == cty.String {
			f.texts++
		} else if ty.HasDynamicTypes() {
			f.untyped++
		}
	case value.IsNull():
	case ty == cty.String:
		f.size += float64(len(value.AsString()))
	case ty == cty.Number:
		f.size += numberSize(value.AsBigFloat().MantExp(nil))
	case ty.IsObjectType():
		// This spares the sorting that an iterator does.
		for name := range ty.AttributeTypes() {
			f.size += float64(len(name))
			f.add(value.GetAttr(name), depth+1, budget)
		}
	case value.CanIterateElements():
		for it := value.ElementIterator(); it.Next(); {
			key, member := it.Element()
			if ty.IsMapType() {
				f.size += float64(len(key.AsString()))
			}
			f.add(member, depth+1, budget)
		}
	}
}

func product(a, b int) float64 {
	return float64(a) * float64(b)
}
