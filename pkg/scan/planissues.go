package scan

import (
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplan"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/builtins"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
)

// planPlaces finds places for the issues of rules in conftest's style, which have only a message.
type planPlaces struct {
	modules map[string]*tfeval.Module
	plan    *tfplan.Plan
}

// of returns the block of the first resource that an issue names. Failing that, it returns the call of the first module
// that it names, or else the root module.
func (p *planPlaces) of(issue policy.Issue) (builtins.Place, *tfeval.Module) {
	root := p.modules[""]
	fallback := issuePlace{builtins.Place{Range: root.Range()}, root}
	for _, text := range slices.Concat([]string{issue.Message}, issue.Details) {
		for _, address := range addr.FindAll(text) {
			place, isResource := p.find(address)
			if isResource {
				return place.Place, place.module
			}
			if fallback.Address == "" {
				fallback = place
			}
		}
	}
	return fallback.Place, fallback.module
}

// find returns the block of an address, which may go on to an attribute. A resource that the plan destroys may have no
// block any more, and then keeps its address at the nearest call or the root module.
func (p *planPlaces) find(address string) (place issuePlace, isResource bool) {
	module, steps, prefix := p.modules[""], addr.Steps(address), ""
	place = issuePlace{builtins.Place{Range: module.Range()}, module}
	at := func(kind string, name []string) bool {
		declaration := addr.Declaration{Kind: kind, Name: addr.WithoutKey(name[len(name)-1])}
		if kind != tfconfig.Call {
			declaration.Type = name[len(name)-2]
		}
		block := module.Config.Lookup(declaration)
		if block != nil {
			place = issuePlace{builtins.Place{Range: module.Config.Place(block.DefRange), Address: prefix + strings.Join(name, ".")}, module}
		}
		return block != nil
	}
	for module != nil && len(steps) > 1 && steps[0] == "module" && at(tfconfig.Call, steps[:2]) {
		module, steps, prefix = p.modules[place.Address], steps[2:], place.Address+"."
	}
	if module != nil && (len(steps) > 2 && steps[0] == "data" && at(tfconfig.Data, steps[:3]) || len(steps) > 1 && at(tfconfig.Resource, steps[:2])) {
		return place, true
	}
	if isResource = p.plan.Lists(address); isResource {
		place.Address = address
	}
	return place, isResource
}
