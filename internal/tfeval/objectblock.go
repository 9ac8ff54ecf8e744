package tfeval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// objectBlock is a nested block that is written as an element of an attribute, as in ingress = [{ ... }].
// Providers accept both forms for many blocks, so a rule that asks for one must not miss the other.
type objectBlock struct {
	value cty.Value
	// written is nil unless the element is written out as an object.
	written *hclsyntax.ObjectConsExpr
}

// expression returns that of a member, or nil if it has none of its own.
func (o *objectBlock) expression(name string) hclsyntax.Expression {
	if o.written != nil {
		for _, item := range slices.Backward(o.written.Items) {
			if key, is := literalKey(item.KeyExpr); is && key == name {
				return item.ValueExpr
			}
		}
	}
	return nil
}

// literalKey returns the key of an object's item, if that needs no evaluation.
func literalKey(expr hcl.Expression) (string, bool) {
	value, diagnostics := expr.Value(nil)
	key, err := convert.Convert(value, cty.String)
	if diagnostics.HasErrors() || err != nil || !isText(key) {
		return "", false
	}
	return key.AsString(), true
}

// member returns null for one that is absent.
func (o *objectBlock) member(name string) cty.Value {
	if entry, found := tfvalue.Entry(o.value, name); found && !o.value.IsKnown() {
		return entry
	}
	bare, marks := tfvalue.Open(o.value)
	member, diagnostics := hcl.GetAttr(bare, name, nil)
	if diagnostics.HasErrors() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return tfvalue.Inherit(member, marks)
}

func (b *Block) memberRange(name string) hcl.Range {
	if expr := b.object.expression(name); expr != nil {
		return b.module.Config.Place(expr.Range())
	}
	return b.DeclRange
}

// blocksFrom makes a block of each object in a sequence. The expression is nil if the sequence has none of its own.
func (b *Block) blocksFrom(n *nestedBlocks, sequence cty.Value, expr hclsyntax.Expression) {
	at, place := b.DeclRange, b.module.Config.Place
	if expr != nil {
		at = place(expr.Range())
	}
	if ty := sequence.Type(); sequence.IsKnown() && !sequence.IsNull() && !ty.IsListType() && !ty.IsTupleType() && !ty.IsSetType() {
		const cause = "it is written as an attribute, and the rule asks for a block"
		n.unknowns = append(n.unknowns, b.unknown(UnknownValue, n.blockType, cause, at))
		return
	}
	members, all := tfvalue.Elements(sequence)
	if !all {
		n.unknowns = append(n.unknowns, b.unknown(UnknownValue, n.blockType, b.module.e.describe(sequence).Cause, at))
	}
	if !b.admit(int64(len(members))) {
		return
	}
	for i, member := range members {
		element := member.Value
		if ty := element.Type(); element.IsNull() || element.IsKnown() && !ty.IsObjectType() && !ty.IsMapType() {
			continue
		}
		block := b.child(b.config)
		block.Labels, block.DeclRange, block.object = nil, at, &objectBlock{value: element}
		if tuple, is := expr.(*hclsyntax.TupleConsExpr); is {
			block.DeclRange = place(tuple.Exprs[i].Range())
			block.object.written, _ = tuple.Exprs[i].(*hclsyntax.ObjectConsExpr)
		}
		n.blocks = append(n.blocks, block)
	}
}
