package hostfs

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// GitWorkTree returns the top of the git work tree that holds a folder, or "" if there is none.
func (d *Disk) GitWorkTree(dir string) string {
	if top, known := d.workTrees.Load(dir); known {
		return top.(string)
	}
	var top string
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		top = dir
	} else if filepath.Dir(dir) != dir {
		top = d.GitWorkTree(filepath.Dir(dir))
	}
	d.workTrees.Store(dir, top)
	return top
}

// RepositoryPath returns the path by which a code host knows a file, whose name is absolute or starts at workDir.
// The path starts at the top of the file's git work tree or, without one, at workDir. It is empty for a file that the
// repository cannot have: one that is missing, outside it, in a submodule, or among the downloads in .terraform.
func (d *Disk) RepositoryPath(workDir, name string) string {
	file, kind, err := d.follow(PathFrom(workDir, name))
	if err != nil || !kind.IsRegular() {
		return ""
	}
	if workDir, err = d.Physical(workDir); err != nil {
		return ""
	}
	top := cmp.Or(d.GitWorkTree(filepath.Dir(file)), workDir)
	if own := d.GitWorkTree(workDir); own != "" && own != top && Contains(own, file) {
		return ""
	}
	name, isInside := Within(top, file)
	if !isInside || slices.Contains(strings.Split(name, "/"), ".terraform") {
		return ""
	}
	return name
}
