package scan

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/activity"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/secret"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/stack"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplan"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/watch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

type modules = []*tfeval.Module

// check is the state of one request. A stage that runs out of time is left behind, still running,
// so what stages write is guarded.
type check struct {
	checker *Checker
	request Request
	ctx     context.Context
	watch   *watch.Watch
	loader  *tfconfig.Loader
	fetcher *fetch.Fetcher
	secrets *secret.Set
	// oneOfMany is true in a check of a repository, where a --var need not be declared by every root.
	oneOfMany bool

	evaluator atomic.Pointer[tfeval.Evaluator]
	modules   modules
	plan      *tfplan.Plan

	mu     sync.Mutex
	report report.Report
	// undeclared holds an error for each variable that --var sets and the root module does not declare.
	undeclared map[string]diag.Diagnostic
	// stages holds the activity of each stage that is under way.
	stages []string
	// stoppedAt and stoppedIn are the expression and the stages that were under way when a limit was passed.
	stoppedAt hcl.Range
	stoppedIn []string
	trees     []*sourcefs.Tree
	closed    bool
}

func (k *Checker) start(ctx context.Context, request Request) *check {
	if request.Host.LimitMemory != nil {
		request.Host.LimitMemory(request.Limits.Get(limits.Memory))
	}
	c := &check{
		checker: k, request: request,
		loader:  tfconfig.NewLoader(request.Limits, request.Module.Engine != Terraform),
		secrets: request.KnownSecrets(),
	}
	c.loader.Cache = &k.parsed
	if request.Root != "" {
		ctx = activity.WithCheck(ctx, request.label())
	}
	c.ctx, c.watch = watch.Start(ctx, watch.Options{
		Limits: request.Limits, Deadline: request.Host.Deadline, Exceeded: c.noteWhereabouts,
	})
	c.fetcher = k.fetcher(request, c.progress, request.Module.Source)
	return c
}

func (c *check) progress(message string) {
	if tell := c.request.Host.Progress; tell != nil {
		tell(c.secrets.Hide(message))
	}
}

func (c *check) close() {
	c.watch.Stop()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	for _, tree := range c.trees {
		_ = tree.Close() // Nothing was written through it.
	}
}

// open confines reads to a folder until the check ends.
func (c *check) open(dir string) (*sourcefs.Tree, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, context.Cause(c.ctx)
	}
	tree, err := sourcefs.Open(&c.checker.disk, dir, c.request.Limits)
	if err == nil {
		c.trees = append(c.trees, tree)
	}
	return tree, err
}

// noteWhereabouts must run before the check ends, as the stages then unwind.
func (c *check) noteWhereabouts() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if evaluator := c.evaluator.Load(); evaluator != nil {
		c.stoppedAt = evaluator.Position()
	}
	c.stoppedIn = slices.Clone(c.stages)
}

// begin runs a stage in the background; a limit that it passes is named with what it is doing. The result waits for the stage
// or the end of the check, and reports whether the stage finished.
func (c *check) begin(doing string, stage func()) (wait func() bool) {
	done := make(chan struct{})
	c.mu.Lock()
	c.stages = append(c.stages, doing)
	c.mu.Unlock()
	go func() {
		stack.Reserve()
		activity.Begin(c.ctx, doing)
		stage()
		c.mu.Lock()
		c.stages = slices.DeleteFunc(c.stages, func(other string) bool { return other == doing })
		c.mu.Unlock()
		close(done)
	}()
	return func() bool {
		select {
		case <-done:
			return c.ctx.Err() == nil
		case <-c.ctx.Done():
			return false
		}
	}
}

// readModule runs a stage that works on the module, and reports whether it finished.
func (c *check) readModule(stage func()) bool {
	return c.begin("reading the module in "+c.sourceName(), stage)()
}

func (c *check) sourceName() string {
	return strings.TrimSuffix(fetch.Redact(c.request.Module.Source.Location)+" at "+c.request.Module.Path, " at ")
}

// fail adds a reason why the check is not complete, unless err is nil or the end of the check, which conclude reports.
func (c *check) fail(code diag.Code, err error) {
	if err != nil && (c.ctx.Err() == nil || !errors.Is(err, context.Cause(c.ctx)) && !errors.Is(err, c.ctx.Err())) {
		c.addDiagnostics(diag.From(code, err)...)
	}
}

func (c *check) addDiagnostics(diagnostics ...diag.Diagnostic) {
	c.update(func(r *report.Report) { r.Diagnostics = append(r.Diagnostics, diagnostics...) })
}

// note adds facts that do not change the verdict.
func (c *check) note(notes ...diag.Diagnostic) {
	c.update(func(r *report.Report) { r.Notes = append(r.Notes, notes...) })
}

func (c *check) update(change func(*report.Report)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.report)
}
