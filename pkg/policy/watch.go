package policy

import (
	"context"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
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
	if s.names.mayReadInput() || s.names.mayCall(ast.NowNanos) {
		done := map[*ast.Rule]Traits{}
		for rule := range definitions(s.compiler.Modules) {
			for branch := rule; branch != nil; branch = branch.Else {
				w.spread(s.compiler.Graph, branch, inputTraitsOf(branch), done)
			}
		}
	}
	insertProbes(s.compiler)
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
	w.inputReaders[ast.String(ruleName(rule))] |= traits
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

// probeFunctions implements the probes.
func (s *session) probeFunctions() map[string]Function {
	probe := func(tell func(operands []*ast.Term)) Function {
		return func(_ context.Context, operands []*ast.Term) (*ast.Term, error) {
			tell(operands)
			return ast.InternedTerm(true), nil
		}
	}
	return map[string]Function{
		probePath:  probe(func(operands []*ast.Term) { s.follow(operands[0], operands[1:]) }),
		probeWhole: probe(func(operands []*ast.Term) { s.search(operands[0]) }),
		probeComprehension: probe(func(operands []*ast.Term) {
			if s.cache != nil {
				s.cache.useComprehension(operands[0].Value)
			}
		}),
	}
}

// follow takes the steps that an expression is about to take, and tells the library of the watched keys on the way.
func (s *session) follow(from *ast.Term, steps []*ast.Term) {
	if from == nil || len(steps) == 0 {
		return
	}
	object, isObject := from.Value.(ast.Object)
	switch step := steps[0].Value.(type) {
	case ast.Null:
		if isObject {
			s.root.Library.Read(s.run, object, "")
		}
		if len(steps) > 1 {
			eachMember(from.Value, func(member *ast.Term) { s.follow(member, steps[1:]) })
		}
		return
	case ast.String:
		if isObject && isWatched(steps[0].Value) {
			s.root.Library.Read(s.run, object, string(step))
		}
	case *ast.Array: // object.get takes a path as its key.
		path := make([]*ast.Term, 0, step.Len())
		step.Foreach(func(key *ast.Term) { path = append(path, key) })
		s.follow(from, path)
	}
	if len(steps) == 1 {
		return
	}
	if _, isSet := from.Value.(ast.Set); isSet {
		s.follow(steps[0], steps[1:])
	} else {
		s.follow(from.Get(steps[0]), steps[1:])
	}
}

// search tells the library of every object in a value.
func (s *session) search(value *ast.Term) {
	if object, is := value.Value.(ast.Object); is {
		s.root.Library.Read(s.run, object, "")
	}
	if !ast.IsScalar(value.Value) {
		eachMember(value.Value, s.search)
	}
}
