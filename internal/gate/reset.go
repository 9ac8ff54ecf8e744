package gate

import (
	"path/filepath"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/modulefolder"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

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
		reset := action{Do: doReset, Instance: t.ID, Files: modulefolder.ConfigurationFiles(t.storage)}
		if denied {
			reset.State = "uninitialized"
		}
		actions = append(actions, reset)
	}
	return actions
}

func (g *gate) rootOf(t *target) (folder string, m *module) {
	m = &module{values: g.current(t.instance)}
	_, sourcePath := m.config().Location()
	return filepath.Join(t.storage, sourcePath), m
}

// hasResources reports whether a Module surely has some: by its local state if it has one, else by its runtime properties.
func (g *gate) hasResources(t *target) bool {
	root, _ := g.rootOf(t)
	if count, err := modulefolder.CountResources(root); t.storage != "" && err == nil {
		return count > 0
	}
	return g.stored(t.ID).HasResources
}

// mayHaveState looks for what Terraform leaves on disk, since an operation that is killed stores no runtime properties.
func (g *gate) mayHaveState(t *target) bool {
	root, m := g.rootOf(t)
	dataDir, known := m.config().Parse(scan.Host{}).DataDir()
	return !known || modulefolder.MayHaveState(root, dataDir)
}
