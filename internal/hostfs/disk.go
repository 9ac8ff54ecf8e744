package hostfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// Disk remembers where the folders that it has met really are and what is in them, since the root modules of a repository
// share most of their paths. So it does not see them change. The zero Disk is ready for use, by any number of goroutines.
type Disk struct {
	// folders holds the physical path of each folder, and workTrees the top of its git work tree.
	folders, workTrees sync.Map
	// listings holds the entries of folders, and kept the content of files.
	listings, kept sync.Map
	keptBytes      atomic.Int64
}

// Physical resolves the links in a path. It takes ".." as written, as filepath.Clean does.
func (d *Disk) Physical(name string) (string, error) {
	physical, _, err := d.follow(filepath.Clean(name))
	return physical, err
}

func (d *Disk) follow(name string) (physical string, _ fs.FileMode, err error) {
	if known, is := d.folders.Load(name); is {
		return known.(string), fs.ModeDir, nil
	}
	if physical = name; filepath.Dir(name) != name {
		if physical, err = d.Physical(filepath.Dir(name)); err != nil {
			return "", 0, err
		}
		physical = filepath.Join(physical, filepath.Base(name))
	}
	info, err := os.Lstat(physical)
	if err == nil && info.Mode().Type() == fs.ModeSymlink {
		if physical, err = filepath.EvalSymlinks(physical); err == nil {
			info, err = os.Lstat(physical)
		}
	}
	if err != nil {
		return "", 0, err
	}
	if info.IsDir() {
		d.folders.Store(name, physical)
	}
	return physical, info.Mode().Type(), nil
}
