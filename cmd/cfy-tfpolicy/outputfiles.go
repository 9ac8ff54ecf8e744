package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/format"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regosource"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings"
)

// commandLine holds the files that the arguments name.
type commandLine struct {
	outputs, policies []string
	// inputs are all other values, whichever flag they belong to.
	inputs []string
	help   bool
}

// readCommandLine reads the arguments as the flags of check. Unlike cobra it sets no flag, and goes on past a wrong one.
func readCommandLine(check *cobra.Command, args []string) (line commandLine) {
	check.InitDefaultHelpFlag()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.AddFlagSet(check.Flags())
	flags.ParseErrorsAllowlist.UnknownFlags = true
	args = slices.Clone(args)
	for i, arg := range args {
		// pflag would stop at ---x, and take the h of Terraform's -chdir for a request for help.
		isShort := len(arg) > 1 && arg[0] == '-' && arg[1] != '-'
		if isShort && flags.ShorthandLookup(arg[1:2]) == nil || strings.HasPrefix(arg, "---") || strings.HasPrefix(arg, "--=") {
			args[i] = "--wrong="
		}
	}
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error { // What can still fail is a last flag with no value.
		switch flag.Name {
		case "output":
			line.outputs = append(line.outputs, value)
		case "policy":
			line.policies = append(line.policies, value)
		case "help":
			line.help = true
		case "format":
		default:
			line.inputs = append(line.inputs, value)
		}
		return nil
	})
	line.inputs = append(line.inputs, flags.Args()...)
	line.help = line.help || flags.Arg(0) == "help" || strings.HasPrefix(flags.Arg(0), cobra.ShellCompRequestCmd)
	return line
}

// removeOldReports runs before all else, so that an earlier "passed" cannot outlive a run that fails to start or is killed.
func (c commandLine) removeOldReports() error {
	if c.help {
		return nil
	}
	var failures []error
	for _, output := range c.outputs {
		if err := c.refuseInput(output); err != nil {
			failures = append(failures, err)
		} else if err := removeReport(output); err != nil {
			failures = append(failures, fmt.Errorf("cannot remove the earlier report: %w", err))
		}
	}
	return errors.Join(failures...)
}

func removeReport(name string) error {
	// /dev/stdout may lead to a log that ends with an earlier verdict.
	isStream := strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, "/dev/shm/") || strings.HasPrefix(name, "/proc/")
	if isStream || !holdsReport(name) {
		return nil
	}
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && os.Remove(name) == nil {
		return nil
	}
	return os.Truncate(name, 0) // It is a link, a mounted file, or in a folder that cannot be changed.
}

func holdsReport(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, err := os.ReadFile(name)
	return err == nil && format.HoldsVerdict(content)
}

// refuseInput is refuseOverwrite for the arguments, and for the files that a check reads without being given their names.
func (c commandLine) refuseInput(output string) error {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(output)), ".json")
	isInput := slices.Contains([]string{".tf", ".tofu", ".tfvars", ".rego", ".hcl"}, filepath.Ext(name)) || name == settings.FileName
	if info, err := os.Stat(output); err == nil && info.Size() > 0 && regosource.IsLoaded(output) {
		// A folder of policies gives them its documents as data.
		folders, _ := policyLocations(c.policies)
		isInput = isInput || slices.ContainsFunc(folders, func(dir string) bool {
			return hostfs.Contains(absolute(dir), absolute(output)) && !holdsReport(output)
		})
	}
	if isInput {
		return overwriteError(output)
	}
	return refuseOverwrite([]string{output}, slices.Concat(c.inputs, c.policies)...)
}

// refuseOverwrite returns an error if one of the outputs is one of the inputs, by whatever name.
func refuseOverwrite(outputs []string, inputs ...string) error {
	for _, output := range outputs {
		written, err := os.Stat(output)
		if err != nil || !written.Mode().IsRegular() {
			continue
		}
		for _, input := range inputs {
			if read, err := os.Stat(input); err == nil && os.SameFile(read, written) {
				return overwriteError(output)
			}
		}
	}
	return nil
}

func overwriteError(output string) error {
	return fmt.Errorf("cannot write the report to %s, which is also an input of the check; give --output another file", output)
}

func absolute(name string) string {
	dir, _ := syscall.Getwd() // It fails only without a current folder, which is reported elsewhere.
	return hostfs.PathFrom(dir, name)
}
