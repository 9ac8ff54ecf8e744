package tfeval

import (
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfexpr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// stepName returns the attribute that a step of a reference names, or "".
func stepName(reference hcl.Traversal, i int) string {
	if i < len(reference) {
		if step, is := reference[i].(hcl.TraverseAttr); is {
			return step.Name
		}
	}
	return ""
}

// declarationOf returns what a reference names and in how many steps. Its Name is "" if the reference is too short.
func declarationOf(reference hcl.Traversal) (address addr.Declaration, steps int) {
	switch root, second := reference.RootName(), stepName(reference, 1); root {
	case "var":
		return addr.Declaration{Kind: tfconfig.Variable, Name: second}, 2
	case tfconfig.Local, tfconfig.Call, "count", "each", "path", "terraform", "tofu":
		return addr.Declaration{Kind: root, Name: second}, 2
	case tfconfig.Data, tfconfig.Ephemeral, tfconfig.Action, tfconfig.Resource:
		if second == "" {
			return addr.Declaration{Kind: root}, 1
		}
		return addr.Declaration{Kind: root, Type: second, Name: stepName(reference, 2)}, 3
	default:
		return addr.Declaration{Kind: tfconfig.Resource, Type: root, Name: second}, 2
	}
}

// Resolve implements tfexpr.Environment. A wrong reference is an error even inside try, as it is in Terraform.
func (m *Module) Resolve(reference hcl.Traversal) (value cty.Value, steps int) {
	if root := reference.RootName(); root == "self" || root == "caller" {
		return m.unresolved("`" + root + "` has no value here"), 1
	}
	address, steps := declarationOf(reference)
	switch address.Kind {
	case "count", "each":
		if address.Name != "" {
			return m.unresolved("`" + address.String() + "` has no value here"), steps
		}
	case "path", "terraform", "tofu":
		if value := m.surrounding(address); value != cty.NilVal {
			return value, steps
		}
		return m.invalidReference(reference, steps)
	}
	if address.Name == "" {
		return m.invalidReference(reference, steps)
	}
	block := m.Config.Lookup(address)
	if block == nil {
		return m.undeclared(address, reference), steps
	}
	depth := m.scope.Depth()
	switch address.Kind {
	case tfconfig.Variable:
		value = m.variable(block)
		depth = m.declaration(block).value.depth
	case tfconfig.Local:
		var c *cell
		value, c = m.written(block).evaluate(block.Body.Attribute(tfconfig.LocalValue))
		depth = c.depth
	case tfconfig.Call:
		value = m.callValue(block, reference[steps:])
	default:
		value = m.resourceValue(block)
	}
	m.e.exprs.DependOn(depth)
	return value, steps
}

// unresolved is not kept, since the name may be that of an iterator in another instance of the same expression.
func (m *Module) unresolved(reason string) cty.Value {
	m.e.exprs.DependOn(tfexpr.Volatile)
	return unknown(reason)
}

func (m *Module) invalidReference(reference hcl.Traversal, steps int) (cty.Value, int) {
	names := []string{reference.RootName()}
	for i := 1; i < steps && stepName(reference, i) != ""; i++ {
		names = append(names, stepName(reference, i))
	}
	m.failAt(reference.SourceRange(), "invalid reference: %s names no value", strings.Join(names, "."))
	return failed(), len(reference)
}

// failAt raises an error in the expression being evaluated.
func (m *Module) failAt(at hcl.Range, format string, args ...any) {
	m.e.raise(failure{&Block{module: m}, tfconfig.Errorf(at, format, args...)})
}

// undeclared accepts resources and modules, because the fragments in policy tests name some that they leave out.
func (m *Module) undeclared(address addr.Declaration, reference hcl.Traversal) cty.Value {
	if address.Kind != tfconfig.Variable && address.Kind != tfconfig.Local || m.e.options.Mock && m.e.repeating > 0 {
		value := m.unresolved("`" + address.String() + "` is not declared")
		if address.Kind == tfconfig.Ephemeral {
			return value.Mark(tfvalue.Ephemeral)
		}
		return value
	}
	if !m.Config.Incomplete {
		const searched = 500 // Otherwise many misspelt names among many declarations take quadratic time.
		var known []string
		declared := m.Config.Blocks(address.Kind, tfconfig.AnyType)
		for _, block := range declared[:min(len(declared), searched)] {
			known = append(known, block.Address)
		}
		m.failAt(reference.SourceRange(), "%s is not declared%s", address, suggest.Hint(address.String(), known))
	}
	return failed()
}

// surrounding gives the values below path and terraform, which are the same for all instances with one path.module.
func (m *Module) surrounding(address addr.Declaration) cty.Value {
	switch name := address.String(); name {
	case "path.module":
		return cty.StringVal(m.path)
	case "path.root":
		return cty.StringVal(".")
	case "path.cwd":
		return cty.StringVal(path.Join(m.e.options.RootPath, m.e.root.Config.Dir))
	case "terraform.workspace", "tofu.workspace":
		return m.e.workspace()
	case "terraform.applying", "tofu.applying":
		cause := tfvalue.Source{Reason: "`" + name + "` differs between plan and apply"}
		return tfvalue.Unknown(cty.Bool, cause).Mark(tfvalue.Ephemeral)
	}
	return cty.NilVal
}
