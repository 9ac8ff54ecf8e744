// Package regoprobe finds out which keys of an object a rule looks up.
//
// OPA does not tell, and its tracer would make evaluation several times slower. So compiled rules get probes: a call,
// before each expression that may look up a watched key, that always succeeds.
package regoprobe

import (
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

const (
	// probePath takes a value and the steps that the expression follows from it. A null step stands for every key.
	probePath = "__probe_path__"
	// probeWhole takes a value that a built-in function searches or turns into text.
	probeWhole = "__probe_whole__"
	// probeComprehension takes the number of a comprehension that OPA indexes.
	probeComprehension = "__probe_comprehension__"
)

// isWatched reports whether a Listener is told of reads of a key.
func isWatched(key ast.Value) bool {
	name, _ := key.(ast.String)
	switch name {
	case "value", "unknown", "partial", "partial_text", "open", "address", "filename":
		return true
	default:
		return false
	}
}

func looksInside(function string) bool {
	switch function {
	case ast.WalkBuiltin.Name, ast.Sprintf.Name, ast.InternalTemplateString.Name, ast.RenderTemplate.Name, ast.ObjectSubset.Name,
		ast.YAMLMarshal.Name:
		return true
	default:
		return strings.HasPrefix(function, "json.") && function != ast.JSONUnmarshal.Name && function != ast.JSONIsValid.Name
	}
}

// IsProbe tells probes from the author's expressions.
func IsProbe(node ast.Node) bool {
	expr, is := node.(*ast.Expr)
	return is && expr.Location == nil
}

// prober inserts the probes. A built-in function takes only bound operands, so it tracks which variables are bound.
type prober struct {
	compiler *ast.Compiler
	// bound holds the variables that are bound before the present expression, with those of the innermost body last.
	bound []ast.Var
	// probes are those for the present expression.
	probes ast.Body
	count  int
}

// Insert adds the probes to compiled rules.
func Insert(compiler *ast.Compiler) {
	p := prober{compiler: compiler}
	for _, module := range compiler.Modules {
		for _, rule := range module.Rules {
			for ; rule != nil; rule = rule.Else {
				p.bound = p.bound[:0]
				for _, arg := range rule.Head.Args {
					p.bind(arg)
				}
				p.body(&rule.Body)
			}
		}
	}
}

func (p *prober) body(body *ast.Body, binding ...*ast.Term) {
	outerProbes, outerBound := p.probes, len(p.bound)
	for _, term := range binding {
		p.bind(term)
	}
	probed := make(ast.Body, 0, len(*body))
	for _, expr := range *body {
		p.probes = nil
		p.expression(expr)
		probed = append(append(probed, p.probes...), expr)
	}
	*body, p.probes, p.bound = probed, outerProbes, p.bound[:outerBound]
}

func (p *prober) expression(expr *ast.Expr) {
	var operands []*ast.Term
	switch terms := expr.Terms.(type) {
	case *ast.Term:
		operands = []*ast.Term{terms}
	case []*ast.Term:
		operands = terms[1:]
		p.call(expr.Operator(), operands)
	case *ast.Every:
		p.path(terms.Domain, ast.InternedNullTerm)
		p.body(&terms.Body, terms.Key, terms.Value)
	case *ast.Not:
		p.body(&terms.Body)
	case *ast.LogicalAnd:
		p.body(&terms.Lhs)
		p.body(&terms.Rhs)
	case *ast.LogicalOr:
		p.body(&terms.Lhs)
		p.body(&terms.Rhs)
	}
	for _, operand := range operands {
		p.term(operand, expr.With)
	}
	for _, with := range expr.With {
		p.whole(with.Value) // OPA's rule index reads input and data where no probe sees it.
	}
	if !expr.Negated {
		for _, operand := range operands {
			p.bind(operand)
		}
	}
}

func (p *prober) call(operator ast.Ref, operands []*ast.Term) {
	if len(operands) == 0 || operator[0].Equal(ast.DefaultRootDocument) {
		return
	}
	switch function := operator.String(); {
	case function == ast.ObjectGet.Name:
		p.path(operands[0], operands[1])
	case function == ast.ObjectKeys.Name || function == ast.ObjectFilter.Name || function == ast.ObjectRemove.Name:
		p.path(operands[0], ast.InternedNullTerm)
	case function == ast.Member.Name:
		p.path(operands[1], ast.InternedNullTerm)
	case function == ast.MemberWithKey.Name:
		p.path(operands[2], operands[0])
	case function == ast.Equality.Name:
		p.pattern(operands[0], operands[1])
		p.pattern(operands[1], operands[0])
	case looksInside(function):
		for _, operand := range operands {
			p.whole(operand)
		}
	}
}

// pattern adds a probe where an object with variables is matched against a value, which reads all its keys.
func (p *prober) pattern(pattern, value *ast.Term) {
	if _, isObject := pattern.Value.(ast.Object); !isObject || pattern.IsGround() {
		return
	}
	ref, isRef := value.Value.(ast.Ref)
	if !isRef {
		ref = ast.Ref{value}
	}
	p.term(ast.NewTerm(ref.Append(ast.InternedNullTerm)), nil)
}

func (p *prober) whole(term *ast.Term) {
	if !term.IsGround() && p.isBound(term) {
		p.add(probeWhole, term)
	}
}

func (p *prober) term(term *ast.Term, with []*ast.With) {
	switch value := term.Value.(type) {
	case ast.Ref:
		if value[0].Equal(ast.DefaultRootDocument) {
			p.document(value, with)
		} else {
			p.path(value[0], value[1:]...)
		}
	case *ast.ArrayComprehension:
		p.comprehension(term, &value.Body)
	case *ast.SetComprehension:
		p.comprehension(term, &value.Body)
	case *ast.ObjectComprehension:
		p.comprehension(term, &value.Body)
	default:
		if !term.IsGround() {
			regocode.EachMember(term.Value, func(member *ast.Term) { p.term(member, with) })
		}
	}
}

func (p *prober) comprehension(term *ast.Term, body *ast.Body) {
	if p.compiler.ComprehensionIndex(term) == nil {
		p.body(body)
		return
	}
	p.count++
	p.add(probeComprehension, ast.InternedTerm(p.count))
	outer := p.bound
	p.bound = nil // OPA builds the index without the variables of the enclosing body.
	p.body(body)
	p.bound = outer
}

// path adds a probe for the steps from a variable, up to the last that may be a watched key.
func (p *prober) path(from *ast.Term, steps ...*ast.Term) {
	if steps = p.watchedSteps(steps); len(steps) > 0 && !from.IsGround() && p.isBound(from) {
		p.add(probePath, append([]*ast.Term{from}, steps...)...)
	}
}

func (p *prober) watchedSteps(steps []*ast.Term) []*ast.Term {
	for len(steps) > 0 {
		if last := steps[len(steps)-1].Value; isWatched(last) || !ast.IsScalar(last) || last == (ast.Null{}) {
			break
		}
		steps = steps[:len(steps)-1]
	}
	steps = slices.Clone(steps)
	for i, step := range steps {
		if !p.isBound(step) {
			steps[i] = ast.InternedNullTerm
		}
	}
	return steps
}

// document adds a probe for a reference to data. It first collects the values in which the steps start.
func (p *prober) document(ref ast.Ref, with []*ast.With) {
	if len(p.watchedSteps(ref[1:])) == 0 {
		return
	}
	rules, start := p.compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{}), 0
	for _, rule := range rules {
		start = max(start, stepsToValue(rule))
	}
	if start == 0 || start >= len(ref) {
		return // It leads into a data file, or not into a rule's value.
	}
	steps := p.watchedSteps(ref[start:])
	if len(steps) == 0 || len(ref) == start+1 && isListType(p.compiler.TypeEnv.GetByRef(ref[:start])) {
		return
	}
	// The shorter reference may take in further rules, even the present one, and a probe must not evaluate those.
	if len(p.compiler.GetRulesDynamicWithOpts(ref[:start], ast.RulesOptions{})) > len(rules) {
		return
	}
	p.count++
	name := ast.WildcardPrefix + "probe" + strconv.Itoa(p.count)
	all, each := ast.VarTerm(name), ast.VarTerm(name+"_")
	collect := ast.Equality.Expr(all, ast.ArrayComprehensionTerm(each, ast.NewBody(ast.Equality.Expr(each, ast.NewTerm(ref[:start])))))
	collect.With = with
	p.probes = append(p.probes, collect)
	p.add(probePath, append([]*ast.Term{all, ast.InternedNullTerm}, steps...)...)
}

// stepsToValue returns the length of a reference to the value of a rule, or to one member of a partial rule.
func stepsToValue(rule *ast.Rule) int {
	if rule.Head.RuleKind() == ast.MultiValue {
		return len(rule.Ref()) + 1
	}
	return len(rule.Ref())
}

func isListType(ty types.Type) bool {
	switch ty.(type) {
	case *types.Array, *types.Set:
		return true
	default:
		return false
	}
}

func (p *prober) add(probe string, operands ...*ast.Term) {
	p.probes = append(p.probes, ast.NewExpr(append([]*ast.Term{ast.RefTerm(ast.VarTerm(probe))}, operands...)))
}

// bind adds the variables that an expression binds by having term as an operand.
func (p *prober) bind(term *ast.Term) {
	if term == nil {
		return
	}
	switch value := term.Value.(type) {
	case ast.Var:
		p.bound = append(p.bound, value)
	case ast.Ref:
		for _, step := range value[1:] {
			p.bind(step)
		}
	default:
		if !term.IsGround() {
			regocode.EachMember(value, p.bind)
		}
	}
}

// isBound reports whether a term has a value that needs no evaluating.
func (p *prober) isBound(term *ast.Term) bool {
	switch value := term.Value.(type) {
	case ast.Var:
		return slices.Contains(p.bound, value)
	case *ast.Array, ast.Object, ast.Set:
		return term.IsGround() || !slices.ContainsFunc(regocode.VarsOf(term), func(v ast.Var) bool { return !slices.Contains(p.bound, v) })
	default:
		return ast.IsScalar(value)
	}
}
