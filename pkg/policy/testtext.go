package policy

import (
	"fmt"
	"io"
	"strconv"
	"strings"
)

// WriteText writes the tests that did not pass or that printed, then the coverage and the totals.
// Each line passes through printable, which keeps what a test wrote from steering the terminal.
// If paint is not nil, it colours each verdict.
func (r *TestResults) WriteText(
	w io.Writer, paint func(verdict string, passed bool) string, printable func(line string) string,
) error {
	labels := map[string]string{TestPassed: "PASS", TestFailed: "FAIL", TestError: "ERROR", TestSkipped: "SKIPPED"}
	if paint != nil {
		for status, label := range labels {
			labels[status] = paint(label, status == TestPassed || status == TestSkipped)
		}
	}
	var text strings.Builder
	paragraph := func(details string) {
		for line := range strings.SplitSeq(details, "\n") {
			text.WriteString(printable(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    ")) + "\n")
		}
	}
	counts := map[string]int{}
	for _, test := range r.Tests {
		counts[test.Status]++
		if test.Status != TestPassed || test.Output != "" {
			text.WriteString(labels[test.Status] + " ")
			paragraph(test.details())
		}
	}
	if r.Coverage != nil {
		paragraph(r.Coverage.details())
	}
	verdict := TestPassed
	if r.Failed() {
		verdict = TestFailed
	}
	fmt.Fprintf(&text, "%s: %d of %d tests passed", labels[verdict], counts[TestPassed], len(r.Tests))
	if skipped := counts[TestSkipped]; skipped > 0 {
		fmt.Fprintf(&text, ", %d skipped", skipped)
	}
	text.WriteString("\n")
	_, err := io.WriteString(w, text.String())
	return err
}

func (t TestResult) details() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s:%d)\n", t.Name, t.File, t.Line)
	for _, failure := range t.Failures {
		if failure.Case != "" {
			fmt.Fprintf(&text, "  case %s\n", failure.Case)
		}
		fmt.Fprintf(&text, "  %s:%d: %s\n", failure.File, failure.Line, strings.ReplaceAll(failure.Expression, "\n", "\n  "))
		for _, value := range failure.Values {
			fmt.Fprintf(&text, "    %s = %s\n", value.Source, value.Value)
		}
	}
	for _, message := range t.Errors {
		fmt.Fprintf(&text, "  %s\n", message)
	}
	for line := range strings.Lines(t.Output) {
		text.WriteString("  | " + line)
	}
	return text.String()
}

func (c *Coverage) details() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Coverage: %.1f%% (%d of %d lines)\n", c.Percent, c.Covered, c.Lines)
	for _, file := range c.Files {
		fmt.Fprintf(&text, "  %5.1f%%  %s", file.Percent, file.File)
		if len(file.NotCovered) > 0 {
			text.WriteString("  not covered: " + lineRanges(file.NotCovered))
		}
		text.WriteString("\n")
	}
	return text.String()
}

// lineRanges gives "3-5, 9".
func lineRanges(lines []int) string {
	var ranges []string
	for first := 0; first < len(lines); {
		last, text := first, strconv.Itoa(lines[first])
		for last+1 < len(lines) && lines[last+1] == lines[last]+1 {
			last++
		}
		if last > first {
			text += "-" + strconv.Itoa(lines[last])
		}
		ranges, first = append(ranges, text), last+1
	}
	return strings.Join(ranges, ", ")
}
