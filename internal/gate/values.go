package gate

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/intrinsic"
)

// longestChain bounds how many properties a reference is followed through. Cloudify refuses circles, but not here.
const longestChain = 16

// resolver replaces intrinsic functions with the values that Cloudify has given for them, and notes those that it
// has yet to be asked for. Seeing the calls is what tells a secret from a string, and an unknown from a null.
type resolver struct {
	*gate
	model *model
	// unready holds the nodes that exist, as true if an instance has yet to start.
	unready  map[string]bool
	followed map[string]bool
	// errors are those of calls that the manager cannot evaluate. An update may be the very one that removes them.
	errors diag.List
}

func (g *gate) newResolver(of *model) *resolver {
	r := &resolver{gate: g, model: of, unready: map[string]bool{}, followed: map[string]bool{}}
	for _, i := range g.Instances {
		r.unready[i.Node] = r.unready[i.Node] || !i.started()
	}
	return r
}

// mapping resolves a mapping. One that is itself a call with no known value stays as it is, and so counts as unknown.
func (r *resolver) mapping(self instance, entries map[string]any) map[string]any {
	if entries == nil {
		return nil
	}
	if resolved, is := r.resolve(self, r.foresee(self, entries, longestChain)).(map[string]any); is {
		return resolved
	}
	return entries
}

func (r *resolver) resolve(self instance, data any) any {
	return intrinsic.Replace(data, func(c intrinsic.Call) any {
		if !r.prepare(self, c) {
			return c.Written
		}
		value, _ := r.ask(self, c)
		return value
	})
}

// prepare collects the secrets within a call, and reports whether all that it refers to exists.
func (r *resolver) prepare(self instance, c intrinsic.Call) (ready bool) {
	ready = true
	intrinsic.Replace(c.Arguments, func(inner intrinsic.Call) any {
		ready = r.prepare(self, inner) && ready
		return nil
	})
	r.follow(self, c)
	if ready && rewritesSecret(c) {
		r.addSecretResult(self, c)
	}
	node, _ := c.Reference(self.Node)
	switch unready, exists := r.unready[node]; {
	case !ready || !c.ReadsAttribute() || node == "":
		return ready
	case !exists || unready && c.Function != "get_attribute":
		return false
	case unready:
		value, answered := r.ask(self, c)
		return answered && value != nil
	default:
		return true
	}
}

func (r *resolver) ask(self instance, c intrinsic.Call) (value any, answered bool) {
	key := keyOf(self, c)
	if value, answered = r.Values[key]; answered {
		return value, true
	}
	if message, failed := r.Unevaluated[key]; failed {
		r.errors = append(r.errors, diag.Diagnostic{Code: diag.Blueprint, Message: message})
		return c.Written, false
	}
	if r.needs.Values == nil {
		r.needs.Values = map[string]map[string]any{}
	}
	if r.needs.Values[self.ID] == nil {
		r.needs.Values[self.ID] = map[string]any{}
	}
	r.needs.Values[self.ID][key] = c.Written
	return c.Written, false
}

// foresee replaces each get_attribute of a property that the update changes with the new value.
// The manager would still answer with the old one.
func (r *resolver) foresee(self instance, data any, links int) any {
	if r.model != r.Planned || links == 0 {
		return data
	}
	return intrinsic.Replace(data, func(c intrinsic.Call) any {
		if node, path := c.Reference(self.Node); c.Function == "get_attribute" && len(path) > 0 {
			before, _ := dig(r.Model.Nodes[node].Properties, path)
			if after, planned := dig(r.Planned.Nodes[node].Properties, path); planned && !reflect.DeepEqual(before, after) {
				return r.foresee(instance{Node: node}, after, links-1)
			}
		}
		return map[string]any{c.Function: r.foresee(self, c.Arguments, links)}
	})
}

// keyOf names a call in Values and Unevaluated.
func keyOf(self instance, c intrinsic.Call) string {
	text, _ := json.Marshal(c.Written) // It was decoded from JSON.
	return self.ID + " " + string(text)
}

// dig returns the part of data that a path of keys and indexes leads to.
func dig(data any, path []any) (part any, found bool) {
	for _, step := range path {
		name := fmt.Sprint(step)
		switch collection := data.(type) {
		case map[string]any:
			data, found = collection[name]
		case []any:
			index, err := strconv.Atoi(name)
			if found = err == nil && index >= 0 && index < len(collection); found {
				data = collection[index]
			}
		default:
			found = false
		}
		if !found {
			return nil, false
		}
	}
	return data, true
}
