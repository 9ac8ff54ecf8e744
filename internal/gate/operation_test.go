package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplugin"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

func TestUpdateIsRefusedWholeForADeniedModuleThatItAdds(t *testing.T) {
	for config, stops := range map[string]bool{
		`{"source": "module", "variables": {"size": "huge"}}`:  true,
		`{"source": "module", "variables": {"size": "small"}}`: false,
		// These are left to the Module's own turn.
		`{"source": "missing", "variables": {"size": "huge"}}`:                                         false,
		`{"source": "module", "variables": {"size": "huge", "ip": {"get_attribute": ["SELF", "ip"]}}}`: false,
	} {
		c := newConversation(t, `"small"`)
		planned := c.plan()
		added := planned.Nodes["module"]
		added.Properties = map[string]any{"resource_config": decoded(t, config)}
		planned.Nodes["added"] = added
		answer := c.finish()
		if stop := answer.stop; (stop != "") != stops || (answer.Verdicts["added"] != nil) != stops {
			t.Errorf("with %s, the update ends with %q and leaves %v", config, stop, sortedKeys(answer.Verdicts))
		}
	}
}

func TestModuleMustPassWithAndWithoutTheVariablesOfItsFlags(t *testing.T) {
	for _, test := range []struct {
		environment, flag string
		status            report.Status
		notes             int
	}{
		{"small", "small", report.StatusPassed, 0},
		{"small", "huge", report.StatusFailed, 0},
		{"huge", "small", report.StatusFailed, 1},
	} {
		c := newConversation(t, "null")
		config := configOf(c.Model)
		delete(config, "variables")
		config["environment_variables"] = map[string]any{"TF_VAR_size": test.environment}
		config["flags_override"] = []any{map[string]any{"var": "size=" + test.flag}}
		if answer := c.finish(); answer.Status != test.status || len(answer.Notes) != test.notes {
			t.Errorf("%+v: got %s", test, answer.PlainText)
		}
	}
}

// The check is offline, so a fetch ends it in an error, and the installed copy in a denial.
func TestInstalledModulesCountUnlessInitWillReplaceThem(t *testing.T) {
	const call = `module "child" { source = "git::https://example.com/child.git" }`
	for _, test := range []struct {
		stage    stage
		upgrades bool
		want     report.Status
	}{
		{stagePreconfigure, false, report.StatusFailed},
		{stageProposed, false, report.StatusFailed},
		{stagePreconfigure, true, report.StatusError},
		{stageProposed, true, report.StatusError},
		{stagePostconfigure, true, report.StatusFailed},
		{stageApplied, true, report.StatusFailed},
	} {
		c := newConversation(t, `"small"`)
		storage := testkit.WriteTree(t, map[string]string{
			"main.tf": call, ".terraform/modules/child/main.tf": `resource "terraform_data" "a" { input = "huge" }`,
			".terraform/modules/modules.json": `{"Modules": [
				{"Key": "child", "Source": "git::https://example.com/child.git", "Dir": ".terraform/modules/child"}]}`,
		})
		c.ModuleOperation = map[stage]string{stageProposed: reloadOperation, stageApplied: reloadOperation}[test.stage]
		c.Stage, c.Stored["module_1"], c.files["module/main.tf"] = test.stage, storedModule{Folder: storage}, call
		c.Model.Nodes["module"].Properties["provider_upgrade"] = test.upgrades
		if answer := c.finish(); answer.Status != test.want {
			t.Errorf("%+v: got %s", test, answer.PlainText)
		}
	}
}

func TestOperationReadsTheFilesOfTheEngineThatTheModuleRuns(t *testing.T) {
	for _, test := range []struct {
		executable, engine string
		want               report.Status
	}{
		{"/opt/tofu/terraform", "", report.StatusPassed},
		{"/usr/bin/tofu", "", report.StatusFailed},
		{"/usr/bin/tofu", "terraform", report.StatusPassed},
		{"/usr/bin/terraform", "opentofu", report.StatusFailed},
	} {
		c := newConversation(t, `"small"`)
		c.Stored["module_1"] = storedModule{Folder: testkit.WriteTree(t, map[string]string{
			"main.tf": sizeModule, "extra.tofu": `resource "terraform_data" "extra" { input = "huge" }`,
		})}
		c.edit("module", func(n *modelNode) {
			n.Relationships = append(n.Relationships, relationship{Target: "other", Types: []string{tfplugin.RunOnHost}})
		})
		c.Model.Nodes["other"].Properties["terraform_config"] = map[string]any{"executable_path": test.executable}
		c.Model.Nodes["policy"].Properties["engine"] = test.engine
		if answer := c.finish(); answer.Status != test.want {
			t.Errorf("%+v: got %s", test, answer.PlainText)
		}
	}
}

func TestReloadIgnoresThePathWithinTheSource(t *testing.T) {
	for task, want := range map[string]report.Status{"plan": report.StatusPassed, "reload_template": report.StatusFailed} {
		c := newConversation(t, `"small"`)
		c.Stage, c.ModuleOperation = stageProposed, "any"
		c.files["module/sub/main.tf"] = sizeModule
		c.files["module/extra.tf"] = `resource "terraform_data" "extra" { input = "huge" }`
		configOf(c.Model)["source"] = map[string]any{"location": "module", "source_path": "sub"}
		c.edit(
			"module",
			func(n *modelNode) { n.Operations = map[string]modelOperation{"any": {Function: terraformTasks + task}} },
		)
		if answer := c.finish(); answer.Status != want {
			t.Errorf("%s: got %s", task, answer.PlainText)
		}
	}
}

func TestWiringThatSkipsTheCheckIsRefused(t *testing.T) {
	for fix, arrange := range map[string]func(*conversation){
		"apply it in configure": func(c *conversation) {
			c.edit("module", func(n *modelNode) {
				n.Operations = map[string]modelOperation{lifecycle + "create": {Function: terraformTasks + "apply"}}
			})
		},
		"with no namespace": func(c *conversation) {
			c.Model.Workflows = map[string]string{"infra--update": "cloudify_tfpolicy.workflows.update"}
		},
	} {
		c := newConversation(t, `"small"`)
		c.Stage, c.Modules = stageCreate, nil
		arrange(c)
		if stop := c.finish().stop; !strings.Contains(stop, fix) {
			t.Errorf("want %q in %q", fix, stop)
		}
	}
}

func TestUpdateIsNotRefusedForTheOldResultsOfAModule(t *testing.T) {
	const plan = `{"get_attribute":["other","plan"]}`
	for nodeType, stops := range map[string]bool{tfplugin.ModuleType: false, "cloudify.nodes.Root": true} {
		c := newConversation(t, `"small"`)
		c.answers, c.files["own/main.tf"] = map[string]any{plan: "old"}, `resource "terraform_data" "a" { input = "huge" }`
		c.edit("other", func(n *modelNode) { n.Types = []string{nodeType} })
		c.edit("policy", func(n *modelNode) {
			n.Relationships = []relationship{{Target: "other"}}
			n.Properties["resource_config"] = map[string]any{"source": "own"}
			n.Properties["parameters"] = map[string]any{"plan": decoded(t, plan)}
		})
		c.plan()
		if stop := c.finish().stop; (stop != "") != stops {
			t.Errorf("after a %s, the update ends with %q", nodeType, stop)
		}
	}
}

func TestOperationMasksSecretsHoweverTheyArrive(t *testing.T) {
	const secret, call = "correct-horse", `{"get_secret":"s"}`
	const part = `{"string_split":[{"get_secret":"login"},":",1]}`
	for name, arrange := range map[string]func(*testing.T) *conversation{
		"directly": func(t *testing.T) *conversation { return newConversation(t, call) },
		"within a call": func(t *testing.T) *conversation {
			return newConversation(t, `{"concat": ["x", `+call+`]}`)
		},
		"through a node":   func(t *testing.T) *conversation { return newConversation(t, `{"get_attribute": ["other", "key"]}`) },
		"through an input": func(t *testing.T) *conversation { return newConversation(t, `{"get_input": "token"}`) },
		"through a Module's results": func(t *testing.T) *conversation {
			c := newConversation(t, `{"get_attribute": ["other", "plan"]}`)
			c.Model.Nodes["other"].Properties["resource_config"] = map[string]any{"variables": []any{decoded(t, call)}}
			return c
		},
		"as a part of one": func(t *testing.T) *conversation { return newConversation(t, part) },
		"as stored text": func(t *testing.T) *conversation {
			c := newConversation(t, `"small"`)
			stored := c.Stored["module_1"]
			stored.Config = map[string]any{"variables": map[string]any{"size": `{"get_secret": "s"}`}}
			c.Stored["module_1"] = stored
			return c
		},
		"as text written by hand": func(t *testing.T) *conversation { return newConversation(t, `"{ \"get_secret\" : \"s\" }"`) },
		"stored before the secret changed": func(t *testing.T) *conversation {
			c := newConversation(t, `{"concat": ["x", {"get_secret": "old"}]}`)
			stored := c.Stored["module_1"]
			stored.Config = map[string]any{"variables": map[string]any{"size": "x" + secret}}
			c.Stored["module_1"] = stored
			return c
		},
		"in place of one": func(t *testing.T) *conversation {
			c := newConversation(t, `{"get_secret": "old"}`)
			c.Stage, c.Overrides = stageRecheck, map[string]any{"variables": map[string]any{"size": secret}}
			return c
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := arrange(t)
			c.answers = map[string]any{
				call: secret, `{"concat":["x",` + call + `]}`: "x" + secret, `{"get_attribute":["other","key"]}`: secret,
				`{"get_input":"token"}`: secret, `{"get_secret":"old"}`: "old-secret",
				`{"concat":["x",{"get_secret":"old"}]}`: "xold-secret", `{"get_attribute":["other","plan"]}`: secret,
				`{"get_secret":"login"}`: "admin:" + secret, part: secret,
			}
			answer := c.finish()
			if text, _ := json.Marshal(answer.actions); answer.Summary.Errors != 1 || bytes.Contains(text, []byte(secret)) {
				t.Errorf("want one issue and no secret in %s", text)
			}
		})
	}
}

func TestOperationMasksTheKeysOfASecretMapping(t *testing.T) {
	const call = `{"get_secret":"s"}`
	c := newConversation(t, call)
	c.answers = map[string]any{call: map[string]any{"acme-7731": "x"}}
	c.Stored["module_1"] = storedModule{Folder: testkit.WriteTree(t, map[string]string{"main.tf": `variable "size" {}
resource "terraform_data" "server" {
  for_each = var.size
  input    = "huge"
}`})}
	answer := c.finish()
	if text, _ := json.Marshal(answer.actions); answer.Summary.Errors != 1 || bytes.Contains(text, []byte("acme-7731")) {
		t.Errorf("want one issue and no key in %s", text)
	}
}

func TestOperationTellsUnknownFromNull(t *testing.T) {
	const attribute = `{"get_attribute":["other","ip"]}`
	for _, test := range []struct {
		size, state string
		unknowns    int
	}{
		{attribute, "started", 0},
		{attribute, "uninitialized", 1},
		{`{"concat": ["ip ", ` + attribute + `]}`, "creating", 1},
		{`{"get_attribute": ["to_be_added", "ip"]}`, "started", 1},
	} {
		c := newConversation(t, test.size)
		c.Instances[1].State, c.answers = test.state, map[string]any{attribute: nil}
		if answer := c.finish(); answer.Summary.Unknowns != test.unknowns || answer.Status == report.StatusError {
			t.Errorf("%+v: got %s", test, answer.PlainText)
		}
	}
}

func TestUpdateIsJudgedByWhatItWouldMake(t *testing.T) {
	c := newConversation(t, `{"get_attribute": ["other", "size"]}`)
	c.answers = map[string]any{`{"get_attribute":["other","size"]}`: "small"}
	c.plan().Nodes["other"].Properties["size"] = "huge"
	if stop := c.finish().stop; !strings.Contains(stop, "deny_size") {
		t.Errorf("a changed property of another node gives %q", stop)
	}

	c = newConversation(t, `{"get_secret": "deleted"}`)
	c.Unevaluated = map[string]string{`module_1 {"get_secret":"deleted"}`: "there is no such secret"}
	configOf(c.plan())["variables"] = map[string]any{"size": "small"}
	if got := c.finish(); got.stop != "" || got.Deployed.Status != report.StatusError {
		t.Errorf("dropping a secret that is gone gives %q and %s", got.stop, got.PlainText)
	}

	c = newConversation(t, `"huge"`)
	delete(c.plan().Nodes, "policy")
	if stop := c.finish().stop; stop != "" {
		t.Errorf("removing the Policy gives %q", stop)
	}

	c = newConversation(t, `"small"`)
	c.plan().Workflows["update"] = "cloudify.plugins.workflows.update"
	if stop := c.finish().stop; !strings.Contains(stop, "types.yaml") {
		t.Errorf("old types give %q", stop)
	}
}

func TestOperationSeesTheInputsOfTheTerraformPluginsOperations(t *testing.T) {
	for _, name := range []string{"", "terraform.reload"} {
		c := newConversation(t, `"small"`)
		declared := modelOperation{"cloudify_tf.tasks.any", map[string]any{"variables": map[string]any{"size": "huge"}}}
		c.edit("module", func(n *modelNode) {
			n.Operations = map[string]modelOperation{lifecycle + "configure": declared, "terraform.reload": declared}
		})
		if c.ModuleOperation = name; name != "" {
			c.Stage = stageProposed
		}
		if answer := c.finish(); answer.Status != report.StatusFailed {
			t.Errorf("%q: got %s", name, answer.PlainText)
		}
	}
}

func TestOperationKeepsExactTotalsAndDropsOnlyRemovedModules(t *testing.T) {
	c := newConversation(t, `"huge"`)
	c.Model.Nodes["policy"].Properties["limits"] = map[string]any{"issues": 1}
	c.files["policies/more.rego"] = strings.ReplaceAll(sizePolicy, "deny_size", "deny_more")
	c.finish()
	c.Published["policy_1"].Verdicts["removed_1"] = c.Published["policy_1"].Verdicts["module_1"]

	second := c.Instances[2]
	second.ID = "module_2"
	c.Instances, c.Modules = append(c.Instances, second), []string{second.ID}
	answer := c.finish()
	if ids := sortedKeys(
		answer.Verdicts,
	); !slices.Equal(ids, []string{"module_1", "module_2"}) || answer.Summary.Errors != 4 ||
		len(answer.Issues) != 1 {
		t.Errorf("got the verdicts %v, %+v and %d issues", ids, answer.Summary, len(answer.Issues))
	}
}

// The terraform plugin links .terraform to the folder of the node that installed Terraform.
func TestOperationChecksAFolderWhoseTerraformFolderIsALink(t *testing.T) {
	for _, at := range []stage{stagePreconfigure, stageProposed} {
		c := newConversation(t, `"small"`)
		c.Stage = at
		if err := os.Symlink(t.TempDir(), filepath.Join(c.Stored["module_1"].Folder, ".terraform")); err != nil {
			t.Fatal(err)
		}
		if answer := c.finish(); answer.Status != report.StatusPassed {
			t.Errorf("%s: got %s", at, answer.PlainText)
		}
	}
}

func FuzzOperation(f *testing.F) {
	f.Add(sampleOperation)
	f.Add(
		strings.Replace(
			sampleOperation,
			`"variables": {}`,
			`"variables": {"a": {"concat": [{"get_attribute": ["SELF", "b", 0]}]}}`,
			1,
		),
	)
	f.Add(`{"stage": "update", "failure": {"message": "x"}, 
"published": {"": {"verdicts": {"a": null, "b": {"status": "failed", "issues": [{}]}}}}}`)
	f.Fuzz(func(t *testing.T, request string) {
		op, err := ReadOperation(strings.NewReader(request))
		if err != nil {
			return
		}
		// A failure takes the place of the checks, so no path or address of the fuzzer's is used.
		op.Failure, op.Checked, op.Stored = &report.Diagnostic{Message: "failure"}, nil, nil
		answer := op.Answer(t.Context(), scan.Host{Offline: true})
		if _, err := json.Marshal(answer); err != nil {
			t.Error(err)
		}
		for id, o := range answer.Checked.Outcomes {
			if o.Verdict.Status != report.StatusError {
				t.Errorf("a failure gives %s the status %q", id, o.Verdict.Status)
			}
		}
	})
}

// Each Module runs and has a record, as in check_terraform_policies on a deployment.
func BenchmarkOperation(b *testing.B) {
	for _, modules := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(modules, " modules"), func(b *testing.B) {
			c := newConversation(b, `"huge"`)
			c.Instances[2].State = "started"
			for n := 2; n <= modules; n++ {
				added := c.Instances[2]
				added.ID = fmt.Sprint("module_", n)
				c.Instances, c.Stored[added.ID] = append(c.Instances, added), c.Stored["module_1"]
			}
			c.recheck(nil)
			c.Checked = nil
			for b.Loop() {
				c.Answer(b.Context(), scan.Host{Offline: true})
			}
		})
	}
}
