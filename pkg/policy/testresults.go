package policy

import (
	"slices"
)

// The statuses of a test.
const (
	TestPassed  = "passed"
	TestFailed  = "failed"
	TestError   = "error"
	TestSkipped = "skipped"
)

// TestResults is the outcome of Test, in the order of files and lines. It marshals to the JSON that the test command writes.
type TestResults struct {
	Tests    []TestResult `json:"tests"`
	Coverage *Coverage    `json:"coverage,omitempty"`
}

// TestResult is the outcome of one test.
type TestResult struct {
	Name     string    `json:"name"`
	Status   string    `json:"status"`
	Package  string    `json:"package"`
	File     string    `json:"file"`
	Line     int       `json:"line"`
	Failures []Failure `json:"failures,omitempty"`
	Errors   []string  `json:"errors,omitempty"`
	// Output is what the test printed.
	Output string `json:"output,omitempty"`
}

// Failure is the expression at which a test, or one case of it, stopped.
type Failure struct {
	Case       string  `json:"case,omitempty"`
	File       string  `json:"file"`
	Line       int     `json:"line"`
	Expression string  `json:"expression"`
	Values     []Value `json:"values,omitempty"`
}

// Value is a part of an expression and what it came to, both as Rego.
type Value struct {
	Source string `json:"source"`
	Value  string `json:"value"`
}

// Failed reports whether any test failed or met an error.
func (r *TestResults) Failed() bool {
	return slices.ContainsFunc(r.Tests, func(test TestResult) bool { return test.Status == TestFailed || test.Status == TestError })
}

// Mask passes each text that may hold a value through mask.
func (r *TestResults) Mask(mask func(string) string) {
	for i := range r.Tests {
		test := &r.Tests[i]
		test.Output = mask(test.Output)
		for j, message := range test.Errors {
			test.Errors[j] = mask(message)
		}
		for j, failure := range test.Failures {
			test.Failures[j].Case = mask(failure.Case)
			for k, value := range failure.Values {
				failure.Values[k].Value = mask(value.Value)
			}
		}
	}
}
