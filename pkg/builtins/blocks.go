package builtins

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
)

// view is a way to show blocks.
type view struct {
	// second gives each instance the address and the ranges of the block as it is written, for a second run.
	second bool
	// allModules gives each range its module instance, since the rule may run in another.
	allModules bool
}

// terms builds the results of the block functions in one view, sharing every part that two of them have in common.
type terms struct {
	*keySet
	view
	ranges       map[hcl.Range]*ast.Term
	headers      map[*tfeval.Block]*header
	values       map[*tfeval.Value]*shownValue
	requirements map[tfeval.Requirement]*ast.Term
	unknowns     unknownValues
	// modules, if not nil, is given the module instance of each attribute, by its range object.
	modules map[ast.Value]*tfeval.Module
	// building is the answer that is being built.
	building *answer
}

// header is what a block shows whatever the schema.
type header struct {
	// items has room for one more, which is the config.
	items [][2]*ast.Term
	// owner is what the block's ranges carry, and module is the address of its module instance.
	owner  owner
	module *ast.Term
	// bare is the whole block for each schema that finds nothing in it, as most do.
	bare *ast.Term
}

func newTerms(shown view, unknowns unknownValues) *terms {
	return &terms{
		keySet: keys(), view: shown, unknowns: unknowns,
		ranges: map[hcl.Range]*ast.Term{}, headers: map[*tfeval.Block]*header{}, values: map[*tfeval.Value]*shownValue{},
		requirements: map[tfeval.Requirement]*ast.Term{},
	}
}

func (v view) depends() policy.Traits {
	if v.allModules {
		return policy.ReadRoot
	}
	return policy.ReadModule
}

func (t *terms) answer(modules []*tfeval.Module, q query) *answer {
	t.building = &answer{traits: t.depends()}
	var results []*ast.Term
	var config *tfconfig.Module
	var declared []*tfconfig.Block
	var empty map[*tfconfig.Block]bool
	for _, module := range modules {
		if module.Config != config { // The instances of a call follow one another.
			config = module.Config
			declared, empty = q.declarations(module)
		}
		for _, block := range module.BlocksOf(declared, q.expanded) {
			shown := t.block(block, q)
			if empty[block.Declared()] && shown == t.headers[block].bare {
				continue
			}
			if block.Repeated {
				t.building.traits |= policy.SawInstances
			} else if !q.expanded && repeats(block) {
				t.building.traits |= policy.SawUnexpanded
			}
			t.need(block.Assumed()...)
			results = append(results, shown)
		}
	}
	t.building.term = ast.ArrayTerm(results...)
	return t.building
}

func repeats(block *tfeval.Block) bool {
	_, _, hasCount := block.Source("count")
	_, _, hasForEach := block.Source("for_each")
	return hasCount || hasForEach
}

// need records unknowns that a rule needs just by getting the answer.
func (t *terms) need(unknowns ...*tfeval.Unknown) {
	for _, unknown := range unknowns {
		if unknown != nil {
			t.building.needed = append(t.building.needed, unknown)
		}
	}
}

func (t *terms) block(block *tfeval.Block, q query) *ast.Term {
	h := t.header(block, q)
	if q.shape == valued {
		return ast.ObjectTerm(append(h.items, ast.Item(t.expr, t.attribute(block, field{name: tfconfig.LocalValue}, h)))...)
	}
	config := t.body(block, q.schema, h)
	if config != ast.InternedEmptyObject {
		return ast.ObjectTerm(append(h.items, ast.Item(t.config, config))...)
	}
	if h.bare == nil {
		h.bare = ast.ObjectTerm(append(h.items, ast.Item(t.config, config))...)
	}
	return h.bare
}

func (t *terms) header(block *tfeval.Block, q query) *header {
	h := t.headers[block]
	if h != nil {
		return h
	}
	h = &header{module: ast.InternedTerm(block.Module().Address)}
	address := ast.StringTerm(block.Address)
	if block.Repeated && t.second {
		address = ast.StringTerm(block.DeclarationAddress())
	} else if block.Repeated {
		h.owner.instance = address
	}
	if t.allModules {
		h.owner.module = h.module
	}
	h.items = append(make([][2]*ast.Term, 0, 8),
		ast.Item(t.address, address), ast.Item(t.declRange, t.rangeOf(block.DeclRange, h.owner)), ast.Item(t.module, h.module))
	if q.shape != unnamed {
		h.items = append(h.items, ast.Item(t.name, ast.StringTerm(block.Labels[len(block.Labels)-1])))
	}
	if q.shape == typed {
		provider := ast.InternedNullTerm
		if address := block.Provider(); address != "" {
			provider = ast.StringTerm(address)
		}
		h.items = append(h.items, ast.Item(t.blockType, ast.StringTerm(block.Labels[0])), ast.Item(t.provider, provider),
			ast.Item(t.providerVersion, t.requirement(block.Requirement())))
	}
	t.headers[block] = h
	return h
}

func (t *terms) requirement(of tfeval.Requirement) *ast.Term {
	if t.requirements[of] == nil {
		locked := ast.InternedNullTerm
		if of.Version != "" {
			locked = ast.StringTerm(of.Version)
		}
		t.requirements[of] = ast.ObjectTerm(ast.Item(t.source, ast.StringTerm(of.Source)), ast.Item(t.locked, locked),
			ast.Item(t.constraints, ast.StringTerm(of.Constraints)))
	}
	return t.requirements[of]
}

func (t *terms) body(block *tfeval.Block, s *Schema, h *header) *ast.Term {
	var items [][2]*ast.Term
	for _, f := range s.fields {
		var term *ast.Term
		switch {
		case f.nested != nil:
			term = t.nested(block, f, h)
		case f.source:
			if text, at, written := block.Source(f.name); written {
				term = rawTerm(text, t.rangeOf(at, h.owner))
			}
		default:
			term = t.attribute(block, f, h)
		}
		if term != nil {
			items = append(items, ast.Item(f.key, term))
		}
	}
	if len(items) == 0 {
		return ast.InternedEmptyObject
	}
	return ast.ObjectTerm(items...)
}

func (t *terms) nested(parent *tfeval.Block, f field, h *header) *ast.Term {
	blocks, unknowns := parent.Nested(f.name, f.nested.labels)
	if t.need(unknowns...); len(blocks) == 0 {
		return nil
	}
	results := make([]*ast.Term, len(blocks))
	for i, block := range blocks {
		labels := ast.InternedNullTerm
		if len(block.Labels) > 0 {
			labels = stringsTerm(block.Labels)
		}
		results[i] = ast.ObjectTerm(
			ast.Item(t.config, t.body(block, f.nested, h)),
			ast.Item(t.labels, labels),
			ast.Item(t.declRange, t.rangeOf(block.DeclRange, h.owner)),
		)
	}
	return ast.ArrayTerm(results...)
}

// rangeOf returns a new object unless the owner is empty.
func (t *terms) rangeOf(at hcl.Range, of owner) *ast.Term {
	plain := t.ranges[at]
	if plain == nil {
		plain = rangeTerm(at, owner{})
		t.ranges[at] = plain
	}
	if of == (owner{}) {
		return plain
	}
	return rangeOfParts(plain.Get(t.filename), plain.Get(t.start), plain.Get(t.end), of)
}
