package main

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// requestFlags are the flags that describe a request. A command adds the groups that it has a use for.
// Values are read only when the command runs, so that a wrong one is told in the report's format.
type requestFlags struct {
	request scan.Request
	// given reports whether the command line has a flag.
	given func(flag string) bool

	policies, limits, severities, parameters, waivers []string
	engine, failOn, timeout, config, plan, policyKey  string
	trace                                             bool

	// file is the settings file, once it has been read. settingsNote says why one that exists was not.
	file         settings.File
	settingsName string
	settingsNote string
}

func (f *requestFlags) addCommon(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.given = flags.Changed
	flags.Func("config", "read the settings in `FILE` (default: "+settings.FileName+")", once(&f.config))
	flags.BoolVar(&f.request.Host.Offline, "offline", false, "never use the network")
	flags.StringVar(&f.timeout, "timeout", "", "limit the time to evaluate, and that of each fetch, to `DURATION`")
	flags.StringArrayVar(&f.limits, "limit", nil, "change a limit, as `NAME=VALUE`, such as memory=4GiB or blocks=500000")
	complete(cmd, "limit", limits.Settings())
}

func (f *requestFlags) addPolicies(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.policies, "policy", "p", nil,
		"read policies from `SRC`: a folder, a file, an address or "+scan.Baseline)
	cmd.Flags().Func("policy-key", "require bundles that are signed with the public key in `FILE`", once(&f.policyKey))
	cmd.Flags().StringSliceVar(&f.request.Policies.Namespaces, "namespace", nil,
		"run the policies in conftest's style of the package `NAME` (default: main)")
}

func (f *requestFlags) addSelection(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.request.Policies.Only, "rule", nil, "run only the rules whose name or control matches `GLOB`")
	flags.StringSliceVar(&f.request.Policies.Disabled, "disable-rule", nil, "leave out the rules whose name or control matches `GLOB`")
	flags.StringSliceVar(&f.severities, "severity", nil, "re-grade rules, as `GLOB=SEVERITY`")
}

func (f *requestFlags) addParameters(cmd *cobra.Command) {
	cmd.Flags().Func("parameters", "read input.parameters from a JSON or YAML `FILE`", each(&f.parameters))
}

func (f *requestFlags) addModule(cmd *cobra.Command) {
	flags, module := cmd.Flags(), &f.request.Module
	flags.StringVar(&module.Path, "source-path", "", "the folder `PATH` of the root module within the source")
	flags.StringVar(&module.Root, "root", "", "read nothing outside `DIR` (default: the git work tree, else the current folder)")
	// The two share a list because, as in Terraform, the last on the command line wins.
	flags.Func("var", "set a variable, as `NAME=VALUE`", func(assignment string) error {
		module.Inputs = append(module.Inputs, scan.Input{Assignment: assignment})
		return notEmpty(assignment)
	})
	flags.Func("var-file", "read variables from a .tfvars or JSON `FILE`", func(name string) error {
		module.Inputs = append(module.Inputs, scan.Input{File: name})
		return notEmpty(name)
	})
	flags.Func("plan", "fill in unknown values from `FILE`, the output of terraform show -json", once(&f.plan))
	flags.StringSliceVar(&module.SensitiveVariables, "sensitive-variable", nil, "mask the value supplied for the variable `NAME`")
	flags.BoolVar(&module.SkipRemoteModules, "skip-remote-modules", false, "leave out remote child modules, and list them")
	flags.StringVar(&f.engine, "engine", "", "`ENGINE`: terraform or opentofu (default: the files and functions of both)")
	flags.BoolVar(&f.trace, "trace", false, "write each step of evaluation to standard error")
	complete(cmd, "engine", engines())
}

func (f *requestFlags) addGate(cmd *cobra.Command) {
	flags, gate := cmd.Flags(), &f.request.Gate
	flags.StringVar(&f.failOn, "fail-on", string(report.SeverityError),
		"fail from this `SEVERITY` up: error, warning, notice or never")
	flags.BoolVar(&gate.FailOnUnknown, "fail-on-unknown", false, "fail if a rule could not see a value, an instance or a module")
	flags.Func("waivers", "read waivers from a JSON or YAML `FILE`", each(&f.waivers))
	flags.BoolFunc("allow-ignore-comments", "let tflint-ignore comments waive issues; =GLOB allows them for some rules only",
		func(value string) error {
			if all, err := strconv.ParseBool(value); err == nil {
				gate.AllowIgnoreComments = all
			} else {
				gate.IgnorableRules = append(gate.IgnorableRules, strings.Split(value, ",")...)
			}
			return notEmpty(value)
		})
	complete(cmd, "fail-on", []string{"error", "warning", "notice", "never"})
}

// once refuses a second file, which would silently take the place of the first.
func once(into *string) func(string) error {
	return func(name string) error {
		if *into != "" {
			return errors.New("it can be given only once")
		}
		*into = name
		return notEmpty(name)
	}
}

func each(into *[]string) func(string) error {
	return func(name string) error {
		*into = append(*into, name)
		return notEmpty(name)
	}
}

// notEmpty refuses what an unset shell variable leaves, which would run the check without the value.
func notEmpty(value string) error {
	if value == "" {
		return errors.New("it is empty")
	}
	return nil
}

func complete(cmd *cobra.Command, flag string, choices []string) {
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func engines() []string { return []string{string(scan.Terraform), string(scan.OpenTofu)} }

// files lists the paths that the flags name for reading.
func (f *requestFlags) files() []string {
	files := slices.Concat(f.policies, f.parameters, f.waivers, []string{f.config, f.plan, f.policyKey})
	for _, input := range f.request.Module.Inputs {
		files = append(files, input.File)
	}
	return slices.DeleteFunc(files, func(name string) bool { return name == "" })
}

// filesOfSettings lists the waivers and variable files that the settings file names.
func (f *requestFlags) filesOfSettings() (files []string) {
	for _, waiver := range f.file.Request.Gate.Waivers {
		files = append(files, waiver.Range.Filename)
	}
	for _, root := range f.file.Roots {
		for _, environment := range root.Environments {
			files = append(files, environment.VarFiles...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
