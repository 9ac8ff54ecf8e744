package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

func siblingHint(tree fs.FS, missing string) string {
	entries, _ := fs.ReadDir(tree, path.Dir(missing)) // What cannot be listed gives no hint.
	var names []string
	for _, entry := range entries {
		names = append(names, path.Join(path.Dir(missing), entry.Name()))
	}
	return suggest.Hint(missing, names)
}

// tree finds subdir in the download. With unwrap, a lone top folder becomes the root, and subdir may name it or not.
func (d download) tree(name, subdir string, allowFile, unwrap bool) (Tree, error) {
	if d.file != "" {
		if !allowFile || subdir != "." {
			return Tree{}, errors.New("it is a single file, where a folder or an archive is needed")
		}
		parent, _, _ := strings.Cut(name, "?")
		return Tree{Root: d.root, Dir: ".", File: d.file, Name: strings.TrimSuffix(parent, "/"+path.Base(parent))}, nil
	}
	tree := Tree{Root: d.root, Name: name, Archive: d.unpacked}
	subdir = path.Join(".", subdir)
	entries, _ := os.ReadDir(d.root) // find reports an error.
	if top := hostfs.LoneFolder(entries); unwrap && top != "" {
		tree.Root = filepath.Join(d.root, top)
		first, rest, _ := strings.Cut(subdir, "/")
		if matched, _ := path.Match(first, top); matched || first == top {
			subdir = cmp.Or(rest, ".")
		}
	}
	found, isDir, err := find(tree.Root, subdir)
	switch {
	case err != nil:
		return Tree{}, err
	case isDir:
		tree.Dir = found
	case allowFile:
		tree.Dir, tree.File = path.Dir(found), path.Base(found)
	default:
		return Tree{}, fmt.Errorf("%q is a file, not a folder", found)
	}
	return tree, nil
}

// find returns the one path that pattern matches. Unlike go-getter's SubdirGlob, it follows no link out of dir.
func find(dir, pattern string) (found string, isDir bool, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", false, err
	}
	defer root.Close()
	info, err := root.Stat(pattern)
	if errors.Is(err, fs.ErrNotExist) {
		matches, _ := fs.Glob(root.FS(), pattern) // A malformed pattern matches nothing.
		if len(matches) == 0 {
			return "", false, fmt.Errorf("it has no folder %q%s", pattern, siblingHint(root.FS(), pattern))
		} else if len(matches) > 1 {
			return "", false, fmt.Errorf("%q must match one folder, but matches both %q and %q", pattern, matches[0], matches[1])
		}
		pattern = matches[0]
		info, err = root.Stat(pattern)
	}
	if err != nil {
		return "", false, fmt.Errorf("%q: %w", pattern, errors.Unwrap(err))
	}
	return pattern, info.IsDir(), nil
}
