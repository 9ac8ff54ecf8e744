package format

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
)

// WriteTests writes the tests that did not pass or that printed, then the coverage and the totals.
func WriteTests(w io.Writer, results *policy.TestResults, colour bool) error {
	t := terminal{out: &bytes.Buffer{}, colour: colour}
	labels := map[string]string{
		policy.TestPassed: t.paint(green, "PASS"), policy.TestSkipped: t.paint(green, "SKIPPED"),
		policy.TestFailed: t.paint(red, "FAIL"), policy.TestError: t.paint(red, "ERROR"),
	}
	counts := map[string]int{}
	for _, test := range results.Tests {
		counts[test.Status]++
		if test.Status != policy.TestPassed || test.Output != "" {
			put(t.out, labels[test.Status], " ", printableText(testDetails(test)), "\n\n")
		}
	}
	if results.Coverage != nil {
		put(t.out, printableText(coverageDetails(results.Coverage)), "\n\n")
	}
	verdict := policy.TestPassed
	if results.Failed() {
		verdict = policy.TestFailed
	}
	fmt.Fprintf(t.out, "%s: %d of %d tests passed", labels[verdict], counts[policy.TestPassed], len(results.Tests))
	if skipped := counts[policy.TestSkipped]; skipped > 0 {
		fmt.Fprintf(t.out, ", %d skipped", skipped)
	}
	_, err := fmt.Fprintln(w, t.out)
	return err
}

func testDetails(t policy.TestResult) string {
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

func coverageDetails(c *policy.Coverage) string {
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
