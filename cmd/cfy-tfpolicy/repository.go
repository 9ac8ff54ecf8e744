package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// repositoryFlags choose among the root modules of a repository.
type repositoryFlags struct {
	recursive    bool
	environments []string
}

func (f *repositoryFlags) add(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.recursive, "recursive", "r", false, "check every root module below SOURCE")
	cmd.Flags().StringSliceVarP(&f.environments, "environment", "e", nil, "check only the environment `NAME` of the settings file")
}

// describe returns the roots to check, or nil for a plain check of one module. Roots are named by their paths from the
// settings file, or else from the current folder, so that a waiver means the same whichever folder is checked.
func (f *repositoryFlags) describe(flags *requestFlags, request scan.Request, sourceGiven bool) (*scan.Repository, error) {
	settingsDir, module := folderOf(flags.settingsName, request.Host.WorkDir), &request.Module
	if !sourceGiven && (f.recursive || len(flags.file.Roots) > 0) {
		module.Source.Location = settingsDir
	}
	repository := &scan.Repository{Request: request, Name: ".", Others: scan.IgnoreOthers}
	source := hostfs.PathFrom(request.Host.WorkDir, module.Source.Location)
	if info, err := os.Stat(source); err == nil && info.IsDir() {
		file := listing{flags.file, withoutLinks(hostfs.PathFrom(request.Host.WorkDir, settingsDir))}
		top := file.resolve(filepath.Join(source, module.Path))
		repository.Roots = file.rootsWithin(top)
		if hostfs.Contains(file.dir, top) || len(repository.Roots) > 0 {
			repository.Name, repository.Exclude = sourcefs.Relative(file.dir, top), file.Exclude
		}
		if !sourceGiven {
			repository.Roots = file.Roots
		} else if !f.recursive {
			repository.Roots = slices.DeleteFunc(repository.Roots, func(root scan.Root) bool { return root.Path != repository.Name })
		}
	}
	switch {
	case len(f.environments) > 0: // Only the listed roots have environments.
	case f.recursive:
		repository.Others = scan.FindRoots
		return repository, nil
	case len(repository.Roots) == 0:
		// A waiver that names the folder holds only in a check that gives it that name.
		if !slices.ContainsFunc(request.Gate.Waivers, func(waiver report.Waiver) bool { return waiver.Root == repository.Name }) {
			return nil, nil
		}
		repository.Roots = []scan.Root{{Path: repository.Name}}
	case !sourceGiven:
		repository.Others = scan.NoteOthers
	}
	if err := f.chooseEnvironments(repository); err != nil {
		return nil, err
	}
	if module.Plan != nil && (len(repository.Roots) > 1 || len(repository.Roots[0].Environments) > 1) {
		return nil, errors.New("a plan is of one root module in one environment; name the folder, and give --environment")
	}
	return repository, nil
}

// listing is a settings file, with the folder that the paths of its roots start at.
type listing struct {
	settings.File
	dir string
}

func (l listing) rootsWithin(folder string) []scan.Root {
	return slices.DeleteFunc(slices.Clone(l.Roots), func(root scan.Root) bool { return !hostfs.Contains(folder, filepath.Join(l.dir, root.Path)) })
}

// resolve follows the links in a folder's path where they lead to listed roots, which must not lose their environments.
// Any other folder below the file keeps the name that was given.
func (l listing) resolve(written string) string {
	physical := withoutLinks(written)
	if len(l.rootsWithin(written)) > 0 || hostfs.Contains(l.dir, written) && len(l.rootsWithin(physical)) == 0 {
		return written
	}
	return physical
}

// folderOf returns the folder of a file, as it is written unless a link before a ".." leads elsewhere.
func folderOf(file, workDir string) string {
	written, _ := filepath.Split(file)
	if folder := hostfs.PathFrom(workDir, written); folder != hostfs.PathFrom(workDir, filepath.Dir(file)) {
		return folder
	}
	return filepath.Dir(file)
}

// withoutLinks returns a path as it is if it cannot be followed. The check then says why.
func withoutLinks(name string) string {
	if physical, err := filepath.EvalSymlinks(name); err == nil {
		return physical
	}
	return name
}

func (f *repositoryFlags) chooseEnvironments(repository *scan.Repository) (err error) {
	if len(f.environments) == 0 {
		return nil
	}
	var known []string
	var chosen []scan.Root
	for _, root := range repository.Roots {
		root.Environments = slices.DeleteFunc(slices.Clone(root.Environments), func(environment scan.Environment) bool {
			if environment.Name != "" {
				known = append(known, environment.Name)
			}
			return environment.Name == "" || !slices.Contains(f.environments, environment.Name)
		})
		if len(root.Environments) > 0 {
			chosen = append(chosen, root)
		}
	}
	if len(known) == 0 {
		return errors.New("--environment chooses among the environments of a settings file, and the roots to check have none")
	}
	slices.Sort(known)
	known, repository.Roots = slices.Compact(known), chosen
	for _, name := range f.environments {
		err = cmp.Or(err, suggest.OneOf("environment", name, known...))
	}
	return err
}

func (a *app) checkRepository(ctx context.Context, flags *requestFlags, repository scan.Repository) *report.Report {
	if term.IsTerminal(int(a.worker.Stderr.Fd())) {
		// The cursor goes back to the start, so that whatever is written next replaces the line.
		repository.Progress = func(ended, planned int) { fmt.Fprintf(a.stderr, "\x1b[Kchecked %d of %d\r", ended, planned) }
		defer fmt.Fprint(a.stderr, "\x1b[K")
	}
	if repository.Crashes = a.worker.Crashes; !slices.ContainsFunc(flags.files(), isReadOnce) {
		a.worker.AllowRestart()
	}
	checker := scan.NewChecker()
	defer checker.Close()
	return checker.CheckRepository(ctx, repository)
}

// isReadOnce reports whether a file is a pipe or the like, which a second worker would find empty.
func isReadOnce(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}
