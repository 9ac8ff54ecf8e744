// Package gate decides what each Cloudify operation of the Policy node checks, publishes and stops.
package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// stage is the moment in a deployment's life at which an operation runs.
type stage string

const (
	// The steps of an install, within whatever workflow.
	stageCreate        stage = "create"
	stagePreconfigure  stage = "preconfigure"
	stagePostconfigure stage = "postconfigure"
	// Before an operation of the terraform plugin, before a deployment update, and after either.
	stageProposed stage = "proposed"
	stageUpdate   stage = "update"
	stageApplied  stage = "applied"
	// Before a heal or a reinstall.
	stageRestore stage = "restore"
	// A check that the operator asked for.
	stageRecheck stage = "recheck"
)

func (s stage) installs() bool {
	return s == stageCreate || s == stagePreconfigure || s == stagePostconfigure
}

// followsTerraform reports whether Terraform has just had its turn.
func (s stage) followsTerraform() bool { return s == stagePostconfigure || s == stageApplied }

// Operation is what the plugin's Python package tells the binary of one Cloudify operation.
type Operation struct {
	Stage stage `json:"stage"`
	// Policy is the instance that publishes. Modules, unless nil, limits the check to these guarded instances.
	Policy  string   `json:"policy"`
	Modules []string `json:"modules"`
	// ModuleOperation is the terraform plugin's operation that Overrides are meant for.
	ModuleOperation string         `json:"module_operation"`
	Overrides       map[string]any `json:"overrides"`

	Workflow   string     `json:"workflow"`
	Execution  string     `json:"execution"`
	Deployment deployment `json:"deployment"`
	// Retry counts the earlier tries of this operation. MaxRetries is negative if there is no end to them.
	Retry      int `json:"retry"`
	MaxRetries int `json:"max_retries"`

	Labels []label `json:"labels"`
	// BlueprintDir is set in the local profile only.
	BlueprintDir string `json:"blueprint_dir"`
	// Model is nil if the deployment could not be read. Planned is what an update would make of it.
	Model     *model     `json:"model"`
	Planned   *model     `json:"planned"`
	Instances []instance `json:"instances"`
	// History lists the deployment's executions. The local profile has none.
	History []execution `json:"history"`
	// Required is the value of the secret tfpolicy_required, or nil if the tenant has none.
	Required *string `json:"required"`
	// Published holds what each Policy instance of the deployment has published.
	Published map[string]published `json:"published"`

	// These meet the needs of earlier answers.
	Stored map[string]storedModule `json:"stored"`
	Values map[string]any          `json:"values"`
	// Unevaluated says, by the key of a call, why the manager has no value for it.
	Unevaluated map[string]string          `json:"unevaluated"`
	Resources   map[string]resources       `json:"resources"`
	Plans       map[string]json.RawMessage `json:"plans"`
	Details     map[string]details         `json:"details"`
	Parents     *parents                   `json:"parents"`

	// Checked repeats the result of an earlier answer, so that the checks run once.
	Checked *checked `json:"checked"`
	// Failure is why an earlier try gave no answer. It takes the place of the checks.
	Failure *report.Diagnostic `json:"failure"`
}

type deployment struct {
	ID        string `json:"id"`
	Blueprint string `json:"blueprint"`
	// Tenant is null in the local profile.
	Tenant any `json:"tenant"`
}

// ReadOperation reads one request.
func ReadOperation(from io.Reader) (*Operation, error) {
	decoder := json.NewDecoder(from)
	decoder.UseNumber()
	var op Operation
	if err := decoder.Decode(&op); err != nil {
		return nil, fmt.Errorf("cannot read the operation's request: %w", err)
	}
	if err := suggest.OneOf("stage", op.Stage,
		stageCreate, stagePreconfigure, stagePostconfigure, stageProposed, stageUpdate, stageApplied, stageRestore, stageRecheck); err != nil {
		return nil, err
	}
	if op.Failure == nil && (op.Model == nil || op.Stage == stageUpdate && op.Planned == nil) {
		return nil, errors.New("the operation's request describes no deployment")
	}
	for _, p := range op.Published {
		isNull := func(_ string, v *verdict) bool { return v == nil }
		maps.DeleteFunc(p.Verdicts, isNull)
		maps.DeleteFunc(p.Deployed.Verdicts, isNull)
	}
	return &op, nil
}

// Answer runs the operation's checks and says what to do about them, or says what more it needs to know.
func (op *Operation) Answer(ctx context.Context, host scan.Host) Answer {
	host.Shared = !op.isLocal()
	g := newGate(op, time.Now())
	result := op.Checked
	if result == nil {
		if op.Failure == nil && g.lacksInputs() {
			return Answer{Needs: g.needs}
		}
		result = g.check(ctx, host)
	}
	g.needs = &needs{}
	actions := g.act(result)
	if g.needs.any() {
		return Answer{Needs: g.needs, Checked: result}
	}
	return Answer{Actions: actions, Checked: result}
}

func (op *Operation) isLocal() bool { return op.BlueprintDir != "" }

func sortedKeys[M ~map[string]V, V any](entries M) []string {
	return slices.Sorted(maps.Keys(entries))
}
