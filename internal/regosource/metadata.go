package regosource

import (
	"bytes"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

const metadataMark = "METADATA"

// parseAnnotated reads a malformed METADATA block as a plain comment, with a note, and keeps the other blocks of the file.
func (p *parser) parseAnnotated(name string, text []byte, options ast.ParserOptions) (*ast.Module, error) {
	p.notes = nil
	annotated := options
	annotated.ProcessAnnotation = bytes.Contains(text, []byte(metadataMark))
	module, err := ast.ParseModuleWithOpts(name, string(text), annotated)
	if err == nil || !annotated.ProcessAnnotation {
		return module, err
	}
	plain, plainErr := ast.ParseModuleWithOpts(name, string(text), options)
	if plainErr != nil {
		return nil, plainErr
	}
	marks := slices.DeleteFunc(slices.Clone(plain.Comments), func(c *ast.Comment) bool { return !ast.IsMetadataComment(c) })
	lines := bytes.Split(text, []byte("\n"))
	// The parser reports blocks that do not parse, and only then those that are misplaced.
	for range 2 {
		for _, failure := range regocode.Errors(err) {
			if row := markAbove(marks, failure.Location); row > 0 && len(lines[row-1]) > 1 {
				lines[row-1] = []byte("#")
				p.notes = append(p.notes, malformedBlock(diag.At(name, row, 0), failure))
			}
		}
		if module, err = ast.ParseModuleWithOpts(name, string(bytes.Join(lines, []byte("\n"))), annotated); err == nil {
			return module, nil
		}
	}
	p.notes = append(p.notes, diag.Errorf(diag.Policy, diag.At(name, 0, 0),
		"the METADATA blocks of the file are ignored: %s", regocode.Errors(err)[0].Message))
	return plain, nil
}

func malformedBlock(at diag.Range, failure *ast.Error) diag.Diagnostic {
	cause, _, _ := strings.Cut(failure.Message, "\n")
	for _, scope := range []string{regocode.ScopeRoot, regocode.ScopeAll} {
		if strings.Contains(cause, "scope '"+scope+"'") {
			cause += "; write it under custom, as `custom: {scope: " + scope + "}`"
		}
	}
	return diag.Errorf(diag.Policy, at, "the METADATA block is ignored: %s", cause)
}

// markAbove returns the line of the last mark at or above a place, or 0.
func markAbove(marks []*ast.Comment, place *ast.Location) int {
	if place == nil {
		return 0
	}
	below, _ := slices.BinarySearchFunc(marks, place.Row+1, func(mark *ast.Comment, row int) int {
		return mark.Location.Row - row
	})
	if below == 0 {
		return 0
	}
	return marks[below-1].Location.Row
}
