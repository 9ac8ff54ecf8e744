package tfconfig

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
)

// Assignment is a value supplied for a variable of the root module.
type Assignment struct {
	Name  string
	Value cty.Value
	// Range is its place in a variable file, if it has one.
	Range hcl.Range
	// Expr is the expression at that place, or nil.
	Expr hcl.Expression
	// Automatic is true if it is in a file that Terraform loads without being told to.
	Automatic bool
}

// VariableFile reads a file of variables. As in OpenTofu, the content tells the syntax if the name does not.
func (p Parser) VariableFile(src []byte, filename string) ([]Assignment, hcl.Diagnostics) {
	parse := p.File
	if !strings.HasSuffix(filename, ".tfvars") && bytes.HasPrefix(bytes.TrimLeft(src, hostfs.ByteOrderMark+" \t\r\n"), []byte("{")) {
		parse = p.jsonFile
	}
	file, diagnostics := parse(src, filename)
	if diagnostics.HasErrors() {
		return nil, withoutQuotes(diagnostics[:1])
	}
	attributes, diagnostics := sortedAttributes(file.Body)
	assignments := make([]Assignment, len(attributes))
	for i, attribute := range attributes {
		value, more := attribute.Expr.Value(nil)
		assignments[i] = Assignment{Name: attribute.Name, Value: value, Range: attribute.Expr.Range(), Expr: attribute.Expr}
		diagnostics = append(diagnostics, more...)
	}
	return assignments, withoutQuotes(diagnostics)
}

// VariableText reads the text that -var or TF_VAR_ gives a variable. With errors, the value is unknown.
func (p Parser) VariableText(spec *VariableSpec, text string) (cty.Value, hcl.Diagnostics) {
	if spec.TakesText {
		return cty.StringVal(text), nil
	}
	expr, diagnostics := p.Expression([]byte(text), "the value", hcl.InitialPos)
	if !diagnostics.HasErrors() {
		var value cty.Value
		if value, diagnostics = expr.Value(nil); !diagnostics.HasErrors() {
			return value, nil
		}
	}
	return cty.DynamicVal, withoutQuotes(diagnostics)
}

// withoutQuotes drops the details, in which hcl repeats text that may be secret.
func withoutQuotes(diagnostics hcl.Diagnostics) hcl.Diagnostics {
	for _, diagnostic := range diagnostics {
		diagnostic.Detail = ""
	}
	return diagnostics
}
