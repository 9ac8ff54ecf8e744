package gate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// weakenings returns a sentence for each way in which an update would let through more than the gate does now.
func (s *session) weakenings(outcomes map[string]outcome) (notes []string) {
	var changes []string
	if s.coming.policy == nil {
		changes = []string{"it removes the Policy"}
	} else {
		read := func(of *side) settings.Settings {
			return s.policySets(of, kindChange, s.hosts[of.model.Blueprint])[0].Settings
		}
		changes = slices.Concat(s.lostWiring(), relaxed(read(s.present), read(s.coming)))
	}
	for _, id := range sortedKeys(outcomes) {
		if o := outcomes[id]; o.Deployed != nil && o.Verdict.Status != report.StatusError {
			if lost := lostRules(o.Deployed.Rules, o.Verdict.Rules); lost != "" {
				changes = norepeat.Append(changes, "it drops or lowers the severity of "+lost)
			}
		}
	}
	for _, change := range changes {
		notes = append(notes, fmt.Sprintf("the update of execution %s weakens the gate of %s: %s", s.Execution, s.self.Node, change))
	}
	return notes
}

func (g *gate) lostWiring() (changes []string) {
	for _, name := range sortedKeys(g.Model.Nodes) {
		if after, stays := g.Planned.Nodes[name]; stays && g.Model.Nodes[name].isGuardedBy(g.self.Node) && !after.isGuardedBy(g.self.Node) {
			changes = append(changes, fmt.Sprintf("it removes guarded_by from %s, which is no longer checked", name))
		}
	}
	if before, after := g.Model.uncheckedBuiltins(), g.Planned.uncheckedBuiltins(); len(after) > len(before) {
		changes = append(changes, "these workflows no longer check first: "+strings.Join(after, ", "))
	}
	return changes
}

// relaxed says which settings let more through after a change than before it.
func relaxed(before, after settings.Settings) (changes []string) {
	for _, change := range []struct {
		made bool
		text string
	}{
		{after.Gate.BlocksFewerThan(before.Gate), "it relaxes fail_on"},
		{before.Gate.FailOnUnknown && !after.Gate.FailOnUnknown, "it turns off fail_on_unknown"},
		{adds(before.Gate.Waivers, after.Gate.Waivers), "it adds or changes waivers"},
		{
			!before.Gate.AllowIgnoreComments && (after.Gate.AllowIgnoreComments || adds(before.Gate.IgnorableRules, after.Gate.IgnorableRules)),
			"it allows more ignore comments",
		},
		{adds(locationsOf(after.Policies), locationsOf(before.Policies)), "it removes or replaces a source of policies"},
		{before.Policies.Key != "" && before.Policies.Key != after.Policies.Key, "it removes or replaces policy_key"},
		{!reflect.DeepEqual(before.Policies.Parameters, after.Policies.Parameters), "it changes the parameters, which may relax a rule"},
		{!before.SkipRemoteModules && after.SkipRemoteModules, "it turns on skip_remote_modules"},
		{!before.EnforceNew && after.EnforceNew, "it sets enforce to new"},
		{before.MakePlan && !after.MakePlan, "it turns off make_plan"},
	} {
		if change.made {
			changes = append(changes, change.text)
		}
	}
	return changes
}

func locationsOf(policies scan.Policies) (locations []string) {
	for _, source := range policies.Sources {
		locations = append(locations, source.Location)
	}
	return locations
}

func adds[T any](before, after []T) bool {
	return slices.ContainsFunc(after, func(item T) bool {
		return !slices.ContainsFunc(before, func(earlier T) bool { return reflect.DeepEqual(earlier, item) })
	})
}

// lostRules names the rules that ran before, and after do not run or are milder.
func lostRules(before, after []report.Rule) string {
	kept := map[string]int{}
	for _, rule := range after {
		if earlier, found := kept[rule.Name]; !found || rule.Severity.Rank() < earlier {
			kept[rule.Name] = rule.Severity.Rank()
		}
	}
	var lost []string
	for _, rule := range before {
		if now, found := kept[rule.Name]; !found || now > rule.Severity.Rank() {
			lost = norepeat.Append(lost, rule.Name)
		}
	}
	return diag.SomeOf(lost, shownRules)
}
