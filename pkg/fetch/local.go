package fetch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	getter "github.com/hashicorp/go-getter/v2"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
)

// localPath returns the path that an operator's location stands for, if it is one.
func localPath(location string) (string, bool) {
	if IsLocal(location) {
		return location, true
	}
	forced, rest := cutForced(location)
	if u, err := url.Parse(rest); err == nil && u.Scheme == "file" && (forced == "" || forced == "file") {
		return u.Path, true
	}
	return rest, forced == "file"
}

func (f *Fetcher) absolute(name string) string {
	return hostfs.PathFrom(f.options.WorkDir, name)
}

// local uses a folder or file where it is, and unpacks an archive.
func (f *Fetcher) local(ctx context.Context, location string, policies bool) (Tree, error) {
	name, subdir := SplitLocal(location)
	file := f.absolute(name)
	info, err := os.Stat(file)
	switch format := archiveFormat(file); {
	case errors.Is(err, fs.ErrNotExist):
		return Tree{}, fmt.Errorf("%s does not exist%s", Redact(name), missingHint(name, file))
	case err != nil:
		return Tree{}, fmt.Errorf("cannot read %s: %w", Redact(name), hostfs.Cause(err))
	case info.IsDir():
		return Tree{Root: f.absolute(location), Dir: ".", Name: location, Local: true}, nil
	case !info.Mode().IsRegular():
		return Tree{}, fmt.Errorf("%s is neither a folder nor a regular file", name)
	case format == "":
		return Tree{Root: filepath.Dir(file), Dir: ".", File: filepath.Base(file), Name: filepath.Dir(name), Local: true}, nil
	default:
		return f.bounded(ctx, name, func(ctx context.Context) (Tree, error) {
			addr := address{archive: format, operator: true, policies: policies}
			got, err := f.downloads.Do(ctx, fmt.Sprint(file, policies), func() (download, error) {
				return f.inScratch(ctx, addr, func(t *transfer) error { return t.getStored(ctx, file, format, addr.unpacking()) })
			})
			if err != nil {
				return Tree{}, err
			}
			return got.tree(name, subdir, true, false)
		})
	}
}

func missingHint(name, file string) string {
	if host, _, found := strings.Cut(name, "/"); found && strings.Index(host, ".") > 0 {
		return "; if it is a URL, start it with https://"
	}
	return siblingHint(os.DirFS(filepath.Dir(file)), filepath.Base(file))
}

// SplitLocal returns the file or folder that a local location names, and the folder within it, as in modules.zip//vpc.
// Only an archive has such a part.
func SplitLocal(location string) (name, subdir string) {
	if archive, folder := getter.SourceDirSubdir(location); archiveFormat(archive) != "" {
		return archive, folder
	}
	return location, "."
}
