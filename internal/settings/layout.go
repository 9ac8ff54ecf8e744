package settings

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/roots"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// rootPlaceholder, in the path of a variable file, stands for the name of the root module's folder.
const rootPlaceholder = "{root}"

// layout reads the keys of a settings file that describe the repository. dir is the folder of the file.
type layout struct {
	dir, workDir string
}

func readExclude(exclude document.Field) (globs []string) {
	for _, item := range exclude.Items() {
		if glob, ok := readGlob(item); ok {
			globs = append(globs, glob)
		}
	}
	return globs
}

func readGlob(p document.Field) (glob string, ok bool) {
	switch glob = p.Text(); {
	case p.IsEmpty():
		p.Failf("is empty; it must be a folder or a glob")
	case glob == "":
	case path.IsAbs(glob):
		p.Failf("must start at the folder of this file, not with a slash")
	case !doublestar.ValidatePattern(glob):
		p.Failf("is not a valid glob; is a bracket left open?")
	default:
		return path.Clean(glob), true
	}
	return "", false
}

// readRoots joins the entries that match one folder. Where two name the same environment, the later one wins.
func (l layout) readRoots(list document.Field, exclude []string) (all []scan.Root) {
	written := map[string]map[string][]document.Field{} // by folder and environment: the entry, and the environment's own
	for _, entry := range list.Items() {
		glob := entry
		if entry.IsMapping() {
			entry.AllowOnly("path", "environments", "var_files", "workspace")
			glob = entry.Get("path")
		}
		environments := map[string][]document.Field{}
		for _, name := range entry.Get("environments").Keys() {
			environment := entry.Get("environments").Get(name)
			environment.AllowOnly("var_files", "workspace")
			environments[name] = []document.Field{entry, environment}
		}
		if len(environments) == 0 {
			environments[""] = []document.Field{entry}
		}
		for _, folder := range l.match(glob, exclude) {
			if written[folder] == nil {
				written[folder] = map[string][]document.Field{}
			}
			maps.Copy(written[folder], environments)
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(written)) {
		root := scan.Root{Path: folder}
		for _, name := range slices.Sorted(maps.Keys(written[folder])) {
			// An entry that only lists a folder adds no check to the environments that another gives it.
			if environment := l.readEnvironment(name, folder, written[folder][name]); name != "" || len(written[folder]) == 1 ||
				len(environment.VarFiles) > 0 || environment.Workspace != "" {
				root.Environments = append(root.Environments, environment)
			}
		}
		all = append(all, root)
	}
	return all
}

// match returns the folders of configuration that a glob matches. No wildcard matches a hidden folder, such as .terraform.
func (l layout) match(p document.Field, exclude []string) (folders []string) {
	glob, ok := readGlob(p)
	if !ok {
		return nil
	}
	base, pattern := doublestar.SplitPattern(glob)
	matches := []string{"."}
	if _, err := os.Stat(hostfs.PathFrom(l.dir, glob)); err == nil {
		base = glob
	} else {
		// It fails only for a pattern that is not valid.
		matches, _ = doublestar.Glob(os.DirFS(hostfs.PathFrom(l.dir, base)), pattern, doublestar.WithNoFollow(), doublestar.WithNoHidden())
	}
	for _, match := range matches {
		if name := path.Join(base, match); holdsConfiguration(hostfs.PathFrom(l.dir, name)) {
			folders = append(folders, name)
		}
	}
	if len(folders) == 0 {
		p.Failf("matches no folder that holds Terraform configuration: %s", glob)
	} else if folders = slices.DeleteFunc(folders, roots.Search{Name: ".", Exclude: exclude}.Excludes); len(folders) == 0 {
		p.Failf("matches only folders that are excluded: %s", glob)
	}
	return folders
}

// holdsConfiguration is also true for a folder that may not be read, so that its check reports that.
func holdsConfiguration(dir string) bool {
	entries, err := os.ReadDir(dir)
	return errors.Is(err, fs.ErrPermission) || slices.ContainsFunc(entries, tfconfig.IsConfiguration)
}

func (l layout) readEnvironment(name, root string, written []document.Field) scan.Environment {
	environment := scan.Environment{Name: name}
	for _, p := range written {
		environment.Workspace = cmp.Or(p.Get("workspace").Text(), environment.Workspace)
		for _, item := range p.Get("var_files").Items() {
			if file, found := l.readVarFile(item, root); found {
				environment.VarFiles = append(environment.VarFiles, file)
			}
		}
	}
	return environment
}

// readVarFile reads a path, or a mapping of a path and whether the file is optional.
func (l layout) readVarFile(item document.Field, root string) (name string, found bool) {
	written := item
	if item.IsMapping() {
		item.AllowOnly("path", "optional")
		written = item.Get("path")
	}
	if written.IsEmpty() {
		written.Failf("is empty; it must be the path of a variable file")
	}
	name = strings.ReplaceAll(written.Text(), rootPlaceholder, filepath.Base(hostfs.PathFrom(l.dir, root)))
	optional := item.Get("optional").Bool()
	switch info, err := os.Stat(hostfs.PathFrom(l.dir, name)); {
	case name == "":
	case errors.Is(err, fs.ErrNotExist):
		if !optional {
			written.Failf("names the variable file %s, which does not exist; paths start at the folder of this file", name)
		}
	case err == nil && info.IsDir():
		written.Failf("names the folder %s, and not a variable file", name)
	default:
		return hostfs.Rebase(name, l.dir, l.workDir), true
	}
	return "", false
}
