package scan_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

const threeRules = `-- module/main.tf --
-- policies/policy.rego --
package tflint

deny_a contains tflint.issue("a", terraform.module_range())

deny_b contains tflint.issue(input.parameters.b, terraform.module_range())

warn_c contains tflint.issue(input.deployment.id, terraform.module_range())
`

func TestRulesAreSelectedAndRegraded(t *testing.T) {
	request := requestFor(t, threeRules)
	request.Policies.Parameters, request.Policies.Deployment = map[string]any{"b": "b"}, map[string]any{"id": "c"}
	request.Policies.Only, request.Policies.Disabled = []string{"deny_*", "warn_c"}, []string{"deny_a"}
	request.Policies.Severities = map[string]report.Severity{"*": report.SeverityNotice, "warn_c": report.SeverityWarning}
	r := scan.Run(t.Context(), request)
	if wantMessages(t, r, "b", "c"); r.Status != report.StatusPassed || r.Summary.Notices != 1 ||
		r.Summary.Warnings != 1 || r.Summary.Rules != 2 {
		t.Errorf("%s with %+v", r.Status, r.Summary)
	}

	request.Policies.Disabled = []string{"deny_d"}
	wantError(t, scan.Run(t.Context(), request), `no rule matches "deny_d"; did you mean "deny_a"?`)
	request.Policies.Disabled = []string{"*"}
	wantError(t, scan.Rules(t.Context(), request), "no rules are left")
}

const endlessExpression = "[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]]"

func TestARefusalSaysWhereTheCheckWas(t *testing.T) {
	for name, module := range map[string]string{
		"in a rule":       `resource "x" "y" { input = ` + endlessExpression + ` }`,
		"while expanding": `module "endless" { count = length(` + endlessExpression + `) }`,
	} {
		for setting, bounds := range map[string]limits.Set{
			"eval_time": limits.Set{}.With(limits.EvalTime, int64(time.Second)),
			"memory":    limits.Set{}.With(limits.Memory, 16<<20),
		} {
			t.Run(name+"/"+setting, func(t *testing.T) {
				request := requestFor(t, showInputs+"-- module/main.tf --\n"+module)
				request.Limits, request.Gate.FailOn = bounds, report.Never
				wantError(t, scan.Run(t.Context(), request), "main.tf:1:20: evaluating this exceeds", "--limit "+setting+"=")
			})
		}
	}
}

func TestARefusalNamesTheStageWhereNoExpressionIsAtFault(t *testing.T) {
	request := requestFor(t, showInputs+"-- module/main.tf --\n")
	pipe := filepath.Join(request.Host.WorkDir, "unwritten.tfvars")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	request.Module.Inputs, request.Limits = []scan.Input{{File: pipe}},
		limits.Set{}.With(limits.EvalTime, int64(200*time.Millisecond))
	wantError(t, scan.Run(t.Context(), request), "reading the module in module exceeds the limit of 200ms")
}

func TestTheTimeToEvaluateLeavesOutFetches(t *testing.T) {
	const limit = time.Second
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(limit + limit/4)
		http.NotFound(w, r)
	}))
	defer server.Close()
	request := requestFor(t, showInputs+`-- module/main.tf --
module "slow" { source = "`+server.URL+`/x.zip" }`)
	request.Host.Offline, request.Limits = false, limits.Set{}.With(limits.EvalTime, int64(limit))
	r := scan.Run(t.Context(), request)
	if wantError(t, r, "404"); len(r.Diagnostics) != 1 || r.Diagnostics[0].Transient {
		t.Errorf("the diagnostics are %v", r.Diagnostics)
	}
}

func TestACancelledCheckNeverPasses(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, scan.Run(ctx, requestFor(t, showInputs+"-- module/main.tf --\n")), "stopped before it completed")
}

func TestATestGetsASecondRunAsARuleDoes(t *testing.T) {
	results, r := scan.Test(t.Context(), requestFor(t, `-- module/main.tf --
-- policies/vms_test.rego --
package tflint

vms(options) := terraform.mock_resources("vm", {}, options, {"main.tf": "resource \"vm\" \"a\" { count = 2 }"})

test_distinct if vms({})[0] != vms({})[1]

test_addressed if vms({})[1].decl_range.address == "vm.a[1]"

test_indexed if count({vm.name: vm | some vm in vms({})}) == 1

test_joined if vms({})[0].decl_range == vms({"expand_mode": "none"})[0].decl_range

test_equal_issues_count_once if count({tflint.issue("no", vm.decl_range) | some vm in vms({})}) == 1
`), policy.TestOptions{})
	if results == nil || results.Failed() {
		t.Errorf("the results are %+v: %s", results, diagnosticsOf(r))
	}
}

func TestATestSeesTheIssuesOfACheck(t *testing.T) {
	const module = `resource "vm" "a" { count = 2 }`
	request := requestFor(t, "-- module/main.tf --\n"+module+`
-- policies/policy.rego --
package tflint

vms := terraform.resources("vm", {}, {})

written := terraform.resources("vm", {}, {"expand_mode": "none"})[0]

deny_both contains tflint.issue("first run", written.decl_range) if vms[0] != vms[1]

deny_both contains tflint.issue("second run", written.decl_range) if vms[0].decl_range == written.decl_range

deny_conflict contains tflint.issue("conflict", vm.decl_range) if some vm in {vm.name: vm | some vm in vms}

deny_once := [tflint.issue("one run", vms[0].decl_range)] if vms[0] != vms[1]

deny_nested contains tflint.issue("nested", written.decl_range) if count(deny_both) == 1

deny_named contains tflint.issue(rego.metadata.chain()[0].path[1], terraform.module_range())

deny_undefined := [] if count(vms) == 0
-- policies/policy_test.rego --
package tflint

mock(type, schema, options) := terraform.mock_resources(type, schema, options, {"main.tf": `+strconv.Quote(module)+`})

messages := [issue.msg | some issue in [deny_both, deny_conflict, deny_once, deny_nested, deny_named][_]]

want := ["conflict", "deny_named", "first run", "nested", "one run", "second run"]

test_on_the_module if sort(messages) == want

test_on_a_mock if sort(messages) == want with terraform.resources as mock

test_undefined if not deny_undefined
`)
	checked := messagesOf(scan.Run(t.Context(), request))
	slices.Sort(checked)
	testkit.WantEqual(t, []string{"conflict", "deny_named", "first run", "nested", "one run", "second run"}, checked)
	if results, r := scan.Test(t.Context(), request, policy.TestOptions{}); results == nil || results.Failed() {
		t.Errorf("the results are %+v: %s", results, diagnosticsOf(r))
	}
}

func TestWhatOnlyAJoinReachesIsNeitherWaivedNorLost(t *testing.T) {
	const joining = `-- module/main.tf --
resource "vm" "a" {
  count = 2
  size  = ["huge", "small"][count.index]
}
-- policies/policy.rego --
package tflint

vms := terraform.resources("vm", {"size": "string"}, {})

joined contains r if {
	some r in vms
	r.decl_range == terraform.resources("vm", {}, {"expand_mode": "none"})[_].decl_range
}

deny_size contains tflint.issue("no", r.decl_range) if {
	some r in vms
	r.config.size.value == "huge"
}

`
	request := requestFor(t, joining+`deny_size contains tflint.issue("no", r.decl_range) if some r in joined`+"\n")
	request.Gate.Waivers = []report.Waiver{{Rule: "deny_size", Address: "vm.a[0]", Reason: "the first may be huge"}}
	if r := scan.Run(t.Context(), request); r.Status != report.StatusFailed {
		t.Errorf("a waiver for one instance leaves the status %s", r.Status)
	}
	request.Gate.Waivers[0].Address = "vm.a"
	if r := scan.Run(t.Context(), request); r.Status != report.StatusPassed {
		t.Errorf("a waiver for the block leaves the status %s", r.Status)
	}
	failing := `deny_size contains tflint.issue("no", r.decl_range) if { some r in joined; to_number(r.config.size.value) }`
	wantError(t, scan.Run(t.Context(), requestFor(t, joining+failing+"\n")), "to_number")
}

func TestFilesOfTheOtherEngineAreNoted(t *testing.T) {
	request := requestFor(t, showInputs+`-- module/main.tf --
resource "x" "y" { input = "tf" }
-- module/main.tofu --
resource "x" "y" { input = "tofu" }
`)
	request.Module.Engine = scan.Terraform
	r := scan.Run(t.Context(), request)
	wantMessages(t, r, `"tf"`)
	if len(r.Notes) != 1 || !strings.Contains(r.Notes[0].Message, "main.tofu are not checked") {
		t.Errorf("the notes are %v", r.Notes)
	}
}

func TestReportsAreTheSameEveryRun(t *testing.T) {
	var archive strings.Builder
	archive.WriteString(`-- module/main.tf --
locals {
  a = [1, local.b]
  b = [2, local.a]
}
module "m" {
  source = "./m"
  count  = 12
}
-- module/m/main.tf --
resource "x" "y" {
  count = 3
  input = [x.z.id, 1][count.index]
}
resource "x" "z" {}
` + showInputs)
	for i := range 8 {
		fmt.Fprintf(&archive, "deny_%d contains tflint.issue(json.marshal(l.expr), l.decl_range) if some l in terraform.locals({})\n", i)
	}
	request := requestFor(t, archive.String())
	first := scan.Run(t.Context(), request)
	wantError(t, first, "cycle", "in module.m[0]: Invalid index")
	for range 10 {
		if diff := cmp.Diff(first, scan.Run(t.Context(), request)); diff != "" {
			t.Fatal(diff)
		}
	}
}
