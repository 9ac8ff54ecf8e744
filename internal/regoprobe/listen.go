package regoprobe

import (
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// Listener is told what the probes find.
type Listener struct {
	// Read is told that a rule looks up a watched key in an object. The key is "" if the rule may look at any.
	Read func(object ast.Object, key string)
	// Comprehension is told before each use of a comprehension that OPA indexes.
	Comprehension func(id ast.Value)
}

// Functions implements the probes, by name.
func (l Listener) Functions() map[string]*topdown.Builtin {
	functions, void := map[string]*topdown.Builtin{}, types.NewVariadicFunction(nil, types.A, nil)
	add := func(name string, tell func(operands []*ast.Term)) {
		functions[name] = &topdown.Builtin{
			Decl: &ast.Builtin{Name: name, Decl: void, CanSkipBctx: true},
			Func: func(_ topdown.BuiltinContext, operands []*ast.Term, proceed func(*ast.Term) error) error {
				tell(operands)
				return proceed(ast.InternedTerm(true))
			},
		}
	}
	add(probePath, func(operands []*ast.Term) { l.follow(operands[0], operands[1:]) })
	add(probeWhole, func(operands []*ast.Term) { l.search(operands[0]) })
	add(probeComprehension, func(operands []*ast.Term) { l.Comprehension(operands[0].Value) })
	return functions
}

// follow takes the steps that an expression is about to take, and tells the listener of the watched keys on the way.
func (l Listener) follow(from *ast.Term, steps []*ast.Term) {
	if from == nil || len(steps) == 0 {
		return
	}
	object, isObject := from.Value.(ast.Object)
	switch step := steps[0].Value.(type) {
	case ast.Null:
		if isObject {
			l.Read(object, "")
		}
		if len(steps) > 1 {
			regocode.EachMember(from.Value, func(member *ast.Term) { l.follow(member, steps[1:]) })
		}
		return
	case ast.String:
		if isObject && isWatched(steps[0].Value) {
			l.Read(object, string(step))
		}
	case *ast.Array: // object.get takes a path as its key.
		path := make([]*ast.Term, 0, step.Len())
		step.Foreach(func(key *ast.Term) { path = append(path, key) })
		l.follow(from, path)
	}
	if len(steps) == 1 {
		return
	}
	if _, isSet := from.Value.(ast.Set); isSet {
		l.follow(steps[0], steps[1:])
	} else {
		l.follow(from.Get(steps[0]), steps[1:])
	}
}

// search tells the listener of every object in a value.
func (l Listener) search(value *ast.Term) {
	if object, is := value.Value.(ast.Object); is {
		l.Read(object, "")
	}
	if !ast.IsScalar(value.Value) {
		regocode.EachMember(value.Value, l.search)
	}
}
