package gate

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/modulefolder"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

func TestAnInstallStopsOnlyIfNothingIsLeftDown(t *testing.T) {
	for _, test := range []struct {
		stage    stage
		workflow string
		// down is the instance that the execution has deleted.
		down  string
		stops bool
	}{
		{stagePreconfigure, "install", "", true},
		{stagePreconfigure, "scale", "", true},
		{stagePreconfigure, "custom", "", true},
		{stagePreconfigure, "heal", "", true},
		{stagePreconfigure, "update", "", true},
		{stagePreconfigure, "custom", "module_1", false},
		{stagePreconfigure, "heal", "module_1", false},
		{stagePreconfigure, "reinstall", "module_1", false},
		{stagePreconfigure, "update", "module_1", false},
		{stagePreconfigure, "reinstall", "dependent_1", false},
		{stagePreconfigure, "update", "removed_1", false},
		{stagePreconfigure, "reinstall", "other_1", true}, // It has started again.
		{stagePostconfigure, "install", "", true},
		{stagePostconfigure, "scale", "", false},
		{stagePostconfigure, "update", "", false},
		{stagePostconfigure, "heal", "module_1", false},
	} {
		for status, policy := range map[report.Status]string{report.StatusFailed: sizePolicy, report.StatusError: "not Rego"} {
			c := newConversation(t, `"huge"`)
			c.files["policies/size.rego"] = policy
			c.Instances = append(c.Instances, instance{ID: "dependent_1", Node: "other", State: "deleted"})
			c.begin(test.workflow)
			c.ran("dependent_1", lifecycle+"delete", "pending", nil)
			if test.down != "" {
				c.ran(test.down, lifecycle+"delete", "succeeded", nil)
			}
			if got := c.at(test.stage); got.Status != status || (got.stop != "") != test.stops {
				t.Errorf("%+v: want the status %s, got %s and %q", test, status, got.Status, got.stop)
			}
		}
	}
}

func TestAnInstallThatRestoresAComponentIsNotStopped(t *testing.T) {
	step := func(instance, operation, state string) task {
		return task{Instance: instance, Operation: lifecycle + operation, State: state}
	}
	waiting := step("component", "start", "started")
	for name, test := range map[string]struct {
		tasks []task
		stops bool
	}{
		"a first install":            {[]task{waiting}, true},
		"a reinstall":                {[]task{step("component", "delete", "succeeded"), waiting}, false},
		"another node is down":       {[]task{step("vm", "delete", "succeeded"), step("vm", "create", "pending"), waiting}, false},
		"another node is back again": {[]task{step("vm", "delete", "succeeded"), step("vm", "create", "succeeded"), waiting}, true},
	} {
		for _, execution := range []string{"middle", "top"} {
			c := newConversation(t, `"huge"`)
			c.parents.Waits = []wait{{"app", "middle", "parent", "install", "start"}, {"parent", "top", "root", "reinstall", "start"}}
			c.done[execution] = details{Tasks: test.tasks}
			if got := c.finish(); (got.stop != "") != test.stops {
				t.Errorf("%s in %s: ends with %q", name, execution, got.stop)
			}
		}
	}
}

func TestAModuleThatAppliesInStartIsStoppedUntilThen(t *testing.T) {
	c := newConversation(t, `"small"`)
	c.Model.Nodes["module"].Operations[lifecycle+"configure"] = modelOperation{Function: terraformTasks + "plan"}
	c.Model.Nodes["module"].Operations[lifecycle+"start"] = modelOperation{terraformTasks + "apply", sized("huge")}
	c.begin("scale")
	c.Instances[2].State = "configured"
	got := c.at(stagePostconfigure)
	if got.stop == "" || strings.Contains(got.stop, "already run") || got.Verdicts["module_1"].Kind != kindChange || got.label != "none" {
		t.Errorf("the scale ends with %q and the label %q:\n%s", got.stop, got.label, got.PlainText)
	}
}

func TestWithoutNewsOfTheDeploymentOnlyWhatIsSurelySafeStops(t *testing.T) {
	for _, test := range []struct {
		stage    stage
		workflow string
		stops    bool
	}{
		{stagePreconfigure, "install", true},
		{stagePreconfigure, "scale", true},
		{stagePreconfigure, "heal", false},
		{stagePreconfigure, "update", false},
		{stageCreate, "reinstall", false},
		{stageRestore, "heal", true},
		{stageProposed, "reload_terraform_template", true},
		{stageUpdate, "update", true},
		{stageRecheck, "check_terraform_policies", true},
	} {
		c := newConversation(t, `"small"`)
		c.Workflow, c.Model, c.Instances, c.Failure = test.workflow, nil, nil, &report.Diagnostic{Message: "no answer"}
		if got := c.at(test.stage); got.Status != report.StatusError || (got.stop != "") != test.stops {
			t.Errorf("%+v: got %s and %q", test, got.Status, got.stop)
		}
	}
}

func TestAHealOrReinstallIsRefusedOnlyForWhatDidNotRun(t *testing.T) {
	broken := func(c *conversation) { c.files["policies/size.rego"] = "not Rego" }
	mended := func(c *conversation) { c.reload(sized("small")) }
	for name, test := range map[string]struct {
		arrange []func(*conversation)
		stops   bool
	}{
		"never installed":                 {nil, true},
		"a violator runs":                 {[]func(*conversation){(*conversation).install}, false},
		"a violator runs, with no record": {[]func(*conversation){func(c *conversation) { c.Instances[2].State = "started" }}, false},
		"the policies are broken":         {[]func(*conversation){(*conversation).install, broken}, false},
		"a reload has mended it":          {[]func(*conversation){(*conversation).install, mended}, true},
		"other values run, broken policy": {[]func(*conversation){(*conversation).install, mended, broken}, true},
		"an earlier reinstall has failed": {[]func(*conversation){(*conversation).install, func(c *conversation) {
			c.begin("reinstall")
			c.Instances[2].State = "deleted"
		}}, false},
		"uninstalled": {[]func(*conversation){(*conversation).install, func(c *conversation) {
			c.begin("uninstall")
			c.Instances[2].State = "deleted"
		}}, true},
	} {
		for workflow, at := range map[string]stage{"heal": stageRestore, "install": stagePreconfigure} {
			c := newConversation(t, `"huge"`)
			c.Instances[2].State = "uninitialized"
			for _, step := range test.arrange {
				step(c)
			}
			if at == stagePreconfigure && c.Instances[2].started() {
				continue
			} else if at == stagePreconfigure {
				c.Instances[2].State = "created"
			}
			c.begin(workflow)
			if got := c.at(at); (got.stop != "") != test.stops {
				t.Errorf("%s: %s ends with %q\n%s", name, workflow, got.stop, got.log)
			}
		}
	}
}

func TestEnforceNewComparesInstanceByInstance(t *testing.T) {
	const module = `variable "size" {}
variable "names" { default = ["a"] }
variable "note" { default = "" }
resource "terraform_data" "server" {
  for_each = toset(var.names)
  input    = var.size
}`
	for _, test := range []struct {
		enforce, variables string
		recorded, stops    bool
	}{
		{"new", `{"note": "urgent"}`, true, false},
		{"new", `{"names": []}`, true, false},
		{"new", `{"names": ["a", "b"]}`, true, true},
		{"new", `{"names": ["b"]}`, true, true},
		{"new", `{"size": "vast"}`, true, true},
		{"new", `{"note": "urgent"}`, false, true},
		{"all", `{"note": "urgent"}`, true, true},
	} {
		for _, byUpdate := range []bool{false, true} {
			c := newConversation(t, `"huge"`)
			c.set("enforce", test.enforce)
			c.files["module/main.tf"] = module
			if err := os.WriteFile(filepath.Join(c.Stored["module_1"].Folder, "main.tf"), []byte(module), 0o600); err != nil {
				t.Fatal(err)
			}
			if c.Instances[2].State = "started"; test.recorded {
				c.install()
			}
			change := map[string]any{"variables": decoded(t, test.variables)}
			var got result
			if byUpdate {
				c.plan().Nodes["module"].Properties["resource_config"] = overlayValues(configOf(c.Model), change)
				if got = c.finish(); got.stop == "" {
					got = c.carryOut(true)
				}
			} else {
				got = c.reload(change)
			}
			if (got.stop != "") != test.stops || strings.Contains(got.stop, "already run") {
				t.Errorf("%+v, by update %v: ends with %q", test, byUpdate, got.stop)
			}
		}
	}
}

func TestOnlyOperationsThatTakeValuesAreChecked(t *testing.T) {
	for operation, stops := range map[string]bool{
		reloadOperation: true, lifecycle + "configure": true, "terraform.plan": true, "terraform.pull": false, lifecycle + "delete": false,
	} {
		c := newConversation(t, `"small"`)
		c.install()
		c.begin("execute_operation")
		c.ModuleOperation, c.Overrides = operation, union(sized("huge"), map[string]any{"policies": []any{"absent"}})
		if got := c.at(stageProposed); strings.Contains(got.stop, "deny_size") != stops {
			t.Errorf("%s ends with %q", operation, got.stop)
		}
	}
}

func TestRequiredPoliciesStandApartFromTheBlueprint(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, strings.Replace(sizePolicy, `"small"`, `input.parameters.allowed`, 1))
	}))
	defer server.Close()
	required := fmt.Sprintf("policies: [%s/size.rego]\nparameters: {allowed: small}\n", server.URL)
	for _, test := range []struct {
		secret, properties string
		want               report.Status
	}{
		{required, `{"fail_on": "never"}`, report.StatusFailed},
		{required, `{"rules": {"severities": {"deny_size": "notice"}}}`, report.StatusFailed},
		{required, `{"waivers": [{"rule": "deny_size", "reason": "mine"}]}`, report.StatusFailed},
		{required, `{"fail_on": "never", "parameters": {"allowed": "huge"}}`, report.StatusFailed},
		{required + "fail_on: never", `{"fail_on": "never"}`, report.StatusPassed},
		{required + "fail_on: never", `{}`, report.StatusFailed},
		{" \n", `{}`, report.StatusError},
		{"{}", `{}`, report.StatusError},
		{"policies: [", `{}`, report.StatusError},
		{"builtin:baseline", `{}`, report.StatusError},
		{required + "rule: {}", `{}`, report.StatusError},
		{"policies: [policies]", `{}`, report.StatusError},
	} {
		c := newConversation(t, `"huge"`)
		c.online, c.Required = true, &test.secret
		for name, value := range decoded(t, test.properties).(map[string]any) {
			c.set(name, value)
		}
		// Nothing listens there, so the check would be an error if the blueprint's proxy were used.
		configOf(c.Model)["environment_variables"] = map[string]any{"HTTP_PROXY": "http://127.0.0.1:1"}
		got := c.finish()
		if got.Status != test.want || test.want == report.StatusError && !strings.Contains(got.stop, requiredSecret) {
			t.Errorf("%+v: got %s%s", test, got.PlainText, got.stop)
		}
	}
}

func TestTheModulesProxyServesTheFetch(t *testing.T) {
	var asked string
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = r.URL.String()
		fmt.Fprint(w, `{"resource": {"terraform_data": {"a": {"input": "huge"}}}}`)
	}))
	defer proxy.Close()
	c := newConversation(t, `"small"`)
	c.install()
	c.online = true
	const source = "http://modules.invalid/extra.tf.json"
	got := c.reload(map[string]any{"source": source, "environment_variables": map[string]any{"http_proxy": proxy.URL}})
	if asked != source || got.Status != report.StatusFailed {
		t.Errorf("the proxy was asked for %q, and the check gives %s", asked, got.PlainText)
	}
}

func TestWhoeverWouldAnswerAFailureWithAReinstallIsCancelledFirst(t *testing.T) {
	waiting := func(workflow, operation string) parents {
		return parents{Waits: []wait{{"app", "outer", "parent", workflow, lifecycle + operation}, {"else", "x", "y", "update", "update"}}}
	}
	retrying := func(p parents) parents { p.SubgraphRetries = true; return p }
	for name, test := range map[string]struct {
		stage     stage
		workflow  string
		parents   parents
		transient bool
		retry     int
		want      []verb
	}{
		"alone":             {stageUpdate, "update", parents{}, false, 0, []verb{doFail}},
		"parent's update":   {stageUpdate, "update", waiting("update", "update"), false, 0, []verb{doCancelParent, doFail}},
		"parent's heal":     {stageRestore, "heal", waiting("heal", "heal"), false, 0, []verb{doCancelParent, doFail}},
		"parent's install":  {stagePreconfigure, "install", waiting("install", "start"), false, 0, []verb{doReset, doFail}},
		"parent from afar":  {stageUpdate, "update", parents{HeldFromAfar: true}, false, 0, []verb{doCancel, doFail}},
		"subgraph retries":  {stagePreconfigure, "install", retrying(parents{}), false, 0, []verb{doReset, doCancel, doFail}},
		"retries, a reload": {stageProposed, "terraform_plan", retrying(parents{}), false, 0, []verb{doFail}},
		"retrying parent":   {stagePreconfigure, "install", retrying(waiting("install", "start")), false, 0, []verb{doReset, doCancelParent, doCancel, doFail}},
		"retrying scale":    {stagePreconfigure, "install", retrying(waiting("scale", "start")), false, 0, []verb{doReset, doCancel, doFail}},
		"network, at first": {stageUpdate, "update", waiting("update", "update"), true, 1, []verb{doRetry}},
		"network, for long": {stageUpdate, "update", waiting("update", "update"), true, 2, []verb{doCancelParent, doRetry}},
		"network, install":  {stagePreconfigure, "install", parents{}, true, 59, []verb{doRetry}},
		"network, last try": {stagePreconfigure, "install", parents{}, true, 60, []verb{doReset, doFail}},
	} {
		c := newConversation(t, `"huge"`)
		if test.stage == stageUpdate {
			c.plan()
		}
		if test.transient {
			c.Failure = &report.Diagnostic{Code: diag.Fetch, Message: "no route", Transient: true}
		}
		c.Workflow, c.parents, c.Retry = test.workflow, test.parents, test.retry
		t.Run(name, func(t *testing.T) { testkit.WantEqual(t, test.want, c.at(test.stage).did()) })
	}

	nested := parents{Waits: []wait{{"parent", "top", "root", "update", "update"}, {"app", "middle", "parent", "update", "update"}}}
	testkit.WantEqual(t, []string{"top", "middle"}, nested.reinstallers("app", true))
}

func TestOnlyAModuleThatSurelyHasNoResourcesIsReset(t *testing.T) {
	outside := testkit.WriteTree(t, map[string]string{modulefolder.StateFile: ""})
	unknown := map[string]any{"get_attribute": []any{"absent", "value"}}
	for name, test := range map[string]struct {
		file, content string
		environment   map[string]any
		resets        bool
	}{
		"installed child":      {file: ".terraform/modules/child/main.tf", resets: true},
		"empty state":          {file: modulefolder.StateFile, content: `{"resources": []}`, resets: true},
		"state":                {file: modulefolder.StateFile, content: `{"resources": [{}]}`},
		"state being written":  {file: modulefolder.StateFile},
		"backend":              {file: ".terraform/" + modulefolder.StateFile},
		"unused data folder":   {file: ".tfdata/" + modulefolder.StateFile, environment: map[string]any{"TF_DATA_DIR": "unused"}, resets: true},
		"relative data folder": {file: ".tfdata/" + modulefolder.StateFile, environment: map[string]any{"TF_DATA_DIR": ".tfdata"}},
		"absolute data folder": {file: "own.tfvars", environment: map[string]any{"TF_DATA_DIR": outside}},
		"unknown data folder":  {file: "own.tfvars", environment: map[string]any{"TF_DATA_DIR": unknown}},
		"unknown environment":  {file: "own.tfvars", environment: unknown},
	} {
		c := newConversation(t, `"huge"`)
		configOf(c.Model)["environment_variables"] = test.environment
		storage := filepath.Join(testkit.WriteTree(t, map[string]string{"m/main.tf": sizeModule, "m/child/main.tf": "", "m/" + test.file: test.content}), "m")
		c.Stored["module_1"] = storedModule{Folder: storage}
		var want, got []action
		if files := []string{filepath.Join(storage, "child/main.tf"), filepath.Join(storage, "main.tf")}; test.resets {
			want = []action{{Do: doReset, Instance: "module_1", State: "uninitialized", Files: files}}
		}
		for _, a := range c.finish().actions {
			if a.Do == doReset {
				got = append(got, a)
			}
		}
		t.Run(name, func(t *testing.T) { testkit.WantEqual(t, want, got) })
	}
}

func TestAnUpdateDropsWhatAModuleThatIsNotInstalledHasStored(t *testing.T) {
	c := newConversation(t, `"small"`)
	c.begin("update")
	c.Instances[2].State = "uninitialized"
	c.store(func(s *storedModule) { s.Config = sized("huge") })
	testkit.WantEqual(t, []verb{doReset}, c.at(stageApplied).did())
}

func TestAHealThatCannotBeCheckedIsRefusedUnlessItsValuesRan(t *testing.T) {
	for name, arrange := range map[string]func(*conversation){
		"other values run": func(c *conversation) { c.install(); c.reload(sized("small")) },
		"denied install":   func(c *conversation) { c.Model, c.Instances = nil, nil },
	} {
		for _, transient := range []bool{true, false} {
			c := newConversation(t, `"huge"`)
			arrange(c)
			c.begin("heal")
			c.Failure = &report.Diagnostic{Code: diag.Fetch, Message: "no route", Transient: transient}
			if got := c.at(stageRestore); got.stop == "" {
				t.Errorf("%s, transient %v: %s", name, transient, got.log)
			}
		}
	}
}

func TestAFailureToListParentsStopsNoRestore(t *testing.T) {
	c := newConversation(t, `"huge"`)
	c.begin("heal")
	c.Failure = &report.Diagnostic{Message: "500 from parents()"}
	if answer := c.Answer(t.Context(), scan.Host{}); answer.Needs != nil {
		t.Errorf("after a failure it still needs %+v", answer.Needs)
	}
}

func TestNoSettingOfTheBlueprintSwitchesOffRequiredPolicies(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(sizePolicy)) }))
	defer server.Close()
	required := fmt.Sprintf("policies: [%s/size.rego]\n", server.URL)
	for _, properties := range []string{
		`{"sensitive_variables": ["size"]}`, `{"engine": "opentofu"}`, `{"limits": {"published_issues": 1}}`, `{"offline": true}`,
	} {
		c := newConversation(t, `"huge"`)
		c.online, c.Required = true, &required
		c.set("fail_on", "never")
		c.store(func(s *storedModule) {
			s.Folder = filepath.Join(testkit.WriteTree(t, map[string]string{"m/main.tf": sizeModule, "m/main.tofu": `variable "size" {}`}), "m")
		})
		for name, value := range decoded(t, properties).(map[string]any) {
			c.set(name, value)
		}
		if got := c.finish(); got.stop == "" {
			t.Errorf("%s: %s", properties, got.PlainText)
		}
	}
}

func TestAnInstallAfterARollbackIsANewOne(t *testing.T) {
	c := newConversation(t, `"huge"`)
	c.install()
	c.begin("rollback")
	c.done[c.Execution] = details{Parameters: map[string]any{"full_rollback": true}}
	c.begin("install")
	c.Instances[2].State = "created"
	if got := c.at(stagePreconfigure); got.stop == "" {
		t.Error(got.log)
	}
}

func TestAHealOfDoubtfulValues(t *testing.T) {
	c := newConversation(t, `"huge"`)
	c.Instances[2].State = "started"
	c.begin("install")
	c.ran("module_1", lifecycle+"configure", "succeeded", nil)
	c.begin("update")
	c.store(func(s *storedModule) { s.Config, s.Drifted = configOf(c.Model), true })
	c.begin("heal")
	if got := c.at(stageRestore); got.stop == "" {
		t.Error(got.log)
	}
}
