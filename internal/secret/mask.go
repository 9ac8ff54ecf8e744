package secret

import (
	"encoding/json"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
)

// Mark stands for a secret. It does not tell the secret's length.
const Mark = "***"

// Hide replaces each secret in a text, but not within a public path or address.
func (s *Set) Hide(text string) string {
	s.withMask(func(m *mask) { text = m.text(text) })
	return text
}

// HideValue returns a copy of a decoded JSON value with the secrets in its strings, numbers and keys replaced.
// The type, name and ranges of a block stay as they are.
func (s *Set) HideValue(value any) any {
	s.withMask(func(m *mask) { value = m.value(value) })
	return withoutSensitive(value)
}

type mask struct {
	*matcher
	isName func(string) bool
	// changed is true once something has been replaced.
	changed bool
}

func (m *mask) text(text string) string {
	var hidden strings.Builder
	done := 0
	for start, end := range m.spans(text) {
		if !withinName(text, start, end, m.isName) {
			hidden.WriteString(text[done:start] + Mark)
			done = end
		}
	}
	if done == 0 {
		return text
	}
	m.changed = true
	return hidden.String() + text[done:]
}

// address masks only the quoted keys, since the rest is written in the configuration.
func (m *mask) address(address string) string { return addr.ReplaceKeys(address, m.text) }

func (m *mask) value(value any) any {
	switch value := value.(type) {
	case string:
		return m.text(value)
	case json.Number:
		if hidden := m.text(string(value)); hidden != string(value) {
			return hidden
		}
	case []any:
		members := make([]any, len(value))
		for i, member := range value {
			members[i] = m.value(member)
		}
		return members
	case map[string]any:
		return m.object(value)
	}
	return value
}

func (m *mask) object(object map[string]any) map[string]any {
	isBlock, isRange := object["decl_range"] != nil, object["filename"] != nil && object["start"] != nil
	// These objects come from the terraform functions, so their keys are no secrets.
	fixedKeys := isBlock || isRange || isExpression(object)
	members := make(map[string]any, len(object))
	for key, member := range object {
		text, isText := member.(string)
		switch {
		case !fixedKeys:
			members[m.text(key)] = m.value(member)
		case isText && (key == "address" || key == "module"):
			members[key] = m.address(text)
		case isRange && (key == "filename" || key == "start" || key == "end"), isBlock && isText && (key == "type" || key == "name"):
			members[key] = member
		default:
			members[key] = m.value(member)
		}
	}
	return members
}

func isExpression(object map[string]any) bool {
	_, hasFlag := object["sensitive"].(bool)
	return hasFlag && object["range"] != nil
}

// withoutSensitive replaces the value of each sensitive expression that holds a boolean, which no search for text can find.
func withoutSensitive(value any) any {
	switch value := value.(type) {
	case []any:
		members := make([]any, len(value))
		for i, member := range value {
			members[i] = withoutSensitive(member)
		}
		return members
	case map[string]any:
		members := make(map[string]any, len(value))
		for key, member := range value {
			members[key] = withoutSensitive(member)
		}
		if _, isBool := value["value"].(bool); isBool && isExpression(value) && (value["sensitive"] == true || value["ephemeral"] == true) {
			members["value"] = Mark
		}
		return members
	}
	return value
}

// file returns a configuration file with a star for each byte of a secret, so that ranges still point at the right text.
func (m *mask) file(filename string, content []byte) []byte {
	var hidden, literals []byte
	source := string(content)
	for start, end := range m.spans(source) {
		if withinName(source, start, end, m.isName) {
			continue
		}
		if hidden == nil { // The stars may cover a name that tells a literal secret, so those go first.
			literals = []byte(HideLiterals(filename, source))
			hidden = append(hidden, literals...)
		}
		star(hidden[start:end])
	}
	if hidden == nil {
		return content
	}
	depth, assigned := 0, false
	for _, token := range lex(filename, source) {
		switch token.Type {
		case hclsyntax.TokenOBrace:
			depth++
		case hclsyntax.TokenCBrace:
			depth--
		case hclsyntax.TokenEqual, hclsyntax.TokenNewline:
			assigned = token.Type == hclsyntax.TokenEqual
		}
		// The names in the code and the labels of its blocks stay, also where a secret is the same word.
		if token.Type == hclsyntax.TokenIdent || token.Type == hclsyntax.TokenQuotedLit && depth == 0 && !assigned {
			copy(hidden[token.Range.Start.Byte:], literals[token.Range.Start.Byte:token.Range.End.Byte])
		}
	}
	return hidden
}
