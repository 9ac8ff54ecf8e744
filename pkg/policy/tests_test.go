package policy_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/format"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
)

const testedRule = `deny_x contains t if {
	some t in things()
	t != "fine"
}

warn_x contains t if {
	some t in things()
	t == "odd"
	t != "even"
}`

func runTests(t *testing.T, code string, options policy.TestOptions) (*policy.TestResults, diag.List) {
	t.Helper()
	return mustLoad(t, files{"a.rego": testedRule, "a_test.rego": code}, true).Test(t.Context(), rootOf(holding("", "[]")), options)
}

func statuses(results *policy.TestResults) (list []string) {
	for _, test := range results.Tests {
		list = append(list, test.Name+" "+test.Status)
	}
	return list
}

func TestStatuses(t *testing.T) {
	results, diagnostics := runTests(t, `package other
mock() := ["bad"]
test_helper(x) := x
test_mocked if data.tflint.deny_x == {"bad"} with things as mock
test_unmocked if data.tflint.deny_x == set()
test_twice if true
test_twice if false
test_false := false
test_number := 1
test_error if not to_number("x")
group.test_inner if true
test_cases[n] if { some n in [1, 2]; some m in [0, n]; m > 0 }
test_one_case_fails[n] if { some n in [1, 2]; n > 1 }
test_no_cases[n] if some n in things()
todo_test_later if false`, policy.TestOptions{})
	wantDiagnostics(t, diagnostics)
	wantEqual(t, []string{
		"test_mocked passed", "test_unmocked passed", "test_twice passed", "test_twice#01 failed",
		"test_false failed", "test_number failed",
		"test_error error", "group.test_inner passed", "test_cases passed", "test_one_case_fails failed", "test_no_cases failed",
		"todo_test_later skipped",
	}, statuses(results))
	wantEqual(t, true, results.Failed())
	encoded, err := json.Marshal(results)
	must(t, err)
	wantContains(t, string(encoded), `{"tests":[{"name":"test_mocked","status":"passed",`)
}

func TestSelection(t *testing.T) {
	const code = "test_a if true\ntest_ab if false"
	results, _ := runTests(t, code, policy.TestOptions{Run: "^test_a$"})
	wantEqual(t, []string{"test_a passed"}, statuses(results))
	wantEqual(t, false, results.Failed())
	results, _ = runTests(t, code, policy.TestOptions{Run: `tflint\.test_ab`})
	wantEqual(t, []string{"test_ab failed"}, statuses(results))

	_, diagnostics := runTests(t, code, policy.TestOptions{Run: "tset_ab"})
	wantDiagnostics(t, diagnostics, `no tests match "tset_ab"; did you mean "test_ab"?`)
	_, diagnostics = runTests(t, code, policy.TestOptions{Run: "("})
	wantDiagnostics(t, diagnostics, "not a regular expression")
	_, diagnostics = runTests(t, "x := 1", policy.TestOptions{})
	wantDiagnostics(t, diagnostics, "no tests found")
}

func TestTextExplainsFailures(t *testing.T) {
	results, _ := runTests(t, `test_count if {
	issues := deny_x with things as ["fine", "bad"]
	print("got\u001b[2J", issues)
	count(issues) == 2
}
test_direct if deny_x == {"x"} with things as ["a"]
test_field if {
	thing := {"size": 1}
	thing.size == 2
}
test_table[name] if {
	some name, size in {"small": 1, "large": 9}
	size < 5
}
test_every if every n in [1, 7, 2] { n < 5 }
test_fine if true`, policy.TestOptions{Coverage: true})
	var text strings.Builder
	must(t, format.WriteTests(&text, results, false))
	wantEqual(t, `FAIL test_count (p/a_test.rego:2)
  p/a_test.rego:5: count(issues) == 2
    issues = {"bad"}
    count(issues) = 1
  | p/a_test.rego:4: got\x1b[2J {"bad"}

FAIL test_direct (p/a_test.rego:7)
  p/a_test.rego:7: deny_x == {"x"} with things as ["a"]
    deny_x = {"a"}

FAIL test_field (p/a_test.rego:8)
  p/a_test.rego:10: thing.size == 2
    thing.size = 1
    thing = {"size": 1}

FAIL test_table (p/a_test.rego:12)
  case ["large"]
  p/a_test.rego:14: size < 5
    size = 9

FAIL test_every (p/a_test.rego:16)
  p/a_test.rego:16: n < 5
    n = 7

Coverage: 42.8% (3 of 7 lines)
   42.8%  p/a.rego  not covered: 7-10

FAIL: 1 of 6 tests passed
`, text.String())
}

func TestInterruptedTest(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	stuck := listing("", func() *ast.Term {
		cancel(errors.New("interrupt"))
		<-t.Context().Done()
		return nil
	})
	results, diagnostics := mustLoad(t, files{"a.rego": "test_a if true\ntest_b if things()"},
		true).Test(ctx, rootOf(stuck), policy.TestOptions{})
	wantEqual(t, true, results == nil)
	wantDiagnostics(t, diagnostics, "the test test_b was stopped: interrupt")
}
