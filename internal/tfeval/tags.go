package tfeval

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// ownTags reports whether the provider computes an attribute of a resource from its own defaults and an argument,
// and names that argument.
func ownTags(block *tfconfig.Block, name string) (argument string, isMerged bool) {
	if name != "tags_all" && name != "effective_labels" || block.Declaration.Kind != tfconfig.Resource {
		return "", false
	}
	if schema := schemaOf(block); schema.Has(name) {
		for _, argument := range [...]string{"labels", "resource_labels", "user_labels", "tags"} {
			if schema.Has(argument) && (argument == "tags") == (name == "tags_all") {
				return argument, true
			}
		}
	}
	return "", false
}

// allTags returns tags_all or effective_labels: the provider's defaults, with those of the resource over them.
func (b *Block) allTags(name, own string) cty.Value {
	if planned := b.plannedValue(name); planned != cty.NilVal && planned.IsWhollyKnown() && !planned.IsNull() {
		return planned
	}
	written, _ := b.inPlanInstead(own, b.valueOf(own))
	settings, layers := b.providerBlock(), []cty.Value{written}
	if attribute := b.config.Body.Attribute(own); attribute != nil {
		b.values[b.position(attribute)].shown = true
	}
	if overrides, _ := b.Nested("override_provider", 0); len(overrides) > 0 { // An S3 object may have only ten tags.
		layers = slices.Insert(layers, 0, overrides[0].defaultTags())
	} else if settings != nil {
		layers = slices.Insert(layers, 0, settings.defaultTags())
	}
	for i, layer := range layers {
		layers[i] = withoutEntries(layer, isNullEntry)
	}
	tags, err := b.module.e.functions.Merge(layers...)
	if err == nil {
		tags, err = b.module.e.functions.Convert(tags, cty.Map(cty.String))
	}
	if err != nil {
		return b.invalid(tfconfig.Errorf(b.config.DefRange, "cannot work out %s: %w", name, err))
	}
	if settings != nil {
		tags = settings.withoutIgnoredTags(tags)
	}
	return tags
}

// defaultTags returns the default_tags of an AWS provider block, or the default_labels of a Google one.
func (b *Block) defaultTags() cty.Value {
	blocks, unknowns := b.Nested("default_tags", 0)
	switch {
	case len(unknowns) > 0:
		return unknown(unknowns[0].Cause)
	case len(blocks) > 0:
		return blocks[0].valueOf("tags")
	}
	return b.valueOf("default_labels")
}

func (b *Block) withoutIgnoredTags(tags cty.Value) cty.Value {
	blocks, _ := b.Nested("ignore_tags", 0)
	for _, block := range blocks {
		listed := func(argument, name string, matches func(name, entry string) bool) bool {
			return slices.ContainsFunc(tfvalue.SureMembers(block.valueOf(argument)), func(entry cty.Value) bool {
				entry, _ = entry.Unmark()
				return isText(entry) && matches(name, entry.AsString())
			})
		}
		tags = withoutEntries(tags, func(name string, _ cty.Value) bool {
			return listed("keys", name, func(name, key string) bool { return name == key }) ||
				listed("key_prefixes", name, strings.HasPrefix)
		})
	}
	return tags
}

func isNullEntry(_ string, value cty.Value) bool { return value.IsNull() }

// withoutEntries returns a mapping, or what is sure of it, with some entries left out.
func withoutEntries(mapping cty.Value, unwanted func(name string, value cty.Value) bool) cty.Value {
	members, all := tfvalue.Members(mapping)
	kept := make(map[string]cty.Value, len(members))
	for _, member := range members {
		if key, _ := member.Key.Unmark(); !isText(key) || mapping.Type().IsSetType() {
			return mapping
		} else if !unwanted(key.AsString(), member.Value) {
			kept[key.AsString()] = member.Value
		}
	}
	if len(kept) == len(members) {
		return mapping
	}
	_, marks := tfvalue.Open(mapping)
	if !all {
		return tfvalue.Partly(cty.DynamicVal.WithMarks(marks), cty.ObjectVal(kept))
	}
	return cty.ObjectVal(kept).WithMarks(marks)
}
