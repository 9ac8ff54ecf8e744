package tfeval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfexpr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// valueOf returns the value of an attribute, and null if it is not written.
func (b *Block) valueOf(name string) cty.Value {
	if b.object != nil {
		return b.object.member(name)
	}
	if attribute := b.config.Body.Attribute(name); attribute != nil {
		value, _ := b.evaluate(attribute)
		return value
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// evaluate returns the value of an attribute and its cell. A value that reads no iterator serves all instances of the block.
func (b *Block) evaluate(attribute *hclsyntax.Attribute) (cty.Value, *cell) {
	m, i := b.module, b.position(attribute)
	if i < 0 {
		shared := m.shared[attribute]
		if shared == nil {
			shared = &cell{}
		}
		i, b.values = len(b.values), append(b.values, attributeCell{attribute: attribute, cell: shared})
	}
	c := b.values[i].cell
	if c.progress == unstarted {
		if value, is := tfexpr.Constant(attribute.Expr); is {
			c.value, c.progress, m.shared[attribute] = value, computed, c
		}
	}
	first := c.progress == unstarted
	value := b.fill(c, &attribute.SrcRange, func() cty.Value { return b.compute(attribute.Expr, c) })
	if first && c.depth <= m.scope.Depth() {
		m.shared[attribute] = c
	}
	if c.invalid != nil {
		value = b.invalid(c.invalid)
	}
	return value, c
}

func (b *Block) position(attribute *hclsyntax.Attribute) int {
	for i := range b.values {
		if b.values[i].attribute == attribute {
			return i
		}
	}
	return -1
}

func (b *Block) compute(expr hclsyntax.Expression, c *cell) cty.Value {
	e := b.module.e
	if e.ctx.Err() != nil {
		return failed()
	}
	value, diagnostics := e.exprs.Evaluate(expr, b.scope())
	switch {
	case e.ctx.Err() != nil:
		return failed()
	case len(diagnostics) > 0:
		c.invalid = diagnostics[0]
		return failed()
	}
	// A string that doubles from local to local is stopped while there is still memory to say so.
	const copies = 16 // A template holds about as many at once.
	if err := e.options.Loader.Limits.Check(limits.Memory, copies*tfvalue.TextSize(value), "working on this string"); err != nil {
		b.module.report(b.module.Address, tfconfig.Failure(expr.Range(), err))
		return failed()
	}
	return value
}

func (b *Block) scope() *tfexpr.Scope {
	if b.iterator != nil {
		return b.iterator.scope
	}
	return b.module.scope
}

// invalid returns what stands in for a value that has an error. The error counts only if the block is sure to exist.
func (b *Block) invalid(diagnostic *hcl.Diagnostic) cty.Value {
	if b.uncertain {
		b.module.e.exprs.DependOn(tfexpr.Volatile)
		return unknown("it cannot be evaluated, but Terraform may never make this instance: " + diagnostic.Summary)
	}
	b.fail(diagnostic)
	return failed()
}

// probe evaluates a part of one of the block's expressions, and is unknown if that fails.
func (b *Block) probe(expr hclsyntax.Expression, scope *tfexpr.Scope) (value cty.Value, succeeded bool) {
	value = cty.DynamicVal
	b.module.quietly(func() {
		if result, diagnostics := b.module.e.exprs.Evaluate(expr, scope); len(diagnostics) == 0 {
			value, succeeded = result, true
		}
	})
	return value, succeeded
}
