package tfeval

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplan"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// TestAgainstPlan compares instance addresses and known values with those that OpenTofu plans.
func TestAgainstPlan(t *testing.T) {
	testkit.Need(t, "tofu")
	paths, _ := filepath.Glob("testdata/plans/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no modules to plan")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			e := evaluatorOf(t, string(archive), limits.Set{}, nil)
			_, values := resourceInputs(e)
			ours := map[string]any{}
			for address, value := range values {
				var input any
				decode(t, []byte(jsonOf(value.Partial)), &input)
				ours[address] = withoutNullMembers(input)
			}
			if diff := cmp.Diff(plannedInputs(t, planOf(t, string(archive))), ours); diff != "" || len(e.Diagnostics()) > 0 {
				t.Errorf("errors %v; -tofu +ours:\n%s", e.Diagnostics(), diff)
			}
		})
	}
}

// plannedModule takes values from a state, a workspace and the clock, none of which a check can see.
const plannedModule = `
variable "size" { default = "small" }
variable "ports" { type = list(number) }
data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "net.tfstate" }
}
locals { net = data.terraform_remote_state.net.outputs }
resource "terraform_data" "given" { input = [var.size, var.ports] }
resource "terraform_data" "keyed" {
  for_each = local.net.zones
  input    = each.value
}
resource "terraform_data" "counted" {
  count = terraform.workspace == "default" ? 2 : 0
  input = { index = count.index, year = substr(plantimestamp(), 0, 1), id = terraform_data.given.id }
}
resource "terraform_data" "indexed" { input = [for key, zone in local.net.zones : key] }
resource "terraform_data" "secret" { input = sensitive(local.net.token) }
module "m" {
  source   = "./m"
  for_each = terraform.workspace == "default" ? { a = "b" } : {}
  value    = each.value
}
-- m/main.tf --
variable "value" {}
resource "terraform_data" "inner" { input = var.value }
-- net.tfstate --
{"version": 4, "outputs": {"zones": {"value": ["a", "b"], "type": ["set", "string"]}, "token": {"value": "t0k3n", "type": "string"}}}
`

func TestAPlanFillsInWhatTheConfigurationLeavesUnknown(t *testing.T) {
	testkit.Need(t, "tofu")
	plan, err := tfplan.Read("plan.json", planOf(t, plannedModule, "-var=size=large", `-var=ports=["22"]`))
	if err != nil {
		t.Fatal(err)
	}
	withPlan := func(options *Options) { options.Plan = plan }
	wantLines(t, `
terraform_data.given = ["large",[22]]
terraform_data.keyed["a"] = "a" from data.terraform_remote_state.net
terraform_data.keyed["b"] = "b" from data.terraform_remote_state.net
terraform_data.counted[0] = {"id":null,"index":0,"year":"2"} unknown from terraform_data.given
terraform_data.counted[1] = {"id":null,"index":1,"year":"2"} unknown from terraform_data.given
terraform_data.indexed = ["a","b"] from data.terraform_remote_state.net
terraform_data.secret = "t0k3n" sensitive unknown from data.terraform_remote_state.net
module.m["a"].terraform_data.inner = "b"`, outline(evaluatorOf(t, plannedModule, limits.Set{}, nil, withPlan)))

	for want, e := range map[string]*Evaluator{
		"another value of var.size": evaluatorOf(t, plannedModule, limits.Set{},
			map[string]cty.Value{"size": cty.StringVal("tiny")}, withPlan),
		`it has terraform_data.keyed["b"]`: evaluatorOf(t, strings.Replace(plannedModule,
			"data.terraform_remote_state.net.outputs }", `{ zones = toset(["a"]), token = "" } }`, 1), limits.Set{}, nil, withPlan),
		`it lacks terraform_data.keyed["c"]`: evaluatorOf(t, strings.Replace(plannedModule,
			"data.terraform_remote_state.net.outputs }", `{ zones = toset(["a", "b", "c"]), token = "" } }`, 1), limits.Set{}, nil, withPlan),
		"terraform_data.added is not in the plan": evaluatorOf(t, `resource "terraform_data" "added" {}`+plannedModule,
			limits.Set{}, nil, withPlan),
	} {
		e.Modules()
		if d := e.Diagnostics(); len(d) != 1 || d[0].Code != diag.Plan || !strings.Contains(d[0].Message, want) {
			t.Errorf("want %q, got %v", want, d)
		}
	}
}

// planOf has OpenTofu plan a module.
func planOf(t *testing.T, module string, flags ...string) (output []byte) {
	dir, archive := t.TempDir(), txtar.Parse([]byte(module))
	archive.Files = append(archive.Files, txtar.File{Name: "main.tf", Data: archive.Comment})
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"init", "-backend=false"}, append([]string{"plan", "-out=plan"}, flags...), {"show", "-json", "plan"}} {
		var stderr bytes.Buffer
		var err error
		tofu := exec.CommandContext(t.Context(), "tofu", args...)
		tofu.Dir, tofu.Env, tofu.Stderr = dir, []string{"HOME=" + dir, "CHECKPOINT_DISABLE=1"}, &stderr
		if output, err = tofu.Output(); err != nil {
			t.Fatalf("tofu %s: %v\n%s", args[0], err, &stderr)
		}
	}
	return output
}

func plannedInputs(t *testing.T, output []byte) map[string]any {
	var plan struct {
		Changes []struct {
			Address string
			Change  struct{ After struct{ Input any } }
		} `json:"resource_changes"`
	}
	decode(t, output, &plan)
	inputs := map[string]any{}
	for _, resource := range plan.Changes {
		inputs[resource.Address] = withoutNullMembers(resource.Change.After.Input)
	}
	return inputs
}

func decode(t *testing.T, text []byte, into any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		t.Fatal(err)
	}
}

// withoutNullMembers evens out the one difference of form: a plan omits an unknown member, where we give null.
func withoutNullMembers(value any) any {
	if object, is := value.(map[string]any); is {
		for key, member := range object {
			if object[key] = withoutNullMembers(member); member == nil {
				delete(object, key)
			}
		}
	}
	return value
}
