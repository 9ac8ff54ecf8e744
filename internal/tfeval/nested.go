package tfeval

import (
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

const dynamicContent = "content"

// nestedBlocks is the blocks of one type within one block.
type nestedBlocks struct {
	cell
	blockType string
	labels    int
	blocks    []*Block
	// unknowns say why the blocks may not be those that Terraform makes.
	unknowns []*Unknown
	// from is the attribute whose elements are the blocks, if they are written so.
	from *hclsyntax.Attribute
	// planned is nil unless the plan has other blocks than these.
	planned *nestedBlocks
}

// Nested returns the blocks of a type that are nested in this one, in source order, and says why those may not be all.
func (b *Block) Nested(blockType string, labels int) ([]*Block, []*Unknown) {
	i := slices.IndexFunc(b.nested, func(n *nestedBlocks) bool { return n.blockType == blockType && n.labels == labels })
	if i < 0 {
		if b.object == nil && !b.config.Body.Holding(blockType).MayHold(blockType) && !b.isCompared() {
			return nil, nil
		}
		i, b.nested = len(b.nested), append(b.nested, &nestedBlocks{blockType: blockType, labels: labels})
	}
	n := b.nested[i]
	b.fill(&n.cell, &b.config.DefRange, func() cty.Value {
		b.expandNested(n)
		b.matchPlanned(n)
		return cty.NilVal
	})
	if n.planned != nil && b.module.e.prefersPlan {
		n = n.planned
	}
	return n.blocks, n.unknowns
}

func (b *Block) expandNested(n *nestedBlocks) {
	if b.object != nil {
		b.blocksFrom(n, b.object.member(n.blockType), b.object.expression(n.blockType))
		return
	}
	if n.blockType == tfconfig.Dynamic && !b.asWritten {
		return
	}
	body := b.config.Body.Holding(n.blockType)
	written, diagnostics := body.Blocks(n.blockType, n.labels, !b.asWritten)
	if n.labels == 0 && (len(written) == 0 || diagnostics.HasErrors()) && !b.holdsAddresses(n.blockType) {
		if n.from = body.Attribute(n.blockType); n.from != nil {
			// JSON cannot decode a template as blocks, but its value may give them.
			b.fail(slices.DeleteFunc(slices.Clone(diagnostics), func(d *hcl.Diagnostic) bool {
				return d.Subject.Overlaps(n.from.SrcRange)
			})...)
			value, _ := b.evaluate(n.from)
			b.blocksFrom(n, value, n.from.Expr)
			return
		}
	}
	b.fail(diagnostics...)
	for _, config := range written {
		nested := b.child(config)
		if config.Type == tfconfig.Dynamic && !b.asWritten {
			nested.generate(n)
			continue
		}
		if b.config.Type == tfconfig.Dynamic && n.blockType == dynamicContent {
			nested.iterator = b.iterate(b.iteratorName(), nil, anyMember(unknown("the iterator has no value here")))
			nested.uncertain = true
		}
		n.blocks = append(n.blocks, nested)
	}
}

func (b *Block) child(config *tfconfig.Block) *Block {
	return &Block{
		Labels: config.Labels, DeclRange: b.module.Config.Place(config.DefRange), Address: b.Address, Repeated: b.Repeated,
		module: b.module, key: b.key, declared: b.declared, config: config, iterator: b.iterator,
		asWritten: b.asWritten, uncertain: b.uncertain,
	}
}

// iteratorName returns the name of the iterator that a dynamic block declares.
func (b *Block) iteratorName() string {
	if attribute := b.config.Body.Attribute("iterator"); attribute != nil {
		return b.config.Body.Keyword(attribute)
	}
	if len(b.Labels) > 0 {
		return b.Labels[0]
	}
	return ""
}

// generate makes the blocks of a dynamic block. hcl's own dynblock hides literals under an unknown for_each, and drops marks.
func (b *Block) generate(n *nestedBlocks) {
	contents, diagnostics := b.config.Body.Blocks(dynamicContent, 0, false)
	b.fail(diagnostics...)
	collection := b.config.Body.Attribute(string(forEach))
	if len(contents) != 1 || collection == nil {
		if !b.module.e.options.Mock {
			b.fail(tfconfig.Errorf(b.config.DefRange, "a dynamic block needs for_each and one content block"))
		}
		return
	}
	if b.module.e.blocksRefused {
		return
	}
	members, assumed := b.iterations(collection)
	name := b.iteratorName()
	for i, member := range members {
		block := b.child(contents[0])
		block.DeclRange, block.iterator = b.DeclRange, b.iterate(name, collection, member)
		if assumed != nil && i == len(members)-1 {
			block.uncertain, block.assumed, n.unknowns = true, assumed, append(n.unknowns, assumed)
		}
		if attribute := b.config.Body.Attribute("labels"); attribute != nil {
			value, _ := block.evaluate(attribute)
			var err error
			if block.Labels, err = knownLabels(b.module.e.describe(value)); err != nil {
				block.invalid(tfconfig.Errorf(attribute.Expr.Range(), "invalid labels: %w", err))
			}
		}
		n.blocks = append(n.blocks, block)
	}
}

// iterations returns the members that a dynamic block makes blocks of. If they are not all known, the last is assumed.
func (b *Block) iterations(collection *hclsyntax.Attribute) (members []tfvalue.Member, assumed *Unknown) {
	value, at := b.readRepetition(collection), collection.Expr.Range()
	if value.IsKnown() && (value.IsNull() || value.Type().IsPrimitiveType()) {
		found := "null"
		if !value.IsNull() {
			found = "a " + value.Type().FriendlyName()
		}
		value = b.invalid(tfconfig.Errorf(at, "invalid for_each: a dynamic block needs a collection, not %s", found))
	}
	members, all := tfvalue.Elements(value)
	if !b.admit(int64(len(members))) {
		return nil, nil
	}
	tfvalue.DoubtKeys(value, members)
	if all {
		return members, nil
	}
	assumed = b.unknown(AssumedInstance, b.Labels[0], b.module.e.describe(value).Cause, b.module.Config.Place(at))
	return append(members, anyMember(value)), assumed
}

func knownLabels(value *Value) (labels []string, err error) {
	if value.Unknown || value.Partial.IsNull() {
		return nil, errors.New("they must be known, and not sensitive")
	}
	list, err := convert.Convert(value.Partial, cty.List(cty.String))
	if err != nil {
		return nil, err
	}
	for _, label := range list.Elements() {
		if label.IsNull() {
			return nil, errors.New("one is null")
		}
		labels = append(labels, label.AsString())
	}
	return labels, nil
}
