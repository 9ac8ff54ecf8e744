// Package roots finds the root modules of a repository.
package roots

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvars"
)

// Search says where to look for configuration.
type Search struct {
	Tree *sourcefs.Tree
	// Top is the folder of the tree to start at, and Name is what the user calls it.
	Top, Name string
	// Exclude holds globs on the names of folders. A folder is excluded with all that is below it.
	Exclude []string
}

// NameOf gives the name that the user knows a folder of the tree by.
func (s Search) NameOf(dir string) string { return path.Join(s.Name, sourcefs.Relative(s.Top, dir)) }

// Excludes reports whether the folder of a name is to be left out.
func (s Search) Excludes(name string) bool {
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(path.Clean(pattern), name) }
	return slices.ContainsFunc(s.Exclude, matches) || path.Dir(name) != name && name != s.Name && s.Excludes(path.Dir(name))
}

// Survey is what lies below the top folder. Its folders have the names that the user knows, and are sorted.
type Survey struct {
	// Folders hold configuration, and Excluded are those of them that are left out.
	Folders, Excluded []string
	// Terragrunt holds the folders that have a terragrunt.hcl and no configuration.
	Terragrunt []string
	// Stacks holds the folders that have the components of a Terraform Stack.
	Stacks []string
	// Outside holds the links that lead out of the source root, where there may be more folders.
	Outside []string
	// Links holds, by link, each folder of the source root that a link leads to and that is not below the top folder.
	Links map[string]string
	// Calls holds, by folder, the folders that its text seems to call.
	Calls       map[string][]string
	Diagnostics diag.List
}

// Run walks the folders, follows no link, and parses nothing.
func (s Search) Run(ctx context.Context) Survey {
	w := walk{Search: s, localSource: regexp.MustCompile(`source"?\s*[=:]\s*"(\.[^"]*)"`)}
	w.Calls, w.Links = map[string][]string{}, map[string]string{}
	w.visit(ctx, s.Top)
	slices.Sort(w.Folders)
	return w.Survey
}

type walk struct {
	Search
	Survey
	localSource *regexp.Regexp
}

// isCache reports whether a folder holds what a tool has downloaded or generated.
func isCache(name string) bool {
	return slices.Contains([]string{".git", ".terraform", ".terragrunt-cache", "node_modules"}, name)
}

func (w *walk) visit(ctx context.Context, dir string) {
	if ctx.Err() != nil {
		return
	}
	name := w.NameOf(dir)
	excluded := w.Excludes(name)
	entries, err := w.Tree.ReadDir(dir)
	if err != nil && !excluded {
		w.Diagnostics = append(w.Diagnostics, diag.Errorf(diag.Configuration, diag.Range{}, "cannot read the folder %s: %w", name, err))
	}
	var files []string
	for _, entry := range entries {
		switch below := path.Join(dir, entry.Name()); {
		case isCache(entry.Name()):
		case entry.IsDir():
			w.visit(ctx, below)
		case tfconfig.IsConfiguration(entry):
			files = append(files, below)
		case entry.Type() == fs.ModeSymlink && !w.Excludes(w.NameOf(below)):
			w.visitLink(below)
		}
	}
	isUnit := func(entry fs.DirEntry) bool { return entry.Name() == tfvars.TerragruntFile }
	switch {
	case len(files) > 0 && excluded:
		w.Excluded = append(w.Excluded, name)
	case len(files) > 0:
		w.Folders, w.Calls[name] = append(w.Folders, name), w.calledIn(name, files)
	case !excluded && slices.ContainsFunc(entries, isUnit):
		w.Terragrunt = append(w.Terragrunt, name)
	}
	if !excluded && slices.ContainsFunc(entries, declaresComponents) {
		w.Stacks = append(w.Stacks, name)
	}
}

// declaresComponents knows the files of a Stack by today's ending and by that of the beta releases.
func declaresComponents(entry fs.DirEntry) bool {
	return strings.HasSuffix(entry.Name(), ".tfcomponent.hcl") || strings.HasSuffix(entry.Name(), ".tfstack.hcl")
}

// visitLink records a link that leads to where the walk does not go.
func (w *walk) visitLink(link string) {
	target, err := w.Tree.Resolve(link)
	if errors.Is(err, sourcefs.ErrOutside) {
		w.Outside = append(w.Outside, w.NameOf(link))
	} else if info, err := w.Tree.Stat(link); err == nil && info.IsDir() && !hostfs.Contains(w.Top, target) {
		w.Links[w.NameOf(link)] = w.NameOf(target)
	}
}

func (w *walk) calledIn(name string, files []string) (called []string) {
	for _, file := range files {
		content, _ := w.Tree.Preview(file) // The check of its folder reports a file that cannot be read.
		for _, match := range w.localSource.FindAllSubmatch(content, -1) {
			called = append(called, path.Join(name, string(match[1])))
		}
	}
	slices.Sort(called)
	return slices.Compact(called)
}
