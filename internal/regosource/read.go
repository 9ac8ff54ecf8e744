package regosource

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// Files is what the sources hold.
type Files struct {
	Policies, Documents []File
	// Revisions holds the revision of each bundle that states one, by the name of its source.
	Revisions   map[string]string
	Diagnostics diag.List
}

// tree gathers the Files of all sources, within the limits on one tree.
type tree struct {
	Files
	key       string
	limits    limits.Set
	contents  map[string][]byte // by name
	entries   int64
	size      int64
	overLimit bool
}

// walker reads one source into a tree.
type walker struct {
	*tree
	source Source
	top    string
	// wanted reports whether a file is read.
	wanted func(name string) bool
	files  []File
}

// Read reads the sources. If key is set, it is the public key in PEM with which each must be signed.
func Read(ctx context.Context, sources []Source, key string, bounds limits.Set) Files {
	t := &tree{Files: Files{Revisions: map[string]string{}}, key: key, limits: bounds, contents: map[string][]byte{}}
	for _, source := range sources {
		if !source.Baseline {
			(&walker{tree: t, source: source, wanted: IsLoaded}).readSource(ctx)
		}
	}
	return t.Files
}

func (w *walker) readSource(ctx context.Context) {
	if w.source.Archive && w.source.File == "" {
		w.top = loneFolder(w.source.FS)
	}
	start, known := cmp.Or(w.source.File, w.top, "."), len(w.Diagnostics)
	isBundle := w.source.File == "" && (w.has(manifestFile) || w.has(signaturesFile))
	if isBundle { // A signature covers files of every kind.
		w.wanted = func(name string) bool {
			return IsLoaded(name) || path.Base(name) == manifestFile || w.key != ""
		}
	}
	switch info, err := fs.Stat(w.source.FS, start); {
	case err != nil:
		w.fail(start, err)
	case !isBundle && w.key != "":
		w.fail(".", errors.New("with a policy key, each source must be a signed bundle; make one with opa build --signing-key"))
	case w.source.File == "":
		w.walk(ctx, start, []fs.FileInfo{info})
	case !IsLoaded(start):
		w.fail(start, errors.New("its name must end in .rego, .json, .yaml or .yml"))
	default:
		w.read(start, info)
	}
	if len(w.Diagnostics) > known || w.overLimit {
		return
	}
	if isBundle {
		if revision, err := readBundle(w.files, w.key, w.limits); err != nil {
			w.Diagnostics = append(w.Diagnostics, diag.Errorf(diag.Policy, diag.Range{}, "cannot use the bundle %s: %w", w.source.Name, err))
		} else if revision != "" {
			w.Revisions[w.source.Name] = revision
		}
	}
	if !slices.ContainsFunc(w.files, w.isContent) {
		w.Diagnostics = append(w.Diagnostics, regocode.ErrorAt(nil,
			"no policy rules in %s: it holds no .rego file and no data; if it is a git submodule, check it out", w.source.Name))
	}
	for _, f := range w.files {
		w.add(f)
	}
}

// isContent is false for what an otherwise empty repository may hold.
func (w *walker) isContent(f File) bool {
	return f.isPolicy() || f.isDocument() && (!f.IsHidden() || w.source.File != "")
}

func (w *walker) has(name string) bool {
	_, err := fs.Stat(w.source.FS, path.Join(w.top, name))
	return err == nil
}

// loneFolder returns the name of a folder that is all that a tree holds, as in an archive from the Finder, Windows or GitHub.
func loneFolder(fsys fs.FS) string {
	entries, _ := fs.ReadDir(fsys, ".") // The walk reports an error.
	return hostfs.LoneFolder(slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return isClutter(entry.Name()) }))
}

// walk follows links, but not into a folder that it is already in.
func (w *walker) walk(ctx context.Context, folder string, ancestors []fs.FileInfo) {
	if ctx.Err() != nil || !w.admit(0) {
		return
	}
	entries, err := fs.ReadDir(w.source.FS, folder)
	if err != nil {
		w.fail(folder, err)
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		isLink := entry.Type()&fs.ModeSymlink != 0
		if isClutter(entry.Name()) || !entry.IsDir() && !isLink && !w.wanted(name) {
			continue
		}
		info, err := fs.Stat(w.source.FS, name)
		switch {
		case err != nil:
			if IsLoaded(name) || !isLink || mayHideFolder(name, err) {
				w.fail(name, err)
			}
		case info.IsDir():
			if !slices.ContainsFunc(ancestors, func(above fs.FileInfo) bool { return os.SameFile(above, info) }) {
				w.walk(ctx, name, append(ancestors, info))
			}
		case w.wanted(name):
			w.read(name, info)
		}
	}
}

// isClutter knows the second copy that Kubernetes keeps of a mounted volume, and what git, macOS, Windows and Emacs leave about.
func isClutter(name string) bool {
	return slices.Contains([]string{".git", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}, name) ||
		strings.HasPrefix(name, "..") || strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".#")
}

// mayHideFolder reports whether a link that cannot be followed might lead to policies.
func mayHideFolder(name string, err error) bool {
	return path.Ext(name) == "" && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ELOOP)
}

func (w *walker) read(name string, info fs.FileInfo) {
	f := File{Name: w.source.label(name), Path: strings.TrimPrefix(name, w.top+"/"), Top: w.top}
	if w.source.File != "" {
		f.Path = path.Base(name)
	}
	if !info.Mode().IsRegular() {
		w.fail(name, errors.New("it is not a regular file"))
		return
	}
	if err := w.limits.Check(limits.FileSize, info.Size(), f.Name); err != nil {
		w.Diagnostics = append(w.Diagnostics, diag.Errorf(diag.Policy, diag.At(f.Name, 0, 0), "%w", err))
		return
	}
	if !w.admit(info.Size()) {
		return
	}
	var err error
	if f.Content, err = readExactly(w.source.FS, name, info.Size()); err != nil {
		w.fail(name, err)
		return
	}
	w.files = append(w.files, f)
}

func (t *tree) add(f File) {
	// Sources may overlap, or have one name.
	for previous, taken := t.contents[f.Name]; taken; previous, taken = t.contents[f.Name] {
		if bytes.Equal(previous, f.Content) {
			return
		}
		f.Name = "another " + f.Name
	}
	t.contents[f.Name] = f.Content
	if f.isPolicy() {
		t.Policies = append(t.Policies, f)
	} else if f.isDocument() {
		t.Documents = append(t.Documents, f)
	}
}

// readExactly reads no more than the size that was held to the limits.
func readExactly(fsys fs.FS, name string, size int64) ([]byte, error) {
	opened, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	src := make([]byte, size)
	_, err = io.ReadFull(opened, src)
	return src, err
}

// admit counts one more file or folder against the limits.
func (w *walker) admit(size int64) bool {
	if w.overLimit {
		return false
	}
	w.entries++
	w.size += size
	what, bounds := "the policy source "+w.source.Name, w.limits
	err := errors.Join(bounds.Check(limits.TreeFiles, w.entries, what), bounds.Check(limits.TreeSize, w.size, what))
	if w.overLimit = err != nil; w.overLimit {
		w.Diagnostics = append(w.Diagnostics, diag.From(diag.Policy, err)...)
	}
	return !w.overLimit
}

func (w *walker) fail(name string, err error) {
	label := w.source.label(name)
	w.Diagnostics = append(w.Diagnostics, diag.Errorf(diag.Policy, diag.At(label, 0, 0), "cannot read %s: %w", label, hostfs.Cause(err)))
}
