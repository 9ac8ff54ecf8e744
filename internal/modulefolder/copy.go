// Package modulefolder reads and copies the folder in which the terraform plugin keeps a Module.
package modulefolder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// The names that Terraform gives its own files in a root module.
const (
	DataFolder = scan.DefaultDataDir
	StateFile  = "terraform.tfstate"
)

// The modes of all that is written here, since a Module's files may hold secrets.
const privateFolder, privateFile = 0o700, 0o600

// largestDataFile bounds the copy of a file that is no configuration. Larger ones are providers and linters.
const largestDataFile = 16 << 20

// Overlay returns a folder with what Terraform will find once the Module has downloaded the request's source to storage.
// The terraform plugin copies a download over the earlier ones, so a file that the source has lost still counts.
func Overlay(ctx context.Context, request scan.Request, storage string) (string, error) {
	fetcher := fetch.New(request.FetchOptions())
	defer fetcher.Close()
	tree, err := fetcher.Source(ctx, request.Module.Source)
	if err != nil {
		return "", err
	}
	target, err := newFolder(request.Host.TempDir, "module-")
	if err != nil {
		return "", err
	}
	defer target.Close()

	// The terraform plugin drops hidden files at the top of a download.
	dropped := func(name string, _ fs.DirEntry) bool {
		return strings.HasPrefix(name, ".") || tree.File != "" && name != tree.File
	}
	if err = copyMissing(target, filepath.Join(tree.Root, tree.Dir), dropped); err == nil && storage != "" {
		err = copyMissing(target, storage, isUnread)
	}
	if err != nil {
		return "", fmt.Errorf("cannot join %s to the Module's files: %w", tree.Name, err)
	}
	return target.Name(), nil
}

// Copy copies what a check reads of a Module's folder to a new one below parent.
func Copy(parent, storage string) (string, error) {
	target, err := newFolder(parent, "files-")
	if err != nil {
		return "", err
	}
	defer target.Close()
	return target.Name(), copyMissing(target, storage, isUnread)
}

// newFolder makes an empty folder below parent, and opens it so that no copy can leave it.
func newFolder(parent, prefix string) (*os.Root, error) {
	folder, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return nil, err
	}
	return os.OpenRoot(folder)
}

// isUnread reports whether a check has no use for an entry of a Module's folder.
func isUnread(name string, item fs.DirEntry) bool {
	if path.Base(path.Dir(name)) == DataFolder {
		return item.Name() != "modules" && item.Name() != "environment"
	}
	info, err := item.Info()
	isLarge := err == nil && info.Size() > largestDataFile && !item.IsDir() && !tfconfig.IsConfigurationFile(item.Name())
	return isLarge || strings.HasPrefix(item.Name(), StateFile)
}

// copyMissing copies what the target lacks from a folder. Links stay links.
func copyMissing(target *os.Root, folder string, skip func(name string, item fs.DirEntry) bool) error {
	source, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer source.Close()
	return fs.WalkDir(source.FS(), ".", func(name string, item fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		existing, err := target.Lstat(name)
		switch leave := skip(name, item) || err == nil && !existing.IsDir(); {
		case leave && item.IsDir():
			return fs.SkipDir
		case leave || err == nil:
			return nil
		case item.IsDir():
			return target.Mkdir(name, privateFolder)
		case item.Type() == fs.ModeSymlink:
			link, err := source.Readlink(name)
			if err != nil {
				return err
			}
			return target.Symlink(link, name)
		case item.Type().IsRegular():
			return copyFile(target, source, name)
		default:
			return nil
		}
	})
}

func copyFile(target, source *os.Root, name string) error {
	from, err := source.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := target.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile|info.Mode()&privateFolder)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
