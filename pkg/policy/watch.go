package policy

import (
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regoprobe"
)

// watched is what is known of compiled rules for telling where their results hold.
type watched struct {
	// inputReaders holds the traits of the rules and functions that read input or the time, also through others, by name.
	// No probe could tell, since OPA's rule index reads input without evaluating any expression.
	inputReaders map[ast.Value]Traits
	// idle holds, by name, each rule that once had no issues and read nothing, with the []Selection that found no block.
	// It has no issues in any other root module that lacks those blocks.
	idle      sync.Map
	constants constants
}

// watch prepares the compiled rules for Evaluate. It comes last in loading, as it adds expressions to them.
func (s *Set) watch() *watched {
	w := &watched{inputReaders: map[ast.Value]Traits{}}
	if s.mentions.MayReadInput() || s.mentions.MayCall(ast.NowNanos) {
		done := map[*ast.Rule]Traits{}
		for rule := range regocode.Definitions(s.compiler.Modules) {
			for branch := rule; branch != nil; branch = branch.Else {
				w.spread(s.compiler.Graph, branch, inputTraitsOf(branch), done)
			}
		}
	}
	regoprobe.Insert(s.compiler)
	return w
}

func inputTraitsOf(rule *ast.Rule) (traits Traits) {
	ast.WalkRefs(rule, func(ref ast.Ref) bool {
		switch {
		case !ref[0].Equal(ast.InputRootDocument):
			if ref.Equal(ast.NowNanos.Ref()) {
				traits |= ReadRoot
			}
		case len(ref) == 1 || !ref[1].IsGround() || ref[1].Value == ast.String("module"):
			traits |= ReadModule
		default:
			traits |= ReadRoot
		}
		return false
	})
	return traits
}

// spread gives traits to a rule and to all that use it.
func (w *watched) spread(graph *ast.Graph, rule *ast.Rule, traits Traits, done map[*ast.Rule]Traits) {
	if traits&^done[rule] == 0 {
		return
	}
	done[rule] |= traits
	w.inputReaders[ast.String(regocode.RuleName(rule))] |= traits
	for user := range graph.Dependents(rule) {
		w.spread(graph, user.(*ast.Rule), traits, done)
	}
}

// inputTraits takes the path of a rule, or the path of a function followed by its arguments.
// Two packages may share a name, which only makes a result hold in fewer places.
func (w *watched) inputTraits(key ast.Ref) (traits Traits) {
	if len(w.inputReaders) == 0 {
		return 0
	}
	if isCall(key) {
		key = key[0].Value.(ast.Ref)
	}
	for _, step := range key {
		if name, is := step.Value.(ast.String); is {
			traits |= w.inputReaders[name]
		}
	}
	return traits
}
