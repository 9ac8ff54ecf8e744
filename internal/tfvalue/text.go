package tfvalue

import (
	"encoding/hex"
	"encoding/json"
	"iter"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// A partly known string is kept as its text, with a hole for each computed part. A hole is the address of the part's
// source in hexadecimal, between two code points that Unicode reserves for a program's own use. No quoting changes it,
// so the functions that build text can run on it as they do on any string.
const (
	HoleStart = "\ufdd0"
	HoleEnd   = "\ufdd1"
)

// Hole returns what stands in a text for an unknown value.
func Hole(value cty.Value) string {
	address := ""
	for source := range cty.ValueMarksOfTypeDeep[Source](value) {
		if source.Reason != "" && source.Address != "" && (address == "" || source.Address < address) {
			address = source.Address
		}
	}
	if address == "" {
		address = "unknown"
	}
	return HoleStart + hex.EncodeToString([]byte(address)) + HoleEnd
}

// pieces yields each known part of a text with the hole that follows it. The last has no hole.
func pieces(text string) iter.Seq2[string, string] {
	return func(yield func(known, hole string) bool) {
		for {
			start := strings.Index(text, HoleStart)
			length := strings.Index(text[max(start, 0):], HoleEnd)
			if start < 0 || length < 0 {
				yield(text, "")
				return
			}
			end := start + length + len(HoleEnd)
			if !yield(text[:start], text[start:end]) {
				return
			}
			text = text[end:]
		}
	}
}

func addressIn(hole string) string {
	address, _ := hex.DecodeString(hole[len(HoleStart) : len(hole)-len(HoleEnd)]) // Only a forged hole is invalid.
	return string(address)
}

// HasKnownPart reports whether a text is more than holes.
func HasKnownPart(text string) bool {
	for known := range pieces(text) {
		if known != "" {
			return true
		}
	}
	return false
}

// OutlinedText returns the text of a partly known string, or "".
func OutlinedText(value cty.Value) string {
	if sure := outlineOf(value).sure; sure != cty.NilVal && sure.Type() == cty.String && !value.IsKnown() {
		return sure.AsString()
	}
	return ""
}

// TextOf returns the text with which an unknown value takes part in a longer string.
func TextOf(unknown cty.Value) string {
	if text := OutlinedText(unknown); text != "" {
		return text
	}
	return Hole(unknown)
}

// PartlyText returns an unknown string of which a text with holes is known.
func PartlyText(text string) cty.Value {
	const longestPrefix = 128 // As in hcl's templates.
	prefix, _, _ := strings.Cut(text, HoleStart)
	// In JSON that stands for a partly known collection, neither the order of members nor their quotes are certain.
	if opening := strings.IndexAny(prefix, "[{"); opening >= 0 {
		prefix = prefix[:opening+1]
	}
	refined := cty.UnknownVal(cty.String).Refine().NotNull()
	if prefix != "" {
		refined = refined.StringPrefix(prefix[:min(len(prefix), longestPrefix)])
	}
	return refined.NewValue().Mark(&outline{sure: cty.StringVal(text)})
}

// Split returns the known strings and the unknown values that make up an unknown string.
func Split(unknown cty.Value) (parts []cty.Value) {
	text := OutlinedText(unknown)
	if text == "" {
		return []cty.Value{unknown}
	}
	_, marks := Open(unknown)
	for known, hole := range pieces(text) {
		if known != "" {
			parts = append(parts, Derived(cty.StringVal(known), marks))
		}
		if hole != "" {
			parts = append(parts, PartlyText(hole).WithMarks(marks))
		}
	}
	return parts
}

// Join is the reverse of Split. Each part must be a string or unknown.
func Join(parts []cty.Value) cty.Value {
	var text strings.Builder
	var marks []cty.ValueMarks
	known := true
	for _, part := range parts {
		bare, own := Open(part)
		if own != nil {
			marks = append(marks, own)
		}
		if bare.IsKnown() {
			text.WriteString(bare.AsString())
		} else {
			known = false
			text.WriteString(TextOf(part))
		}
	}
	if known {
		return Derived(cty.StringVal(text.String()), marks...)
	}
	return PartlyText(text.String()).WithMarks(marks...)
}

// Shown returns a partly known string with ${address} for each computed part. JSON stays valid JSON.
func Shown(unknown cty.Value) (text string, partlyKnown bool) {
	if text = OutlinedText(unknown); !HasKnownPart(text) {
		return "", false
	}
	placeholder := func(hole string) string { return "${" + addressIn(hole) + "}" }
	if document, valid := FillJSON(text, placeholder); valid {
		return document, true
	}
	var shown strings.Builder
	for known, hole := range pieces(text) {
		if shown.WriteString(known); hole != "" {
			shown.WriteString(placeholder(hole))
		}
	}
	return shown.String(), true
}

// FillJSON puts a JSON string, or a part of one, in each hole of a document, and reports whether the result is JSON.
func FillJSON(text string, fill func(hole string) string) (document string, valid bool) {
	if start := strings.TrimLeft(text, " \t\r\n"); strings.IndexAny(start, `{["`) != 0 {
		return "", false
	}
	var filled []byte
	quoted := false
	for known, hole := range pieces(text) {
		for i := 0; i < len(known); i++ {
			switch known[i] {
			case '"':
				quoted = !quoted
			case '\\':
				i++
			}
		}
		if filled = append(filled, known...); hole != "" {
			literal, _ := json.Marshal(fill(hole)) // A string always has an encoding.
			if quoted {
				literal = literal[1 : len(literal)-1]
			}
			filled = append(filled, literal...)
		}
	}
	return string(filled), json.Valid(filled)
}

// TextSize returns the length of a string, or of what is known of it. It is 0 for other values.
func TextSize(value cty.Value) int64 {
	if value.Type() != cty.String || value.IsNull() {
		return 0
	}
	if bare, _ := value.Unmark(); bare.IsKnown() {
		return int64(len(bare.AsString()))
	}
	return int64(len(OutlinedText(value)))
}

// WithoutHoles turns the strings with holes in a decoded document into unknown values.
// A template may fill a hole with `a","b`, so a list that has one may be longer.
func WithoutHoles(value cty.Value) cty.Value {
	hasHole := func(text string) bool { return strings.Contains(text, HoleStart) }
	switch ty := value.Type(); {
	case value.IsNull() || ty == cty.Number || ty == cty.Bool:
		return value
	case ty == cty.String && !hasHole(value.AsString()):
		return value
	case ty == cty.String && HasKnownPart(value.AsString()):
		return PartlyText(value.AsString())
	case ty == cty.String:
		return cty.DynamicVal.Mark(&outline{sure: value})
	}
	names, members := Entries(value)
	named, listed, whole := map[string]cty.Value{}, []cty.Value{}, true
	for i, member := range members {
		switch opened := WithoutHoles(member); {
		case names == nil:
			isText := OutlinedText(opened) != ""
			if whole = whole && !isText; !isText || opened.Type() == cty.String {
				listed = append(listed, opened)
			}
		case hasHole(names[i]):
			whole = false
		default:
			named[names[i]] = opened
		}
	}
	sure := cty.ObjectVal(named)
	if names == nil {
		sure = cty.TupleVal(listed)
	}
	if whole {
		return sure
	}
	return Partly(cty.DynamicVal, sure)
}
