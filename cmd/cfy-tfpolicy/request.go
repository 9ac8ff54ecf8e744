package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/waiver"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// request reads the flags' values and files. The source is the first of args, or else the current folder.
func (a *app) request(f *requestFlags, args []string) (scan.Request, error) {
	request := f.request
	request.Host = a.host
	request.Host.Offline, request.Host.Print = f.request.Host.Offline, a.say
	if f.trace {
		request.Host.Trace = a.say
	}
	request.Module.Source.Location = "."
	if len(args) > 0 {
		request.Module.Source.Location = args[0]
	}
	request.Module.Environment, request.Module.Terragrunt = terraformEnvironment(), true
	var chosen bool
	request.Policies.Sources, chosen = policySources(f.policies)
	if err := f.readLimits(&request.Limits); err != nil {
		return request, err
	}
	a.worker.LimitMemory(request.Limits.Get(limits.Memory)) // Files are parsed before the check starts.
	var wrongEngine error
	if request.Module.Engine = scan.Engine(f.engine); f.engine != "" {
		wrongEngine = suggest.OneOf("engine", f.engine, engines()...)
	}
	err := errors.Join(wrongEngine, f.readSeverities(&request.Policies), f.readParameters(&request), f.readGate(&request),
		f.readPolicyKey(&request))
	// A blueprint has its settings in its Policy nodes.
	if err == nil && !f.given("blueprint") {
		err = f.readSettings(&request, chosen)
	}
	if err == nil {
		err = f.readPlan(&request)
	}
	return request, err
}

// readSettings lays the settings file beneath the flags. Whoever has chosen the policies is not overruled by a file
// that the checked code brings, so it is then read only through --config.
func (f *requestFlags) readSettings(request *scan.Request, policiesChosen bool) error {
	if f.config == "" {
		if _, err := os.Lstat(settings.FileName); errors.Is(err, os.ErrNotExist) {
			return nil
		}
		if policiesChosen {
			f.settingsNote = settings.FileName + " was not read, as the policies were chosen without it; to read it, give --config"
			return nil
		}
	}
	overrides := settings.Overrides{Request: *request, Names: settings.ReplacedByFlags(f.given)}
	if policiesChosen {
		overrides = overrides.WithPolicies()
	}
	var diagnostics diag.List
	f.settingsName = cmp.Or(f.config, settings.FileName)
	f.file, diagnostics = settings.ReadFile(f.settingsName, overrides)
	*request = f.file.Request
	return diagnostics.Err()
}

func (f *requestFlags) readLimits(bounds *limits.Set) error {
	settings := f.limits
	if f.timeout != "" {
		settings = append([]string{"eval_time=" + f.timeout, "fetch_time=" + f.timeout}, settings...)
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if err := bounds.Parse(name, value); err != nil {
			return err
		}
	}
	return nil
}

func (f *requestFlags) readSeverities(policies *scan.Policies) (err error) {
	policies.Severities = map[string]report.Severity{}
	for _, regrading := range f.severities {
		pattern, name, valid := strings.Cut(regrading, "=")
		if !valid {
			return fmt.Errorf("--severity takes GLOB=SEVERITY, such as deny_x=warning, not %q", regrading)
		}
		if policies.Severities[pattern], err = report.ParseSeverity(name); err != nil {
			return err
		}
	}
	return nil
}

func (f *requestFlags) readGate(request *scan.Request) (err error) {
	if f.failOn != "" || f.given("fail-on") {
		if request.Gate.FailOn, err = report.ParseFailOn(f.failOn); err != nil {
			return err
		}
	}
	for _, name := range f.waivers {
		content, err := readFile("waivers", name, request.Limits, limits.FileSize)
		if err != nil {
			return err
		}
		waivers, err := waiver.Parse(name, content, request.Limits)
		if err != nil {
			return err
		}
		request.Gate.Waivers = append(request.Gate.Waivers, waivers...)
	}
	return nil
}

func (f *requestFlags) readPolicyKey(request *scan.Request) error {
	if f.policyKey == "" {
		return nil
	}
	key, err := readFile("key", f.policyKey, request.Limits, limits.FileSize)
	if request.Policies.Key = string(key); err == nil && strings.TrimSpace(request.Policies.Key) == "" {
		return fmt.Errorf("the key in %s is empty", f.policyKey)
	}
	return err
}

func (f *requestFlags) readPlan(request *scan.Request) (err error) {
	if f.plan != "" {
		request.Module.Plan = &scan.Plan{Name: f.plan}
		request.Module.Plan.JSON, err = readFile("plan", f.plan, request.Limits, limits.PlanSize)
	}
	return err
}

func readFile(what, name string, bounds limits.Set, size limits.Limit) ([]byte, error) {
	content, err := hostfs.ReadGiven(name, bounds.With(limits.FileSize, bounds.Get(size)))
	if limits.IsExceeded(err) {
		return nil, bounds.Exceeded(size, name)
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the %s in %s: %w", what, name, err)
	}
	return content, nil
}
