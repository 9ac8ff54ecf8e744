package tfeval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfexpr"
)

// Block is one instance of a declaration, or of a block nested in one.
type Block struct {
	Labels    []string
	DeclRange hcl.Range
	// Address is that of the top-level block's instance.
	Address string
	// Repeated is true within an instance that count or for_each made.
	Repeated bool

	module *Module
	key    addr.Key
	// declared is the top-level block, and config the block itself.
	declared, config *tfconfig.Block
	// object takes the place of config in a block that is written as an element of an attribute.
	object    *objectBlock
	iterator  *iterator
	asWritten bool
	// uncertain is true if Terraform may never make this instance, so that an error in it proves nothing.
	uncertain bool
	// assumed is the unknown count or for_each that this very block stands for.
	assumed *Unknown
	// planned is a nested block as the plan has it, if that can be told.
	planned cty.Value
	// Of a planned block, changed says that the plan changes it, and generated that the plan's copy of the code lacks it.
	changed, generated bool

	values []attributeCell
	nested []*nestedBlocks
}

type attributeCell struct {
	attribute *hclsyntax.Attribute
	cell      *cell
	// shown is true once a rule has read it.
	shown bool
}

// Attribute is what a rule can see of one attribute.
type Attribute struct {
	// Value is nil if the attribute is not written.
	Value *Value
	Range hcl.Range
	// Unknown is nil unless some of the value cannot be seen, or the name is written as a block.
	Unknown *Unknown
}

// Declared returns the top-level block as it is written.
func (b *Block) Declared() *tfconfig.Block { return b.declared }

// Module returns the module instance that holds the block.
func (b *Block) Module() *Module { return b.module }

// DeclarationAddress is Address without the key of the block's own instance.
func (b *Block) DeclarationAddress() string { return b.module.qualify(b.declared) }

// Assumed returns the unknown count or for_each of the block, and of each module call that leads to it.
func (b *Block) Assumed() (unknowns []*Unknown) {
	for ; b != nil && b.uncertain; b = b.module.call {
		if b.assumed != nil {
			unknowns = append(unknowns, b.assumed)
		}
	}
	return unknowns
}

// Read evaluates an attribute for a rule.
func (b *Block) Read(name string) (read Attribute) {
	if read = b.read(name); read.Value != nil && read.Value.Cause != "" {
		read.Unknown = b.unknown(UnknownValue, name, read.Value.Cause, read.Range)
	}
	return read
}

func (b *Block) read(name string) Attribute {
	e, place := b.module.e, b.module.Config.Place
	if b.object != nil {
		// This form must spell out every argument that a block would omit, so null counts as absent.
		if member, _ := b.inPlanInstead(name, b.object.member(name)); !member.IsNull() {
			return Attribute{Value: e.describe(member), Range: b.memberRange(name)}
		}
		return Attribute{}
	}
	attribute := b.config.Body.Holding(name).Attribute(name)
	if attribute == nil {
		return b.readUnwritten(name)
	}
	at := place(attribute.Expr.Range())
	if b.holdsAddresses(name) && len(attribute.Expr.Variables()) > 0 {
		// Nothing is unseen here: there is no value to see.
		return Attribute{Value: &Value{Partial: cty.DynamicVal, Unknown: true}, Range: at}
	}
	if b.config.Type == requiredProviders {
		value, diagnostics := providerRequirement(attribute)
		if diagnostics.HasErrors() {
			value = b.invalid(diagnostics[0])
		}
		return Attribute{Value: e.describe(value), Range: at}
	}
	value, c := b.evaluate(attribute)
	b.values[b.position(attribute)].shown = true
	if b.config.Type == tfconfig.Output && name == "value" && b.config == b.declared {
		// As in tflint, a rule sees the expression's value, which the block's own flag does not mark. It is still masked.
		e.withSecrecy(filledIn(value, b.plannedValue(name)), b.module.decoded(b.config))
	}
	if value, instead := b.inPlanInstead(name, value); instead || e.options.Plan != nil && !value.IsWhollyKnown() {
		return Attribute{Value: e.describe(filledIn(value, b.plannedValue(name))), Range: at}
	}
	if c.invalid != nil {
		return Attribute{Value: e.describe(value), Range: at}
	}
	if c.described == nil {
		c.described = b.describeOnce(attribute, value, c)
	}
	return Attribute{Value: c.described, Range: at}
}

func (b *Block) readUnwritten(name string) Attribute {
	if header, isBlock := b.config.Body.Holding(name).NativeBlock(name); isBlock {
		const cause = "it is written as a block, and the rule asks for an attribute"
		return Attribute{Unknown: b.unknown(UnknownValue, name, cause, b.module.Config.Place(header))}
	}
	own, isMerged := ownTags(b.config, name)
	if !isMerged {
		return b.readRemoved(name)
	}
	read := Attribute{Value: b.module.e.describe(b.allTags(name, own)), Range: b.DeclRange}
	if attribute := b.config.Body.Attribute(own); attribute != nil {
		read.Range = b.module.Config.Place(attribute.Expr.Range())
	}
	return read
}

// describeOnce shares one description among all attributes that are just the name of a variable or local, as tags often are.
func (b *Block) describeOnce(attribute *hclsyntax.Attribute, value cty.Value, c *cell) *Value {
	m := b.module
	lone, is := attribute.Expr.(*hclsyntax.ScopeTraversalExpr)
	if !is || len(lone.Traversal) != 2 || c.depth > m.scope.Depth() || value.Type().IsPrimitiveType() {
		return m.e.describe(value)
	}
	name := describedName{m.scope.Outer(c.depth), lone.Traversal.RootName(), stepName(lone.Traversal, 1)}
	if m.e.described[name] == nil {
		m.e.described[name] = m.e.describe(value)
	}
	return m.e.described[name]
}

// describedName is a name such as var.tags, with the scope throughout which it has one value.
type describedName struct {
	scope      *tfexpr.Scope
	root, name string
}

// Source returns the text of an attribute's expression and its range, without evaluating it.
func (b *Block) Source(name string) (text string, at hcl.Range, written bool) {
	config := b.module.Config
	if b.object != nil {
		at, written = b.memberRange(name), !b.object.member(name).IsNull()
	} else if attribute := b.config.Body.Holding(name).Attribute(name); attribute != nil {
		at, written = config.Place(attribute.Expr.Range()), true
	}
	if !written {
		return "", hcl.Range{}, false
	}
	return config.Text(config.Local(at)), at, true
}

// Convert converts a value that a rule reads to the type that it asks for.
func (b *Block) Convert(value *Value, to cty.Type) (cty.Value, error) {
	return b.module.e.functions.Convert(value.Partial, to)
}

// Reject reports that a value of the block is not what a rule requires.
// In an instance that may never exist that is no error, and it returns an unknown instead.
func (b *Block) Reject(name string, at hcl.Range, err error) *Unknown {
	if b.uncertain && !b.asWritten {
		return b.unknown(UnknownValue, name, err.Error(), at)
	}
	b.module.e.add(b.module.Address, tfconfig.Errorf(at, "a rule cannot read %s: %w", name, err))
	return nil
}

// holdsAddresses reports whether an attribute names objects or types, where others have values.
func (b *Block) holdsAddresses(name string) bool {
	if b.config.Body.Holding(name) != b.config.Body {
		return false
	}
	switch b.config.Type {
	case "lifecycle":
		return name == "ignore_changes" || name == "replace_triggered_by"
	case tfconfig.Dynamic:
		return name == "iterator"
	case "provisioner":
		return name == "when" || name == "on_failure"
	case "action_trigger":
		return name == "events" || name == "actions"
	}
	if b.config != b.declared {
		return false
	}
	switch b.config.Type {
	case tfconfig.Variable:
		return name == "type"
	case tfconfig.Output:
		return name == "type" || name == "depends_on"
	case tfconfig.Settings:
		return name == "experiments"
	case tfconfig.Moved, tfconfig.Removed, tfconfig.Import:
		return slices.Contains([]string{"from", "to", "provider"}, name)
	default:
		return slices.Contains([]string{"depends_on", "provider", "providers"}, name)
	}
}

func (b *Block) unknown(kind UnknownKind, attribute, cause string, at hcl.Range) *Unknown {
	return &Unknown{Kind: kind, Attribute: attribute, Cause: cause, Range: at, Module: b.module.Address, Address: b.Address}
}
