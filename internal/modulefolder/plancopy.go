package modulefolder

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
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// CopyForPlan makes the folder top, in which Terraform can plan. It copies the module's files, and from storage, which is
// the Module's folder or empty, all else: its states, providers and large files. dataDir is its TF_DATA_DIR or empty.
func CopyForPlan(top, files, storage string, m scan.Module, dataDir, lastState string) error {
	if !filepath.IsLocal(cmp.Or(m.Path, ".")) {
		return fmt.Errorf("the source_path %q is outside the source", m.Path)
	}
	if err := os.Mkdir(top, privateFolder); err != nil {
		return err
	}
	target, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer target.Close()
	state, data := path.Join(m.Path, StateFile), path.Join(m.Path, DataFolder)

	// The data folder and the state may be links to what the Module shares, so each is copied from where it leads.
	err = copyMissing(target, files, func(name string, item fs.DirEntry) bool { return item.Name() == DataFolder || name == state })
	if err == nil && storage != "" {
		err = copyMissing(target, storage, func(name string, item fs.DirEntry) bool {
			return item.Name() == DataFolder || name == state || !item.IsDir() && !isUnread(name, item) && !strings.Contains(name, StateFile)
		})
	}
	if err != nil {
		return err
	}
	for name, content := range m.Generated {
		name = path.Join(m.Path, name)
		if err := errors.Join(target.RemoveAll(name), target.WriteFile(name, []byte(content), privateFile)); err != nil {
			return err
		}
	}
	if err := target.MkdirAll(data, privateFolder); err != nil || storage == "" {
		return err
	}
	// After a change of source_path, the terraform plugin links the last state into the new root module.
	for _, from := range []string{filepath.Join(storage, state), lastState} {
		if content, err := os.ReadFile(from); err == nil {
			if err := target.WriteFile(state, content, privateFile); err != nil {
				return err
			}
			break
		}
	}
	original := hostfs.PathFrom(filepath.Join(storage, m.Path), cmp.Or(dataDir, DataFolder))
	if !Exists(original) {
		return nil
	}
	copied, err := target.OpenRoot(data)
	if err != nil {
		return err
	}
	defer copied.Close()
	return copyMissing(copied, original, func(name string, _ fs.DirEntry) bool {
		// The list of modules gives their paths from the root module, so it holds only for a data folder of the usual name.
		return name == StateFile || name == "plugins" || name == "modules" && dataDir != ""
	})
}
