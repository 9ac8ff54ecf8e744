package builtins

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
)

const (
	labelsKey  = "__labels"
	sourceType = "expr"
)

// Schema says what to show of a body.
type Schema struct {
	labels int
	fields []field
}

// Names reports whether the schema has an attribute or a nested block of a name, at any depth.
func (s *Schema) Names(name string) bool {
	return slices.ContainsFunc(s.fields, func(f field) bool { return f.name == name || f.nested != nil && f.nested.Names(name) })
}

// field asks for nested blocks, for the source text of an attribute, or for its value.
type field struct {
	name   string
	key    *ast.Term
	nested *Schema
	source bool
	// convertTo is cty.NilType where the value is shown as it is.
	convertTo cty.Type
}

func parseSchema(parser tfconfig.Parser, value ast.Value) (*Schema, error) {
	object, is := value.(ast.Object)
	if !is {
		return nil, errors.New("it must be a type or an object")
	}
	parsed := &Schema{}
	err := object.Iter(func(key, value *ast.Term) (err error) {
		name, is := key.Value.(ast.String)
		if !is {
			return fmt.Errorf("the key %s must be a string", key)
		}
		if name == labelsKey {
			labels, is := value.Value.(*ast.Array)
			if !is {
				return errors.New(labelsKey + " must be an array of names")
			}
			parsed.labels = labels.Len()
			return nil
		}
		f := field{name: string(name), key: ast.StringTerm(string(name))}
		switch typeText, isType := value.Value.(ast.String); {
		case !isType:
			f.nested, err = parseSchema(parser, value.Value)
		case typeText == sourceType:
			f.source = true
		default:
			f.convertTo, err = parseType(parser, string(typeText))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
		parsed.fields = append(parsed.fields, f)
		return nil
	})
	return parsed, err
}

// parseType gives cty.NilType for a type with any inside it, which neither converts nor checks.
func parseType(parser tfconfig.Parser, source string) (cty.Type, error) {
	switch source { // Most types are these, and need no parser.
	case "string":
		return cty.String, nil
	case "bool":
		return cty.Bool, nil
	case "number":
		return cty.Number, nil
	case "any":
		return cty.NilType, nil
	}
	expr, diagnostics := parser.Expression([]byte(source), "the type", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return cty.NilType, errors.New(tfconfig.Message(diagnostics[0]))
	}
	ty, diagnostics := typeexpr.TypeConstraint(expr)
	if diagnostics.HasErrors() {
		hint := suggest.Hint(source, []string{"string", "number", "bool", "any", sourceType})
		return cty.NilType, fmt.Errorf("%s%s", strings.TrimSuffix(diagnostics[0].Detail, "."), hint)
	}
	if ty.HasDynamicTypes() {
		return cty.NilType, nil
	}
	return ty, nil
}
