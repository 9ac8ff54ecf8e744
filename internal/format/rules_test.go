package format

import (
	"strings"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

func TestAnExplanationJoinsWrappedLines(t *testing.T) {
	var text strings.Builder
	err := ExplainRules(&text, []ExplainedRule{{
		Rule:    report.Rule{Name: "deny_x", Severity: "error", Description: "It is\ntoo large.", Remedy: "Make it\nsmaller."},
		Example: &Example{Bad: "a = 9\n\nb = 9\n", Good: "a = 1\n"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	testkit.WantEqual(t, "deny_x (error)\n\nIt is too large.\n\nRemedy: Make it smaller.\n\n"+
		"Bad:\n\n    a = 9\n\n    b = 9\n\nGood:\n\n    a = 1\n", text.String())
}
