package report

import (
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat"
)

// joinIssues makes one issue of what a rule says in the same words of several instances.
func joinIssues(equal []*Issue) Issue {
	joined := *equal[0]
	joined.Addresses, joined.Waiver, joined.Severity = nil, nil, joined.Severity.Known()
	for _, issue := range equal {
		joined.Addresses = append(joined.Addresses, issue.Addresses...)
	}
	joined.Addresses = sortedSet(joined.Addresses)
	if !slices.ContainsFunc(equal, func(issue *Issue) bool { return !slices.Equal(issue.Origins, joined.Origins) }) {
		joined.Origins = norepeat.Of(joined.Origins)
		return joined
	}
	joined.Origins, joined.OriginsByAddress = nil, map[string][]Origin{}
	var unaddressed []Origin
	for _, issue := range equal {
		for _, address := range issue.Addresses {
			joined.OriginsByAddress[address] = append(joined.OriginsByAddress[address], issue.Origins...)
		}
		if len(issue.Addresses) == 0 {
			unaddressed = append(unaddressed, issue.Origins...)
		}
	}
	joined.Origins = norepeat.Of(append(joined.OriginsOf(joined.Addresses...), unaddressed...))
	return joined
}

// OriginsOf returns the origins of some of the issue's instances.
func (i *Issue) OriginsOf(addresses ...string) []Origin {
	if len(i.OriginsByAddress) == 0 {
		return slices.Clip(i.Origins)
	}
	var origins []Origin
	for _, address := range addresses {
		origins = append(origins, i.OriginsByAddress[address]...)
	}
	return norepeat.Of(origins)
}

func joinUnknowns(equal []*Unknown) Unknown {
	joined := *equal[0]
	joined.Addresses, joined.Rules = nil, nil
	for _, unknown := range equal {
		joined.Addresses = append(joined.Addresses, unknown.Addresses...)
		joined.Rules = append(joined.Rules, unknown.Rules...)
		joined.Blocking = joined.Blocking || unknown.Blocking
	}
	joined.Addresses = sortedSet(joined.Addresses)
	slices.Sort(joined.Rules)
	joined.Rules = slices.Compact(joined.Rules)
	return joined
}

func joinDiagnostics(equal []*Diagnostic) Diagnostic {
	joined := *equal[0]
	joined.Err = nil
	joined.Transient = !slices.ContainsFunc(equal, func(d *Diagnostic) bool { return !d.Transient })
	return joined
}

// sortedSet sorts addresses in place and drops repeats. The result is never nil.
func sortedSet(addresses []string) []string {
	slices.SortFunc(addresses, compareNatural)
	return notNil(slices.Compact(addresses))
}
