package scan

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/roots"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvars"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// join makes one report of those of the roots and of own, which holds what belongs to no root.
func (r *repositoryRun) join(own *report.Report, selection *roots.Selection) *report.Report {
	isRoot := selection.Roots()
	r.results = slices.DeleteFunc(r.results, func(result rootResult) bool { return !isRoot[result.report.Source.Root] })
	slices.SortStableFunc(r.results, func(a, b rootResult) int { return cmp.Compare(a.report.Source.Root, b.report.Source.Root) })
	var reports []*report.Report
	for _, result := range r.results {
		result.report.Diagnostics = without(result.report.Diagnostics, own.Diagnostics)
		result.report.Notes = without(result.report.Notes, own.Notes)
		reports = append(reports, result.report)
	}
	source := own.Source
	own.Source = report.Source{}
	own.Diagnostics = append(own.Diagnostics, r.undeclaredEverywhere()...)
	own.Notes = append(own.Notes, r.notesOnUnchecked(selection.Unchecked())...)
	own.Settle()
	merged := r.checker.Merge(append(reports, own)...)
	merged.Source, merged.Source.Folder = source, r.folder()
	return merged
}

// folder returns the path of the top folder in its repository. Only the roots' reports know their own, so it is
// worked out from one of those.
func (r *repositoryRun) folder() string {
	for _, result := range r.results {
		if source := result.report.Source; source.Folder != "" {
			return path.Join(source.Folder, sourcefs.Relative(source.Root, r.Name))
		}
	}
	return ""
}

// undeclaredEverywhere refuses a --var only if no root declares it, since it goes to all of them.
func (r *repositoryRun) undeclaredEverywhere() (everywhere diag.List) {
	if len(r.results) == 0 {
		return nil
	}
	first := r.results[0].undeclared
	for _, name := range slices.Sorted(maps.Keys(first)) {
		if !slices.ContainsFunc(r.results, func(result rootResult) bool { return result.undeclared[name].Message == "" }) {
			everywhere = append(everywhere, first[name])
		}
	}
	return everywhere
}

func (r *repositoryRun) notesOnUnchecked(unlisted []string) (notes diag.List) {
	note := func(folders []string, reason string) {
		for _, folder := range folders {
			notes = append(notes, diag.Errorf(diag.Configuration, diag.Range{}, "nothing checked %s: %s", folder, reason))
		}
	}
	note(unlisted, "it is not listed as a root, and no root makes an instance of it")
	note(r.survey.Terragrunt, "it has a "+tfvars.TerragruntFile+" and no Terraform files")
	note(r.survey.Stacks, "it is a Terraform Stack, so the inputs that it gives its components are not read")
	note(r.survey.Outside, "it is a link that leads out of the source root")
	loaded := map[string]bool{}
	for _, result := range r.results {
		maps.Copy(loaded, result.backends)
	}
	note(slices.DeleteFunc(r.survey.Excluded, func(folder string) bool { _, is := loaded[folder]; return is }), "it is excluded")
	folders := slices.Collect(maps.Keys(loaded))
	for link, target := range r.survey.Links {
		isBelow := func(folder string) bool { return hostfs.Contains(target, folder) }
		if !slices.ContainsFunc(folders, isBelow) {
			note([]string{link}, "it is a link to "+target+", which is outside the folder that was searched")
		}
	}
	return notes
}

// without removes the diagnostics that are also in common. Every root reports an error in the policies, and once is enough.
func without(diagnostics, common diag.List) diag.List {
	return slices.DeleteFunc(diagnostics, func(d diag.Diagnostic) bool {
		return slices.ContainsFunc(common, func(c diag.Diagnostic) bool { return c.Message == d.Message && c.Range == d.Range })
	})
}
