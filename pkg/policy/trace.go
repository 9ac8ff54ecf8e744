package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regoprobe"
)

// tracer is the part that all our tracers share. They plug the few variables that they show, and need no copy of them all.
type tracer struct{}

func (tracer) Enabled() bool               { return true }
func (tracer) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

// stepTracer writes each step as it happens, in the author's words: OPA's own trace shows the code as the compiler rewrote it.
type stepTracer struct {
	tracer
	output *output
	frames map[uint64]frame // by query
}

type frame struct {
	depth int
	// negating is true during a `not`. Its operand is hidden, as it bears the same source and fails when the `not` holds.
	negating, hidden bool
}

func newStepTracer(o *output) *stepTracer {
	return &stepTracer{output: o, frames: map[uint64]frame{}}
}

func (t *stepTracer) TraceEvent(event topdown.Event) {
	if regoprobe.IsProbe(event.Node) {
		return
	}
	current := t.frames[event.QueryID]
	if expr, ok := event.Node.(*ast.Expr); ok && event.Op == topdown.EvalOp {
		current.negating = expr.Negated
	} else if event.Op == topdown.EnterOp {
		parent := t.frames[event.ParentID]
		current = frame{depth: parent.depth + 1, hidden: parent.negating}
	}
	t.frames[event.QueryID] = current
	// Masking finds a secret by its text, and would miss the parts and other forms that a rule makes of it on the way.
	step := describeStep(event, t.output.run.traitsSince(0)&SawSecret == 0)
	if step == "" || current.hidden || event.Location == nil || event.Location.File == "" {
		return
	}
	indent := strings.Repeat("  ", max(1, current.depth-1))
	t.output.writeLine(t.output.hooks.Trace, fmt.Sprintf("%s%s:%d: %s", indent, event.Location.File, event.Location.Row, step))
}

func describeStep(event topdown.Event, withValues bool) string {
	switch node := event.Node.(type) {
	case *ast.Rule:
		switch event.Op {
		case topdown.EnterOp:
			return "enter " + regocode.RuleName(node)
		case topdown.ExitOp:
			return "match " + regocode.RuleName(node)
		}
	case *ast.Expr:
		switch {
		case event.Op == topdown.NoteOp:
			return "note  " + event.Message
		case event.Op == topdown.EvalOp && !node.Generated:
			return "try   " + firstLine(sourceOf(node))
		case event.Op == topdown.FailOp:
			step := "fail  " + firstLine(sourceOf(node))
			for _, operand := range operands(event, node) {
				if withValues && ast.IsScalar(operand.value.Value) {
					step += fmt.Sprintf("  [%s = %v]", operand.source, operand.value)
				}
			}
			return step
		}
	}
	return ""
}

func firstLine(text string) string {
	if line, _, more := strings.Cut(text, "\n"); more {
		return line + " ..."
	}
	return text
}

// sourceOf returns what the author wrote, of which the compiler may have made several expressions.
func sourceOf(expr *ast.Expr) string {
	if location := expr.BaseCogeneratedExpr().Location; location != nil {
		return string(location.Text)
	}
	return ""
}

// operand is a part of an expression with the value that it had.
type operand struct {
	source string
	value  *ast.Term
}

// operands must be called during the event, while its bindings stand.
func operands(event topdown.Event, expr *ast.Expr) (found []operand) {
	visit := func(term *ast.Term) bool {
		if _, isVar := term.Value.(ast.Var); !isVar || term.Location == nil {
			return ast.IsComprehension(term.Value)
		}
		source, value := firstLine(string(term.Location.Text)), event.Plug(term)
		isListed := slices.ContainsFunc(found, func(o operand) bool { return o.source == source })
		if value.IsGround() && source != "" && !isListed {
			found = append(found, operand{source, value})
		}
		return true
	}
	for _, part := range append(expr.CogeneratedExprs(), expr) {
		ast.WalkTerms(part.NoWith(), visit)
	}
	return found
}
