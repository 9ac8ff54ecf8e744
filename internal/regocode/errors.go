package regocode

import (
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
)

// ErrorAt returns a diagnostic at a place in a policy, which may be nil.
func ErrorAt(location *ast.Location, format string, args ...any) diag.Diagnostic {
	var at diag.Range
	if location != nil {
		at = diag.At(location.File, location.Row, location.Col)
	}
	return diag.Errorf(diag.Policy, at, format, args...)
}

// Errors unpacks what the parser and the compiler return.
func Errors(err error) ast.Errors {
	if list, ok := errors.AsType[ast.Errors](err); ok {
		return list
	}
	if one, ok := errors.AsType[*ast.Error](err); ok {
		return ast.Errors{one}
	}
	return ast.Errors{{Message: err.Error()}}
}

// RuleList gives "rule a", "rules a, b" or "rules a, b, c and 7 more".
func RuleList(names []string) string {
	if len(names) == 1 {
		return "rule " + names[0]
	}
	return "rules " + diag.SomeOf(names, 3)
}
