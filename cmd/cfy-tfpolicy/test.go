package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/format"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

func (a *app) testCommand() *cobra.Command {
	var flags requestFlags
	var options policy.TestOptions
	cmd := &cobra.Command{
		Use:   "test [POLICY]...",
		Short: "Run the tests of policies",
		Long: `Run the rules named test_* in policies, which are found as for check if none is given.
A function that a test does not mock reads the module in the current folder.`,
		Example: `  cfy-tfpolicy test policies
  cfy-tfpolicy test policies --run open_ssh --coverage`,
	}
	cmd.Flags().StringVar(&options.Run, "run", "", "run only the tests that match `REGEXP`")
	cmd.Flags().BoolVar(&options.Coverage, "coverage", false, "show the lines that no test reaches")
	flags.addPolicies(cmd)
	flags.addParameters(cmd)
	flags.addCommon(cmd)
	chosen := addPlainFormat(cmd)

	write := func(results *policy.TestResults, r *report.Report) error {
		if results != nil && results.Failed() {
			a.exitCode = exitViolated
		}
		a.writeNotes(r)
		err := a.writeDiagnostics(r)
		switch {
		case *chosen == jsonFormat:
			return a.writeJSON(struct {
				*policy.TestResults
				Diagnostics []report.Diagnostic `json:"diagnostics"`
				Notes       []report.Diagnostic `json:"notes"`
			}{cmp.Or(results, &policy.TestResults{Tests: []policy.TestResult{}}), r.Diagnostics, r.Notes})
		case results != nil:
			return format.WriteTests(a.stdout, results, a.colour())
		}
		return err
	}
	fail := func(r *report.Report) error { return write(nil, r) }
	cmd.RunE = a.supervised(func(cmd *cobra.Command, args []string) error {
		flags.policies = append(flags.policies, args...)
		request, err := a.request(&flags, nil)
		if err == nil && request.Policies.Sources[0].Location == scan.Baseline && len(flags.policies) == 0 {
			err = errors.New("there are no policies to test; name their folder, as in: cfy-tfpolicy test policies")
		}
		if err != nil {
			return fail(scan.Failure(err, request))
		}
		return write(scan.Test(cmd.Context(), request, options))
	}, fail)
	return cmd
}
