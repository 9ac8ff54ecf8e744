package policy

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
)

// mostConstantCalls bounds the calls of functions that are kept, as each root module may bring new arguments.
const mostConstantCalls = 4096

// constants holds the values of the helpers that read nothing but data and their arguments, for all root modules.
type constants struct {
	// entries holds a *cacheEntry by the hash of its key.
	entries sync.Map
	calls   atomic.Int64
}

func (c *constants) add(key ast.Ref, value *ast.Term) {
	if !isCall(key) || mayRecur(key) && c.calls.Add(1) <= mostConstantCalls {
		c.entries.Store(hashOf(key), &cacheEntry{key: key, value: value})
	}
}

func (c *constants) find(hash int, key ast.Ref) *cacheEntry {
	if isCall(key) && !mayRecur(key) {
		return nil
	}
	if found, is := c.entries.Load(hash); is && found.(*cacheEntry).hasKey(key) {
		return found.(*cacheEntry)
	}
	return nil
}

// mayRecur reports whether all arguments of a call are short strings, such as names and paths.
func mayRecur(call ast.Ref) bool {
	return !slices.ContainsFunc(call[1:], func(argument *ast.Term) bool {
		text, is := argument.Value.(ast.String)
		return !is || len(text) > 200
	})
}
