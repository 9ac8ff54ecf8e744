package report

import (
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

// Severities returns them all, in the order of their ranks.
func Severities() []Severity { return []Severity{SeverityError, SeverityWarning, SeverityNotice} }

// ParseSeverity reads the name of a severity.
func ParseSeverity(name string) (Severity, error) {
	return Severity(name), suggest.OneOf("severity", Severity(name), Severities()...)
}

// ParseFailOn reads a value for Gate.FailOn.
func ParseFailOn(name string) (Severity, error) {
	return Severity(name), suggest.OneOf("fail-on level", Severity(name), append(Severities(), Never)...)
}

// Known reads anything unrecognised as an error, so that a typing error cannot pass a check.
func (s Severity) Known() Severity {
	if s == SeverityWarning || s == SeverityNotice {
		return s
	}
	return SeverityError
}

// Rank is 0 for an error, 1 for a warning and 2 for a notice.
func (s Severity) Rank() int {
	return slices.Index(Severities(), s.Known())
}

func (g Gate) blocks(s Severity) bool {
	return g.FailOn != Never && s.Rank() <= g.FailOn.Rank()
}

// BlocksFewerThan reports whether FailOn lets a severity pass that fails a check under another gate.
func (g Gate) BlocksFewerThan(other Gate) bool {
	return slices.ContainsFunc(Severities(), func(s Severity) bool { return other.blocks(s) && !g.blocks(s) })
}
