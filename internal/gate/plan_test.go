package gate

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

const (
	// Only a plan knows the size, which comes from another state.
	lookupModule = `variable "size" {}
variable "name" { default = "first" }
data "terraform_remote_state" "sizes" {
  backend  = "local"
  config   = { path = "${path.module}/sizes.json" }
  defaults = { small = "small", huge = "huge" }
}
resource "terraform_data" "server" {
  input            = data.terraform_remote_state.sizes.outputs[var.size]
  triggers_replace = var.name
}`
	destroyPolicy = `package main
deny_destroy contains sprintf("destroys %s", [r.address]) if {
	some r in input.resource_changes
	"delete" in r.change.actions
}`
)

// realModule is a conversation whose Module's folder is worked on by the real OpenTofu.
type realModule struct {
	*conversation
	tofu, folder string
}

func newRealModule(t *testing.T, size string) realModule {
	t.Helper()
	c := newConversation(t, size)
	m := realModule{c, testkit.Need(t, "tofu"), c.Stored["module_1"].Folder}
	c.store(func(s *storedModule) { s.Executable = m.tofu })
	m.write("main.tf", lookupModule)
	m.write("sizes.json", `{"version": 4, "serial": 1, "lineage": "x", "outputs": {}, "resources": []}`)
	return m
}

func (m realModule) write(name, content string) {
	m.files["module/"+name] = content
	if err := os.WriteFile(filepath.Join(m.folder, name), []byte(content), 0o600); err != nil {
		m.t.Fatal(err)
	}
}

func (m realModule) run(arguments ...string) []byte {
	m.t.Helper()
	command := exec.CommandContext(m.t.Context(), m.tofu, arguments...)
	command.Dir = m.folder
	output, err := command.Output()
	if err != nil {
		m.t.Fatal(err, string(output))
	}
	return output
}

// ownPlanOf does what the terraform plugin's plan does.
func (m realModule) ownPlanOf(size string) {
	saved := filepath.Join(m.t.TempDir(), "plan")
	m.run("plan", "-var=size="+size, "-out="+saved)
	m.ownPlan = m.run("show", "-json", saved)
}

func (m realModule) contents() map[string]string {
	contents := map[string]string{}
	_ = filepath.WalkDir(m.folder, func(name string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(name)
		contents[name] = string(content)
		return nil
	})
	return contents
}

// deploy installs the Module through the gate, and applies it.
func (m realModule) deploy() {
	m.t.Helper()
	m.begin("install")
	before := m.at(stagePreconfigure)
	m.run("init")
	m.run("apply", "-auto-approve", "-var=size=small")
	m.Instances[2].State = "configured"
	after := m.at(stagePostconfigure)
	if m.Instances[2].State = "started"; before.stop+after.stop != "" {
		m.t.Fatal(before.PlainText, after.PlainText)
	}
}

func wantVerdict(t *testing.T, got result, status report.Status, plan string) {
	t.Helper()
	if v := got.Verdicts["module_1"]; v.Status != status || v.Source.Plan != plan {
		t.Errorf("want %s with %q, got:\n%s", status, plan, got.PlainText)
	}
}

func TestTheModulesOwnPlanIsUsedUnlessItIsStale(t *testing.T) {
	m := newRealModule(t, `"huge"`)
	m.Model.Nodes["module"].Operations[lifecycle+"configure"] = modelOperation{Function: terraformTasks + "plan"}
	m.begin("install")
	wantVerdict(t, m.at(stagePreconfigure), report.StatusPassed, "")
	m.ownPlanOf("huge")
	m.Instances[2].State = "started"
	wantVerdict(t, m.at(stagePostconfigure), report.StatusFailed, ownPlanName)

	// terraform_plan with other values replaces the Module's property, which then says nothing of what is deployed.
	m.begin("terraform_plan")
	m.ModuleOperation, m.Overrides = "terraform.plan", sized("small")
	m.ownPlanOf("small")
	wantVerdict(t, m.at(stageApplied), report.StatusPassed, ownPlanName)
	wantVerdict(t, m.recheck(nil), report.StatusFailed, ownPlanName)
	wantVerdict(t, m.recheck(sized("small")), report.StatusPassed, ownPlanName)
	wantVerdict(t, m.recheck(sized("other")), report.StatusPassed, "")

	// A plan has no trace of the files that it read.
	m.files["module/sizes.json"] += "\n"
	wantVerdict(t, m.recheck(union(sized("small"), map[string]any{"source": "module"})), report.StatusPassed, "")
}

func TestAPlanIsStaleOnceSomethingHasBeenApplied(t *testing.T) {
	m := newRealModule(t, `"small"`)
	m.deploy()
	m.begin("terraform_plan")
	m.ModuleOperation, m.Overrides = "terraform.plan", sized("huge")
	m.ownPlanOf("huge")
	wantVerdict(t, m.at(stageApplied), report.StatusFailed, ownPlanName)
	wantVerdict(t, m.reload(sized("huge")), report.StatusFailed, ownPlanName)

	wantVerdict(t, m.reload(sized("small")), report.StatusPassed, "")
	wantVerdict(t, m.recheck(sized("huge")), report.StatusPassed, "")
}

func TestMakePlanJudgesAChangeAndTouchesNothing(t *testing.T) {
	m := newRealModule(t, `"small"`)
	m.set("make_plan", true)
	m.set("fail_on_unknown", true)
	m.files["policies/destroy.rego"] = destroyPolicy
	m.deploy()
	before := m.contents()

	for name, test := range map[string]struct {
		inputs string
		want   report.Status
		text   string
	}{
		"a value that only a plan knows": {`{"variables": {"size": "huge"}}`, report.StatusFailed, "size huge"},
		"a replacement":                  {`{"variables": {"name": "second"}}`, report.StatusFailed, "destroys terraform_data.server"},
		"from the environment":           {`{"environment_variables": {"TF_VAR_name": "second"}}`, report.StatusFailed, "destroys"},
		"from a flag":                    {`{"flags_override": [{"replace": "terraform_data.server"}]}`, report.StatusFailed, "destroys"},
		"destroy_previous":               {`{"destroy_previous": true}`, report.StatusFailed, "destroys"},
		"a plan that fails":              {`{"variables": {"size": "absent"}}`, report.StatusError, "Invalid index"},
		"a state that the copy misses": {
			`{"backend": {"name": "local", "options": {"path": "../elsewhere"}}}`, report.StatusError, "make_plan",
		},
	} {
		inputs, _ := decoded(t, test.inputs).(map[string]any)
		got := m.reload(inputs)
		if got.Status != test.want || !strings.Contains(got.PlainText, test.text) || !strings.Contains(got.stop, "before it ran Terraform") {
			t.Errorf("%s: got %s%s", name, got.PlainText, got.stop)
		}
		wantDeployed(t, got, report.StatusPassed, "")
	}
	testkit.WantEqual(t, before, m.contents())

	// A replacement that was let through is no issue of what runs afterwards.
	m.set("waivers", decoded(t, `[{"rule": "main.deny_destroy", "reason": "agreed"}]`))
	wantVerdict(t, m.reload(map[string]any{"variables": map[string]any{"name": "second"}}), report.StatusPassed, madePlanName)
	m.set("waivers", nil)
	wantVerdict(t, m.recheck(nil), report.StatusPassed, madePlanName)
}

func TestMakePlanMasksWhatTerraformQuotesAndSparesDeniedCode(t *testing.T) {
	m := newRealModule(t, `"hunter2-hunter2"`)
	m.set("make_plan", true)
	m.set("sensitive_variables", []any{"size"})
	if got := m.finish(); got.Status != report.StatusError || strings.Contains(got.PlainText+got.log+got.stop, "hunter2") {
		t.Errorf("got %s", got.PlainText)
	}

	m.write("extra.tf", `resource "terraform_data" "extra" { input = "huge" }`)
	m.store(func(s *storedModule) { s.Executable = filepath.Join(m.folder, "absent") })
	wantVerdict(t, m.finish(), report.StatusFailed, "")
}

func TestMakePlanMasksASecretMemberOfAVariable(t *testing.T) {
	m := newRealModule(t, `{"password": "hunter2-hunter2"}`)
	m.write("main.tf", strings.Replace(lookupModule, "var.size", "var.size.password", 1))
	m.set("make_plan", true)
	got := m.finish()
	if !strings.Contains(got.PlainText, "var.size.password is") || strings.Contains(got.PlainText+got.log+got.stop, "hunter2") {
		t.Errorf("got %s", got.PlainText)
	}
}

// cloudModule takes its size from a state outside the Module, which the returned function changes.
func cloudModule(t *testing.T) (realModule, func(size string)) {
	m := newRealModule(t, `"small"`)
	state := filepath.Join(t.TempDir(), "cloud.json")
	m.write("main.tf", fmt.Sprintf(`variable "size" {}
variable "note" { default = "" }
data "terraform_remote_state" "cloud" {
  backend = "local"
  config  = { path = %q }
}
resource "terraform_data" "server" { input = data.terraform_remote_state.cloud.outputs.size }`, state))
	m.set("make_plan", true)
	return m, func(size string) {
		text := fmt.Sprintf(`{"version": 4, "serial": 1, "lineage": "x", "outputs": {"size": {"type": "string", "value": %q}}, "resources": []}`, size)
		if err := os.WriteFile(state, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEnforceNewComparesWithThePlanThatWasApplied(t *testing.T) {
	m, cloudGives := cloudModule(t)
	m.set("enforce", "new")
	cloudGives("small")
	m.deploy()
	cloudGives("huge")
	if got := m.reload(sized("small")); !strings.Contains(got.stop, "before it ran") {
		t.Errorf("the reload ends with %q:\n%s", got.stop, got.log)
	}
}

func TestAPlanThatWasNotAppliedSaysNothingOfWhatRuns(t *testing.T) {
	for _, planned := range []bool{true, false} {
		m, cloudGives := cloudModule(t)
		cloudGives("huge")
		m.set("make_plan", planned)
		m.lenient(m.deploy)
		m.set("make_plan", true)
		wantDeployed(t, m.recheck(nil), report.StatusFailed, "")
		cloudGives("small")
		m.plan()
		m.finish()
		m.carryOut(false)
		if got := m.recheck(nil); got.label == "passed" {
			t.Errorf("applied with a plan %v: huge runs, and the label is passed", planned)
		}
	}
}

func TestEnforceNewDoesNotPlanDeniedCode(t *testing.T) {
	m := newRealModule(t, `"small"`)
	m.set("make_plan", true)
	m.set("enforce", "new")
	m.write("extra.tf", `resource "terraform_data" "extra" { input = "huge" }`)
	wantVerdict(t, m.finish(), report.StatusFailed, "")
}

func TestADenialAfterThePlanHolds(t *testing.T) {
	for _, between := range []string{"", "recheck"} {
		for _, start := range []string{"apply", "state_pull"} {
			m := newRealModule(t, `"huge"`)
			m.Model.Nodes["module"].Operations[lifecycle+"configure"] = modelOperation{Function: terraformTasks + "plan"}
			m.Model.Nodes["module"].Operations[lifecycle+"start"] = modelOperation{Function: terraformTasks + start}
			m.begin("install")
			m.at(stagePreconfigure)
			m.ownPlanOf("huge")
			m.ran("module_1", lifecycle+"configure", "succeeded", nil)
			m.Instances[2].State = "configured"
			if m.at(stagePostconfigure).stop == "" {
				t.Fatal("the first install goes on")
			}
			if between != "" {
				t.Log(start, "label", m.recheck(nil).label)
			}
			m.begin("install")
			m.Instances[2].State = "initializing"
			if got := m.at(stagePostconfigure); got.stop == "" {
				t.Errorf("start is %s, %q between: the second install goes on:\n%s", start, between, got.log)
			}
		}
	}
}
