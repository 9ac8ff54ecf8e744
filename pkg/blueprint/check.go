package blueprint

import (
	"context"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// Run loads a blueprint and checks all its modules.
func Run(ctx context.Context, options Options) *report.Report {
	checker := scan.NewChecker()
	defer checker.Close()
	return Load(options).Check(ctx, checker)
}

// Check checks the blueprint's modules in parallel, and returns one report of them and of the blueprint itself.
func (b *Blueprint) Check(ctx context.Context, checker *scan.Checker) *report.Report {
	requests := make([]scan.Request, len(b.Modules))
	for i, module := range b.Modules {
		requests[i] = module.Request
	}
	reports := checker.CheckAll(ctx, requests)
	// Checker.Check would treat the one module as a whole run, and note the waivers that only the others use.
	checkOne := func(ctx context.Context, request scan.Request) *report.Report {
		return checker.CheckAll(ctx, []scan.Request{request})[0]
	}
	for i, module := range b.Modules {
		reports[i] = module.parsed.Confirm(ctx, checkOne, module.Request, reports[i])
		module.parsed.TraceGenerated(reports[i])
	}

	own := &report.Report{Diagnostics: slices.Clone(b.Diagnostics), Unknowns: slices.Clone(b.Skipped), Notes: slices.Clone(b.Notes)}
	own.Judge(report.Gate{FailOnUnknown: b.options.Base.Gate.FailOnUnknown})
	scan.Request{Secrets: b.secrets}.KnownSecrets().HideReport(own)
	files := b.files()
	own.ScopeFiles = map[report.Scope]map[string]report.File{{}: files}
	for _, node := range b.nodes {
		own.ScopeFiles[report.Scope{Node: node}] = files
	}

	merged := checker.Merge(append(reports, own)...)
	if len(reports) == 1 {
		merged.Source = reports[0].Source
	}
	return merged
}

// files returns the blueprint, its imports, its inputs files and any other file in which it has an error,
// so that annotations can name them. They have no content, since any line of one may hold a secret.
func (b *Blueprint) files() map[string]report.File {
	files := map[string]report.File{}
	names := slices.Clone(b.read)
	for _, diagnostic := range b.Diagnostics {
		names = append(names, diagnostic.Range.Filename)
	}
	for _, name := range names {
		if _, has := files[name]; !has && name != "" {
			files[name] = report.File{Path: new(hostfs.Disk).RepositoryPath(b.options.Base.Host.WorkDir, name)}
		}
	}
	return files
}
