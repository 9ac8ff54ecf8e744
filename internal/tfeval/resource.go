package tfeval

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider/datasource"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// resource is an instance of a resource or data source, or a block nested in one, as an expression reads it.
// It evaluates one argument at a time, when that is read.
type resource struct {
	*Block
	// schema is nil for a provider that is not embedded.
	schema     *provider.Block
	attributes map[string]*cell
	// results holds an object of what the provider computes without the cloud.
	results cell
}

func (m *Module) resourceValue(block *tfconfig.Block) cty.Value {
	expanded := m.expand(block)
	return m.written(block).fill(&m.declaration(block).value, &block.DefRange, func() cty.Value {
		schema := schemaOf(block)
		return expanded.collect(func(instance *Block) cty.Value {
			value := instance.lazy(schema)
			if block.Type == tfconfig.Ephemeral {
				return value.Mark(tfvalue.Ephemeral)
			}
			return value
		})
	})
}

func schemaOf(block *tfconfig.Block) *provider.Block {
	return provider.Schema(provider.Kind(block.Type), block.Declaration.Type)
}

func (b *Block) lazy(schema *provider.Block) cty.Value {
	return tfvalue.Lazy(&resource{Block: b, schema: schema}, b.cause())
}

// source names the block as the source of a value. terraform_data only hands on its input, so it hides no other source.
func (b *Block) source() tfvalue.Source {
	return tfvalue.Source{Address: b.Address, Managed: b.declared.Type == tfconfig.Resource && !b.isTerraformData()}
}

func (b *Block) isTerraformData() bool { return b.declared.Declaration.Type == "terraform_data" }

func (b *Block) cause() tfvalue.Source {
	cause := b.source()
	cause.Reason = "`" + b.Address + "` is known only when Terraform runs"
	return cause
}

// Attribute implements tfvalue.Object.
func (r *resource) Attribute(name string) cty.Value {
	if r.attributes[name] == nil {
		if r.attributes == nil {
			r.attributes = map[string]*cell{}
		}
		r.attributes[name] = &cell{}
	}
	return r.fill(r.attributes[name], &r.config.DefRange, func() cty.Value {
		value := r.plannedValue(name)
		if nested := r.schema.Nested(name); value != cty.NilVal && (nested == nil || nested.Nesting != provider.List) {
			value = withPossibleSets(value)
		}
		// What the plan knows is what Terraform has used, and the provider may have respelt it.
		if value == cty.NilVal || !value.IsWhollyKnown() {
			value = filledIn(r.configured(name), value)
		}
		return tfvalue.Through(value, r.source())
	})
}

// configured returns an attribute as far as the configuration decides it. The provider may fill in one that is null.
func (r *resource) configured(name string) cty.Value {
	isTop, attribute := r.config == r.declared, r.schema.Attribute(name)
	value := cty.NilVal
	own, isMerged := ownTags(r.config, name)
	switch written := r.config.Body.Holding(name).Attribute(name); {
	case r.config.IsMetaArgument(name):
	case attribute == nil && r.schema.Nested(name) != nil, written == nil && r.schema.Nested(name) != nil:
		value = r.blocks(name)
	case written != nil:
		value, _ = r.evaluate(written)
		if name == "tags" || name == "labels" { // Providers drop a tag whose value is null.
			value = withoutEntries(value, isNullEntry)
		}
		value = r.argument(value, attribute)
		// Other blocks read a write-only argument as null. Only its name suggests that it is one, so it is unknown.
		if isWriteOnly(name) {
			value = cty.NilVal
		}
	case isMerged:
		value = r.allTags(name, own)
	}
	if isTop && (value == cty.NilVal || value.IsNull()) {
		value = r.computed(name)
	}
	if value != cty.NilVal && !value.IsNull() {
		return value
	}
	// The embedded schema may be of another version. Collections change their kind between versions, and other types seldom do.
	if attribute != nil && attribute.Type.IsPrimitiveType() {
		return tfvalue.Unknown(attribute.Type, r.cause())
	}
	return tfvalue.Unknown(cty.DynamicPseudoType, r.cause())
}

// argument returns the value that the provider makes of what is written, or cty.NilVal if that cannot be told.
func (r *resource) argument(written cty.Value, attribute *provider.Attribute) cty.Value {
	if attribute == nil {
		return r.untyped(written)
	}
	value, err := r.module.e.functions.Convert(written, attribute.Type)
	if err != nil || attribute.Computed && tfvalue.IsEmpty(value) { // Most providers take an empty value for none.
		return cty.NilVal
	}
	if attribute.Sensitive {
		value = value.Mark(tfvalue.Sensitive)
		r.module.e.tellSecret(value)
	}
	return value
}

func isWriteOnly(name string) bool { return strings.HasSuffix(name, "_wo") }

// untyped allows for the conversions of a provider whose schema is not embedded. A tuple may become a set,
// and an object a map of strings.
func (r *resource) untyped(value cty.Value) cty.Value {
	bare, marks := tfvalue.Open(value)
	switch ty := bare.Type(); {
	case r.isTerraformData() || !bare.IsKnown() || bare.IsNull():
	case ty.IsTupleType() && isInSetOrder(bare):
		return tfvalue.AsMaybeSet(value)
	case ty.IsTupleType():
		// As a set it would have another order and perhaps another length.
		return tfvalue.Partly(tfvalue.Unknown(cty.DynamicPseudoType, r.cause()).WithMarks(marks), bare)
	case ty.IsObjectType():
		members := bare.AsValueMap()
		for name, member := range members {
			if member.Type() == cty.Number || member.Type() == cty.Bool {
				members[name] = tfvalue.WithSecrecy(tfvalue.Unknown(cty.DynamicPseudoType, r.cause()), member)
			}
		}
		return cty.ObjectVal(members).WithMarks(marks)
	}
	return value
}

// isInSetOrder is false for a tuple of strings that a set would sort differently, or whose repeats it would drop.
func isInSetOrder(tuple cty.Value) bool {
	previous := ""
	for i, member := range tuple.AsValueSlice() {
		if member, _ = member.Unmark(); isText(member) {
			if i > 0 && member.AsString() <= previous {
				return false
			}
			previous = member.AsString()
		}
	}
	return true
}

// withPossibleSets marks the tuples in a planned value that may be sets, since JSON does not tell those from lists.
func withPossibleSets(planned cty.Value) cty.Value {
	marked, _ := cty.Transform(planned, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if bare, _ := part.Unmark(); bare.Type().IsTupleType() && bare.IsKnown() && !bare.IsNull() && isInSetOrder(bare) {
			return tfvalue.AsMaybeSet(part), nil
		}
		return part, nil
	})
	return marked
}

// blocks returns the nested blocks of a type, or cty.NilVal if there are none, since the provider may then add some.
func (r *resource) blocks(name string) cty.Value {
	schema := r.schema.Nested(name)
	blocks, unknowns := r.Nested(name, 0)
	var members []cty.Value
	for _, block := range blocks {
		if block.assumed == nil && block.object == nil {
			members = append(members, block.lazy(schema))
		}
	}
	switch all := len(members) == len(blocks) && unknowns == nil; {
	case len(members) == 0 || schema.Nesting == provider.Map:
		return cty.NilVal
	case schema.Nesting == provider.Single:
		return members[0]
	case all && (schema.Nesting == provider.List || len(members) == 1):
		return cty.TupleVal(members)
	}
	return tfvalue.Partly(tfvalue.Unknown(cty.DynamicPseudoType, r.cause()), cty.TupleVal(members))
}

// computed returns an attribute that the provider computes without the cloud, or cty.NilVal.
func (r *resource) computed(name string) cty.Value {
	computation := datasource.For(provider.Kind(r.declared.Type), r.declared.Declaration.Type)
	if !computation.Gives(name) {
		return cty.NilVal
	}
	results := r.fill(&r.results, &r.config.DefRange, func() cty.Value {
		input := datasource.Input{Config: r.arguments(r.schema), Render: r.module.e.functions.Render}
		if settings := r.providerBlock(); computation.UsesProvider && settings != nil {
			input.Region, input.DefaultTags = settings.valueOf("region"), settings.defaultTags()
		}
		return cty.ObjectVal(computation.Compute(input))
	})
	if !results.IsKnown() || !results.Type().HasAttribute(name) {
		return cty.NilVal
	}
	return results.GetAttr(name)
}

// arguments returns an object of all that the block writes. One unknown element stands for any number of nested blocks.
func (b *Block) arguments(schema *provider.Block) cty.Value {
	if b.object != nil {
		return b.object.value
	}
	arguments := map[string]cty.Value{}
	for _, name := range b.config.Body.Names() {
		if b.config.IsMetaArgument(name) {
			continue
		}
		if schema.Block(name) == nil && b.config.Body.Attribute(name) != nil {
			arguments[name] = b.valueOf(name)
			continue
		}
		var members []cty.Value
		blocks, unknowns := b.Nested(name, 0)
		for _, block := range blocks {
			if block.assumed == nil {
				members = append(members, block.arguments(schema.Nested(name)))
			} else {
				members = append(members, block.iterator.Value)
			}
		}
		if len(unknowns) > 0 && unknowns[0].Kind == UnknownValue {
			members = append(members, unknown(unknowns[0].Cause))
		}
		arguments[name] = cty.TupleVal(members)
	}
	return cty.ObjectVal(arguments)
}
