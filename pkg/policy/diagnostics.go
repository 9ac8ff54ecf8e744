package policy

import (
	"errors"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// atLine puts the file and the line before a text.
func atLine(at diag.Range, text string) string {
	at.Start.Column = 0
	return diag.Diagnostic{Message: text, Range: at}.Error()
}

// interruption says why an activity did not finish.
func interruption(activity string, cause error) diag.Diagnostic {
	if exceeded, ok := errors.AsType[*limits.ExceededError](cause); ok {
		named := *exceeded
		named.Subject = activity
		return diag.Errorf(diag.Limit, diag.Range{}, "%w", &named)
	}
	return diag.Errorf(diag.Cancelled, diag.Range{}, "%s was stopped: %w", activity, cause)
}
