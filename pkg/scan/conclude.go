package scan

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// conclude makes a report of what the check has found so far.
func (c *check) conclude(gate report.Gate) *report.Report {
	var r report.Report
	c.update(func(current *report.Report) {
		r = *current
		r.Diagnostics, r.Notes = slices.Clone(r.Diagnostics), slices.Clone(r.Notes)
		if !c.oneOfMany {
			r.Diagnostics = slices.AppendSeq(r.Diagnostics, maps.Values(c.undeclared))
		}
	})
	request := c.request
	r.Source = report.Source{
		Location: fetch.Redact(request.Module.Source.Location), SourcePath: request.Module.Path,
		Node: request.Node, Root: request.Root, Environment: request.Environment,
	}
	if request.Module.Plan != nil {
		r.Source.Plan = request.Module.Plan.Name
	}
	evaluator := c.evaluator.Load()
	if c.ctx.Err() != nil {
		r.Diagnostics = append(r.Diagnostics, c.interruption(r.Diagnostics)...)
	}
	if evaluator != nil {
		root := evaluator.Root().Config
		dataDir, _ := c.request.Module.DataDir()
		r.Source.Digest = root.Tree.Digest(root.Dir, dataDir)
		r.Diagnostics = append(r.Diagnostics, evaluator.Diagnostics()...)
		r.Notes = append(r.Notes, evaluator.Notes()...)
		r.Unknowns = slices.Clone(r.Unknowns)
		for _, skipped := range evaluator.Skipped() {
			r.Unknowns = append(r.Unknowns, c.unknownOf(skipped))
		}
		c.attachFiles(&r, root)
	}
	classify(r.Diagnostics)
	r.Judge(gate)
	c.checker.book(gate).Apply(&r, c.secrets)
	return &r
}

// classify marks the diagnostics that callers treat apart, whichever stage they come from.
func classify(diagnostics []diag.Diagnostic) {
	for i, diagnostic := range diagnostics {
		diagnostics[i] = fetch.Classified(diagnostic)
	}
}

// interruption says why the check ended early and where it was, unless a rule has been named for it already.
func (c *check) interruption(earlier []report.Diagnostic) []report.Diagnostic {
	c.mu.Lock()
	defer c.mu.Unlock()
	cause := context.Cause(c.ctx)
	exceeded, isLimit := errors.AsType[*limits.ExceededError](cause)
	if !isLimit {
		return []report.Diagnostic{{Code: diag.Cancelled, Message: "the check was stopped before it completed: " + cause.Error()}}
	}
	located := *exceeded
	if c.stoppedAt.Filename != "" {
		located.Subject = "evaluating this"
		return []report.Diagnostic{diag.Errorf(diag.Limit, diag.RangeOf(c.stoppedAt), "%w", &located)}
	}
	if len(c.stoppedIn) > 0 {
		located.Subject = strings.Join(c.stoppedIn, " while ")
		return diag.From(diag.Limit, &located)
	}
	if slices.ContainsFunc(earlier, func(d report.Diagnostic) bool { return d.Code == diag.Limit || limits.IsExceeded(d) }) {
		return nil
	}
	return diag.From(diag.Limit, cause)
}
