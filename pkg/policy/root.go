package policy

import (
	"context"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// Root is what rules are evaluated against: one root module and the instances of its children.
type Root struct {
	// Modules starts with the root module.
	Modules []Module
	// Input holds the members of input that are the same in every module instance. It may be nil.
	Input   ast.Object
	Library Library
	// Types holds the types of the resources and data sources that the module instances declare. Only the baseline needs it.
	Types map[string]bool
	// Plan is nil if the check has none.
	Plan *Plan
}

// Plan is the output of terraform show -json.
type Plan struct {
	// Path names its file, with slashes.
	Path string
	// Document returns the same value each time. It is called only if a policy reads input.
	Document func() *ast.Term
}

// Module is a module instance. Both fields are empty for the root module.
type Module struct {
	Address, Source string
}

// Library implements the functions of Options.Builtins for one Root. One goroutine at a time uses it.
type Library interface {
	// Functions returns the implementations by name. Each answers as run then asks, and tells run what the answer depends on.
	Functions(run *Run) map[string]Function
	// Read is told that a rule looks up one of the watched keys in an object. The key is "" if the rule may look at any.
	Read(run *Run, object ast.Object, key string)
	// Lacks reports whether a selection finds no block when a module instance makes it.
	Lacks(module int, blocks Selection) bool
}

// Function implements a built-in function. It returns nil where the result is undefined.
type Function func(ctx context.Context, operands []*ast.Term) (*ast.Term, error)

// Selection is the blocks that one call asks for.
type Selection struct {
	Kind, Type string
	AllModules bool
}

// withPlan makes the plan a member of input.
func (r Root) withPlan() Root {
	input := ast.NewObject(ast.Item(ast.StringTerm(regocode.PlanInput), r.Plan.Document()))
	if r.Input != nil {
		r.Input.Foreach(input.Insert)
	}
	r.Input = input
	return r
}

// input returns the document input for one module instance.
func (r Root) input(module int) *ast.Term {
	key, instance := ast.InternedTerm[string], r.Modules[module]
	items := [][2]*ast.Term{ast.Item(key("module"), ast.ObjectTerm(
		ast.Item(key("address"), ast.StringTerm(instance.Address)),
		ast.Item(key("source"), ast.StringTerm(instance.Source)),
		ast.Item(key("root"), ast.InternedTerm(instance.Address == "")),
	))}
	if r.Input != nil {
		r.Input.Foreach(func(name, value *ast.Term) { items = append(items, ast.Item(name, value)) })
	}
	return ast.ObjectTerm(items...)
}
