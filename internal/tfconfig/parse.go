// Package tfconfig turns a directory into the declarations of a Terraform module: parsing, overrides and variable files.
package tfconfig

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

const jsonComment = `"//"\s*:\s*"(?:\\.|[^"\\])*"`

var errEncoding = errors.New("the file is not UTF-8 text; if its encoding is UTF-16 or a code page, save it as UTF-8")

// Parser checks the encoding and depth of a text before it calls hcl's parsers, which recurse without a limit.
// No text may reach them that has not been through a Parser.
type Parser struct {
	Limits limits.Set
}

// File parses a configuration or variable file in the syntax that its name implies.
func (p Parser) File(src []byte, filename string) (*hcl.File, hcl.Diagnostics) {
	if strings.HasSuffix(filename, ".json") {
		return p.jsonFile(src, filename)
	}
	if statements, err := skim(src, filename, nativeSyntax, p.Limits); err == nil {
		if file := parsePieces(src, filename, statements); file != nil {
			return file, nil
		}
	}
	return parse(p, src, filename, hcl.InitialPos, nativeSyntax, hclsyntax.ParseConfig)
}

func (p Parser) jsonFile(src []byte, filename string) (*hcl.File, hcl.Diagnostics) {
	// hcl would replace each byte that is not UTF-8, and so change a value in silence. In a comment that does no harm.
	if !utf8.Valid(src) && !utf8.Valid(regexp.MustCompile(jsonComment).ReplaceAll(src, nil)) {
		return nil, hcl.Diagnostics{Failure(hcl.Range{Filename: filename}, errEncoding)}
	}
	start := hcl.InitialPos
	text := bytes.TrimPrefix(src, []byte(hostfs.ByteOrderMark))
	start.Byte = len(src) - len(text)
	return parse(p, text, filename, start, jsonSyntax, hcljson.ParseWithStartPos)
}

// Expression parses one expression in the native syntax.
func (p Parser) Expression(src []byte, filename string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	return parse(p, src, filename, start, nativeSyntax, hclsyntax.ParseExpression)
}

// JSONExpression parses one expression in the JSON syntax.
func (p Parser) JSONExpression(src []byte, filename string, start hcl.Pos) (hcl.Expression, hcl.Diagnostics) {
	return parse(p, src, filename, start, jsonSyntax, hcljson.ParseExpressionWithStartPos)
}

// Template parses a string template.
func (p Parser) Template(src []byte, filename string, start hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics) {
	return parse(p, src, filename, start, templateSyntax, hclsyntax.ParseTemplate)
}

func parse[T any](
	p Parser, src []byte, filename string, start hcl.Pos, syntax grammar,
	parser func([]byte, string, hcl.Pos) (T, hcl.Diagnostics),
) (none T, _ hcl.Diagnostics) {
	refuse := func(err error) hcl.Diagnostics { return hcl.Diagnostics{Failure(hcl.Range{Filename: filename}, err)} }
	if _, err := skim(src, filename, syntax, p.Limits); err != nil {
		return none, refuse(err)
	}
	parsed, diagnostics := parser(src, filename, start)
	// hcl refuses bytes that are not UTF-8 unless they are in a comment. UTF-16 fails as a syntax error, and is told
	// by its NUL bytes. Terraform allows a NUL in a string, so one alone proves nothing.
	if diagnostics.HasErrors() && bytes.IndexByte(src, 0) >= 0 {
		return none, refuse(errEncoding)
	}
	return parsed, diagnostics
}

// Errorf returns an error diagnostic for a place in a file.
func Errorf(at hcl.Range, format string, args ...any) *hcl.Diagnostic {
	return Failure(at, fmt.Errorf(format, args...))
}

// Failure returns a diagnostic that keeps err as its Extra.
func Failure(at hcl.Range, err error) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: err.Error(), Subject: &at, Extra: err}
}

// Message is the text of a diagnostic without its place.
func Message(diagnostic *hcl.Diagnostic) string { return diag.FromHCL("", diagnostic).Message }
