package report

import (
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

func severities() []Severity { return []Severity{SeverityError, SeverityWarning, SeverityNotice} }

// ParseSeverity reads the name of a severity.
func ParseSeverity(name string) (Severity, error) {
	return Severity(name), suggest.OneOf("severity", Severity(name), severities()...)
}

// ParseFailOn reads a value for Gate.FailOn.
func ParseFailOn(name string) (Severity, error) {
	return Severity(name), suggest.OneOf("fail-on level", Severity(name), append(severities(), Never)...)
}

// known reads anything unrecognised as an error, so that a typing error cannot pass a check.
func (s Severity) known() Severity {
	if s == SeverityWarning || s == SeverityNotice {
		return s
	}
	return SeverityError
}

// Rank is 0 for an error, 1 for a warning and 2 for a notice.
func (s Severity) Rank() int {
	return slices.Index(severities(), s.known())
}

func (g Gate) blocks(s Severity) bool {
	return g.FailOn != Never && s.Rank() <= g.FailOn.Rank()
}
