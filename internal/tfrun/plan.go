// Package tfrun has Terraform plan a Module in a private copy.
package tfrun

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/modulefolder"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplugin"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// Module says how the terraform plugin runs Terraform for a Module.
type Module struct {
	Executable string
	// Files is the folder with the files to plan. Storage is the Module's own folder, and LastState the state file that it
	// used last. Both are empty if it has none yet.
	Files, Storage, LastState string
	Call                      tfplugin.Invocation
	// Upgrades is whether init may replace the providers and modules that are installed.
	Upgrades bool
}

// workspace is a private copy of a Module, in which Terraform can plan without touching the Module's own files.
type workspace struct {
	// root is the folder of the root module, and scratch a folder for the files that Terraform is handed.
	root, scratch string
	executable    string
	environment   []string
}

// Plan returns what terraform show -json prints for a plan of the request's module, within the limit plan_time.
func Plan(ctx context.Context, request scan.Request, m Module) (plan []byte, err error) {
	w := &workspace{executable: m.Executable}
	if w.scratch, err = os.MkdirTemp(request.Host.TempDir, "plan-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(w.scratch)
	top := filepath.Join(w.scratch, "module")
	w.root = filepath.Join(top, request.Module.Path)
	err = modulefolder.CopyForPlan(top, m.Files, m.Storage, request.Module, m.Call.Environment["TF_DATA_DIR"], m.LastState)
	if err != nil {
		return nil, fmt.Errorf("cannot copy the Module: %w", err)
	}
	w.setEnvironment(request.Host.Environment, m.Call)
	variables, err := w.variableArguments(request.Module.Inputs)
	if err != nil {
		return nil, err
	}

	// With -reconfigure, init refuses to migrate a state. Without locks, a plan that is killed leaves none behind.
	initialise := append([]string{"init", "-input=false", "-no-color", "-reconfigure", "-lock=false"}, flagsNamed(m.Call, "backend-config")...)
	plugins := filepath.Join(m.Storage, request.Module.Path, modulefolder.DataFolder, "plugins")
	if installed, _ := os.ReadDir(plugins); len(installed) > 0 && m.Storage != "" {
		initialise = append(initialise, "-plugin-dir="+plugins)
	}
	if m.Upgrades {
		initialise = append(initialise, "-upgrade")
	}
	saved := filepath.Join(w.scratch, "plan")
	// A -target is left out, since the terraform plugin may drop it. That can only add changes to the plan.
	planning := append([]string{"plan", "-input=false", "-no-color", "-lock=false", "-out=" + saved}, flagsNamed(m.Call, "replace", "destroy")...)

	if request.Host.LimitMemory != nil {
		request.Host.LimitMemory(math.MaxInt64 / 2) // Providers would inherit the limit of the last check.
	}
	ctx, cancel := context.WithTimeoutCause(ctx, request.Limits.Duration(limits.PlanTime), request.Limits.Exceeded(limits.PlanTime, "Terraform"))
	defer cancel()
	for _, arguments := range [][]string{slices.Concat(initialise, variables), slices.Concat(planning, variables), {"show", "-json", saved}} {
		if plan, err = w.run(ctx, arguments); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func (w *workspace) setEnvironment(machine []string, call tfplugin.Invocation) {
	w.environment = append(slices.Clone(machine), "CHECKPOINT_DISABLE=1")
	for _, name := range slices.Sorted(maps.Keys(call.Environment)) {
		w.environment = append(w.environment, name+"="+call.Environment[name])
	}
	// What counts is the plan that apply would make.
	arguments := strings.ReplaceAll(call.Environment["TF_CLI_ARGS_apply"], "-auto-approve", "")
	w.environment = append(w.environment, "TF_CLI_ARGS_plan="+arguments, "TF_DATA_DIR="+modulefolder.DataFolder, "TF_LOG_PATH=", "TF_LOG=")
}

func (w *workspace) variableArguments(inputs []scan.Input) (arguments []string, err error) {
	for i, input := range inputs {
		switch {
		case input.Assignment != "":
			arguments = append(arguments, "-var="+input.Assignment)
		case input.ModuleFile != "":
			arguments = append(arguments, "-var-file="+input.ModuleFile)
		case input.Values != nil:
			file := filepath.Join(w.scratch, fmt.Sprintf("%d.tfvars.json", i))
			content, invalid := json.Marshal(input.Values)
			arguments, err = append(arguments, "-var-file="+file), errors.Join(err, invalid, os.WriteFile(file, content, 0o600))
		}
	}
	return arguments, err
}

func flagsNamed(call tfplugin.Invocation, names ...string) (arguments []string) {
	for _, flag := range call.Flags {
		if name, _, _ := strings.Cut(flag, "="); slices.Contains(names, name) {
			arguments = append(arguments, "-"+flag)
		}
	}
	return arguments
}

// run returns what Terraform prints. Its providers end with it.
func (w *workspace) run(ctx context.Context, arguments []string) ([]byte, error) {
	const longestMessage = 2000
	command := exec.CommandContext(ctx, w.executable, arguments...)
	var messages bytes.Buffer
	command.Dir, command.Env, command.Stderr = w.root, w.environment, &messages
	command.SysProcAttr, command.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	output, err := command.Output()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && messages.Len() > 0:
		// The text is cut at a line's end, since a secret that is cut in two would not be masked.
		var text string
		for line := range strings.Lines(messages.String()) {
			if text += line; len(text) > longestMessage {
				break
			}
		}
		return nil, fmt.Errorf("%s %s says: %s", filepath.Base(w.executable), arguments[0], strings.TrimSpace(text))
	case err != nil:
		return nil, fmt.Errorf("%s %s: %w", filepath.Base(w.executable), arguments[0], err)
	}
	return output, nil
}
