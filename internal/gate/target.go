package gate

import (
	"fmt"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/modulefolder"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// target is what an operation checks of one guarded instance or, under the Policy's ID, of the Policy's own module.
type target struct {
	instance
	// proposed is the module as the operation or workflow leaves it. It is nil if only what runs is checked.
	proposed *module
	kind     kind
	// storage is where the Module has unpacked its source, if it has.
	storage string
	// executable is the Module's Terraform, if that is known yet.
	executable string
	// applied is what Terraform was last given, or nil. Unless running is true, that has been taken down since.
	applied *record
	running bool
	// searched is true if later executions were found not to have applied anything, which the record then remembers.
	searched bool
	// records is whether proposed has been applied, or is about to be, and so becomes the record.
	records bool
	// added is true for a Module that an update is about to add. It gets its own turn, so only a denial counts now.
	added bool
}

// moduleTarget returns nil for a guarded instance that this operation leaves alone.
func (g *gate) moduleTarget(i instance) *target {
	operation := g.coming.model.Nodes[i.Node].Operations[g.ModuleOperation]
	named := slices.Contains(g.Modules, i.ID) && (g.ModuleOperation == "" || operation.takesValues(g.ModuleOperation))
	all := g.Modules == nil && (g.Stage == stageRecheck || g.Stage == stageApplied || i.started())
	// The label covers every Module that runs, so one that has no verdict yet gets it at the first chance.
	unjudged := i.started() && g.earlier.Deployed.Verdicts[i.ID] == nil && g.Failure == nil
	if !named && !all && !unjudged {
		return nil
	}
	t := &target{instance: i, kind: kindDeployed}
	if folder := g.stored(i.ID).Folder; modulefolder.Exists(folder) {
		t.storage = folder
	}
	t.executable = g.executableOf(i)
	g.recall(t)
	if named || all {
		g.propose(t, operation)
	}
	return t
}

// propose gives a target the module that this stage judges, beside the one that runs.
func (g *gate) propose(t *target, operation modelOperation) {
	m := &module{values: g.current(t.instance), folder: t.storage}
	t.kind = kindChange
	switch g.Stage {
	case stageCreate:
		t.kind = kindDeployed
		return
	case stagePreconfigure:
		// An install that is resumed does not unpack again, though its source may have been mended since.
		earlier := g.earlier.Verdicts[t.ID]
		m.download = t.State != "created" && earlier != nil && earlier.Status != report.StatusPassed
	case stagePostconfigure:
		if t.kind, t.records = kindDeployed, g.hasJustConfigured(t); !t.records {
			return
		}
	case stageProposed:
		m.values, m.download = g.through(m.values, g.present, t.instance, operation, g.Overrides), true
		g.requireInstalled(t, operation)
	case stageApplied:
		if g.ModuleOperation == "" {
			t.kind = kindDeployed
			return
		}
		m.values = g.through(m.values, g.present, t.instance, operation, g.Overrides).afterOperation(operation)
		if t.records = operation.deploys(g.ModuleOperation); t.records {
			t.kind = kindDeployed
		}
	case stageUpdate:
		update := g.coming.model.Nodes[t.Node].Operations[lifecycle+"update"]
		m.values, m.download = g.through(g.declared(g.coming, t.instance), g.coming, t.instance, update, nil), true
	case stageRestore:
		// The Module's delete drops what it has stored.
		if m.download = true; t.present() {
			m.values = g.declared(g.present, t.instance)
		}
	case stageRecheck:
		if !g.isTrial() && t.running {
			t.kind = kindDeployed
			return
		}
		g.try(t, m)
	}
	m.download = m.download || m.folder == ""
	t.proposed = m
}

// try lays the parameters of check_terraform_policies over what runs or, if nothing does, over what install would apply.
func (g *gate) try(t *target, m *module) {
	if t.running {
		*m = *t.ofRecord(t.applied)
	}
	overrides := g.present.mapping(t.instance, g.Overrides)
	g.secrets.inherit(m.Config, overrides)
	m.Overrides = overlayValues(m.Overrides, overrides)
	m.download = m.download || !t.present() || !isEmpty(overrides["source"])
	if g.isTrial() {
		t.kind = kindTrial
	}
}

// overlayValues returns the parameters of below with those of above, whose variables replace those of the same name.
func overlayValues(below, above map[string]any) map[string]any {
	joined := map[string]any{}
	for _, layer := range []map[string]any{below, above} {
		for name, value := range layer {
			earlier, _ := joined[name].(map[string]any)
			if later, is := value.(map[string]any); is && name != "source" {
				value = union(earlier, later)
			}
			if !isEmpty(value) {
				joined[name] = value
			}
		}
	}
	return joined
}

func (g *gate) isTrial() bool {
	return g.Stage == stageRecheck && len(overlayValues(nil, g.Overrides)) > 0
}

// afterOperation returns the values without the source, which the Module has unpacked and stored by now.
func (v values) afterOperation(operation modelOperation) values {
	if v.Overrides = without(v.Overrides, "source"); operation.isTask("infracost") {
		delete(v.Overrides, "source_path") // That operation ignores it.
	}
	return v
}

// requireInstalled refuses to give resources to a Module that uninstall would skip, as it does after a denied install.
func (g *gate) requireInstalled(t *target, operation modelOperation) {
	givesResources := operation.isTask("reload_template", "import_resource", "terratag")
	if givesResources && !t.present() {
		g.miswired = append(g.miswired, fmt.Errorf("the Module %q is not installed, so uninstall would leave its resources "+
			"behind. Run install first; a deployment update can change its values", t.Node))
	}
}

// ownTarget returns the check of the Policy's own resource_config, which counts as deployed once the Policy is installed.
func (g *gate) ownTarget(repeatsModule bool) *target {
	t := &target{instance: g.self, kind: kindChange, proposed: g.ownModule(g.coming, g.Overrides)}
	switch installed := g.self.started() && !repeatsModule; {
	case g.Stage == stageUpdate || g.isTrial():
		if t.running = installed; installed {
			t.applied = &record{Values: g.ownModule(g.present, nil).values, Basis: basisStored, ofPolicy: true}
		}
		if g.isTrial() {
			t.kind = kindTrial
		}
	case !g.keepsOwn || installed || g.Stage == stageCreate && !repeatsModule:
		t.kind = kindDeployed
	}
	return t
}
