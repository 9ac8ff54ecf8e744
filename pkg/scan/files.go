package scan

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// attachFiles adds the files that a report points into, with their paths in the repository. Only configuration has
// its content, since any other file may hold secrets.
func (c *check) attachFiles(r *report.Report, root *tfconfig.Module) {
	source, err := os.Stat(c.absolute(c.request.Module.Source.Location))
	disk, workDir := &c.checker.disk, c.request.Host.WorkDir
	pathOf := func(name string) string { return disk.RepositoryPath(workDir, filepath.Join(root.Tree.Dir(), name)) }
	if err != nil || !source.IsDir() {
		pathOf = func(string) string { return "" } // A download has no place in the repository.
	}
	find := func(name string) (report.File, bool) {
		file, isConfiguration := c.loader.File(name)
		_, generated := c.request.Module.Generated[name]
		switch given := func(input Input) bool { return input.File == name }; {
		case isConfiguration && (file.Tree != root.Tree || generated):
			return report.File{Content: file.Content}, true
		case isConfiguration:
			return report.File{Content: file.Content, Path: pathOf(file.Path)}, true
		case slices.ContainsFunc(c.request.Module.Inputs, given):
			return report.File{Path: disk.RepositoryPath(workDir, name)}, true
		}
		inRepository := pathOf(path.Join(root.Dir, name))
		return report.File{Path: inRepository}, inRepository != ""
	}
	r.AttachFiles(find)

	// An issue that has no place in the repository, as in a fetched child, is annotated on the root module's first file.
	if own := c.ownFiles(root); len(own) > 0 {
		first := report.MainFile(own)
		if r.Files[first], _ = find(first); r.Files[first].Path != "" {
			r.Source.Folder = path.Dir(r.Files[first].Path)
		}
	}
}
