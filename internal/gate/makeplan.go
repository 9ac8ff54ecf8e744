package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/intrinsic"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplan"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplugin"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfrun"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// makePlan plans a module, whose files are in folder, with the Module's executable, providers, state and environment.
func (s *session) makePlan(t *target, m *module, folder string, request scan.Request) (*scan.Plan, error) {
	plan, err := s.runPlan(t, m, folder, request)
	if err != nil {
		return nil, diag.Errorf(diag.Plan, diag.Range{}, "make_plan could not plan the module: %w", err)
	}
	if tfplugin.IsOn(intrinsic.Value(m.Overrides["destroy_previous"]).Value) && m == t.proposed && !t.records {
		plan = tfplan.AfterDestroy(plan)
	}
	return &scan.Plan{Name: madePlanName, JSON: plan}, nil
}

func (s *session) runPlan(t *target, m *module, folder string, request scan.Request) ([]byte, error) {
	if unknown, found := intrinsic.Value([]any{m.Config, m.Inputs, m.Overrides}).FirstUnknown(); found {
		return nil, fmt.Errorf("one of its values is not known yet, since %s", unknown.Cause)
	}
	if t.executable == "" {
		return nil, errors.New("the Module has no Terraform to run yet; install the node that it runs on")
	}
	plan, err := tfrun.Plan(s.ctx, request, tfrun.Module{
		Executable: t.executable, Files: folder, Storage: t.storage, LastState: s.Stored[t.ID].StateFile,
		Call: m.config().Invocation(), Upgrades: m.config().Parse(request.Host).UpgradeModules && m.record == nil,
	})
	if err != nil {
		return nil, err
	}
	if t.running && s.hasResources(t) && !tfplan.SawState(plan) {
		return nil, errors.New("the copy found no state, although the Module has resources; " +
			"keep the state within the Module's folder, at an absolute path or in a backend")
	}
	return plan, nil
}

// executableOf returns the Terraform that a Module runs. Until run_on_host has told the Module, only its host knows.
func (g *gate) executableOf(t instance) string {
	executable := g.stored(t.ID).Executable
	for _, r := range t.Relationships {
		if slices.ContainsFunc(g.Model.Nodes[t.Node].Relationships, func(declared relationship) bool {
			return declared.Target == r.TargetNode && slices.Contains(declared.Types, tfplugin.RunOnHost)
		}) {
			executable = cmp.Or(executable, g.stored(r.Target).Executable)
		}
	}
	return cmp.Or(executable, intrinsic.Value(g.declared(g.present, t).Installation).Get("executable_path").Text())
}
