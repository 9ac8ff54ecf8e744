package tfconfig

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/memo"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// Location is a directory in a tree, with the way in which its files are named to users.
type Location struct {
	Tree *sourcefs.Tree
	Dir  string
	// Base is the directory of the root module, in the root module's own tree.
	Base string
	// Package is the address of the tree, if it was fetched for a child module.
	Package string
}

// FileName names a file of the directory: relative to the root module, or by the address of its package.
func (l Location) FileName(name string) string {
	if l.Package != "" {
		return l.Package + "//" + path.Join(l.Dir, name)
	}
	return sourcefs.Relative(l.Base, path.Join(l.Dir, name))
}

// File is the content of a configuration file, and where it lies.
type File struct {
	Content []byte
	Tree    *sourcefs.Tree
	Path    string
}

// Module is a folder of configuration, as one root module sees it.
type Module struct {
	Location
	*Folder
	// prefix is what FileName puts before the name of a file.
	prefix string
}

// Place returns a range of the folder with its file named as users know it.
func (m *Module) Place(at hcl.Range) hcl.Range {
	if m.prefix != "" && at.Filename != "" {
		at.Filename = m.prefix + at.Filename
	}
	return at
}

// Local is the reverse of Place. A range in another folder matches nothing in this one.
func (m *Module) Local(at hcl.Range) hcl.Range {
	if name, inside := strings.CutPrefix(at.Filename, m.prefix); inside {
		at.Filename = name
		return at
	}
	return hcl.Range{}
}

// Loader loads the modules of one check, each once, and holds them to its limits.
// One goroutine may load at a time, while others call File.
type Loader struct {
	Parser
	// Tofu says whether .tofu files count.
	Tofu bool
	// Cache, if set, shares the parsed folders with other loaders.
	Cache *Cache

	modules map[Location]*Module
	used    map[*sourcefs.Tree]usage

	mu    sync.Mutex
	files map[string]File
}

// Cache holds parsed folders for any number of loaders. It does not notice a file that changes after it has been read.
// The zero Cache is ready for use.
type Cache struct {
	folders memo.Map[*Folder]
	// files holds an *hcl.File for each fileKey.
	files sync.Map
}

// NewLoader returns a Loader that has loaded nothing.
func NewLoader(bounds limits.Set, tofu bool) *Loader {
	return &Loader{
		Parser: Parser{Limits: bounds}, Tofu: tofu,
		modules: map[Location]*Module{}, used: map[*sourcefs.Tree]usage{}, files: map[string]File{},
	}
}

// Load returns the module in a folder. Errors within its files are among the module's own diagnostics.
func (l *Loader) Load(ctx context.Context, at Location) (*Module, error) {
	if module := l.modules[at]; module != nil {
		return module, nil
	}
	err := l.used[at.Tree].check(l.Limits) // Past a limit, nothing more is read.
	if err != nil {
		return nil, err
	}
	folder, err := l.folder(ctx, at)
	if err != nil {
		return nil, err
	}
	used := l.used[at.Tree]
	for name, source := range folder.sources {
		used = usage{used.files + 1, used.bytes + int64(len(source.content))}
		at.Tree.Record(path.Join(at.Dir, name), source.sum)
	}
	if l.used[at.Tree] = used; used.check(l.Limits) != nil {
		return nil, used.check(l.Limits)
	}
	module := &Module{Location: at, Folder: folder, prefix: strings.TrimSuffix(at.FileName("*"), "*")}
	l.modules[at] = module
	l.mu.Lock()
	defer l.mu.Unlock()
	for name, source := range folder.sources {
		l.files[module.prefix+name] = File{Content: source.content, Tree: at.Tree, Path: path.Join(at.Dir, name)}
	}
	return module, nil
}

func (l *Loader) folder(ctx context.Context, at Location) (*Folder, error) {
	read := func() (*Folder, error) { return l.readFolder(ctx, at.Tree, at.Dir) }
	if l.Cache == nil || !at.Tree.IsOnDisk(at.Dir) {
		return read()
	}
	return l.Cache.folders.Do(ctx, fmt.Sprintf("%s\x00%s\x00%v%v", at.Tree.Dir(), at.Dir, l.Tofu, l.Limits), read)
}

// LoadSources returns the module that some texts make up, whatever their names. Ranges name each as it is given.
func (l *Loader) LoadSources(ctx context.Context, at Location, sources map[string]string) (*Module, error) {
	folder, err := assemble(ctx, slices.Sorted(maps.Keys(sources)), func(name string, _ context.CancelCauseFunc) parsedFile {
		return l.parseFile(name, newSource([]byte(sources[name])))
	})
	return &Module{Location: at, Folder: folder}, err
}

// File returns a configuration file that has been loaded, by the name that users know it by.
func (l *Loader) File(name string) (File, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	file, found := l.files[name]
	return file, found
}
