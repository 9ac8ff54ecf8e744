// Package regolint finds the rules that can never fire, without running them.
package regolint

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// Options holds what a review needs beside the rules.
type Options struct {
	// Data is the merged documents.
	Data ast.Object
	// ChoseNamespaces is true if the operator has named the packages of the rules in conftest's style.
	ChoseNamespaces bool
	// Misspelling may be nil. See policy.Options.
	Misspelling func(function string, types, path []string) string
}

// Result is what a review has found.
type Result struct {
	// Diagnostics are sure to be mistakes, and Notes may be.
	Diagnostics, Notes diag.List
	Inputs             OptionalInputs
}

type review struct {
	regocode.Program
	Options
	Result
}

// Review looks through compiled policies.
func Review(program regocode.Program, options Options) Result {
	r := &review{Program: program, Options: options}
	r.Diagnostics = slices.Concat(r.unreachableRules(), r.findUndefinedData(), r.reviewReads())
	return r.Result
}
