package datasource

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// principal is a principals or not_principals block. An unknown block has a placeholder in both fields.
type principal struct {
	kind        string
	identifiers []string
}

// principals returns the Principal element that some blocks make, or nil if there are none.
func (r *reader) principals(blocks []cty.Value) any {
	var all []principal
	for _, block := range blocks {
		all = append(all, principal{r.field(block, "type"), r.set(block, "identifiers")})
	}
	all = inSetOrder(r, all, func(p principal) string {
		return "identifiers:" + setKey(r, p.identifiers, stringKey) + "type:" + stringKey(p.kind)
	})
	if len(all) == 0 {
		return nil
	}
	if anyone, ok := r.anyone(all); ok {
		return anyone
	}
	element := map[string]any{}
	for _, p := range all {
		identifiers := descending(withPolicyVariables(p.identifiers))
		if earlier, found := element[p.kind]; found {
			element[p.kind] = append(jsonTexts(earlier), identifiers...)
		} else {
			element[p.kind] = oneOrList(identifiers)
		}
	}
	return element
}

// anyone returns "*" if the only principal is {"*": "*"}, which the provider writes that way. If that depends on what
// is unknown, it returns a placeholder.
func (r *reader) anyone(all []principal) (string, bool) {
	element := "*"
	for _, p := range all {
		if len(p.identifiers) == 0 {
			return "", false
		}
		for _, text := range append([]string{p.kind}, p.identifiers...) {
			switch {
			case text == "*":
			case r.hasPlaceholder(text) && r.mayBeEqual(text, "*"):
				element = r.firstPlaceholder(text)
			default:
				return "", false
			}
		}
	}
	return element, true
}

// parsePrincipals respells the Principal element of a source or override document.
func (r *reader) parsePrincipals(element any) any {
	if text, is := element.(string); is && !r.hasPlaceholder(text) {
		return "*"
	}
	byKind, is := element.(map[string]any)
	if !is {
		return element
	}
	var all []principal
	for kind, written := range byKind {
		identifiers := descending(jsonTexts(written))
		if _, isList := written.([]any); isList {
			byKind[kind] = identifiers
		}
		all = append(all, principal{kind, identifiers})
	}
	if len(all) == 0 {
		return nil
	}
	if anyone, ok := r.anyone(all); ok {
		return anyone
	}
	return byKind
}

// condition is a condition block. An unknown block has a placeholder in each field.
type condition struct {
	test, variable string
	values         []string
}

// conditions returns the Condition element that some blocks make, or nil if there are none.
func (r *reader) conditions(blocks []cty.Value) any {
	var all []condition
	for _, block := range blocks {
		all = append(all, condition{r.field(block, "test"), r.field(block, "variable"), r.list(block, "values")})
	}
	all = inSetOrder(r, all, func(c condition) string {
		return "test:" + stringKey(c.test) + "values:" + listKey(c.values) + "variable:" + stringKey(c.variable)
	})
	if unknown, ok := r.onlyUnknown(blocks); ok {
		return unknown
	}
	for i := range all {
		all[i].values = withPolicyVariables(all[i].values)
	}
	return conditionElement(all)
}

// onlyUnknown returns a placeholder if there are blocks, and none of them is sure to exist.
func (r *reader) onlyUnknown(blocks []cty.Value) (string, bool) {
	for _, block := range blocks {
		if block.IsKnown() {
			return "", false
		}
	}
	if len(blocks) == 0 {
		return "", false
	}
	return r.placeholder(blocks[0]), true
}

// parseConditions respells the Condition element of a source or override document.
func (r *reader) parseConditions(element any) any {
	byTest, is := element.(map[string]any)
	if !is {
		return element
	}
	var all []condition
	for test, written := range byTest {
		if text, is := written.(string); is && r.hasPlaceholder(text) {
			all = append(all, condition{test, text, []string{text}})
		}
		byVariable, _ := written.(map[string]any)
		for variable, values := range byVariable {
			// The provider drops a condition whose value is a bare number.
			if _, isNumber := values.(float64); values != nil && !isNumber {
				all = append(all, condition{test, variable, jsonTexts(values)})
			}
		}
	}
	return conditionElement(all)
}

// conditionElement joins the values of conditions that have the same test and variable.
func conditionElement(all []condition) any {
	if len(all) == 0 {
		return nil
	}
	values := map[[2]string][]string{}
	for _, c := range all {
		key := [2]string{c.test, c.variable}
		values[key] = append(values[key], c.values...)
	}
	element := map[string]map[string]any{}
	for key, values := range values {
		if element[key[0]] == nil {
			element[key[0]] = map[string]any{}
		}
		element[key[0]][key[1]] = oneOrList(values)
	}
	return element
}

// oneOrList is like oneOrMany, but writes no values as an empty list.
func oneOrList(texts []string) any {
	if len(texts) == 0 {
		return []string{}
	}
	return oneOrMany(texts)
}

// jsonTexts returns a decoded JSON value, or each of its elements, as a string.
func jsonTexts(value any) []string {
	texts := []string{}
	switch value := value.(type) {
	case string:
		texts = append(texts, value)
	case bool:
		texts = append(texts, strconv.FormatBool(value))
	case float64:
		texts = append(texts, strconv.FormatFloat(value, 'f', -1, 64))
	case []string:
		texts = value
	case []any:
		for _, element := range value {
			texts = append(texts, jsonTexts(element)...)
		}
	}
	return texts
}
