package format

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

type (
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitTotals
		Suite junitSuite `xml:"testsuite"`
	}
	junitTotals struct {
		Name     string `xml:"name,attr"`
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
		Errors   int    `xml:"errors,attr"`
	}
	junitSuite struct {
		junitTotals
		Skipped int         `xml:"skipped,attr"`
		Cases   []junitCase `xml:"testcase"`
		Output  string      `xml:"system-out"`
		// names counts the uses of each name, since CI servers fold cases that share one.
		names map[[2]string]int
	}
	junitCase struct {
		Class   string        `xml:"classname,attr"`
		Name    string        `xml:"name,attr"`
		File    string        `xml:"file,attr,omitempty"`
		Failure *junitOutcome `xml:"failure"`
		Error   *junitOutcome `xml:"error"`
		Skipped *junitOutcome `xml:"skipped"`
		Output  string        `xml:"system-out,omitempty"`
	}
	junitOutcome struct {
		Message string `xml:"message,attr"`
		Type    string `xml:"type,attr,omitempty"`
		Text    string `xml:",chardata"`
	}
)

// writeJUnit fails exactly the cases that fail the check, so that a CI server reaches the same verdict.
func writeJUnit(out *bytes.Buffer, v *view) error {
	suite := junitSuite{junitTotals: junitTotals{Name: toolName}, names: map[[2]string]int{}}
	for _, each := range v.remarks(v.Diagnostics) {
		outcome := &junitOutcome{Message: Printable(each.line()), Text: printableText(each.Message + enclosed("\n", each.Detail, ""))}
		suite.add(junitCase{Class: toolName, Name: "the check finishes", Error: outcome})
	}
	suite.addRules(v)
	var output strings.Builder
	for _, unknown := range report.PointersTo(v.Unknowns) {
		if unknown.Blocking {
			suite.add(junitCase{
				Class: "unknown", Name: located(place{scope: unknown.Scope()}, unknownStatement(unknown)),
				Failure: &junitOutcome{Message: v.unknownLine(unknown), Type: string(unknown.Kind)},
			})
		}
	}
	for _, same := range byCause(report.PointersTo(v.Unknowns)) {
		if !anyBlocks(same) {
			output.WriteString("unknown: " + Printable(v.causeSentence(same)) + "\n")
		}
	}
	for _, each := range v.remarks(v.Notes) {
		output.WriteString("note: " + Printable(each.line()) + "\n")
	}
	suite.Output = output.String() + v.closingLines()

	out.WriteString(xml.Header)
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	if err := encoder.Encode(junitSuites{junitTotals: suite.junitTotals, Suite: suite}); err != nil {
		return fmt.Errorf("encoding XML: %w", err)
	}
	return out.WriteByte('\n')
}

// addRules adds a case for each issue, and one for each rule that found none.
func (s *junitSuite) addRules(v *view) {
	reported := map[string]bool{}
	for _, issue := range report.PointersTo(v.Issues, v.Waived) {
		reported[issue.Rule] = true
		at := v.place(issue.Scope(), issue.Range)
		// CI servers follow a case by its name, so the name has no line number.
		file := place{report.Range{Filename: at.Filename}, at.scope, at.file}
		annotated, _ := v.annotated(issue)
		test := junitCase{Class: issue.Rule, Name: located(file, statement(issue)), File: Printable(annotated.Filename)}
		text := Printable(enclosed("", at.String(), ": ")+label(issue)) + ": " + v.explanation(issue, false, v.rules[issue.Rule])
		switch {
		case issue.Waiver != nil:
			test.Skipped = &junitOutcome{Message: "waived: " + Printable(justification(issue))}
		case issue.Blocking:
			test.Failure = &junitOutcome{Printable(issue.Message), string(issue.Severity), text}
		default:
			test.Output = text
		}
		s.add(test)
	}
	for _, rule := range v.Rules {
		// A check that did not finish has not shown that a rule holds.
		if !reported[rule.Name] && v.Status != report.StatusError {
			reported[rule.Name] = true
			s.add(junitCase{Class: rule.Name, Name: "no issues"})
		}
	}
}

func (s *junitSuite) add(test junitCase) {
	test.Class, test.Name = Printable(test.Class), Printable(test.Name)
	key := [2]string{test.Class, test.Name}
	if s.names[key]++; s.names[key] > 1 {
		test.Name += " #" + strconv.Itoa(s.names[key])
	}
	s.Tests++
	switch {
	case test.Failure != nil:
		s.Failures++
	case test.Error != nil:
		s.Errors++
	case test.Skipped != nil:
		s.Skipped++
	}
	s.Cases = append(s.Cases, test)
}
