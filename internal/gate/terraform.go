package gate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/intrinsic"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplugin"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

const dataFolder = ".terraform"

// workspace is a private copy of a Module, in which Terraform can plan without touching the Module's own files.
type workspace struct {
	// root is the folder of the root module, and scratch a folder for the files that Terraform is handed.
	root, scratch string
	executable    string
	environment   []string
}

// makePlan plans a module, whose files are in folder, with the Module's executable, providers, state and environment.
func (s *session) makePlan(t *target, m *module, folder string, request scan.Request) (*scan.Plan, error) {
	plan, err := s.runPlan(t, m, folder, request)
	if err != nil {
		return nil, diag.Errorf(diag.Plan, diag.Range{}, "make_plan could not plan the module: %w", err)
	}
	if tfplugin.IsOn(intrinsic.Value(m.Overrides["destroy_previous"]).Value) && m == t.proposed && !t.records {
		plan = withActions(plan, afterDestroy)
	}
	return &scan.Plan{Name: madePlanName, JSON: plan}, nil
}

func (s *session) runPlan(t *target, m *module, folder string, request scan.Request) ([]byte, error) {
	if unknown, found := intrinsic.Value([]any{m.Config, m.Inputs, m.Overrides}).FirstUnknown(); found {
		return nil, fmt.Errorf("one of its values is not known yet, since %s", unknown.Cause)
	}
	w := &workspace{executable: t.executable}
	if w.executable == "" {
		return nil, errors.New("the Module has no Terraform to run yet; install the node that it runs on")
	}
	var err error
	if w.scratch, err = os.MkdirTemp(request.Host.TempDir, "plan-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(w.scratch)
	call := m.config().Invocation()
	original := filepath.Join(t.storage, request.Module.Path)
	if err := w.fill(folder, t.storage, request.Module, call, s.Stored[t.ID].StateFile); err != nil {
		return nil, fmt.Errorf("cannot copy the Module: %w", err)
	}
	w.setEnvironment(request.Host.Environment, call)
	variables, err := w.variableArguments(request.Module.Inputs)
	if err != nil {
		return nil, err
	}

	// With -reconfigure, init refuses to migrate a state. Without locks, a plan that is killed leaves none behind.
	initialise := append([]string{"init", "-input=false", "-no-color", "-reconfigure", "-lock=false"}, flagsNamed(call, "backend-config")...)
	plugins := filepath.Join(original, dataFolder, "plugins")
	if installed, _ := os.ReadDir(plugins); len(installed) > 0 && t.storage != "" {
		initialise = append(initialise, "-plugin-dir="+plugins)
	}
	if m.config().Parse(request.Host).UpgradeModules && m.record == nil {
		initialise = append(initialise, "-upgrade")
	}
	saved := filepath.Join(w.scratch, "plan")
	// A -target is left out, since the terraform plugin may drop it. That can only add changes to the plan.
	planning := append([]string{"plan", "-input=false", "-no-color", "-lock=false", "-out=" + saved}, flagsNamed(call, "replace", "destroy")...)

	if request.Host.LimitMemory != nil {
		request.Host.LimitMemory(math.MaxInt64 / 2) // Providers would inherit the limit of the last check.
	}
	ctx, cancel := context.WithTimeoutCause(s.ctx, request.Limits.Duration(limits.PlanTime), request.Limits.Exceeded(limits.PlanTime, "Terraform"))
	defer cancel()
	var plan []byte
	for _, arguments := range [][]string{slices.Concat(initialise, variables), slices.Concat(planning, variables), {"show", "-json", saved}} {
		if plan, err = w.run(ctx, arguments); err != nil {
			return nil, err
		}
	}
	if t.running && s.hasResources(t) && !sawState(plan) {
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

// fill copies the module's files, and from the Module's folder all else: its states, providers and large files.
func (w *workspace) fill(files, storage string, m scan.Module, call tfplugin.Invocation, lastState string) error {
	top := filepath.Join(w.scratch, "module")
	if !filepath.IsLocal(cmp.Or(m.Path, ".")) {
		return fmt.Errorf("the source_path %q is outside the source", m.Path)
	}
	if err := os.Mkdir(top, privateFolder); err != nil {
		return err
	}
	target, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer target.Close()
	w.root = filepath.Join(top, m.Path)
	state, data := path.Join(m.Path, stateFile), path.Join(m.Path, dataFolder)

	// The data folder and the state may be links to what the Module shares, so each is copied from where it leads.
	err = copyMissing(target, files, func(name string, item fs.DirEntry) bool { return item.Name() == dataFolder || name == state })
	if err == nil && storage != "" {
		err = copyMissing(target, storage, func(name string, item fs.DirEntry) bool {
			return item.Name() == dataFolder || name == state || !item.IsDir() && !isUnread(name, item) && !strings.Contains(name, stateFile)
		})
	}
	if err != nil {
		return err
	}
	for name, content := range m.Generated {
		name = path.Join(m.Path, name)
		if err := errors.Join(target.RemoveAll(name), target.WriteFile(name, []byte(content), privateFile)); err != nil {
			return err
		}
	}
	if err := target.MkdirAll(data, privateFolder); err != nil || storage == "" {
		return err
	}
	// After a change of source_path, the terraform plugin links the last state into the new root module.
	for _, from := range []string{filepath.Join(storage, state), lastState} {
		if content, err := os.ReadFile(from); err == nil {
			if err := target.WriteFile(state, content, privateFile); err != nil {
				return err
			}
			break
		}
	}
	original := hostfs.PathFrom(filepath.Join(storage, m.Path), cmp.Or(call.Environment["TF_DATA_DIR"], dataFolder))
	if !isFolder(original) {
		return nil
	}
	copied, err := target.OpenRoot(data)
	if err != nil {
		return err
	}
	defer copied.Close()
	return copyMissing(copied, original, func(name string, _ fs.DirEntry) bool {
		// The list of modules gives their paths from the root module, so it holds only for a data folder of the usual name.
		return name == stateFile || name == "plugins" || name == "modules" && call.Environment["TF_DATA_DIR"] != ""
	})
}

func (w *workspace) setEnvironment(machine []string, call tfplugin.Invocation) {
	w.environment = append(slices.Clone(machine), "CHECKPOINT_DISABLE=1")
	for _, name := range sortedKeys(call.Environment) {
		w.environment = append(w.environment, name+"="+call.Environment[name])
	}
	// What counts is the plan that apply would make.
	arguments := strings.ReplaceAll(call.Environment["TF_CLI_ARGS_apply"], "-auto-approve", "")
	w.environment = append(w.environment, "TF_CLI_ARGS_plan="+arguments, "TF_DATA_DIR="+dataFolder, "TF_LOG_PATH=", "TF_LOG=")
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
			arguments, err = append(arguments, "-var-file="+file), errors.Join(err, writeJSON(file, input.Values))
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

// sawState reports whether a plan was made against a state that has something in it.
func sawState(plan []byte) bool {
	var decoded struct {
		Drift []struct{} `json:"resource_drift"`
		Prior struct {
			Values struct {
				Root struct {
					Resources []struct{} `json:"resources"`
					Children  []struct{} `json:"child_modules"`
				} `json:"root_module"`
			} `json:"values"`
		} `json:"prior_state"`
	}
	root := &decoded.Prior.Values.Root
	return decode(plan, &decoded) != nil || len(decoded.Drift)+len(root.Resources)+len(root.Children) > 0
}
