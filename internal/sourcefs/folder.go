package sourcefs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// openFolder is a folder within a tree.
type openFolder struct {
	name string
	root *os.Root
}

func (f *openFolder) close() {
	if f != nil {
		_ = f.root.Close() // Nothing was written through it.
	}
}

// inFolder keeps the folder of a name open, since os.Root opens each part of a path, and files are read folder by folder.
// It takes the whole path where that fails, as for a link that leaves the folder but not the tree.
func inFolder[T any](t *Tree, name string, operation func(*os.Root, string) (T, error)) (result T, err error) {
	dir, base := path.Split(name)
	folder := t.recent.Load()
	if dir != "" && (folder == nil || folder.name != dir) {
		// With the dot, a named pipe in the place of the folder is refused, where opening it would wait for a writer.
		root, err := t.root.OpenRoot(dir + ".")
		if errors.Is(err, fs.ErrNotExist) {
			return result, err
		} else if err == nil {
			folder = &openFolder{dir, root}
			t.recent.Swap(folder).close()
		}
	}
	if folder != nil && folder.name == dir {
		if result, err = operation(folder.root, base); err == nil || errors.Is(err, fs.ErrNotExist) {
			return result, err
		}
	}
	return operation(t.root, name)
}

// openFile never waits for the writer of a named pipe.
func (t *Tree) openFile(name string, flag int) (*os.File, error) {
	return inFolder(t, name, func(root *os.Root, name string) (*os.File, error) {
		return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|flag, 0)
	})
}

// list reads a folder through a plain os.File, because one from os.Root would also stat every entry.
func (t *Tree) list(name string) ([]fs.DirEntry, error) {
	confined, err := t.openFile(name+"/.", syscall.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer confined.Close()
	descriptor, err := unix.FcntlInt(confined.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	dir := os.NewFile(uintptr(descriptor), filepath.Join(t.Dir(), name))
	defer dir.Close()
	return dir.ReadDir(-1)
}
