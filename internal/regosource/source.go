// Package regosource turns the sources of policies into parsed modules and the documents beside them.
package regosource

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/bundle"
)

// Source is a tree of policies and data documents.
type Source struct {
	// Name stands before each path in messages.
	Name string
	FS   fs.FS
	// File, if set, is the only file that is read.
	File string
	// Archive says that the tree was unpacked, so that a lone top folder may be only the archive's name.
	Archive bool
	// Baseline stands for the built-in rules, in place of FS.
	Baseline bool
}

// label does not clean the name, which may be an address.
func (s Source) label(name string) string {
	switch {
	case s.Name == "" || s.Name == ".":
		return name
	case name == ".":
		return s.Name
	default:
		return strings.TrimSuffix(s.Name, "/") + "/" + name
	}
}

// File is a file of a source, as saved.
type File struct {
	// Name stands for it in messages.
	Name string
	// Path starts within the source and below Top. Its folder is where a document is mounted.
	Path string
	// Top is the lone top folder of an archive, or empty.
	Top     string
	Content []byte
}

func (f File) isPolicy() bool { return extension(f.Path) == ".rego" }

// isDocument leaves out a bundle's signatures, which no signature covers.
func (f File) isDocument() bool {
	return IsLoaded(f.Path) && !f.isPolicy() && !bundle.IsSignaturesFile(f.Path)
}

// IsHidden is true of a repository's own settings, such as those in .github.
func (f File) IsHidden() bool {
	return strings.HasPrefix(f.Path, ".") || strings.Contains(f.Path, "/.")
}

func extension(name string) string {
	return strings.ToLower(path.Ext(name))
}

// IsLoaded reports whether a file of that name in a folder of policies is read, as a policy or as data.
func IsLoaded(name string) bool {
	return slices.Contains([]string{".rego", ".json", ".yaml", ".yml"}, extension(name))
}

// IsJSON reports whether a document is JSON, and not YAML.
func (f File) IsJSON() bool { return extension(f.Path) == ".json" }
