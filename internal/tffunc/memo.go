package tffunc

import (
	"math/big"

	"github.com/zclconf/go-cty/cty"
)

// Memo is what a function has learnt about an argument, such as a list that each of its own members is looked up in.
type Memo struct {
	// converted has the parameter's type, and bare is that without marks. Each is cty.NilVal until it is needed.
	converted, bare cty.Value
	found           survey
	members         []cty.Value
	// positions gives the first member with each searchKey.
	positions map[any]int
	// unsure holds the positions of the members that are not wholly known.
	unsure []int
}

// candidates returns the members of the first argument that decide a search for the second, and the position of the first of them.
func (c *call) candidates() (members []cty.Value, start int) {
	m := c.given[0].Memo
	if m == nil {
		return c.args[0].AsValueSlice(), 0
	}
	if m.positions == nil {
		m.members, m.positions = c.args[0].AsValueSlice(), map[any]int{}
		for i, member := range m.members {
			key := searchKey(member)
			if _, repeated := m.positions[key]; !repeated {
				m.positions[key] = i
			}
			if m.found.unknowns > 0 && !member.IsWhollyKnown() {
				m.unsure = append(m.unsure, i)
			}
		}
	}
	key := searchKey(c.args[1])
	if key == nil {
		return m.members, 0
	}
	position, found := m.positions[key]
	// An unknown member may be equal too. If a known one is, that matters only to a function that gives the first position.
	for _, i := range m.unsure {
		if found && (i > position || c.builtin.result == cty.Bool) {
			break
		}
		if !equal(m.members[i], c.args[1]).IsKnown() {
			return m.members[i : i+1], i
		}
	}
	if !found {
		return nil, 0
	}
	return m.members[position : position+1], position
}

// searchKey is equal for equal strings and whole numbers, and nil for other values.
func searchKey(value cty.Value) any {
	switch {
	case !value.IsKnown() || value.IsNull():
	case value.Type() == cty.String:
		return value.AsString()
	case value.Type() == cty.Number:
		if whole, accuracy := value.AsBigFloat().Int64(); accuracy == big.Exact {
			return whole
		}
	}
	return nil
}
