// Command cfy-tfpolicy checks Terraform modules against Rego policies.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	tfpolicy "github.com/cfy-tfpolicy/cfy-tfpolicy"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/format"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/supervise"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/worker"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

var version = tfpolicy.Version()

const (
	exitPassed = iota
	exitViolated
	exitIncomplete
)

// app is what every command shares.
type app struct {
	host           scan.Host
	stdin          io.Reader
	stdout, stderr io.Writer
	// worker is nil in the process that supervises the work.
	worker *worker.Worker
	// exitCode is what the process ends with, unless the command returns an error.
	exitCode int
}

func main() {
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	a.host = scan.Host{CacheDir: cacheDir(), Progress: a.say}
	if supervise.IsWorker() {
		os.Exit(worker.Work(a.work))
	}
	os.Exit(a.run(context.Background()))
}

func (a *app) run(ctx context.Context) int {
	if err := a.execute(ctx); err != nil {
		for line := range strings.Lines("error: " + err.Error()) {
			a.say(strings.TrimSuffix(line, "\n"))
		}
		return exitIncomplete
	}
	return a.exitCode
}

func (a *app) execute(ctx context.Context) (err error) {
	check := a.checkCommand()
	if err := readCommandLine(check, os.Args[1:]).removeOldReports(); err != nil {
		return err
	}
	// os.Getwd would answer with $PWD, links and all, from which ".." leads elsewhere than it does for Terraform.
	if a.host.WorkDir, err = syscall.Getwd(); err != nil {
		return fmt.Errorf("cannot find the current folder: %w", err)
	}
	return a.rootCommand(check).ExecuteContext(ctx)
}

func (a *app) rootCommand(check *cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:     "cfy-tfpolicy",
		Version: version,
		Long: `cfy-tfpolicy checks Terraform modules against Rego policies. It needs no terraform, provider or credential.

It exits with 0 if the check passed, 1 if a policy is violated or a test fails,
and 2 if the check could not be completed.`,
		Example: `  cfy-tfpolicy check
  cfy-tfpolicy check infra --policy policies --var-file prod.tfvars
  cfy-tfpolicy check --blueprint blueprint.yaml -i inputs.yaml
  cfy-tfpolicy test policies`,
		SilenceErrors: true,
		SilenceUsage:  true,
		// A script that leaves out the command must not look as if it passed.
		RunE: func(cmd *cobra.Command, _ []string) error {
			return errors.Join(cmd.Help(), errors.New("give a command, such as check"))
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(suggestFlag)
	root.SetUsageFunc(withPlainSwitches(root.UsageFunc()))
	root.AddCommand(check, a.testCommand(), a.evalCommand(), a.rulesCommand(),
		a.capabilitiesCommand(), a.operationCommand())
	return root
}

// say writes a line to standard error, as text whatever it holds.
func (a *app) say(line string) {
	fmt.Fprintln(a.stderr, format.Printable(line))
}

func cacheDir() string {
	if dir, set := os.LookupEnv("CFY_TFPOLICY_CACHE_DIR"); set {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "cfy-tfpolicy")
	}
	return ""
}

func exitCodeOf(r *report.Report) int {
	switch r.Status {
	case report.StatusPassed:
		return exitPassed
	case report.StatusFailed:
		return exitViolated
	default:
		return exitIncomplete
	}
}
