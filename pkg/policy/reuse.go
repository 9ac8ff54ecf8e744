package policy

import (
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// reusable is the outcome of a rule that read nothing of its module instance, other than that some blocks are not there.
// Rules are deterministic, so it would be the same in every module instance that lacks those blocks too.
type reusable struct {
	// lacked leaves out the selections over all modules, which find the same in every module instance.
	lacked []Selection
	// issues are those that belong to whichever module instance the rule runs in.
	issues []Issue
}

func (r *reusable) holdsIn(library Library, module int) bool {
	return r != nil && !slices.ContainsFunc(r.lacked, func(blocks Selection) bool { return !library.Lacks(module, blocks) })
}

func (e *evaluation) offerForReuse(rule *ruleState, result outcome) {
	traits := result.record.traits
	if !e.sharesWork() || traits&ReadModule != 0 || traits&TookModuleRange != 0 && rule.Scope == regocode.ScopeAll {
		return
	}
	var lacked []Selection
	result.record.eachFact(map[any]bool{}, func(fact any) {
		if blocks, is := fact.(Selection); is {
			lacked = append(lacked, blocks)
		}
	})
	rule.reusable = &reusable{lacked: ofOneModule(lacked)}
	// An issue at the range of a child module counts only under the scope all, which was ruled out above.
	if traits&TookModuleRange == 0 {
		rule.reusable.issues = slices.DeleteFunc(slices.Clone(result.issues), Issue.namesItsModule)
	}
	if traits&^foundNoBlock == 0 && len(result.issues) == 0 && len(result.errors) == 0 {
		e.set.watched.idle.Store(rule.Name, lacked)
	}
}

// idleElsewhere returns the outcome that a rule had in another root module where it found nothing to read, or nil.
func (e *evaluation) idleElsewhere(rule Rule) *reusable {
	found, is := e.set.watched.idle.Load(rule.Name)
	if !is || !e.sharesWork() {
		return nil
	}
	lacked := found.([]Selection)
	if slices.ContainsFunc(lacked, func(blocks Selection) bool { return blocks.AllModules && !e.root.Library.Lacks(0, blocks) }) {
		return nil
	}
	return &reusable{lacked: ofOneModule(lacked)}
}

func ofOneModule(selections []Selection) (kept []Selection) {
	for _, blocks := range selections {
		if !blocks.AllModules {
			kept = append(kept, blocks)
		}
	}
	return kept
}
