package tfeval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfexpr"
)

// Module is one instance of a module. Its exported fields never change.
type Module struct {
	// Address is such as module.net["a"], and "" at the root.
	Address string
	// Source is as the call writes it, and "" at the root.
	Source string
	Config *tfconfig.Module

	e *Evaluator
	// call is the instance of the module block that made this one, and nil at the root.
	call *Block
	// path is the value of path.module, and key the names of the calls from the root.
	path, key string
	scope     *tfexpr.Scope

	declarations map[*tfconfig.Block]*declaration
	// shared holds the values that are the same in every instance of their block.
	shared map[*hclsyntax.Attribute]*cell
}

// declaration is the state of one top-level block in one module instance.
type declaration struct {
	written   *Block
	expansion *expansion
	// value is that of a variable or an output, or of a reference to a resource.
	value cell
	call  *call
}

func (e *Evaluator) newModule(from loaded, call *Block) *Module {
	m := &Module{
		Config: from.config, Source: from.source, e: e, call: call, path: from.path, key: from.key,
		declarations: map[*tfconfig.Block]*declaration{}, shared: map[*hclsyntax.Attribute]*cell{},
	}
	if call != nil {
		m.Address = call.Address
	}
	if !e.options.Mock || from.config.Incomplete {
		m.report("", from.config.Diagnostics...)
	}
	m.noteOnce(noteKey{config: from.config}, func() hcl.Diagnostics { return from.config.Notes })
	return m
}

// Blocks returns the blocks of a kind and type. Expanded, there is one for each instance, and dynamic blocks
// generate others. Otherwise each block appears once, as it is written.
func (m *Module) Blocks(kind, blockType string, expanded bool) []*Block {
	return m.BlocksOf(m.Config.Blocks(kind, blockType), expanded)
}

// BlocksOf is Blocks for some of the module's declarations.
func (m *Module) BlocksOf(declared []*tfconfig.Block, expanded bool) []*Block {
	blocks := make([]*Block, 0, len(declared))
	for _, block := range declared {
		if expanded {
			blocks = append(blocks, m.expand(block).instances...)
		} else {
			blocks = append(blocks, m.written(block))
		}
	}
	return blocks
}

// Sets reports whether a declaration has an attribute or a nested block of a name, without evaluating anything.
func Sets(declared *tfconfig.Block, name string) bool {
	if _, isMerged := ownTags(declared, name); isMerged {
		return true
	}
	body := declared.Body.Holding(name)
	return body.MayHold(name) && (name == tfconfig.Dynamic || slices.Contains(body.Names(), name))
}

// CountResources returns the number of resource instances. An error in a count that no rule has needed is not reported.
func (m *Module) CountResources() (n int) {
	m.quietly(func() {
		for _, block := range m.Config.Blocks(tfconfig.Resource, tfconfig.AnyType) {
			n += len(m.expand(block).instances)
		}
	})
	return n
}

// Range is the start of the module's main.tf, whether or not that exists. It is safe for concurrent use.
func (m *Module) Range() hcl.Range {
	return hcl.Range{Filename: m.Config.FileName("main.tf"), Start: hcl.InitialPos, End: hcl.InitialPos}
}

// AddressAt returns the address of the declaration in which a range starts, or "". It is safe for concurrent use.
func (m *Module) AddressAt(at hcl.Range) string {
	if block := m.Config.Enclosing(m.Config.Local(at)); block != nil {
		return m.qualify(block)
	}
	return ""
}

// RootCall returns the block of the root module that leads to this instance, or nil at the root.
func (m *Module) RootCall() (call *tfconfig.Block) {
	for ; m.call != nil; m = m.call.module {
		call = m.call.declared
	}
	return call
}

func (m *Module) declaration(block *tfconfig.Block) *declaration {
	state := m.declarations[block]
	if state == nil {
		state = &declaration{}
		m.declarations[block] = state
	}
	return state
}

// written returns a declaration with nothing expanded.
func (m *Module) written(block *tfconfig.Block) *Block {
	state := m.declaration(block)
	if state.written == nil {
		repetition, _ := m.metaArgument(block)
		state.written = m.newBlock(block)
		state.written.asWritten = true
		state.written.uncertain = state.written.uncertain || repetition != single
	}
	return state.written
}

func (m *Module) newBlock(block *tfconfig.Block) *Block {
	return &Block{
		Labels: block.Labels, DeclRange: m.Config.Place(block.DefRange), Address: m.qualify(block),
		module: m, declared: block, config: block, uncertain: m.call != nil && m.call.uncertain,
	}
}

func (m *Module) qualify(block *tfconfig.Block) string {
	if m.Address == "" {
		return block.Address
	}
	return m.Address + "." + block.Address
}
