// Package sourcefs is the confined file system that every read of a source goes through.
package sourcefs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing/fstest"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// ErrOutside is the error for a path or link that leads out of the tree.
var ErrOutside = errors.New("it lies outside the source root")

var errIrregular = errors.New("it is not a regular file")

// Tree is a folder that no path or link can lead out of. Names are slash-separated and relative to its root.
// It is safe for concurrent use once its files have been added.
type Tree struct {
	root   *os.Root // nil for a tree that exists only in memory
	disk   *hostfs.Disk
	added  fstest.MapFS
	limits limits.Set
	// noTopDotfiles hides the entries of the root whose names start with a dot.
	noTopDotfiles bool

	// recent is the folder in which a file was last opened.
	recent atomic.Pointer[openFolder]

	mu   sync.Mutex
	sums map[string]Checksum
}

// Open confines reads to a folder on disk.
func Open(d *hostfs.Disk, dir string, bounds limits.Set) (*Tree, error) {
	physical, err := d.Physical(dir)
	if err != nil {
		return nil, err
	}
	tree := Empty(bounds)
	tree.disk = d
	tree.root, err = os.OpenRoot(physical)
	return tree, err
}

// Empty returns a tree that holds only what is added to it.
func Empty(bounds limits.Set) *Tree {
	return &Tree{added: fstest.MapFS{}, limits: bounds, sums: map[string]Checksum{}}
}

// Add puts a file into the tree in memory, hiding any of that name on disk.
func (t *Tree) Add(name, content string) {
	t.added[path.Clean(name)] = &fstest.MapFile{Data: []byte(content)}
}

// HideTopDotfiles makes the entries of the root whose names start with a dot absent.
func (t *Tree) HideTopDotfiles() { t.noTopDotfiles = true }

func (t *Tree) hides(name string) bool {
	return t.noTopDotfiles && name != "." && strings.HasPrefix(name, ".")
}

// IsOnDisk reports whether a folder holds just what is on disk, so that every tree with the same Dir sees the same in it.
func (t *Tree) IsOnDisk(dir string) bool {
	added, _ := t.added.ReadDir(dir) // Most folders have none.
	return t.root != nil && !t.noTopDotfiles && len(added) == 0
}

// Close releases the folder.
func (t *Tree) Close() error {
	if t.root == nil {
		return nil
	}
	t.recent.Swap(nil).close()
	return t.root.Close()
}

// Dir is the absolute path of the root, with links resolved, and "" for a tree in memory.
func (t *Tree) Dir() string {
	if t.root == nil {
		return ""
	}
	return t.root.Name()
}

// Resolve returns the name that remains when the links in a path are followed.
func (t *Tree) Resolve(name string) (string, error) {
	name = path.Clean(name)
	if !fs.ValidPath(name) {
		return "", ErrOutside
	}
	if t.inMemory(name) {
		_, err := t.added.Stat(name)
		return name, hostfs.Cause(err)
	}
	physical, err := t.disk.Physical(filepath.Join(t.Dir(), name))
	if err != nil {
		// Whether a link's target exists outside the tree is not the module's to learn.
		if _, confined := t.root.Stat(name); t.escapes(confined) {
			return "", ErrOutside
		}
		return "", hostfs.Cause(err)
	}
	if inside, is := hostfs.Within(t.Dir(), physical); is {
		return inside, nil
	}
	return "", ErrOutside
}

// Open implements fs.FS. It never waits for the writer of a named pipe.
func (t *Tree) Open(name string) (fs.File, error) {
	return confined(t, name, t.added.Open, func(name string) (fs.File, error) {
		return t.openFile(name, 0)
	})
}

// Stat implements fs.StatFS.
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	return confined(t, name, t.added.Stat, func(name string) (fs.FileInfo, error) { return inFolder(t, name, (*os.Root).Stat) })
}

// ReadDir implements fs.ReadDirFS.
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	return confined(t, name, t.added.ReadDir, func(physical string) ([]fs.DirEntry, error) {
		onDisk, err := t.disk.Listing(t.key(physical), func() ([]fs.DirEntry, error) { return t.list(physical) })
		added, _ := t.added.ReadDir(name) // Most folders have none.
		entries := slices.DeleteFunc(slices.Concat(added, onDisk), func(entry fs.DirEntry) bool {
			return name == "." && t.hides(entry.Name())
		})
		slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), err
	})
}

// key names a file to the Disk. Trees with different roots share nothing, since a link may stay within only one of them.
func (t *Tree) key(name string) string { return t.Dir() + "\x00" + name }

func (t *Tree) inMemory(name string) bool {
	return t.root == nil || t.added[name] != nil
}

// confined runs one operation on a name, in memory or on disk.
func confined[T any](t *Tree, name string, inMemory, onDisk func(string) (T, error)) (result T, err error) {
	if !fs.ValidPath(name) {
		return result, ErrOutside
	}
	if t.hides(name) {
		return result, fs.ErrNotExist
	}
	if t.inMemory(name) {
		result, err = inMemory(name)
		return result, hostfs.Cause(err)
	}
	if result, err = onDisk(name); t.escapes(err) {
		// os.Root refuses every absolute link, also one that stays inside.
		if name, err = t.Resolve(name); err == nil {
			result, err = onDisk(name)
		}
	}
	return result, hostfs.Cause(err)
}

// escapes compares err with the one that os.Root gives for "..", since os does not export it.
func (t *Tree) escapes(err error) bool {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return false
	}
	_, escape := t.root.Stat("..")
	return errors.Is(err, hostfs.Cause(escape))
}

// Relative returns a name in a tree as seen from the folder base in the same tree.
func Relative(base, name string) string {
	relative, _ := filepath.Rel(base, name) // It cannot fail for two clean names below one root.
	return filepath.ToSlash(relative)
}
