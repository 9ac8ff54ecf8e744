package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/crash"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/supervise/early"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/worker"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

type runFunc = func(cmd *cobra.Command, args []string) error

// supervised runs a command in the worker. The supervisor gets here only if its worker has ended without a report,
// and gives fail one that says why.
func (a *app) supervised(run runFunc, fail func(*report.Report) error) runFunc {
	return func(cmd *cobra.Command, args []string) (err error) {
		if a.worker != nil {
			return run(cmd, args)
		}
		if a.exitCode, err = crash.Recover(early.Failure); err != nil {
			a.exitCode = exitIncomplete
			return fail(scan.Failure(err, scan.Request{}))
		}
		return nil
	}
}

func (a *app) work(ctx context.Context, w *worker.Worker) int {
	a.worker, a.stderr = w, w.Stderr
	a.host.Environment, a.host.TempDir, a.host.LimitMemory, a.host.Deadline = os.Environ(), w.TempDir, w.LimitMemory, w.Deadline
	return a.run(ctx)
}
