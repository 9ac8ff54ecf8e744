package gate

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

const stateFile = "terraform.tfstate"

// resets returns the actions that undo the create of Modules that have no resources. What such a Module has stored and
// unpacked would outrank a mended blueprint, and the terraform plugin's destroy fails in a folder that init has not seen.
func (g *gate) resets(stopping map[string]outcome) (actions []action) {
	for _, t := range g.targets {
		_, stops := stopping[t.ID]
		denied := g.Stage == stagePreconfigure && stops && g.isFinal(stopping)
		// An update skips a Module that is not installed, though a heal or a plan may have stored its old values.
		skipped := g.Stage == stageApplied && g.Modules == nil && !t.present() && len(g.Stored[t.ID].Config) > 0
		if !denied && !skipped || t.storage == "" || t.running || g.mayHaveState(t) {
			continue
		}
		reset := action{Do: doReset, Instance: t.ID, Files: configurationFiles(t.storage)}
		if denied {
			reset.State = "uninitialized"
		}
		actions = append(actions, reset)
	}
	return actions
}

func configurationFiles(folder string) (files []string) {
	// A file that is missed is checked again with the next download.
	_ = filepath.WalkDir(folder, func(name string, item fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case item.IsDir() && item.Name() == dataFolder:
			return fs.SkipDir
		case !item.IsDir() && tfconfig.IsConfigurationFile(item.Name()):
			files = append(files, name)
		}
		return nil
	})
	return files
}

func (g *gate) rootOf(t *target) (folder string, m *module) {
	m = &module{values: g.current(t.instance)}
	_, sourcePath := m.config().Location()
	return filepath.Join(t.storage, sourcePath), m
}

// hasResources reports whether a Module surely has some: by its local state if it has one, else by its runtime properties.
func (g *gate) hasResources(t *target) bool {
	root, _ := g.rootOf(t)
	if count, err := countResources(filepath.Join(root, stateFile)); t.storage != "" && err == nil {
		return count > 0
	}
	return g.stored(t.ID).HasResources
}

// mayHaveState looks for what Terraform leaves on disk, since an operation that is killed stores no runtime properties.
func (g *gate) mayHaveState(t *target) bool {
	root, m := g.rootOf(t)
	dataDir, known := m.config().Parse(scan.Host{}).DataDir()
	if count, err := countResources(filepath.Join(root, stateFile)); !known || count > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return true
	}
	// Other workspaces keep their states in a folder. With a backend, init records that in the data folder.
	names := []string{stateFile + ".d", filepath.Join(dataFolder, stateFile)}
	if dataDir != "" {
		names = append(names, filepath.Join(dataDir, stateFile))
	}
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(hostfs.PathFrom(root, name))
		return !errors.Is(err, fs.ErrNotExist)
	})
}

func countResources(stateFile string) (int, error) {
	content, err := os.ReadFile(stateFile)
	if err != nil {
		return 0, err
	}
	var state struct{ Resources []struct{} }
	err = json.Unmarshal(content, &state)
	return len(state.Resources), err
}
