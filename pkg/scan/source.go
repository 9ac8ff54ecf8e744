package scan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
)

// downloadRoot is the path that a downloaded module sees for its tree, so that no scratch folder reaches a report.
const downloadRoot = "/source"

// source is the tree of the root module.
type source struct {
	tfconfig.Location
	// path is the absolute path that the configuration sees for the tree.
	path  string
	local bool
}

// FetchOptions returns what the downloads of a request may use: the machine, and the credentials in Module.Environment.
func (r Request) FetchOptions() fetch.Options {
	host := r.Host
	options := fetch.Options{
		WorkDir: host.WorkDir, TempDir: host.TempDir, CacheDir: host.CacheDir, Environment: host.Environment,
		Offline: host.Offline, Shared: host.Shared, OpenTofu: r.Module.Engine == OpenTofu, Limits: r.Limits,
	}
	for name, value := range r.Module.Environment {
		if text, known := value.(string); known && name != workspaceVariable {
			options.Credentials = append(options.Credentials, name+"="+text)
		}
	}
	slices.Sort(options.Credentials)
	return options
}

func (c *check) openSource() (s source, err error) {
	module := c.request.Module
	if module.Source.Location == "" {
		return s, errors.New("there is no source to check: its location is empty")
	}
	done := c.watch.Fetching()
	fetched, err := c.fetcher.Source(c.ctx, module.Source)
	done()
	if err != nil {
		return s, err
	}
	name := fetch.Redact(module.Source.Location)
	root, dir := fetched.Root, fetched.Dir
	if fetched.Local {
		if fetched.File != "" {
			return s, fmt.Errorf("the source %s is a file; Terraform deploys a whole folder, so give that", name)
		}
		if root, dir, err = c.localRoot(filepath.Join(root, dir)); err != nil {
			return s, fmt.Errorf("cannot check %s: %w", name, err)
		}
	}
	if s.Tree, err = c.open(root); err != nil {
		return s, err
	}
	if module.DropTopDotfiles && dir == "." {
		s.Tree.HideTopDotfiles()
	}
	if s.path, s.local = downloadRoot, fetched.Local; s.local {
		s.path = s.Tree.Dir()
	}
	if s.Dir, err = findFolder(s.Tree, path.Join(dir, module.Path)); err != nil {
		return s, fmt.Errorf("cannot use the source_path %q of %s: %w", module.Path, name, err)
	}
	s.Base = s.Dir
	for name, content := range module.Generated {
		s.Tree.Add(path.Join(s.Dir, name), content)
	}
	return s, nil
}

// localRoot returns the folder that bounds the reads of a local source, and the source's path within it.
func (c *check) localRoot(source string) (root, dir string, err error) {
	if source, err = c.checker.disk.Physical(source); err != nil {
		return "", "", err
	}
	below := func(root string) (physical, dir string, is bool) {
		physical, err := c.checker.disk.Physical(c.absolute(root))
		dir, is = hostfs.Within(physical, source)
		return physical, dir, is && err == nil
	}
	given := c.request.Module.Root
	if _, err := os.Stat(c.absolute(given)); given != "" && err != nil {
		return "", "", fmt.Errorf("cannot use the source root %s: %w", given, hostfs.Cause(err))
	}
	if root, dir, is := below(cmp.Or(given, c.checker.disk.GitWorkTree(source), c.request.Host.WorkDir, source)); is {
		return root, dir, nil
	}
	if given != "" {
		return "", "", fmt.Errorf("it lies outside the source root %s", given)
	}
	return source, ".", nil
}

func (c *check) absolute(name string) string { return hostfs.PathFrom(c.request.Host.WorkDir, name) }

// findFolder resolves a folder. If it does not exist, the error names the first step of its path that is missing.
func findFolder(tree *sourcefs.Tree, dir string) (string, error) {
	found, err := tree.Resolve(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return found, err
	}
	for ; dir != "."; dir = path.Dir(dir) {
		entries, unreadable := tree.ReadDir(path.Dir(dir))
		if unreadable != nil {
			continue
		}
		var folders []string
		for _, entry := range entries {
			if entry.IsDir() {
				folders = append(folders, entry.Name())
			}
		}
		hint := suggest.Hint(path.Base(dir), folders)
		if hint == "" && len(folders) == 1 {
			hint = fmt.Sprintf("; the only folder there is %q", folders[0])
		}
		return "", fmt.Errorf("there is no folder %s%s", dir, hint)
	}
	return "", err
}

// DefaultDataDir is where terraform init writes, unless TF_DATA_DIR names another folder.
const DefaultDataDir = ".terraform"

// DataDir returns the folder in which terraform init writes, as a path from the root module or an absolute one.
func (m Module) DataDir() (dir string, known bool) {
	given := m.Environment["TF_DATA_DIR"]
	dir, isText := given.(string)
	return cmp.Or(dir, DefaultDataDir), isText || given == nil
}

// initFile reads what terraform init has left, or what a download brings in its place.
func (c *check) initFile(from source, name string) ([]byte, error) {
	dataDir, known := c.request.Module.DataDir()
	if !known {
		return nil, sourcefs.ErrOutside
	}
	return from.Tree.ReadFrom(from.Dir, path.Join(dataDir, name))
}
