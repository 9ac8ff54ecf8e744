package tfeval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfexpr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// Origin is a place that supplies a value.
type Origin struct {
	// Description says what stands there, such as `the argument "size" of module.build`.
	Description string
	// Range is the zero Range for a value that was supplied outside any file.
	Range hcl.Range
	// Variable names the root module's variable, if this is where a value was supplied for it.
	Variable string
}

// Origins leads from the value at a range, in the instance with an address, back to the lines that supply it.
// For the range of a block it starts from the attributes that rules have read in the block, if asked is nil or accepts their name.
//
// Nothing is recorded for this during evaluation. It walks back through the expressions, and evaluates their
// conditions and keys again to tell which way a value came.
func (m *Module) Origins(address string, at hcl.Range, asked func(name string) bool) []Origin {
	return m.trace(address, at, asked).origins
}

// IsSupplied reports whether some of the value at a range comes from outside the code: from a value that was supplied for
// a variable of the root module, or from a file.
func (m *Module) IsSupplied(address string, at hcl.Range) bool {
	return m.trace(address, at, nil).supplied
}

func (m *Module) trace(address string, at hcl.Range, asked func(name string) bool) (t tracer) {
	t.asked = asked
	declared := m.Config.Enclosing(m.Config.Local(at))
	state := m.declarations[declared]
	if state == nil {
		return t
	}
	instance := state.written
	if state.expansion != nil && state.expansion.progress == computed {
		if found := state.expansion.find(addr.Key(strings.TrimPrefix(address, m.qualify(declared)))); found != nil {
			instance = found
		} else if instance == nil && len(state.expansion.instances) > 0 {
			instance = state.expansion.instances[0]
		}
	}
	if instance != nil {
		m.quietly(func() {
			if t.within(instance, at, false); t.steps == 0 && state.written != nil {
				t.within(state.written, at, false)
			}
		})
	}
	return t
}

// readsWorkspace reports whether the expression at a range of the block depends on terraform.workspace in any way.
func (b *Block) readsWorkspace(at hcl.Range) bool {
	t := tracer{everyWay: true}
	b.module.quietly(func() { t.within(b, b.module.Config.Place(at), false) })
	return t.workspace
}

// tracer walks from an expression back to what supplies its value.
type tracer struct {
	origins []Origin
	steps   int
	asked   func(name string) bool
	// everyWay follows conditions too where the branch that they choose has origins.
	everyWay bool
	// workspace and supplied are true once the walk has met terraform.workspace, or a value from outside the code.
	workspace, supplied bool
}

// site is where an expression is evaluated.
type site struct {
	*Block
	scope *tfexpr.Scope
	loop  *loop
}

// loop is a for expression around a site.
type loop struct {
	site
	expr *hclsyntax.ForExpr
	// key is that of the member whose turn it is, or cty.NilVal for any.
	key cty.Value
}

func (b *Block) site() site { return site{Block: b, scope: b.scope()} }

// within starts from each attribute at a range, or from all that were read in the block whose header that is.
func (t *tracer) within(b *Block, at hcl.Range, all bool) {
	before := t.steps
	all = all || b.DeclRange == at && b.object == nil
	for _, value := range b.values {
		if where := b.module.Config.Place(value.attribute.SrcRange); all && value.shown && t.wants(value.attribute.Name) || where.Overlaps(at) {
			t.expression(b.site(), innermost(value.attribute.Expr, b.module.Config.Local(at)), nil)
		}
	}
	for _, n := range b.nested {
		if all && n.from != nil && t.wants(n.from.Name) {
			t.expression(b.site(), n.from.Expr, nil)
		}
		for _, nested := range n.blocks {
			t.within(nested, at, all)
		}
	}
	if !all && b.object == nil && t.steps == before {
		t.unread(b, at)
	}
}

// unread starts from an attribute at a range that a rule has taken only as source text.
func (t *tracer) unread(b *Block, at hcl.Range) {
	for _, name := range b.config.Body.Names() {
		attribute := b.config.Body.Attribute(name)
		if attribute != nil && b.position(attribute) < 0 && b.module.Config.Place(attribute.Expr.Range()).Overlaps(at) {
			t.expression(b.site(), innermost(attribute.Expr, b.module.Config.Local(at)), nil)
		}
	}
}

func (t *tracer) wants(name string) bool { return t.asked == nil || t.asked(name) }

// innermost returns the item of a literal collection that holds a range, or else the whole expression.
func innermost(expr hclsyntax.Expression, at hcl.Range) hclsyntax.Expression {
	switch expr.(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
		for _, item := range operands(expr) {
			if r := item.Range(); r.Filename == at.Filename && r.Start.Byte <= at.Start.Byte && at.End.Byte <= r.End.Byte {
				return innermost(item, at)
			}
		}
	}
	return expr
}

// expression traces the part of an expression's value that a path leads to.
func (t *tracer) expression(s site, expr hclsyntax.Expression, path []cty.Value) {
	const mostSteps, mostOrigins = 2000, 20 // A value that is made of more has no one line to change.
	if t.steps++; t.steps > mostSteps || len(t.origins) >= mostOrigins && !t.everyWay {
		return
	}
	narrowed, path := s.module.e.narrow(expr, path)
	switch expr := narrowed.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		t.reference(s, expr.Traversal, path)
	case *hclsyntax.ParenthesesExpr:
		t.expression(s, expr.Expression, path)
	case *hclsyntax.TemplateWrapExpr:
		t.expression(s, expr.Wrapped, path)
	case *hclsyntax.RelativeTraversalExpr:
		t.expression(s, expr.Source, append(pathOf(expr.Traversal), path...))
	case *hclsyntax.IndexExpr:
		t.expression(s, expr.Key, nil)
		t.expression(s, expr.Collection, s.below(expr.Key, path))
	case *hclsyntax.ConditionalExpr:
		t.conditional(s, expr, path)
	case *hclsyntax.ForExpr:
		t.forExpression(s, expr, path)
	case *hclsyntax.FunctionCallExpr:
		t.call(s, expr, path)
	case hclsyntax.Expression:
		for _, operand := range operands(expr) {
			t.expression(s, operand, nil)
		}
	}
}

func operands(expr hclsyntax.Expression) (all []hclsyntax.Expression) {
	switch expr := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		return expr.Exprs
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expr.Items {
			all = append(all, item.ValueExpr)
		}
	case *hclsyntax.TemplateExpr:
		return expr.Parts
	case *hclsyntax.TemplateJoinExpr:
		all = append(all, expr.Tuple)
	case *hclsyntax.BinaryOpExpr:
		all = append(all, expr.LHS, expr.RHS)
	case *hclsyntax.UnaryOpExpr:
		all = append(all, expr.Val)
	case *hclsyntax.SplatExpr:
		all = append(all, expr.Source)
	}
	return all
}

// narrow follows a path into literal objects and tuples as far as they go, and returns the rest of it.
func (e *Evaluator) narrow(expr hcl.Expression, path []cty.Value) (hcl.Expression, []cty.Value) {
	for ; len(path) > 0; path = path[1:] {
		name, err := tfvalue.Convert(path[0], cty.String)
		if err != nil || !isText(name) {
			break
		}
		item := e.itemsOf(expr)[name.AsString()]
		if item == nil {
			break
		}
		expr = item
	}
	return expr, path
}

func (e *Evaluator) itemsOf(expr hcl.Expression) map[string]hcl.Expression {
	items, indexed := e.items[expr]
	if indexed {
		return items
	}
	items = map[string]hcl.Expression{}
	list, _ := hcl.ExprList(expr) // Other expressions have no items.
	for i, item := range list {
		items[strconv.Itoa(i)] = item
	}
	pairs, _ := hcl.ExprMap(expr)
	for _, pair := range pairs {
		if key, is := literalKey(pair.Key); is {
			items[key] = pair.Value
		}
	}
	if e.items == nil {
		e.items = map[hcl.Expression]map[string]hcl.Expression{}
	}
	e.items[expr] = items
	return items
}

// value evaluates an expression at the site, and gives it without its own marks.
func (s site) value(expr hclsyntax.Expression) (cty.Value, bool) {
	value, succeeded := s.probe(expr, s.scope)
	value, _ = value.Unmark()
	return value, succeeded
}

// below puts the value of a key before a path. There is no path below a key that is not known.
func (s site) below(key hclsyntax.Expression, path []cty.Value) []cty.Value {
	value, _ := s.value(key)
	return belowKey(value, path)
}

func belowKey(key cty.Value, path []cty.Value) []cty.Value {
	if key == cty.NilVal || !key.IsKnown() {
		return nil
	}
	key, _ = key.Unmark()
	return append([]cty.Value{key}, path...)
}

// conditional looks at the condition if the chosen branch has no origin, as in `var.public ? "0.0.0.0/0" : local.office`.
func (t *tracer) conditional(s site, expr *hclsyntax.ConditionalExpr, path []cty.Value) {
	before := len(t.origins)
	condition, _ := s.value(expr.Condition)
	if !condition.RawEquals(cty.False) {
		t.expression(s, expr.TrueResult, path)
	}
	if !condition.RawEquals(cty.True) {
		t.expression(s, expr.FalseResult, path)
	}
	if t.everyWay || len(t.origins) == before {
		t.expression(s, expr.Condition, nil)
	}
}

// forExpression knows which turn gave a member only if the loop keeps the keys or the places of its collection.
func (t *tracer) forExpression(s site, expr *hclsyntax.ForExpr, path []cty.Value) {
	l, member := &loop{site: s, expr: expr}, anyMember(cty.DynamicVal)
	keepsKeys := expr.KeyExpr == nil && expr.CondExpr == nil ||
		expr.KeyExpr != nil && expr.KeyVar != "" && hcl.ExprAsKeyword(expr.KeyExpr) == expr.KeyVar
	if len(path) > 0 && keepsKeys {
		collection, _ := s.value(expr.CollExpr)
		if value, diagnostics := hcl.Index(collection, path[0], nil); !diagnostics.HasErrors() {
			l.key, member = path[0], tfvalue.Member{Key: path[0], Value: value}
		}
	}
	if len(path) == 0 || expr.Group {
		path = nil
	} else {
		path = path[1:]
	}
	t.expression(site{s.Block, s.scope.Turn(expr, member), l}, expr.ValExpr, path)
}

// call follows only the argument that gives the result, for the functions that choose one.
func (t *tracer) call(s site, expr *hclsyntax.FunctionCallExpr, path []cty.Value) {
	has := func(mapping hclsyntax.Expression, path []cty.Value) bool {
		value, _ := s.value(mapping)
		_, diagnostics := hcl.Index(value, path[0], nil)
		return !diagnostics.HasErrors()
	}
	args, chosen := expr.Args, -1
	switch name := tffunc.ShortName(expr.Name); {
	case strings.HasPrefix(name, "file"), name == "templatefile":
		t.supplied = true
	case expr.ExpandFinal || t.everyWay:
	case name == "try", name == "coalesce":
		chosen = slices.IndexFunc(args, func(arg hclsyntax.Expression) bool {
			value, succeeded := s.value(arg)
			return succeeded && (name == "try" || !value.IsNull() && !value.RawEquals(cty.StringVal("")))
		})
	case name == "merge" && len(path) > 0:
		for i, arg := range args {
			if has(arg, path) {
				chosen = i
			}
		}
	case name == "lookup" && len(args) > 1:
		t.expression(s, args[1], nil)
		if inner := s.below(args[1], path); inner == nil || has(args[0], inner) {
			chosen, path = 0, inner
		} else {
			chosen = len(args) - 1
		}
	case len(args) == 1 && slices.Contains([]string{"tomap", "tolist", "sensitive", "nonsensitive"}, name):
		chosen = 0
	}
	if chosen >= 0 {
		t.expression(s, args[chosen], path)
		return
	}
	for _, arg := range args {
		t.expression(s, arg, nil)
	}
}
