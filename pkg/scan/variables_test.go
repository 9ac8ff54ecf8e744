package scan_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/format"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

func TestVariablesHaveTerraformsPrecedence(t *testing.T) {
	request := requestFor(t, showInputs+`-- module/main.tf --
variable "env" {}
variable "list" { type = list(number) }
variable "tfvars" {}
variable "json" {}
variable "flag" {}
variable "file" {}
variable "typed" {}
resource "x" "y" { input = [var.env, var.list, var.tfvars, var.json, var.flag, var.file, var.typed, terraform.workspace] }
-- module/terraform.tfvars --
tfvars = "tfvars"
json   = "tfvars"
flag   = "tfvars"
-- module/terraform.tfvars.json --
`+"\ufeff"+`{"json": "json"}
-- given.tfvars --
file = "file"
`)
	request.Module.Environment = map[string]any{
		"TF_VAR_env": "[1]", "TF_VAR_list": "[1]", "TF_VAR_tfvars": "env", "TF_VAR_undeclared": "{", "TF_WORKSPACE": "prod",
	}
	request.Module.Inputs = []scan.Input{
		{Assignment: "file=flag"}, {File: "given.tfvars"}, {Assignment: "flag=a=b"}, {
			Values: map[string]any{"typed": []any{0.1, true, nil}},
		},
	}
	wantMessages(t, scan.Run(t.Context(), request), `["[1]",[1],"tfvars","json","a=b","file",[0.1,true,null],"prod"]`)
}

func TestAMalformedValueThatIsReplacedIsNoError(t *testing.T) {
	request := requestFor(t, showInputs+`-- module/main.tf --
variable "list" { type = list(string) }
resource "x" "y" { input = var.list }
-- module/terraform.tfvars --
list = ["file"]
`)
	request.Module.Environment = map[string]any{"TF_VAR_list": "a,b"}
	wantMessages(t, scan.Run(t.Context(), request), `["file"]`)
}

func TestTheWorkspaceComesFromTheDataFolder(t *testing.T) {
	for dataDir, want := range map[any]string{
		nil: `"usual"`, "data": `"moved"`, "empty": `"default"`, "../outside": `"unknown"`, scan.Unknown{}: `"unknown"`,
	} {
		request := requestFor(t, showInputs+`-- module/main.tf --
resource "x" "y" { input = terraform.workspace }
-- module/.terraform/environment --
usual
-- module/data/environment --
moved
`)
		request.Module.Environment = map[string]any{"TF_DATA_DIR": dataDir}
		wantMessages(t, scan.Run(t.Context(), request), want)
	}
}

func TestTheDigestLeavesOutOnlyTheDataFolder(t *testing.T) {
	digest := func(dataDir, input, written string) string {
		request := requestFor(t, showInputs+"-- module/main.tf --\nresource \"x\" \"y\" { input = "+input+" }\n"+written)
		request.Module.Environment = map[string]any{"TF_DATA_DIR": dataDir}
		return scan.Run(t.Context(), request).Source.Digest
	}
	if digest("data", "1", "") != digest("data", "1", "-- module/data/environment --\ndefault\n") {
		t.Error("the digest depends on init")
	}
	for _, dataDir := range []string{"data", ".", ".."} {
		if digest(dataDir, "1", "") == digest(dataDir, "2", "") {
			t.Errorf("with the data folder %s, the digest misses a change", dataDir)
		}
	}
}

func TestUnknownInputsHideDefaults(t *testing.T) {
	request := requestFor(t, showInputs+`-- module/main.tf --
variable "a" { default = "default" }
variable "b" { default = "default" }
resource "x" "a" { input = var.a }
resource "x" "b" { input = var.b.known }
`)
	unknown := scan.Unknown{Cause: "it comes later"}
	request.Module.Inputs = []scan.Input{
		{Unknown: &unknown}, {Values: map[string]any{"b": map[string]any{"known": 1, "other": unknown}}},
	}
	request.Gate.FailOn, request.Gate.FailOnUnknown = report.Never, true
	r := scan.Run(t.Context(), request)
	wantMessages(t, r, `"unknown"`, "1")
	if len(r.Unknowns) != 1 || r.Unknowns[0].Cause != unknown.Cause || r.Status != report.StatusFailed {
		t.Errorf("%s with unknowns %v", r.Status, r.Unknowns)
	}
}

func TestWrongInputsAreErrors(t *testing.T) {
	for want, input := range map[string]scan.Input{
		`did you mean "size"?`:                  {Assignment: "sise=1"},
		"no equals sign":                        {Assignment: "size"},
		"--var size is not an expression":       {Assignment: "size=[1"},
		"cannot read the variable file none":    {File: "none"},
		"outside the source root":               {ModuleFile: "../broken.tfvars"},
		"broken.tfvars:1:8: Variables not allo": {File: "broken.tfvars"},
	} {
		request := requestFor(t, showInputs+`-- module/main.tf --
variable "size" { type = list(number) }
-- broken.tfvars --
size = big
`)
		request.Module.Inputs = []scan.Input{input}
		wantError(t, scan.Run(t.Context(), request), want)
	}
}

func TestSuppliedSecretsReachPoliciesButNoOutput(t *testing.T) {
	request := requestFor(t, `-- module/main.tf --
variable "db_password" {}
variable "named" {}
variable "declared" { sensitive = true }
variable "settings" {}
variable "key_name" {}
resource "x" "y" { input = [var.db_password, var.named, nonsensitive(var.declared), var.settings, var.key_name] }
-- module/terraform.tfvars --
declared = "secret-3"
settings = { apiToken = "secret-4", region = "visible-1" }
key_name = "visible-2"
-- policies/policy.rego --
package tflint

deny_input contains tflint.issue(json.marshal(input_.value), input_.range) if {
	input_ := terraform.resources("*", {"input": "any"}, {})[0].config.input
	input_.value[0] == concat("-", ["secret", "1"])
	print(input_.value)
}
`)
	var output bytes.Buffer
	request.Host.Print = func(line string) { output.WriteString(line) }
	request.Host.Trace = request.Host.Print
	request.Module.Environment = map[string]any{"TF_VAR_db_password": "secret-1"}
	request.Module.Inputs, request.Module.SensitiveVariables = []scan.Input{{Assignment: "named=secret-2"}}, []string{"named"}
	r := scan.Run(t.Context(), request)
	wantMessages(t, r, `["***","***","***",{"apiToken":"***","region":"visible-1"},"visible-2"]`)
	if !strings.Contains(output.String(), "visible-1") {
		t.Error("nothing was printed")
	}
	for _, name := range format.Names() {
		if err := format.Write(&output, name, r, format.Options{}); err != nil {
			t.Fatal(err)
		}
	}
	answer, _ := scan.Eval(t.Context(), request, "", `terraform.resources("*", {"input": "any"}, {})[0].config.input.value[0]`)
	if _, leak, leaked := strings.Cut(output.String(), "secret-"); leaked || answer != "***" {
		t.Errorf("eval gives %v, and the output holds secret-%.40s", answer, leak)
	}
}

func TestASuppliedValueIsSecretIfAChildTakesItForOne(t *testing.T) {
	request := requestFor(t, showInputs+`-- module/main.tf --
variable "v" {}
locals { v = var.v }
module "child" {
  source   = "./child"
  password = local.v[0]
  declared = local.v[1]
  plain    = local.v[2]
  key      = "a literal"
}
-- module/child/main.tf --
variable "password" {}
variable "declared" { sensitive = true }
variable "plain" {}
variable "key" {}
resource "x" "y" { input = [var.password, nonsensitive(var.declared), var.plain, var.key] }
`)
	request.Module.Inputs = []scan.Input{{Values: map[string]any{"v": []any{"secret-1", 12345678, "visible"}}}}
	wantMessages(t, scan.Run(t.Context(), request), `["***",***,"visible","a literal"]`)
}

func TestAMisspeltSensitiveVariableIsStillMasked(t *testing.T) {
	request := requestFor(t, showInputs+`-- module/main.tf --
variable "pin_code" {}
variable "token" {}
resource "x" "y" { input = var.pin_code }
-- module/terraform.tfvars --
pin_code = "secret-1"
token    = 1e99999999
`)
	request.Module.SensitiveVariables = []string{"pincode"}
	r := scan.Run(t.Context(), request)
	if wantMessages(t, r, `"***"`); len(r.Notes) != 1 {
		t.Errorf("the notes are %v", r.Notes)
	}
}

func TestAMisspeltNameInAVariableFileIsNoted(t *testing.T) {
	r := scan.Run(t.Context(), requestFor(t, showInputs+`-- module/main.tf --
variable "size" { default = "small" }
-- module/terraform.tfvars --
sise      = "large"
unrelated = 1
`))
	if r.Status != report.StatusPassed || len(r.Notes) != 1 || !strings.Contains(format.DiagnosticLine(r.Notes[0]), `did you mean "size"?`) {
		t.Errorf("%s, with the notes %v", r.Status, r.Notes)
	}
}

func TestIssuesPointAtTheOriginsOfTheirValues(t *testing.T) {
	request := requestFor(t, showInputs+`-- module/main.tf --
variable "a" { default = 1 }
variable "b" { default = 2 }
resource "x" "y" { input = var.a + 1 }
`)
	request.Module.Inputs = []scan.Input{{Values: map[string]any{"a": 1, "b": 2}}}
	request.Module.Origins = map[string][]report.Origin{"a": {{Description: "input a"}}, "b": {{Description: "input b"}}}
	if origins := scan.Run(t.Context(), request).Issues[0].Origins; len(origins) != 1 || origins[0].Description != "input a" {
		t.Errorf("the origins are %v", origins)
	}
}
