package tfeval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplan"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// PreferPlan reports whether rules have read a value or block that the plan has otherwise. From then on they are shown
// the plan's, so that running them again judges what the plan will apply.
//
// A plan has no copy of locals, dynamic blocks or operators, so such a difference is the only sign that one was edited.
// It cannot be an error, since defaults, ignore_changes and the provider's own spelling make the same difference.
func (e *Evaluator) PreferPlan() bool {
	e.prefersPlan = e.planDiffers
	return e.prefersPlan
}

// HasPlan reports whether the module's blocks are compared with a plan.
func (m *Module) HasPlan() bool { return m.e.options.Plan != nil }

// isCompared is false for a data source, which is not deployed, and whose results come from the plan in any case.
func (b *Block) isCompared() bool {
	return b.module.e.options.Plan != nil && !b.asWritten && b.declared.Type != tfconfig.Data
}

// planChanges is false for an attribute that the plan only carries over from the state.
func (b *Block) planChanges(name string) bool {
	if b.planned != cty.NilVal {
		return b.changed
	}
	return b.module.e.options.Plan.Instance(b.Address).Changes(name)
}

// inPlanInstead compares an attribute's value with the plan. It returns the plan's if that differs and is preferred.
func (b *Block) inPlanInstead(name string, value cty.Value) (cty.Value, bool) {
	if !b.isCompared() {
		return value, false
	}
	planned := b.plannedValue(name)
	if planned == cty.NilVal || tfplan.Agrees(value, planned) || value.HasMarkDeep(tfvalue.Ephemeral) || isWriteOnly(name) {
		return value, false
	}
	// Providers put 0 for a number that is not set, in nested blocks and in the state.
	if value.IsNull() && planned.RawEquals(cty.Zero) && (b.planned != cty.NilVal || !b.planChanges(name)) {
		return value, false
	}
	if b.module.e.planDiffers = true; !b.module.e.prefersPlan {
		return value, false
	}
	if planned.RawEquals(cty.StringVal("")) { // It also stands for an unset number or bool, which a rule could not convert.
		planned = cty.NullVal(cty.String)
	}
	for _, part := range cty.DeepValues(value) {
		for source := range cty.ValueMarksOfType[tfvalue.Source](part) {
			planned = planned.Mark(tfvalue.Source{Address: source.Address, Managed: source.Managed})
		}
		planned = tfvalue.WithSecrecy(planned, part)
	}
	return planned, true
}

// readRemoved gives an argument that the plan sets and the block lacks, where the plan's copy of the code cannot tell
// whether it has been removed.
func (b *Block) readRemoved(name string) Attribute {
	if b.generated && b.changed {
		if planned, instead := b.inPlanInstead(name, cty.NullVal(cty.DynamicPseudoType)); instead {
			return Attribute{Value: b.module.e.describe(planned), Range: b.DeclRange}
		}
	}
	return Attribute{}
}

// pairPlanned gives each nested block its planned one: by position if that is kept, and else by its arguments.
// It also works out which blocks rules see once the plan is preferred.
func (b *Block) pairPlanned(n *nestedBlocks, members []cty.Value, byPosition bool) {
	if !b.isCompared() && !byPosition || len(n.blocks) == 0 && !b.config.Body.MayHold(n.blockType) && !b.planChanges(n.blockType) {
		return
	}
	changed := b.planChanges(n.blockType)
	for _, block := range n.blocks {
		i := 0
		if !byPosition {
			arguments := cty.DynamicVal
			b.module.quietly(func() { arguments = block.arguments(nil) })
			i = slices.IndexFunc(members, func(member cty.Value) bool { return tfplan.Fits(arguments, member) })
		}
		block.changed, block.generated = changed, b.generated || block.config.Type == dynamicContent || block.object != nil
		if i >= 0 {
			block.planned, members[i] = members[i], members[0]
			members = members[1:]
		}
	}
	// A provider may drop a block that is empty or repeated, so a written one goes only if another takes its place.
	planned := &nestedBlocks{blockType: n.blockType, blocks: slices.DeleteFunc(slices.Clone(n.blocks), func(block *Block) bool {
		return block.planned == cty.NilVal && (block.generated || len(members) > 0)
	})}
	if len(members) > 0 || len(planned.blocks) < len(n.blocks) {
		b.blocksFrom(planned, cty.TupleVal(members), nil)
		n.planned, b.module.e.planDiffers = planned, true
	}
}
