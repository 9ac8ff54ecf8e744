package tfeval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfexpr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// iterator is count, each or the iterator of a dynamic block, in one instance.
type iterator struct {
	name string
	// value is cty.NilVal for count.
	tfvalue.Member
	// repeated is the block whose count or for_each, the attribute from, gives the iterator its values.
	// That block's own iterator is the next one out.
	repeated *Block
	from     *hclsyntax.Attribute
	scope    *tfexpr.Scope
}

func (b *Block) iterate(name string, from *hclsyntax.Attribute, member tfvalue.Member) *iterator {
	it := &iterator{name: name, Member: member, repeated: b, from: from}
	it.scope = b.scope().Inner(it)
	return it
}

// anyMember stands for each member of a collection that is not known.
func anyMember(collection cty.Value) tfvalue.Member {
	_, marks := tfvalue.Open(collection)
	return tfvalue.Member{Key: cty.DynamicVal.WithMarks(marks), Value: cty.DynamicVal.WithMarks(marks)}
}

func (it *iterator) find(name string) *iterator {
	for it != nil && it.name != name {
		it = it.repeated.iterator
	}
	return it
}

// Resolve implements tfexpr.Environment.
func (it *iterator) Resolve(reference hcl.Traversal) (value cty.Value, steps int) {
	m, named := it.repeated.module, it.find(reference.RootName())
	if named == nil {
		return m.Resolve(reference)
	}
	m.e.exprs.DependOn(named.scope.Depth())
	switch member, counts := stepName(reference, 1), named.Value == cty.NilVal; {
	case member == "index" && counts, member == "key" && !counts:
		return named.Key, 2
	case member == "value" && !counts:
		return named.Value, 2
	case member != "" && named.repeated.config.Type != tfconfig.Dynamic:
		// Unlike count and each, the iterator of a dynamic block is a plain object, so try catches a wrong attribute.
		return m.invalidReference(reference, 2)
	case counts:
		return cty.ObjectVal(map[string]cty.Value{"index": named.Key}), 1
	}
	return cty.ObjectVal(map[string]cty.Value{"key": named.Key, "value": named.Value}), 1
}
