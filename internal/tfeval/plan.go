package tfeval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// plannedValue returns what the plan has for an attribute of the block, or cty.NilVal.
func (b *Block) plannedValue(name string) cty.Value {
	plan := b.module.e.options.Plan
	switch {
	case plan == nil || b.asWritten && b.uncertain:
	case b.planned != cty.NilVal:
		if b.planned.Type().IsObjectType() && b.planned.Type().HasAttribute(name) && !b.planned.IsNull() {
			return b.planned.GetAttr(name)
		}
	case b.config != b.declared || b.object != nil:
	case b.declared.Type == tfconfig.Output:
		if value, found := plan.Output(b.Labels[0]); found && name == "value" && b.module.call == nil {
			return value
		}
	default:
		if value, found := plan.Instance(b.Address).Attribute(name); found {
			return value
		}
	}
	return cty.NilVal
}

// filledIn takes from the plan what a value lacks. The result still refers to what the value comes from.
func filledIn(value, planned cty.Value) cty.Value {
	// A plan has null for an ephemeral value.
	if planned == cty.NilVal || !planned.IsKnown() || value.IsWhollyKnown() || value.HasMark(tfvalue.Ephemeral) {
		return value
	}
	causes := tfvalue.Causes(value)
	if !planned.IsWhollyKnown() {
		if !value.IsKnown() {
			return planned.WithMarks(causes)
		}
		return filledByKey(value, planned)
	}
	marks := make(cty.ValueMarks, len(causes))
	for mark := range causes {
		if source, is := mark.(tfvalue.Source); is {
			source.Reason = ""
			mark = source
		}
		marks[mark] = struct{}{}
	}
	if value.HasMarkDeep(tfvalue.Sensitive) && !planned.HasMarkDeep(tfvalue.Sensitive) {
		marks[tfvalue.Sensitive] = struct{}{}
	}
	return planned.WithMarks(marks)
}

// filledByKey leaves a sequence as it is, since the plan may have put the members of a set in another order.
func filledByKey(value, planned cty.Value) cty.Value {
	bare, marks := tfvalue.Open(value)
	if ty := bare.Type(); !ty.IsObjectType() && !ty.IsMapType() {
		return value
	}
	members := bare.AsValueMap()
	for name, member := range members {
		if other, diagnostics := hcl.GetAttr(planned, name, nil); !diagnostics.HasErrors() {
			members[name] = filledIn(member, other)
		}
	}
	return cty.ObjectVal(members).WithMarks(marks)
}

// matchPlanned pairs nested blocks with those of the plan, or takes the plan's where the configuration does not tell how
// many there are.
func (b *Block) matchPlanned(n *nestedBlocks) {
	planned := b.plannedValue(n.blockType)
	if planned == cty.NilVal || !planned.IsKnown() || b.asWritten || n.labels > 0 {
		return
	}
	if planned.IsNull() && len(n.unknowns) == 0 {
		planned = cty.EmptyTupleVal
	} else if planned.Type().IsObjectType() {
		planned = cty.TupleVal([]cty.Value{planned})
	}
	if !planned.Type().IsTupleType() {
		return
	}
	if len(n.unknowns) > 0 {
		at := n.unknowns[0].Range
		n.blocks, n.unknowns = nil, nil
		b.blocksFrom(n, planned, nil)
		for _, block := range n.blocks {
			block.DeclRange = at
		}
		return
	}
	members := tfvalue.SureMembers(planned)
	isList := b.config == b.declared && schemaOf(b.declared).Nested(n.blockType) != nil &&
		schemaOf(b.declared).Nested(n.blockType).Nesting == provider.List
	b.pairPlanned(n, members, len(members) == len(n.blocks) && (len(members) == 1 || isList))
}

// plannedVariable returns the value that the plan was made with. It outranks variable files, as its own -var would have.
func (e *Evaluator) plannedVariable(block *tfconfig.Block, v *variable) (cty.Value, bool) {
	if e.options.Plan == nil {
		return cty.NilVal, false
	}
	name := block.Labels[0]
	planned, found := e.options.Plan.Variable(name)
	given, isGiven := e.options.Variables[name]
	if !found {
		return cty.NilVal, false
	}
	if isText(planned) && !v.TakesText && v.Type != cty.DynamicPseudoType {
		planned, _ = e.options.Loader.VariableText(v.VariableSpec, planned.AsString()) // With an error it is unknown.
	}
	if isGiven && given.Range.Filename == "" && given.Value.IsWhollyKnown() && e.differ(v, given.Value, planned) {
		e.root.failPlan(block.DefRange, "it was made with another value of %s", block.Address)
	}
	return planned, true
}

// isPlannedOtherwise reports whether the plan has given a variable of the root module another value than its default.
func (e *Evaluator) isPlannedOtherwise(block *tfconfig.Block) bool {
	if e.options.Plan == nil {
		return false
	}
	v := e.root.decoded(block)
	return v.fallback == cty.NilVal || e.differ(v, v.fallback, e.root.variable(block))
}

func (e *Evaluator) differ(v *variable, a, b cty.Value) bool {
	text := func(value cty.Value) string {
		value, _ = e.accept(v, value) // An invalid value is unknown, and has no text.
		value, _ = value.UnmarkDeep()
		encoded, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		return string(encoded)
	}
	return text(a) != text(b)
}

// byPlan makes the instances that the plan has for an unknown count or for_each, and reports whether those are all.
func (x *expander) byPlan(value cty.Value) (all bool) {
	plan, base := x.base.module.e.options.Plan, x.base
	kind := base.declared.Type
	if plan == nil || base.uncertain || kind != tfconfig.Resource && kind != tfconfig.Data && kind != tfconfig.Call {
		return false
	}
	if x.repetition == enabled {
		exists := plan.Instance(base.Address) != nil || plan.HasModule(base.Address)
		return (exists || !plan.Partial) && x.byFlag(cty.BoolVal(exists)) == nil
	}
	keys := plan.Keys(base.Address)
	if !x.admit(int64(len(keys))) {
		return true
	}
	for _, key := range keys {
		member := tfvalue.Member{Key: key}
		if x.repetition == forEach {
			var found bool
			if member.Value, found = tfvalue.Entry(value, key.AsString()); value.Type().IsSetType() {
				member.Value = key
			} else if !found {
				member.Value = anyMember(value).Value
			}
		}
		x.add(addr.KeyOf(key), member)
	}
	// A plan does not show a module instance that has no resources, though its outputs may be read.
	x.uncertain = kind == tfconfig.Call
	return !plan.Partial
}
