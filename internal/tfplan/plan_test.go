package tfplan

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// These need only the provider that is built into OpenTofu.
const sources = `
-- main.tf --
variable "token" {
  sensitive = true
  default   = "default-token"
}
variable "size" { default = 12345678901234567890 }
data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.tfstate" }
}
data "terraform_remote_state" "later" {
  backend = "local"
  config  = { path = terraform_data.single.id }
}
resource "terraform_data" "single" {
  input = { auth = "Bearer ${var.token}", open = "visible" }
}
resource "terraform_data" "counted" {
  count = 11
  input = [count.index, terraform_data.single.id]
}
resource "terraform_data" "named" {
  for_each = toset(["a"])
  input    = resource.terraform_data.single.id
}
module "child" {
  source   = "./child"
  for_each = data.terraform_remote_state.net.outputs.zones
  ports    = [22, 443]
  password = "literal-password"
}
output "id" { value = terraform_data.single.id }
output "size" { value = var.size }
-- more.tf.json --
{"resource": {"terraform_data": {"json": {"input": "${upper(\"a\")}", "triggers_replace": ["${var.size}"]}}}}
-- child/main.tf --
variable "ports" { type = list(string) }
variable "password" { sensitive = true }
resource "terraform_data" "inner" {
  input            = "text"
  triggers_replace = timestamp()
}
-- net.tfstate --
{"version": 4, "lineage": "l", "serial": 1, "resources": [], "outputs": {"zones": {"type": ["map", "string"], "value": {"b": "1", "é \"${a}\"].x": "2"}}}}
`

// workspace is an initialised folder in which to run OpenTofu.
type workspace struct {
	*testing.T
	tofu, dir string
}

func newWorkspace(t *testing.T, archive string) workspace {
	w := workspace{t, testkit.Need(t, "tofu"), t.TempDir()}
	must(t, txtar.Write(txtar.Parse([]byte(archive)), w.dir))
	w.run("init")
	return w
}

func (w workspace) try(args ...string) ([]byte, error) {
	command := exec.CommandContext(w.Context(), w.tofu, args...)
	command.Dir = w.dir
	return command.Output()
}

func (w workspace) run(args ...string) []byte {
	w.Helper()
	output, err := w.try(args...)
	if failure := (*exec.ExitError)(nil); errors.As(err, &failure) {
		w.Fatalf("tofu %v: %s", args, failure.Stderr)
	}
	must(w, err)
	return output
}

func (w workspace) plan(flags ...string) *Plan {
	w.Helper()
	w.run(append([]string{"plan", "-out=tfplan"}, flags...)...)
	plan, err := Read("plan.json", w.run("show", "-json", "tfplan"))
	must(w, err)
	return plan
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantAttribute(t *testing.T, plan *Plan, address, name string, want cty.Value) {
	t.Helper()
	if got, found := plan.Instance(address).Attribute(name); !found || !got.RawEquals(want) {
		t.Errorf("%s.%s is %#v, want %#v", address, name, got, want)
	}
}

func TestValuesOfAFirstPlan(t *testing.T) {
	t.Parallel()
	plan := newWorkspace(t, sources).plan("-var=token=given-token")
	wantAttribute(t, plan, "terraform_data.single", "id", cty.DynamicVal)
	wantAttribute(t, plan, "terraform_data.single", "input", cty.ObjectVal(map[string]cty.Value{
		"auth": cty.StringVal("Bearer given-token").Mark(tfvalue.Sensitive), "open": cty.StringVal("visible"),
	}))
	wantAttribute(t, plan, "terraform_data.counted[10]", "input", cty.TupleVal([]cty.Value{cty.NumberIntVal(10), cty.DynamicVal}))
	wantAttribute(t, plan, "data.terraform_remote_state.net", "backend", cty.StringVal("local"))
	wantAttribute(t, plan, "data.terraform_remote_state.later", "outputs", cty.DynamicVal)
	wantAttribute(t, plan, `module.child["é \"$${a}\"].x"].terraform_data.inner`, "input", cty.StringVal("text"))

	if keys := plan.Keys("terraform_data.counted"); len(keys) != 11 || !keys[10].RawEquals(cty.NumberIntVal(10)) {
		t.Errorf("the indexes are %#v", keys)
	}
	if keys := plan.Keys("module.child"); !slices.Equal(keys, []cty.Value{cty.StringVal("b"), cty.StringVal(`é "${a}"].x`)}) {
		t.Errorf("the module's keys are %#v", keys)
	}
	if plan.Partial || plan.Keys("terraform_data.single") != nil || !plan.HasModule(`module.child["b"]`) || plan.HasModule("module.child") {
		t.Error("the plan has other instances than the configuration")
	}
	size := cty.MustParseNumberVal("12345678901234567890")
	variable, _ := plan.Variable("size")
	output, _ := plan.Output("size")
	if id, _ := plan.Output("id"); id.IsKnown() || !variable.RawEquals(size) || !output.RawEquals(size) {
		t.Errorf("id is %#v, and size is %#v and %#v", id, variable, output)
	}
	if got, want := plan.Secrets(), []string{"Bearer given-token", "default-token", "given-token", "literal-password"}; !slices.Equal(got, want) {
		t.Errorf("the secrets are %q, want %q", got, want)
	}
}

func TestPlansOfWhatRuns(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, `
-- main.tf --
variable "n" { default = 2 }
variable "token" { sensitive = true }
resource "terraform_data" "counted" { count = var.n }
resource "terraform_data" "single" { triggers_replace = "key ${var.token}" }
-- terraform.tfvars --
token = "old"
`)
	w.run("apply", "-auto-approve")
	plan := w.plan("-var=n=1", "-var=token=new")
	if id, _ := plan.Instance("terraform_data.counted[0]").Attribute("id"); !id.IsKnown() {
		t.Error("the id of an unchanged resource is unknown")
	}
	wantAttribute(t, plan, "terraform_data.single", "id", cty.DynamicVal)
	if plan.Partial || plan.Instance("terraform_data.counted[1]") != nil || len(plan.Keys("terraform_data.counted")) != 1 {
		t.Error("a deleted instance is still there, or makes the plan partial")
	}
	if got := plan.Secrets(); !slices.Equal(got, []string{"key new", "key old", "new"}) {
		t.Errorf("the secrets are %q", got)
	}
	for _, flag := range []string{"-destroy", "-refresh-only", "-target=terraform_data.counted"} {
		if !w.plan(flag).Partial {
			t.Errorf("a plan made with %s is not partial", flag)
		}
	}
}

func TestSchemasGiveTypesAndSecrecy(t *testing.T) {
	plan, err := Read("plan.json", []byte(`{"format_version": "1.2", "planned_values": {}, "configuration": {
		"provider_config": {"aws": {"name": "aws", "expressions": {"region": {"constant_value": "r"}, "secret_key": {"constant_value": "key"}}}},
		"root_module": {"resources": [{"mode": "managed", "type": "aws_db_instance", "expressions": {"password_wo": {"constant_value": "write-only"}}}]}},
		"prior_state": {"values": {"root_module": {"resources": [
			{"mode": "data", "type": "aws_ssm_parameter", "name": "a", "values": {"name": "n", "value": "secret"}}]}}},
		"resource_changes": [{"mode": "managed", "type": "aws_instance", "name": "a", "change": {"actions": ["create"],
			"after": {"security_groups": ["b", "a"], "ipv6_addresses": [], "tags": {"a": "x"}, "ami": ["of another release"],
				"root_block_device": [{"tags": {}}]},
			"after_unknown": {"tags": {"b": true}, "tags_all": true, "root_block_device": [{"iops": true}]}}}]}`))
	must(t, err)
	for name, want := range map[string]cty.Value{
		"security_groups": cty.SetVal([]cty.Value{cty.StringVal("a"), cty.StringVal("b")}),
		"ipv6_addresses":  cty.ListValEmpty(cty.String),
		"tags":            cty.MapVal(map[string]cty.Value{"a": cty.StringVal("x"), "b": cty.UnknownVal(cty.String)}),
		"tags_all":        cty.UnknownVal(cty.Map(cty.String)),
		"ami":             cty.TupleVal([]cty.Value{cty.StringVal("of another release")}),
		"root_block_device": cty.TupleVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{
			"tags": cty.MapValEmpty(cty.String), "iops": cty.UnknownVal(cty.Number),
		})}),
	} {
		wantAttribute(t, plan, "aws_instance.a", name, want)
	}
	wantAttribute(t, plan, "data.aws_ssm_parameter.a", "value", cty.StringVal("secret").Mark(tfvalue.Sensitive))
	if got := plan.Secrets(); !slices.Equal(got, []string{"key", "secret", "write-only"}) {
		t.Errorf("the secrets are %q", got)
	}
}

func wantRejected(t *testing.T, data []byte, cause string) {
	t.Helper()
	_, err := Read("plan.json", data)
	var got diag.Diagnostic
	if !errors.As(err, &got) || got.Code != diag.Plan || !strings.Contains(got.Message, cause) || !strings.Contains(got.Message, "terraform show -json") {
		t.Errorf("got %v, want a diagnostic that says %q and gives the command", err, cause)
	}
}

func TestOtherFilesThatTerraformWrites(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, `
-- main.tf --
variable "ok" { default = "yes" }
resource "terraform_data" "a" {
  lifecycle {
    precondition {
      condition     = var.ok == "yes"
      error_message = "no"
    }
  }
}
`)
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(w.dir, name))
		must(t, err)
		return data
	}
	wantRejected(t, w.run("show", "-json"), "the state")
	wantRejected(t, w.run("plan", "-json", "-out=tfplan"), "the log")
	wantRejected(t, read("tfplan"), "binary plan")
	wantRejected(t, w.run("show", "tfplan"), "not JSON")
	w.run("apply", "tfplan")
	wantRejected(t, w.run("show", "-json"), "the state")
	wantRejected(t, read("terraform.tfstate"), "state file")
	if _, err := w.try("plan", "-var=ok=no", "-out=failed"); err == nil {
		t.Fatal("the precondition held")
	}
	wantRejected(t, w.run("show", "-json", "failed"), "planning failed")
}

func TestMalformedFiles(t *testing.T) {
	const start = `{"format_version": "1.2", "planned_values": {}, `
	for text, cause := range map[string]string{
		" \n": "empty", "[]": "another kind", "null": "another kind", "{}": "format_version", "\xff\x00": "not text", "{\n\nx": "line 3",
		start: "cut off", start + `"errored": false}`: "no configuration", start + `"configuration": {}} {}`: "other text",
		start + `"resource_changes": 1}`:                                                                  "resource_changes has the wrong type",
		`{"format_version": "2.0", "resource_changes": 1}`:                                                `format version is "2.0"`,
		start + `"configuration": {}, "resource_changes": [{"mode": "managed", "module_address": "a["}]}`: "address of a module",
	} {
		wantRejected(t, []byte(text), cause)
	}
}

func TestEncodings(t *testing.T) {
	text := strings.ReplaceAll(string(syntheticPlan(1)), ",", ",\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	for _, saved := range []string{text, "\uFEFF" + text, utf16} {
		plan, err := Read("plan.json", []byte(saved))
		must(t, err)
		wantAttribute(t, plan, `module.m["0"].aws_s3_bucket.b`, "bucket", cty.StringVal("é0"))
	}
}

func syntheticPlan(resources int) []byte {
	changes := make([]string, resources)
	for i := range changes {
		changes[i] = fmt.Sprintf(`{"module_address":"module.m[\"%d\"]","mode":"managed","type":"aws_s3_bucket","name":"b","change":{`+
			`"actions":["create"],"after":{"bucket":"é%[1]d","tags":{"team":"a"}},"after_unknown":{"arn":true},"after_sensitive":{"tags":{}}}}`, i)
	}
	return []byte(`{"format_version":"1.2","planned_values":{},"configuration":{},"resource_changes":[` + strings.Join(changes, ",") + `]}`)
}

func BenchmarkRead(b *testing.B) {
	for _, resources := range []int{1000, 10000} {
		b.Run(fmt.Sprint(resources), func(b *testing.B) {
			data := syntheticPlan(resources)
			for b.Loop() {
				plan, err := Read("plan.json", data)
				must(b, err)
				plan.Secrets()
				for _, instance := range plan.instances {
					instance.Attribute("tags")
				}
			}
		})
	}
}
