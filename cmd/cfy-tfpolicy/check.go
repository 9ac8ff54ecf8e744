package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/blueprint"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

func (a *app) checkCommand() *cobra.Command {
	var flags requestFlags
	var output reportFlags
	var repository repositoryFlags
	cmd := &cobra.Command{
		Use:   "check [SOURCE]",
		Short: "Check a module, a repository or a blueprint against policies",
		Long: `Check a module, a repository or a blueprint against policies.

SOURCE is a folder, an archive or a go-getter address, and the current folder by default.
With no SOURCE, the roots that ` + settings.FileName + ` lists are checked, if it lists any.
Without --policy, the policies are the first of $TFLINT_OPA_POLICY_DIR, those of the settings file,
./.tflint.d/policies, ~/.tflint.d/policies and ` + scan.Baseline + `.`,
		Example: `  cfy-tfpolicy check
  cfy-tfpolicy check --recursive
  cfy-tfpolicy check infra --plan plan.json
  cfy-tfpolicy check infra --policy policies --policy builtin:baseline --var-file prod.tfvars
  cfy-tfpolicy check 'git::https://example.com/infra.git?ref=v1.2.0' --source-path stacks/web
  cfy-tfpolicy check --blueprint blueprint.yaml -i region=eu-west-1
  cfy-tfpolicy check --output report.sarif --output report.html`,
		Args:    arguments(0, 1),
		PreRunE: output.validate,
	}
	flags.addPolicies(cmd)
	flags.addSelection(cmd)
	flags.addParameters(cmd)
	flags.addModule(cmd)
	flags.addGate(cmd)
	flags.addCommon(cmd)
	output.add(cmd)
	repository.add(cmd)
	blueprintFile := cmd.Flags().StringP("blueprint", "b", "", "check the modules that the Cloudify blueprint in `FILE` deploys")
	inputs := cmd.Flags().StringArrayP("inputs", "i", nil,
		"give the blueprint `INPUTS` as cfy takes them: K=V, 'A=1;B=2' or a file")

	fail := func(r *report.Report) error { return a.writeReport(&output, r, limits.Set{}) }
	cmd.RunE = a.supervised(func(cmd *cobra.Command, args []string) error {
		request, err := a.request(&flags, args)
		if err := refuseOverwrite(output.files, flags.filesOfSettings()...); err != nil {
			return err
		}
		if err = errors.Join(refuseMixedSources(cmd, args), err); err != nil {
			return fail(scan.Failure(err, request))
		}
		var r *report.Report
		if flags.given("blueprint") {
			r = blueprint.Run(cmd.Context(), blueprint.Options{
				File: *blueprintFile, Inputs: *inputs, Base: request, Replaced: settings.ReplacedByFlags(flags.given),
			})
		} else if many, err := repository.describe(&flags, request, len(args) > 0 || flags.given("source-path")); err != nil {
			r = scan.Failure(err, request)
		} else if many != nil {
			r = a.checkRepository(cmd.Context(), &flags, *many)
		} else {
			r = scan.Run(cmd.Context(), request)
		}
		if r.Settings = flags.settingsName; flags.settingsNote != "" {
			r.Notes = append(r.Notes, diag.Diagnostic{Code: diag.Setting, Message: flags.settingsNote})
			r.Settle()
		}
		return a.writeReport(&output, r, request.Limits)
	}, fail)
	return cmd
}

func refuseMixedSources(cmd *cobra.Command, args []string) error {
	switch given := cmd.Flags().Changed; {
	case given("blueprint") && (len(args) > 0 || given("source-path") || given("root")):
		return errors.New("a blueprint names its own sources, so --blueprint takes no SOURCE, --source-path or --root")
	case given("blueprint") && (given("recursive") || given("environment") || given("config")):
		return errors.New("a blueprint names its own modules and settings, so --blueprint takes no --recursive, --environment or --config")
	case given("plan") && (given("blueprint") || given("recursive")):
		return errors.New("a plan is of one root module, so --plan takes no --blueprint or --recursive")
	case given("inputs") && !given("blueprint"):
		return errors.New("-i gives a blueprint its inputs, so it needs --blueprint; a module's variables are set with --var")
	}
	return nil
}
