package scan

import (
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/builtins"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// addUnknowns lists each unknown that a rule needed, with the names of all that did.
func (c *check) addUnknowns(rules []policy.Rule, needs []policy.Need) {
	var unknowns []report.Unknown
	listed := map[tfeval.Unknown]int{}
	for _, need := range needs {
		needed, is := need.What.(*builtins.Unknowns)
		if !is {
			continue
		}
		for _, unknown := range *needed {
			i, isListed := listed[*unknown]
			if !isListed {
				i, listed[*unknown] = len(unknowns), len(unknowns)
				unknowns = append(unknowns, c.unknownOf(*unknown))
			}
			name := rules[need.Rule].Name
			if at, isNamed := slices.BinarySearch(unknowns[i].Rules, name); !isNamed {
				unknowns[i].Rules = slices.Insert(unknowns[i].Rules, at, name)
			}
		}
	}
	c.update(func(r *report.Report) { r.Unknowns = append(r.Unknowns, unknowns...) })
}

func (c *check) unknownOf(unknown tfeval.Unknown) report.Unknown {
	kinds := [...]report.UnknownKind{
		tfeval.UnknownValue: report.UnknownValue, tfeval.AssumedInstance: report.AssumedInstance,
		tfeval.SkippedModule: report.SkippedModule,
	}
	return report.Unknown{
		Kind: kinds[unknown.Kind], Attribute: unknown.Attribute, Cause: unknown.Cause, Range: diag.RangeOf(unknown.Range),
		Module: unknown.Module, Addresses: []string{unknown.Address},
	}
}
