package tffunc

import (
	"errors"
	"fmt"
	"math/big"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// integer returns argument i, a known number, if it is whole and fits an int.
func (c *call) integer(i int) (int, error) {
	n, accuracy := c.args[i].AsBigFloat().Int64()
	if accuracy != big.Exact {
		return 0, argError(i, errors.New("a whole number of at most 64 bits is required"))
	}
	return int(n), nil
}

func (c *call) bigInteger(i int) (*big.Int, error) {
	n, accuracy := c.args[i].AsBigFloat().Int(nil)
	if n == nil || accuracy != big.Exact {
		return nil, argError(i, errors.New("a whole number is required"))
	}
	return n, nil
}

func sum(c *call) (cty.Value, error) {
	if !tfvalue.IsSequence(c.args[0].Type()) {
		return c.wrongKind(0, aSequence)
	}
	var total *big.Float
	for i, member := range c.args[0].AsValueSlice() {
		if member.IsNull() {
			return badArgument(0, "element %d is null", i)
		}
		member, err := c.convert(member, cty.Number)
		if err != nil {
			return cty.NilVal, argError(0, fmt.Errorf("element %d: %w", i, err))
		}
		switch n := member.AsBigFloat(); {
		case total == nil:
			total = n
		case total.IsInf() && n.IsInf() && total.Sign() != n.Sign():
			return badArgument(0, "opposite infinities have no sum")
		default:
			total = new(big.Float).Add(total, n)
		}
	}
	if total == nil {
		return badArgument(0, "the list is empty")
	}
	return cty.NumberVal(total), nil
}

func compareTimes(c *call) (cty.Value, error) {
	var times [2]time.Time
	for i := range times {
		var err error
		if times[i], err = time.Parse(time.RFC3339, c.text(i)); err != nil {
			return badArgument(i, "%q is not an RFC 3339 timestamp", c.text(i))
		}
	}
	return cty.NumberIntVal(int64(times[0].Compare(times[1]))), nil
}
