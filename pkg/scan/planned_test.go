package scan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// checkEdited checks a module against the plan that was made before some of its text was replaced.
func checkEdited(t *testing.T, policy string, edits ...string) *report.Report {
	t.Helper()
	archive, err := os.ReadFile("testdata/planned.txtar")
	if err != nil {
		t.Fatal(err)
	}
	module, plan, _ := strings.Cut(string(archive), "-- plan.json --\n")
	request := requestFor(t, strings.NewReplacer(edits...).Replace(module)+"-- policies/p.rego --\npackage tflint\n"+policy)
	request.Module.Plan = &scan.Plan{Name: "plan.json", JSON: []byte(plan)}
	if policy == "" {
		request.Policies.Sources = []fetch.Source{{Location: "builtin:baseline"}}
	}
	return scan.Run(t.Context(), request)
}

func TestAnEditDoesNotHideWhatAnEarlierPlanApplies(t *testing.T) {
	issuesOf := func(r *report.Report) (issues []string) {
		for _, issue := range r.Issues {
			issues = append(issues, fmt.Sprint(issue.Addresses, issue.Rule, issue.Message))
		}
		return slices.Sorted(slices.Values(issues))
	}
	unedited := checkEdited(t, "")
	testkit.Same(t, "errors and notes", []int{unedited.Summary.Errors, len(unedited.Notes)}, []int{5, 0})
	for name, c := range map[string]struct {
		edits []string
		// hidden counts the issues that the edited code does not have.
		hidden int
	}{
		"a local":                     {[]string{`office  = "0.0.0.0/0"`, `office = "192.0.2.0/24"`}, 2},
		"an operator":                 {[]string{"= local.public", "= !local.public"}, 1},
		"to null":                     {[]string{"public  = true", "public = null"}, 1},
		"within a document":           {[]string{`action  = "*"`, `action = "ec2:DescribeVpcs"`}, 1},
		"beside an unknown":           {[]string{"AdministratorAccess", "ViewOnlyAccess"}, 1},
		"fewer dynamic blocks":        {[]string{"[443, 22]", "[443]"}, 1},
		"no dynamic blocks":           {[]string{"[443, 22]", "[]"}, 1},
		"a removed dynamic block":     {[]string{`dynamic "ingress"`, `dynamic "egress"`}, 1},
		"a literal in a dynamic one":  {[]string{`"::/0"`, `"fd00::/8"`}, 1},
		"a removed argument of those": {[]string{`ipv6_cidr_blocks = ["::/0"]`, ""}, 1},
		"the order of a set":          {[]string{"[443, 22]", "[22, 443]"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := checkEdited(t, "", c.edits...)
			testkit.Same(t, "diagnostics", diagnosticsOf(r), "")
			testkit.Same(t, "issues", issuesOf(r), issuesOf(unedited))
			testkit.Same(t, "notes", len(r.Notes), c.hidden)
		})
	}
	if r := checkEdited(t, "", "[443, 22]", "[443, 23]"); !slices.Contains(messagesOf(r), "The internet can reach Telnet") {
		t.Errorf("the code's own issue is missing from %q", messagesOf(r))
	}
}

func TestABlockIsNotSkippedAsEmptyIfThePlanFillsIt(t *testing.T) {
	const policy = `
deny_ingress contains tflint.issue(group.address, group.decl_range) if {
	some group in terraform.resources("*", {"ingress": {}}, {"empty": "skip"})
}`
	unedited := messagesOf(checkEdited(t, policy))
	testkit.Same(t, "groups", len(unedited), 2)
	testkit.Same(t, "after an edit", messagesOf(checkEdited(t, policy, `dynamic "ingress"`, `dynamic "egress"`)), unedited)
}

func TestRulesAreNotShownWhatAProviderRespells(t *testing.T) {
	wantMessages(t, checkEdited(t, `
deny_protocol contains tflint.issue(rule.config.protocol.value, rule.decl_range) if {
	some group in terraform.resources("aws_security_group", {"ingress": {"protocol": "string"}}, {})
	group.name == "static"
	some rule in group.config.ingress
}`), "6", "TCP")
}

func TestVariablesThatARemoteWorkspaceMayReplaceAreListed(t *testing.T) {
	const module = `
variable "by_default" { default = "a" }
variable "automatic" {}
variable "environment" { default = "" }
variable "given" { default = "" }
variable "unread" { default = "" }
variable "enabled" { default = false }
resource "x" "y" { input = "${var.by_default}${var.automatic}${var.environment}${var.given}" }
resource "x" "off" { count = var.enabled ? 1 : 0 }
-- module/a.auto.tfvars --
automatic = "b"
-- module/b.auto.tfvars --
given = "d"
`
	assumed := []string{"var.by_default", "var.automatic", "var.enabled"}
	for settings, want := range map[string][]string{`cloud {}`: assumed, `backend "remote" {}`: assumed, `backend "s3" {}`: nil} {
		request := requestFor(t, "-- module/main.tf --\nterraform {\n"+settings+"\n}"+module+showInputs)
		request.Module.Environment = map[string]any{"TF_VAR_environment": "c"}
		request.Module.Inputs = []scan.Input{{File: filepath.Join("module", "b.auto.tfvars")}}
		request.Gate = report.Gate{FailOn: report.Never, FailOnUnknown: true}
		r := scan.Run(t.Context(), request)
		wantMessages(t, r, `"abcd"`)
		var listed []string
		for _, unknown := range r.Unknowns {
			listed = append(listed, unknown.Addresses...)
		}
		testkit.Same(t, settings, listed, want)
		testkit.Same(t, "failed", r.Status == report.StatusFailed, want != nil)
	}
}
