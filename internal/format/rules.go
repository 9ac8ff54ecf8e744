package format

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// ExplainedRule is a rule with its example, which only the baseline's rules have.
type ExplainedRule struct {
	report.Rule
	Example *Example `json:"example,omitempty"`
}

// Example is a module that breaks a rule, and one that keeps it.
type Example struct {
	Bad  string `json:"bad"`
	Good string `json:"good"`
}

// ListRules writes a table of rules.
func ListRules(w io.Writer, rules []report.Rule) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "RULE\tSEVERITY\tSOURCE\tTITLE")
	for _, rule := range rules {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", Printable(rule.Name), rule.Severity, Printable(rule.Source), Printable(rule.Title))
	}
	return table.Flush()
}

// ExplainRules writes all that is known of each rule.
func ExplainRules(w io.Writer, rules []ExplainedRule) error {
	var paragraphs []string
	add := func(label, text string) {
		if text != "" {
			paragraphs = append(paragraphs, label+text+"\n")
		}
	}
	for _, rule := range rules {
		add("", fmt.Sprintf("%s (%s)", Printable(rule.Name), rule.Severity))
		add("", strings.TrimSpace(Printable(rule.Title)+"\n"+Printable(unwrapped(rule.Description))))
		add("Remedy: ", Printable(unwrapped(rule.Remedy)))
		if rule.Example != nil {
			add("Bad:\n\n", indented(rule.Example.Bad))
			add("Good:\n\n", indented(rule.Example.Good))
		}
		add("Controls: ", Printable(strings.Join(rule.Controls, ", ")))
		add("See: ", Printable(strings.Join(rule.Links, " ")))
		add("Source: ", Printable(rule.Source))
	}
	_, err := io.WriteString(w, strings.Join(paragraphs, "\n"))
	return err
}

func indented(module string) string {
	return regexp.MustCompile(`(?m)^.`).ReplaceAllString(strings.TrimSuffix(module, "\n"), "    $0")
}
