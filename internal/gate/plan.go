package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/modulefolder"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplan"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// How verdicts name the plan that they used.
const (
	ownPlanName  = "the Module's plan"
	madePlanName = "the gate's plan"
)

// planFile holds a keptPlan: beside a record for the latest plan, and among a record's files for the one that was applied.
const planFile = ".terraform.plan.json"

// keptPlan is a plan with what it was made from. A plan alone does not show whether it is stale: it lacks locals,
// the files that functions read, and the environment.
type keptPlan struct {
	Name   string          `json:"name"`
	JSON   json.RawMessage `json:"plan"`
	Values values          `json:"values"`
	// Files is the digest of the module's folder, and Running whether the Module had resources to plan against.
	Files   string `json:"files"`
	Running bool   `json:"running"`
}

// hasJustPlanned reports whether the Module's runtime property plan was made in this execution, with the target's values.
func (g *gate) hasJustPlanned(t *target) bool {
	operations := g.Model.Nodes[t.Node].Operations
	switch {
	case t.ID == g.Policy || !g.Stage.followsTerraform():
		return false
	case g.Stage == stagePostconfigure:
		configure := operations[lifecycle+"configure"]
		if !configure.isTask("plan") || t.proposed == nil {
			return false
		}
		planned := t.proposed.values
		planned.Inputs = g.present.mapping(t.instance, configure.Inputs)
		return g.sameValues(planned, t.proposed.values)
	case g.ModuleOperation != "":
		return operations[g.ModuleOperation].isTask("plan") && t.proposed != nil
	default:
		r := t.applied
		return r != nil && r.unsaved && r.Execution == g.Execution && !r.Partial && !operations[lifecycle+"configure"].applies() &&
			operations[lifecycle+"update"].isTask("plan")
	}
}

// keepOwnPlan notes what the Module's plan was made from, while that is still known.
func (s *session) keepOwnPlan(t *target) error {
	plan := s.Plans[t.ID]
	if !s.hasJustPlanned(t) || !bytes.HasPrefix(plan, []byte("{")) {
		return nil
	}
	m := t.proposed
	if m == nil {
		m = t.ofRecord(t.applied)
	}
	return s.keepPlan(t, m, t.storage, t.recordFolder(s.Policy), &scan.Plan{Name: ownPlanName, JSON: plan})
}

// keepPlan keeps, in the folder into, the plan of a module whose files are in folder.
func (s *session) keepPlan(t *target, m *module, folder, into string, plan *scan.Plan) error {
	if t.storage == "" {
		return nil
	}
	files, err := modulefolder.Digest(folder, m.config().Parse(scan.Host{}).Module)
	if err != nil {
		return err
	}
	kept := keptPlan{Name: plan.Name, JSON: plan.JSON, Values: s.withoutCredentials(m.values), Files: files, Running: t.running}
	return writeJSON(filepath.Join(into, planFile), kept)
}

// planIn returns the plan that is kept in a folder, if it is of a module's values and of the files in another folder.
func (g *gate) planIn(kept string, m *module, folder string) *keptPlan {
	var plan keptPlan
	if readJSON(filepath.Join(kept, planFile), &plan) != nil || !g.sameValues(plan.Values, m.values) {
		return nil
	}
	if files, err := modulefolder.Digest(folder, m.config().Parse(scan.Host{}).Module); err != nil || files != plan.Files {
		return nil
	}
	return &plan
}

// retirePlan follows an apply, which makes the latest plan stale. If it is of what was applied, the record takes it.
func (g *gate) retirePlan(t *target, r *record, files string) error {
	folder := t.recordFolder(g.Policy)
	latest := filepath.Join(folder, planFile)
	if g.planIn(folder, &module{values: r.Values}, files) != nil {
		return os.Rename(latest, filepath.Join(files, planFile))
	}
	if err := os.Remove(latest); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// findPlan returns a kept plan of a module whose files are in folder, or nil.
func (s *session) findPlan(t *target, m *module, folder string) *scan.Plan {
	if t.storage == "" {
		return nil
	}
	var applied *keptPlan
	if m.record != nil && !m.record.unsaved {
		applied = s.planIn(m.record.Files, m, folder)
	}
	kept, isDeployed := s.planIn(t.recordFolder(s.Policy), m, folder), t.records
	switch {
	case m != t.proposed:
		// A later plan of the same values may have read other data, so it tells what runs only if it changes nothing.
		if isDeployed = true; applied != nil || kept != nil && s.appliesInInstall(t) && !tfplan.ChangesNothing(kept.JSON) {
			kept = applied
		}
	case kept == nil || !t.records && kept.Running != t.running:
		kept, isDeployed = applied, true
	}
	if kept == nil {
		return nil
	}
	plan := &scan.Plan{Name: kept.Name, JSON: kept.JSON}
	notYet := m == t.proposed && s.Stage == stagePostconfigure && s.Model.Nodes[t.Node].appliesInStart()
	if isDeployed && !notYet && s.appliesInInstall(t) {
		plan.JSON = tfplan.AfterApply(plan.JSON)
	}
	return plan
}

// appliesInInstall is false for a Module that only plans.
func (g *gate) appliesInInstall(t *target) bool {
	node := g.Model.Nodes[t.Node]
	return node.Operations[node.installingOperation()].applies()
}

// planFollows reports whether the module is judged with a plan before it is applied, or is not about to be applied.
func (g *gate) planFollows(t *target, m *module, makesPlans bool) bool {
	if m.ofPolicy {
		return g.coming.model.guardsAny(g.self.Node)
	}
	operations := g.coming.model.Nodes[t.Node].Operations
	plansInInstall := operations[lifecycle+"configure"].isTask("plan")
	switch {
	case m != t.proposed:
		return false
	case g.ModuleOperation != "":
		return !operations[g.ModuleOperation].applies() && (g.Stage == stageProposed || !operations[g.ModuleOperation].isTask("plan"))
	case g.Stage == stageRestore || t.added || g.Stage == stageRecheck && !t.running:
		return plansInInstall || makesPlans
	case g.Stage == stageUpdate:
		return operations[lifecycle+"update"].isTask("plan")
	default:
		return g.Stage == stagePreconfigure && plansInInstall
	}
}
