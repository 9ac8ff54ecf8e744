package gate

import (
	"path"
	"path/filepath"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings"
)

// needs is what only the Python package can get. Each field is met by the Operation's field of the same name.
type needs struct {
	// Stored and Plans list instances, and Details executions.
	Stored  []string `json:"stored,omitempty"`
	Plans   []string `json:"plans,omitempty"`
	Details []string `json:"details,omitempty"`
	// Values holds calls by the instance that SELF means, and by their key.
	Values map[string]map[string]any `json:"values,omitempty"`
	// Resources lists paths by blueprint.
	Resources map[string][]string `json:"resources,omitempty"`
	Parents   bool                `json:"parents,omitempty"`
}

func (n *needs) any() bool {
	return len(n.Stored)+len(n.Plans)+len(n.Details)+len(n.Values)+len(n.Resources) > 0 || n.Parents
}

// lacksInputs reports whether the checks need more than the request has. What a Module has stored decides which
// values and files count, so it is asked for first and alone.
func (g *gate) lacksInputs() bool {
	if len(g.needs.Stored) > 0 {
		g.needs.Values, g.needs.Details = nil, nil
		return true
	}
	for _, t := range g.targets {
		if _, given := g.Plans[t.ID]; !given && g.hasJustPlanned(t) {
			g.needs.Plans = append(g.needs.Plans, t.ID)
		}
		if t.proposed != nil {
			g.needFiles(g.coming, settings.Locations(g.nodeSettings(g.coming, t.kind)), t.proposed)
		}
		for _, r := range t.applied.mixture() {
			g.needFiles(g.present, settings.Locations(g.nodeSettings(g.present, kindDeployed)), t.ofRecord(r))
		}
	}
	return g.needs.any()
}

// needFiles asks the manager for those of the locations, and the module's source, that are paths in a blueprint.
func (g *gate) needFiles(of *side, locations []string, m *module) {
	if m.download {
		source, _ := m.config().Location()
		locations = append(locations, source.Location)
	}
	blueprint := of.model.Blueprint
	for _, location := range locations {
		archive, isPath := settings.PathOf(location)
		name := path.Clean(archive)
		_, given := g.Resources[blueprint][name]
		if given || g.isLocal() || !isPath || !filepath.IsLocal(archive) {
			continue
		}
		if g.needs.Resources == nil {
			g.needs.Resources = map[string][]string{}
		}
		g.needs.Resources[blueprint] = norepeat.Append(g.needs.Resources[blueprint], name)
	}
}

// stored returns the runtime properties of a Module instance, and asks for them if the request has none.
func (g *gate) stored(id string) storedModule {
	stored, given := g.Stored[id]
	if !given && g.Failure == nil {
		g.needs.Stored = norepeat.Append(g.needs.Stored, id)
	}
	return stored
}

// details returns what an execution did, and asks for it if the request does not say.
func (g *gate) details(id string) (d details, given bool) {
	if d, given = g.Details[id]; !given && g.Failure == nil {
		g.needs.Details = norepeat.Append(g.needs.Details, id)
	}
	return d, given
}
