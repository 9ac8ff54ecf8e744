// Package intrinsic recognises the calls of Cloudify's intrinsic functions.
package intrinsic

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
)

// Call is a call in decoded JSON.
type Call struct {
	// Written is the whole mapping that makes the call.
	Written   map[string]any
	Function  string
	Arguments any
}

// ReadsAttribute reports whether the call reads runtime properties.
func (c Call) ReadsAttribute() bool {
	return strings.HasPrefix(c.Function, "get_attribute")
}

// Reference returns the node or input that the first argument names, and the path within it. SELF stands for self.
func (c Call) Reference(self string) (name string, path []any) {
	first := c.Arguments
	if list, is := first.([]any); is && len(list) > 0 {
		first, path = list[0], list[1:]
	}
	if name, _ = first.(string); name == "SELF" {
		name = self
	}
	if !c.ReadsAttribute() && c.Function != "get_property" {
		path = nil
	}
	return name, path
}

// NeedsDeployment reports whether name is an intrinsic function whose value only a deployment has.
func NeedsDeployment(name string) bool {
	switch name {
	case "get_secret", "get_attribute", "get_attributes_list", "get_attributes_dict", "get_capability",
		"get_group_capability", "get_environment_capability", "get_label", "get_sys", "get_consumers":
		return true
	}
	return false
}

func isFunction(name string) bool {
	switch name {
	case "get_input", "get_property", "concat", "merge",
		"string_find", "string_replace", "string_split", "string_lower", "string_upper":
		return true
	}
	return NeedsDeployment(name)
}

// CalledBy returns the function that a mapping calls. A call has the function as its one key, beside an optional type.
func CalledBy[M ~map[string]V, V any](entries M) (function string, is bool) {
	if len(entries) > 2 {
		return "", false
	}
	for key := range entries {
		if key == "type" {
			continue
		}
		if is || !isFunction(key) {
			return "", false
		}
		function, is = key, true
	}
	return function, is
}

// Replace returns a copy of decoded JSON with each outermost call replaced.
func Replace(data any, replace func(Call) any) any {
	switch data := data.(type) {
	case string:
		if call, is := StoredSecret(data); is {
			return replace(call)
		}
	case []any:
		items := make([]any, len(data))
		for i, item := range data {
			items[i] = Replace(item, replace)
		}
		return items
	case map[string]any:
		if function, is := CalledBy(data); is {
			return replace(Call{data, function, data[function]})
		}
		entries := make(map[string]any, len(data))
		for key, item := range data {
			entries[key] = Replace(item, replace)
		}
		return entries
	}
	return data
}

// Visit visits each call in decoded JSON, those within arguments too.
func Visit(data any, visit func(Call)) {
	Replace(data, func(c Call) any {
		visit(c)
		Visit(c.Arguments, visit)
		return nil
	})
}

// Value returns the properties that an operation receives as a value, in which each call that is left is unknown.
func Value(data any) document.Entry {
	return document.Entry{Value: document.FromPlain(Replace(data, func(c Call) any { return c.Unknown() }))}
}

// Unknown returns what stands for the result of a call that has not been evaluated.
func (c Call) Unknown() document.Unknown {
	return Unknown(c.Function, Value(c.Arguments).Value)
}

// Unknown returns what stands for the result of a function. Its cause names the call that a deployment must answer.
func Unknown(function string, arguments *document.Value) document.Unknown {
	list, isList := document.As[[]*document.Value](arguments)
	if !isList {
		list = []*document.Value{arguments}
	}
	var path []string
	for _, argument := range list {
		inner, isUnknown := document.As[document.Unknown](argument)
		switch {
		case isUnknown && !NeedsDeployment(function):
			return inner
		case isUnknown:
			path = append(path, "*")
		case strings.HasPrefix(function, "get_"): // The arguments of the other functions are values, which may be secret.
			path = append(path, fmt.Sprint(argument.Plain()))
		}
	}
	if len(path) == 0 {
		return document.Unknown{Cause: "it comes from " + function}
	}
	return document.Unknown{Cause: fmt.Sprintf("it comes from %s `%s`", function, strings.Join(path, "."))}
}

// StoredSecret returns the call that a string spells, if it is JSON text that the terraform plugin takes for get_secret.
func StoredSecret(text string) (call Call, is bool) {
	const function = "get_secret"
	var decoded map[string]any
	if !strings.Contains(text, `"`+function+`"`) || json.Unmarshal([]byte(text), &decoded) != nil || decoded[function] == nil {
		return Call{}, false
	}
	return Call{map[string]any{function: decoded[function]}, function, decoded[function]}, true
}
