package gate

import (
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/intrinsic"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplugin"
)

const (
	lifecycle       = "cloudify.interfaces.lifecycle."
	terraformTasks  = "cloudify_tf.tasks."
	reloadOperation = "terraform.reload"
)

// model is a deployment's plan, with the functions that need a manager still unevaluated.
type model struct {
	Blueprint string               `json:"blueprint"`
	Nodes     map[string]modelNode `json:"nodes"`
	Inputs    map[string]any       `json:"inputs"`
	// Workflows maps each name to its Python function.
	Workflows map[string]string `json:"workflows"`
}

type modelNode struct {
	Types         []string                  `json:"type_hierarchy"`
	Properties    map[string]any            `json:"properties"`
	Relationships []relationship            `json:"relationships"`
	Operations    map[string]modelOperation `json:"operations"`
}

type modelOperation struct {
	Function string         `json:"operation"`
	Inputs   map[string]any `json:"inputs"`
}

// isTerraform reports whether the terraform plugin's code receives the inputs.
func (o modelOperation) isTerraform() bool { return strings.HasPrefix(o.Function, "cloudify_tf.") }

// reloads reports whether the operation downloads the source anew, as a reload does.
func (o modelOperation) reloads(workflow string) bool {
	return o.isTask("reload_template", "update", "import_resource") || o.isTask("apply") && workflow == "update"
}

// applies reports whether the operation runs terraform apply.
func (o modelOperation) applies() bool {
	return o.isTask("apply", "reload_template", "update", "terratag")
}

// deploys reports whether the operation of that name decides what the Module runs. Beside an apply, that is whatever a
// blueprint has put in the place of one, such as a plan or a script.
func (o modelOperation) deploys(name string) bool {
	inPlace := slices.Contains([]string{lifecycle + "configure", lifecycle + "update", reloadOperation}, name)
	return o.applies() || inPlace && o.Function != ""
}

// takesValues reports whether the operation of that name gives Terraform a source or variables that a caller may choose.
func (o modelOperation) takesValues(name string) bool {
	return o.deploys(name) || o.isTask("plan", "import_resource", "infracost")
}

// appliesInStart is true for a Module that plans in configure, say, so that its apply comes after postconfigure.
func (n modelNode) appliesInStart() bool {
	return n.Operations[lifecycle+"start"].applies() && !n.Operations[lifecycle+"configure"].applies()
}

// installingOperation names the operation whose inputs reach Terraform in an install.
func (n modelNode) installingOperation() string {
	if n.appliesInStart() {
		return lifecycle + "start"
	}
	return lifecycle + "configure"
}

func (o modelOperation) isTask(names ...string) bool {
	task, is := strings.CutPrefix(o.Function, terraformTasks)
	return is && slices.Contains(names, task)
}

// relationship belongs to a node, whose Target is a node, or to an instance, whose Target is an instance of TargetNode.
type relationship struct {
	Target     string   `json:"target_id"`
	TargetNode string   `json:"target_name"`
	Types      []string `json:"type_hierarchy"`
}

type instance struct {
	ID            string         `json:"id"`
	Node          string         `json:"node_id"`
	State         string         `json:"state"`
	Relationships []relationship `json:"relationships"`
}

type storedModule struct {
	// Config outranks the node's resource_config, except in a deployment update.
	Config     map[string]any `json:"resource_config"`
	Folder     string         `json:"storage_path"`
	Upgrades   any            `json:"provider_upgrade"`
	Executable string         `json:"executable_path"`
	StateFile  string         `json:"previous_tf_state_file"`
	Drifted    bool           `json:"is_drifted"`
	// WasApplied is whether the Module has the property resources, which a destroy leaves empty.
	WasApplied   bool `json:"was_applied"`
	HasResources bool `json:"has_resources"`
}

type label struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func hasID(id string) func(instance) bool {
	return func(i instance) bool { return i.ID == id }
}

func (i instance) started() bool { return i.State == "started" }

// present is whether the instance's install has begun, and has not been undone.
func (i instance) present() bool {
	return i.State != "" && i.State != "uninitialized" && i.State != "deleted"
}

func (r relationship) guards(policy string) bool {
	return r.Target == policy && slices.Contains(r.Types, tfplugin.GuardedBy)
}

func (n modelNode) isGuardedBy(policy string) bool {
	return slices.ContainsFunc(n.Relationships, func(r relationship) bool { return r.guards(policy) })
}

func (m *model) guardsAny(policy string) bool {
	for _, n := range m.Nodes {
		if n.isGuardedBy(policy) {
			return true
		}
	}
	return false
}

// judgesResults reports whether a Policy's parameters are attributes of a Module that it depends on. Before an update
// they are the old ones, and a bad verdict on them would refuse the update that mends it.
func (m *model) judgesResults(policy string) (judges bool) {
	intrinsic.Visit(m.Nodes[policy].Properties["parameters"], func(c intrinsic.Call) {
		node, _ := c.Reference(policy)
		related := slices.ContainsFunc(m.Nodes[policy].Relationships, func(r relationship) bool { return r.Target == node })
		judges = judges || c.ReadsAttribute() && related && slices.Contains(m.Nodes[node].Types, tfplugin.ModuleType)
	})
	return judges
}

// guardedBy returns the instances that a Policy instance guards, or will guard once the update has related them.
func (m *model) guardedBy(policy instance, instances []instance) (guarded []instance) {
	for _, module := range instances {
		ours := slices.ContainsFunc(module.Relationships, func(r relationship) bool { return r.Target == policy.ID })
		related := slices.ContainsFunc(module.Relationships, func(r relationship) bool { return r.TargetNode == policy.Node })
		if (ours || !related) && m.Nodes[module.Node].isGuardedBy(policy.Node) {
			guarded = append(guarded, module)
		}
	}
	return guarded
}
