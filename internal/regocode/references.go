package regocode

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// DataPath is a place below data, such as tflint.deny_x or org.allowed. It is empty for data itself.
type DataPath []string

func (p DataPath) String() string { return strings.Join(p, ".") }

// Overlaps reports whether one of two places is within the other.
func (p DataPath) Overlaps(other DataPath) bool {
	shared := min(len(p), len(other))
	return slices.Equal(p[:shared], other[:shared])
}

// extended adds the steps of a reference, up to the first that is no constant string.
func (p DataPath) extended(steps ast.Ref) DataPath {
	p = slices.Clip(p)
	for _, step := range steps {
		name, isName := step.Value.(ast.String)
		if !isName {
			break
		}
		p = append(p, string(name))
	}
	return p
}

func packageOf(module *ast.Module) DataPath { return DataPath{}.extended(module.Package.Path[1:]) }

// PathOf is the package of a definition with the first step of its head.
func PathOf(rule *ast.Rule) DataPath { return append(packageOf(rule.Module), RuleName(rule)) }

// EachReference visits the places below data that parsed code in a module may read. Only the compiler can tell a
// variable from a rule of the same package, so isBare marks the places that may be either.
func EachReference(module *ast.Module, code any, visit func(place DataPath, isBare bool)) {
	own := packageOf(module)
	resolve := func(name ast.Var, steps ast.Ref) {
		if name == ast.DefaultRootDocument.Value {
			visit(DataPath{}.extended(steps), false)
			return
		}
		for _, imported := range module.Imports {
			if path := imported.Path.Value.(ast.Ref); imported.Name() == name && path[0].Equal(ast.DefaultRootDocument) {
				visit(DataPath{}.extended(path[1:]).extended(steps), false)
				return
			}
		}
		visit(append(slices.Clip(own), string(name)), true)
	}
	var visitor *ast.GenericVisitor
	visitor = ast.NewGenericVisitor(func(node any) (skip bool) {
		switch node := node.(type) {
		case ast.Var:
			resolve(node, nil)
		case ast.Ref:
			name, isName := node[0].Value.(ast.Var)
			if !isName {
				return false
			}
			resolve(name, node[1:])
			for _, step := range node[1:] {
				visitor.Walk(step)
			}
			return true
		}
		return false
	})
	visitor.Walk(code)
}
