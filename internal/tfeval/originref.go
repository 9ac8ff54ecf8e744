package tfeval

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider/datasource"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
)

// reference traces a name to the loop, iterator or declaration that gives it its value.
func (t *tracer) reference(s site, reference hcl.Traversal, path []cty.Value) {
	root := reference.RootName()
	for l := s.loop; l != nil; l = l.loop {
		switch root {
		case l.expr.ValVar:
			t.expression(l.site, l.expr.CollExpr, belowKey(l.key, append(pathOf(reference[1:]), path...)))
			return
		case l.expr.KeyVar:
			t.expression(l.site, l.expr.CollExpr, nil)
			return
		}
	}
	if it := s.iterator.find(root); it != nil {
		if stepName(reference, 1) != "value" {
			path = nil
		} else {
			path = append(pathOf(reference[2:]), path...)
		}
		t.iterator(it, belowKey(it.Key, path))
		return
	}
	address, steps := declarationOf(reference)
	t.workspace = t.workspace || address.Name == "workspace" && (root == "terraform" || root == "tofu")
	m, block := s.module, s.module.Config.Lookup(address)
	if block == nil {
		return
	}
	switch path = append(pathOf(reference[steps:]), path...); block.Type {
	case tfconfig.Variable:
		t.variable(m, block, path)
	case tfconfig.Local:
		t.attribute(m.written(block), tfconfig.LocalValue, path, Origin{Description: block.Address})
	default:
		t.instance(m, block, path)
	}
}

// iterator names a for_each as an origin only where the member is written out in it.
func (t *tracer) iterator(it *iterator, path []cty.Value) {
	if it.from == nil {
		return
	}
	b := it.repeated
	if item, _ := b.module.e.narrow(it.from.Expr, path); item != it.from.Expr {
		t.add(Origin{Description: "the for_each of " + b.DeclarationAddress(), Range: b.module.Config.Place(item.Range())})
	}
	t.expression(b.site(), it.from.Expr, path)
}

// attribute adds an attribute as an origin, and goes on from it.
func (t *tracer) attribute(b *Block, name string, path []cty.Value, origin Origin) {
	if attribute := b.config.Body.Attribute(name); attribute != nil {
		item, _ := b.module.e.narrow(attribute.Expr, path)
		origin.Range = b.module.Config.Place(item.Range())
		if isNew := t.add(origin); isNew || len(path) > 0 {
			t.expression(b.site(), attribute.Expr, path)
		}
	}
}

func (t *tracer) add(origin Origin) (isNew bool) {
	isNew = !slices.Contains(t.origins, origin)
	if isNew {
		t.origins = append(t.origins, origin)
	}
	return isNew
}

func (t *tracer) variable(m *Module, block *tfconfig.Block, path []cty.Value) {
	name := block.Labels[0]
	given, isSupplied := m.e.options.Variables[name]
	t.supplied = t.supplied || m.call == nil && (isSupplied || m.e.isPlannedOtherwise(block))
	switch {
	case m.call != nil && m.call.config.Body.Attribute(name) != nil:
		description := fmt.Sprintf("the argument %q of %s", name, m.call.DeclarationAddress())
		t.attribute(m.call, name, path, Origin{Description: description})
	case m.call == nil && isSupplied:
		if given.Expr != nil {
			item, _ := m.e.narrow(given.Expr, path)
			given.Range = item.Range()
		}
		t.add(Origin{Description: "the value of " + block.Address, Range: given.Range, Variable: name})
	case m.call != nil || !m.e.isPlannedOtherwise(block):
		t.attribute(m.written(block), "default", path, Origin{Description: "the default of " + block.Address})
	}
}

// instance traces an output of a module call, or an argument of a resource or data source.
func (t *tracer) instance(m *Module, block *tfconfig.Block, path []cty.Value) {
	expanded, key := m.expand(block), addr.NoKey
	if (expanded.repetition == count || expanded.repetition == forEach) && len(path) > 0 {
		key, path = addr.KeyOf(path[0]), path[1:]
	}
	instance := expanded.find(key)
	if instance == nil || len(path) == 0 || !isText(path[0]) {
		return
	}
	name := path[0].AsString()
	switch {
	case block.Type == tfconfig.Call:
		if child := m.finishCall(block).children[instance]; child != nil {
			if output := child.Config.Lookup(addr.Declaration{Kind: tfconfig.Output, Name: name}); output != nil {
				description := fmt.Sprintf("the output %q of %s", name, instance.DeclarationAddress())
				t.attribute(child.written(output), "value", path[1:], Origin{Description: description})
			}
		}
	case block.Body.Attribute(name) == nil && datasource.For(provider.Kind(block.Type), block.Declaration.Type).Gives(name):
		if t.add(Origin{Description: instance.DeclarationAddress(), Range: instance.DeclRange}) {
			t.everyArgument(instance)
		}
	default:
		description := fmt.Sprintf("the argument %q of %s", name, instance.DeclarationAddress())
		t.attribute(instance, name, path[1:], Origin{Description: description})
	}
}

func (t *tracer) everyArgument(b *Block) {
	for _, value := range b.values {
		t.expression(b.site(), value.attribute.Expr, nil)
	}
	for _, n := range b.nested {
		for _, nested := range n.blocks {
			t.everyArgument(nested)
		}
	}
}
