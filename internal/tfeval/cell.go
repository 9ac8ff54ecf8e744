package tfeval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfexpr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

type progress uint8

const (
	unstarted progress = iota
	computing
	computed
)

// cell holds a value that is computed once, on demand.
type cell struct {
	value    cty.Value
	progress progress
	cyclic   bool
	// depth is that of the innermost scope which the value was computed from.
	depth tfexpr.Depth
	// module, owner and at are the declaration and the place that the value belongs to.
	module *Module
	owner  *tfconfig.Block
	at     *hcl.Range
	// invalid is an error in the value's own expression. Each reader decides whether that counts: see Block.invalid.
	invalid *hcl.Diagnostic
	// failures are the errors behind the value. They pass to each reader, and are reported once a rule is among those.
	failures  []failure
	described *Value
}

// failure is an error in a block.
type failure struct {
	block      *Block
	diagnostic *hcl.Diagnostic
}

// fill computes a cell of the block unless that has been done, and returns its value.
func (b *Block) fill(c *cell, at *hcl.Range, compute func() cty.Value) cty.Value {
	e := b.module.e
	switch c.progress {
	case computing:
		return b.failCycle(c)
	case unstarted:
		c.progress, c.module, c.owner, c.at = computing, b.module, b.declared, at
		e.run(c, compute)
		c.progress = computed
		if c.cyclic {
			// What is left of a cycle depends on where it was entered, and reports must not.
			c.value = cyclic()
		}
	case computed:
	}
	e.raise(c.failures...)
	return c.value
}

func (e *Evaluator) run(c *cell, compute func() cty.Value) {
	outer := e.current.Swap(c)
	e.pending = append(e.pending, c)
	c.depth = e.exprs.Measure(func() {
		defer func() {
			if cause := recover(); cause != nil {
				c.module.report(c.module.Address, tfconfig.Errorf(*c.at, "cannot evaluate this: %v", cause))
				c.value = failed()
			}
		}()
		e.functions.OutsideTemplates(func() { c.value = compute() })
	})
	e.pending = e.pending[:len(e.pending)-1]
	e.current.Store(outer)
}

// quietly evaluates what no rule has asked for, so that an error in it leaves the check complete.
// Passing a limit is reported all the same.
func (m *Module) quietly(evaluate func()) {
	c := cell{module: m, at: &hcl.Range{}}
	m.e.run(&c, func() cty.Value {
		evaluate()
		return cty.NilVal
	})
}

// fail raises errors in the block. Their ranges are as in the configuration.
func (b *Block) fail(diagnostics ...*hcl.Diagnostic) {
	for _, diagnostic := range diagnostics {
		b.module.e.raise(failure{b, diagnostic})
	}
}

// raise hands errors to the value being computed, or reports them if a rule is the reader.
func (e *Evaluator) raise(failures ...failure) {
	const most = 100 // One error leaves the check incomplete, and more than this help nobody.
	for _, f := range failures {
		if len(e.pending) == 0 {
			f.block.module.report(f.block.module.Address, f.withHint())
			continue
		}
		e.exprs.DependOn(tfexpr.Volatile)
		if reader := e.pending[len(e.pending)-1]; len(reader.failures) < most && !slices.Contains(reader.failures, f) {
			reader.failures = append(reader.failures, f)
		}
	}
}

// withHint names the default workspace in an error that comes from it, since the user may not know that it was assumed.
func (f failure) withHint() *hcl.Diagnostic {
	if !f.block.module.e.assumedWorkspace || f.diagnostic.Subject == nil || !f.block.readsWorkspace(*f.diagnostic.Subject) {
		return f.diagnostic
	}
	hinted := *f.diagnostic
	hinted.Summary, hinted.Detail = strings.TrimSuffix(tfconfig.Message(f.diagnostic), ".")+
		`; this depends on the workspace, which is "default" unless TF_WORKSPACE names another`, ""
	return &hinted
}

func (b *Block) failCycle(entry *cell) cty.Value {
	e := b.module.e
	var members []*cell
	for _, c := range e.pending[slices.Index(e.pending, entry):] {
		if c.cyclic = true; c.owner != nil {
			members = append(members, c)
		}
	}
	slices.SortFunc(members, func(a, b *cell) int {
		return cmp.Or(cmp.Compare(a.owner.Address, b.owner.Address), cmp.Compare(a.module.Address, b.module.Address))
	})
	var names []string
	for _, member := range members {
		names = append(names, member.owner.Address)
	}
	first := members[0]
	first.module.written(first.owner).fail(tfconfig.Errorf(first.owner.DefRange,
		"cycle: a value depends on itself through %s", strings.Join(slices.Compact(names), ", ")))
	return cyclic()
}

func cyclic() cty.Value { return unknown("it is part of a cycle") }

func unknown(reason string) cty.Value {
	return tfvalue.Unknown(cty.DynamicPseudoType, tfvalue.Source{Reason: reason})
}

// failed stands in for a value that has an error.
func failed() cty.Value { return unknown("it could not be evaluated") }
