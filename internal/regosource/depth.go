package regosource

import (
	"bytes"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// mayOverflow reports whether a text has so many of the word else that parsing it could overflow the stack.
// The parser recurses on each else of a chain, and its own depth limit does not count them.
func mayOverflow(text []byte, bounds limits.Set) bool {
	return int64(bytes.Count(text, []byte("else"))) > max(ast.DefaultMaxParsingRecursionDepth, bounds.Get(limits.SyntaxDepth))
}

// isTooDeep reports whether the parser gave up at its own bound, which is far past ours.
func isTooDeep(err error) bool {
	return slices.ContainsFunc(regocode.Errors(err), func(failure *ast.Error) bool {
		return failure.Message == ast.ErrMaxParsingRecursionDepthExceeded.Error()
	})
}

// checkDepth keeps deep terms, long references and long chains of else from the compiler, which recurses on each.
func checkDepth(module *ast.Module, bounds limits.Set) error {
	limit := bounds.Get(limits.SyntaxDepth)
	var depth, deepest int64
	var entering bool
	// The visitor walks each node itself, to learn where it ends: OPA's BeforeAfterVisitor passes over template strings.
	var visitor *ast.GenericVisitor
	visitor = ast.NewGenericVisitor(func(node any) (skip bool) {
		levels := levelsOf(node)
		if levels == 0 || entering {
			entering = false
			return false
		}
		depth += levels
		if deepest = max(deepest, depth); deepest <= limit {
			entering = true
			visitor.Walk(node)
		}
		depth -= levels
		return true
	})
	visitor.Walk(module)
	return bounds.Check(limits.SyntaxDepth, deepest, "the policy")
}

func levelsOf(node any) int64 {
	switch node := node.(type) {
	case *ast.Rule, *ast.Term:
		return 1
	case ast.Ref:
		return int64(len(node))
	default:
		return 0
	}
}
