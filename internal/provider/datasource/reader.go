package datasource

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// reader turns the values of one Input into plain Go strings, and the finished text back into a value.
//
// Each unknown piece becomes a placeholder: a short run of text that no input contains. A computation can therefore
// sort, merge and encode partly known strings as it does known ones.
type reader struct {
	Input
	// marks are those of the known values read so far.
	marks cty.ValueMarks
	// unknowns are what the placeholders stand for. A placeholder is an index into them between two delimiters.
	unknowns  []cty.Value
	delimiter string
}

// unmark moves the marks of a value to the result. The other marks of an unknown value describe that value alone, and
// reach the result only through its placeholder.
func (r *reader) unmark(value cty.Value) cty.Value {
	plain, marks := tfvalue.Open(value)
	if plain.IsKnown() {
		maps.Copy(r.marks, marks)
		return plain
	}
	maps.Copy(r.marks, tfvalue.SecrecyIn(marks))
	return plain
}

// argument returns a member of a block, or null if the block does not set it.
func (r *reader) argument(block cty.Value, name string) cty.Value {
	switch plain := r.unmark(block); {
	case !plain.IsKnown():
		return block
	case plain.IsNull():
	case plain.Type().IsObjectType() && plain.Type().HasAttribute(name):
		return plain.GetAttr(name)
	case plain.Type().IsMapType() && plain.HasIndex(cty.StringVal(name)).True():
		return plain.Index(cty.StringVal(name))
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// known returns a value as a string, and false if it is unknown, null or no primitive.
func (r *reader) known(value cty.Value) (string, bool) {
	if value == cty.NilVal {
		return "", false
	}
	text, err := convert.Convert(r.unmark(value), cty.String)
	if err != nil || !text.IsKnown() || text.IsNull() {
		return "", false
	}
	return text.AsString(), true
}

// text returns a value as a string with placeholders. Null gives "".
func (r *reader) text(value cty.Value) string {
	if text, known := r.known(value); known || value.IsNull() {
		return text
	}
	if value.IsKnown() {
		return r.invalid("a data source is given a " + value.Type().FriendlyName() + " where it needs a string")
	}
	var text strings.Builder
	for _, piece := range tfvalue.Split(value) {
		if literal, known := r.known(piece); known {
			text.WriteString(literal)
		} else {
			text.WriteString(r.placeholder(piece))
		}
	}
	return text.String()
}

// field returns a string argument of a block, with placeholders.
func (r *reader) field(block cty.Value, name string) string {
	return r.text(r.argument(block, name))
}

// elements returns the elements of a list or set argument, or the nested blocks of a type, without the null ones.
// If the collection is unknown, the last element is an unknown that stands for any number of others.
func (r *reader) elements(block cty.Value, name string) (elements []cty.Value) {
	collection := r.argument(block, name)
	switch plain := r.unmark(collection); {
	case !plain.IsKnown():
		elements = append(slices.Clone(tfvalue.SureMembers(collection)), cty.DynamicVal.WithMarks(causesOf(collection)))
	case plain.IsNull():
	case plain.Type().IsSetType():
		elements = tfvalue.SureMembers(collection)
	case plain.Type().IsListType() || plain.Type().IsTupleType():
		elements = plain.AsValueSlice()
	default:
		// The JSON syntax lets a single block be written without a list around it.
		elements = []cty.Value{plain}
	}
	return slices.DeleteFunc(elements, cty.Value.IsNull)
}

// causesOf returns the marks that say why a value is unknown.
func causesOf(value cty.Value) cty.ValueMarks {
	marks := value.Marks()
	maps.DeleteFunc(marks, func(mark any, _ struct{}) bool {
		_, isCause := mark.(tfvalue.Source)
		return !isCause
	})
	return marks
}

// list returns an argument of type list(string), with placeholders.
func (r *reader) list(block cty.Value, name string) (texts []string) {
	for _, element := range r.elements(block, name) {
		texts = append(texts, r.text(element))
	}
	return texts
}

// set returns an argument of type set(string), sorted and with placeholders.
func (r *reader) set(block cty.Value, name string) []string {
	texts := r.list(block, name)
	slices.Sort(texts)
	return slices.Compact(texts)
}

// placeholder returns the text that stands for an unknown value.
func (r *reader) placeholder(unknown cty.Value) string {
	if r.delimiter == "" {
		// JSON encodes U+FDD0 as it is. It sorts after ordinary text, so the random part does not affect any order.
		r.delimiter = "\uFDD0" + rand.Text()
	}
	r.unknowns = append(r.unknowns, unknown)
	return r.delimiter + strconv.Itoa(len(r.unknowns)-1) + r.delimiter
}

// invalid returns a placeholder for a part of the input that the provider would reject.
func (r *reader) invalid(reason string) string {
	return r.placeholder(tfvalue.Unknown(cty.String, tfvalue.Source{Reason: reason}))
}

// hasPlaceholder reports whether some of the texts are not wholly known.
func (r *reader) hasPlaceholder(texts ...string) bool {
	return r.delimiter != "" && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, r.delimiter) })
}

// firstPlaceholder returns the first placeholder in a text that has one.
func (r *reader) firstPlaceholder(text string) string {
	return r.delimiter + strings.SplitN(text, r.delimiter, 3)[1] + r.delimiter
}

// value turns a text with placeholders back into a value.
func (r *reader) value(text string) cty.Value {
	if !r.hasPlaceholder(text) {
		return cty.StringVal(text)
	}
	var pieces []cty.Value
	for i, piece := range strings.Split(text, r.delimiter) {
		if i%2 == 1 {
			index, _ := strconv.Atoi(piece)
			pieces = append(pieces, r.unknowns[index])
		} else if piece != "" {
			pieces = append(pieces, cty.StringVal(piece))
		}
	}
	return tfvalue.Join(pieces)
}

// encode returns a document as JSON, indented unless indent is "".
func (r *reader) encode(document any, indent string) cty.Value {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(document); err != nil {
		return r.value(r.invalid("a policy document cannot be encoded"))
	}
	return r.value(strings.TrimSuffix(text.String(), "\n"))
}
