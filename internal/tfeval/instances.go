package tfeval

import "github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"

// OnePerConfig returns the first instance of each module that some instances come from.
func OnePerConfig(instances []*Module) (firsts []*Module) {
	seen := map[*tfconfig.Module]bool{}
	for _, m := range instances {
		if !seen[m.Config] {
			seen[m.Config], firsts = true, append(firsts, m)
		}
	}
	return firsts
}

// ByAddress indexes module instances.
func ByAddress(instances []*Module) map[string]*Module {
	index := make(map[string]*Module, len(instances))
	for _, m := range instances {
		index[m.Address] = m
	}
	return index
}
