package main

import (
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/gate"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// operationCommand serves the plugin's Python package, which is always of the same release.
// It writes an answer or, if it can give none, the JSON report of why.
func (a *app) operationCommand() *cobra.Command {
	fail := func(r *report.Report) error {
		a.exitCode = exitCodeOf(r)
		return json.NewEncoder(a.stdout).Encode(r)
	}
	return &cobra.Command{
		Use:    "operation",
		Short:  "Answer one JSON request of the Cloudify plugin",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: a.supervised(func(cmd *cobra.Command, _ []string) error {
			operation, err := gate.ReadOperation(a.stdin)
			if err != nil {
				return fail(scan.Failure(err, scan.Request{}))
			}
			return json.NewEncoder(a.stdout).Encode(operation.Answer(cmd.Context(), a.host))
		}, fail),
	}
}
