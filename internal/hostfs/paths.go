package hostfs

import (
	"io/fs"
	"path/filepath"
	"strings"
)

// PathFrom returns the clean path that name means to someone in the folder dir.
// After a link, ".." leads to the parent of the link's target, as it does for the system and for Terraform.
func PathFrom(dir, name string) string {
	if filepath.IsAbs(name) {
		dir = "/"
	}
	whole := dir + "/" + name + "/"
	if last := strings.LastIndex(whole, "/../"); last >= 0 && filepath.IsAbs(dir) {
		parent, rest := whole[:last+len("/..")], whole[last+len("/.."):]
		physical, err := filepath.EvalSymlinks(parent)
		if lexical, _ := filepath.EvalSymlinks(filepath.Clean(parent)); err == nil && physical != lexical {
			return filepath.Join(physical, rest)
		}
	}
	return filepath.Join(dir, name)
}

// Within returns a path as seen from the folder dir, and reports whether it is that folder or lies below it.
// It follows no link.
func Within(dir, path string) (relative string, is bool) {
	relative, err := filepath.Rel(dir, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// Contains is Within for a caller that needs no path.
func Contains(dir, path string) bool {
	_, is := Within(dir, path)
	return is
}

// Rebase rewrites a path that starts at the folder from, so that it starts at the folder to.
// The result is absolute unless it is within that folder, since ".." would not lead back through a link.
func Rebase(name, from, to string) string {
	if filepath.IsAbs(name) || from == to {
		return name
	}
	name = PathFrom(from, name)
	if relative, is := Within(to, name); is {
		return relative
	}
	return name
}

// LoneFolder returns the name of a folder that is the only entry, as at the top of an archive from GitHub, or else "".
func LoneFolder(entries []fs.DirEntry) string {
	if len(entries) == 1 && entries[0].IsDir() {
		return entries[0].Name()
	}
	return ""
}
