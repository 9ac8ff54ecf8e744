package gate

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/modulefolder"
)

// basis says how the gate knows what runs.
type basis string

const (
	// basisRecord is an apply that the gate has seen.
	basisRecord basis = "record"
	// basisStored is what the Module had stored, with the inputs of its last apply if the manager still had them.
	basisStored basis = "stored"
)

const recordFile = "record.json"

// record holds the files and values that Terraform was last given for a Module. Values may be secret, so it is no
// runtime property: it lies in the deployment's folder, as the Module's state and provider.tf do. Later releases must read it.
type record struct {
	Basis basis `json:"basis"`
	// Execution applied it. It is empty if none is known.
	Execution string `json:"execution"`
	// Time is when the history was last searched for later applies.
	Time   time.Time `json:"time"`
	Values values    `json:"values"`
	// Declared is what the blueprint gave the Module then.
	Declared values `json:"declared"`
	// Secrets and SecretKeys are those among Values that must be masked.
	Secrets    []string `json:"secrets"`
	SecretKeys []string `json:"secret_keys"`
	// Files names the folder, beside the record, with a copy of the Module's.
	Files string `json:"files"`
	// Partial is true if the apply did not finish, so that some of Previous may still run.
	Partial bool `json:"partial"`
	// Doubtful is true if Values are only a guess: the apply's inputs are lost, or an update has replaced what the
	// Module had stored and the Module has drifted from that.
	Doubtful bool `json:"doubtful"`
	// Outdated is true if a later update has brought other files, and has not applied them.
	Outdated bool `json:"outdated"`
	// Previous is the last finished apply of an earlier execution.
	Previous *record `json:"previous"`

	// unsaved is true until the record is on disk. Its files are then still those in the Module's folder.
	unsaved  bool
	ofPolicy bool
}

// mixture returns the records of which something may be running.
func (r *record) mixture() []*record {
	switch {
	case r == nil:
		return nil
	case r.Partial && r.Previous != nil:
		return []*record{r, r.Previous}
	default:
		return []*record{r}
	}
}

// before returns the last finished apply of any execution but this one, or nil.
func (r *record) before(execution string) *record {
	if r != nil && (r.Partial || r.Execution != "" && r.Execution == execution) {
		return r.Previous
	}
	return r
}

// recordFolder is separate for each Policy, since the operations of two may run at once.
func (t *target) recordFolder(policy string) string {
	return filepath.Join(filepath.Dir(t.storage), ".tfpolicy", filepath.Base(policy), filepath.Base(t.ID))
}

// newRecord returns the record that follows the target's present one.
func (g *gate) newRecord(t *target, v values, from basis, execution string) *record {
	r := &record{
		Basis: from, Execution: execution, Time: g.now, Values: v, Declared: g.declared(g.present, t.instance),
		unsaved: true,
	}
	if previous := t.applied.before(execution); previous != nil && !previous.unsaved {
		r.Previous = new(*previous)
		r.Previous.Previous = nil
	}
	return r
}

// ofRecord returns the module that a record describes.
func (t *target) ofRecord(r *record) *module {
	m := &module{values: r.Values, ofPolicy: r.ofPolicy, folder: r.Files, record: r}
	if r.unsaved {
		m.folder = t.storage
	}
	m.download = m.folder == "" || !isEmpty(m.Overrides["source"])
	return m
}

// load returns the target's record, or nil if it has none that can be read. The history then says what it can.
func (g *gate) load(t *target) *record {
	folder := t.recordFolder(g.Policy)
	var r record
	if t.storage == "" || readJSON(filepath.Join(folder, recordFile), &r) != nil {
		return nil
	}
	now := g.current(t.instance)
	for each := &r; each != nil; each = each.Previous {
		if each.Files = filepath.Join(folder, filepath.Base(each.Files)); !modulefolder.Exists(each.Files) {
			return nil
		}
		g.secrets.texts, g.secrets.keys = append(g.secrets.texts, each.Secrets...), append(g.secrets.keys, each.SecretKeys...)
		each.Values = g.withCredentials(each.Values, now)
	}
	return &r
}

// save writes a record, with a copy of the Module's files if it has none yet, and removes the copies that it does not name.
func (g *gate) save(t *target, r *record) error {
	if t.storage == "" {
		return nil
	}
	folder := t.recordFolder(g.Policy)
	if err := os.MkdirAll(folder, privateFolder); err != nil {
		return err
	}
	saved := *r
	if r.unsaved {
		var err error
		if saved.Files, err = modulefolder.Copy(folder, t.storage); err != nil {
			return err
		}
		if err := g.retirePlan(t, r, saved.Files); err != nil {
			return err
		}
	}
	if err := writeJSON(filepath.Join(folder, recordFile), g.forDisk(saved)); err != nil {
		return err
	}
	r.Files, r.unsaved = saved.Files, false
	items, _ := os.ReadDir(folder) // A copy that is left only takes room.
	for _, item := range items {
		copied := filepath.Join(folder, item.Name())
		if item.IsDir() && copied != r.Files && (r.Previous == nil || copied != r.Previous.Files) {
			_ = os.RemoveAll(copied)
		}
	}
	return nil
}

func (g *gate) forDisk(r record) *record {
	r.Files = filepath.Base(r.Files)
	r.Values, r.Declared = g.withoutCredentials(r.Values), g.withoutCredentials(r.Declared)
	r.Secrets, r.SecretKeys = g.secrets.within(r.Values)
	if r.Previous != nil {
		r.Previous = g.forDisk(*r.Previous)
	}
	return &r
}

// discard removes the record of a Module that has been uninstalled.
func (g *gate) discard(t *target) error {
	folder := t.recordFolder(g.Policy)
	if _, err := os.Stat(filepath.Join(folder, recordFile)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return os.RemoveAll(folder)
}

// withoutCredentials returns the values without the source's login and the secrets in the environment that Terraform
// does not read as variables. A check of unpacked files does not depend on them, and they change without an apply.
func (g *gate) withoutCredentials(v values) values {
	for _, layer := range []*map[string]any{&v.Config, &v.Inputs, &v.Overrides} {
		*layer = maps.Clone(*layer)
		if source, is := (*layer)["source"].(map[string]any); is {
			(*layer)["source"] = without(source, "username", "password")
		}
		if environment, is := (*layer)["environment_variables"].(map[string]any); is {
			(*layer)["environment_variables"], _ = g.splitEnvironment(environment)
		}
	}
	return v
}

// withCredentials returns recorded values with the credentials that the Module has now, for fetches and plans.
func (g *gate) withCredentials(v, now values) values {
	environment, _ := now.Config["environment_variables"].(map[string]any)
	if _, credentials := g.splitEnvironment(environment); len(credentials) > 0 {
		v.Config = overlayValues(v.Config, map[string]any{"environment_variables": credentials})
	}
	return v
}

func (g *gate) splitEnvironment(environment map[string]any) (plain, credentials map[string]any) {
	plain, credentials = map[string]any{}, map[string]any{}
	for name, value := range environment {
		readByTerraform := strings.HasPrefix(name, "TF_") && !strings.HasPrefix(name, "TF_TOKEN_")
		if !readByTerraform && g.secrets.covers(name, value) {
			credentials[name] = value
		} else {
			plain[name] = value
		}
	}
	return plain, credentials
}

func union(below, above map[string]any) map[string]any {
	joined := make(map[string]any, len(below)+len(above))
	maps.Copy(joined, below)
	maps.Copy(joined, above)
	return joined
}
