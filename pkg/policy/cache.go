package policy

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// helperCache keeps the values of helpers for all rules and module instances of one root. OPA asks it for a value, computes
// the value on a miss, and then stores it, so whatever the run records in between is what the helper did. A helper that
// read nothing of its module instance serves every other one too.
type helperCache struct {
	run     *Run
	watched *watched
	entries map[int]*cacheEntry // by the hash of the key
	// constants, if not nil, is shared with the caches of other root modules.
	constants *constants

	// The other fields belong to the query that is under way.
	misses []cacheMiss
	added  []*cacheEntry
	// withs holds a cache for each `with` that is in force. Values computed under one are true only there.
	withs          []topdown.VirtualCache
	comprehensions map[ast.Value]*comprehensionUse
}

const (
	everyModule = -1
	noModule    = -2
)

type cacheEntry struct {
	key   ast.Ref
	value *ast.Term // nil if undefined
	// module is the module instance in which the value holds, or everyModule or noModule.
	module int
	record record
	next   *cacheEntry // with the same hash
}

type cacheMiss struct {
	hash int
	moment
}

type comprehensionUse struct {
	first  moment
	record *record
}

func newHelperCache(run *Run, watched *watched) *helperCache {
	return &helperCache{
		run: run, watched: watched, entries: map[int]*cacheEntry{}, comprehensions: map[ast.Value]*comprehensionUse{},
	}
}

// endQuery drops what the query added if it failed: a value that was computed past an error must not reach
// the next rule without that error.
func (c *helperCache) endQuery(failed bool) {
	for _, entry := range c.added {
		if failed {
			entry.module = noModule
		} else if c.constants != nil && entry.record.traits == 0 && len(entry.record.facts) == 0 {
			c.constants.add(entry.key, entry.value)
		}
	}
	c.misses, c.added, c.withs = c.misses[:0], c.added[:0], c.withs[:0]
	clear(c.comprehensions)
}

func (c *helperCache) Push()           { c.withs = append(c.withs, topdown.NewVirtualCache()) }
func (c *helperCache) Pop()            { c.withs = c.withs[:len(c.withs)-1] }
func (c *helperCache) Keys() []ast.Ref { return nil } // OPA's evaluator never asks.

func (c *helperCache) Get(key ast.Ref) (value *ast.Term, undefined bool) {
	if len(c.withs) > 0 {
		return c.withs[len(c.withs)-1].Get(key)
	}
	hash := hashOf(key)
	if entry := c.find(hash, key); c.holds(entry) {
		c.run.repeat(&entry.record)
		return entry.value, entry.value == nil
	}
	if c.constants != nil {
		if found := c.constants.find(hash, key); found != nil {
			return found.value, found.value == nil
		}
	}
	c.misses = append(c.misses, cacheMiss{hash, c.run.now()})
	return nil, false
}

func (c *helperCache) Put(key ast.Ref, value *ast.Term) {
	if len(c.withs) > 0 {
		c.withs[len(c.withs)-1].Put(key, value)
		return
	}
	hash := hashOf(key)
	entry := c.find(hash, key)
	if c.holds(entry) {
		return // A function stores its value again for each definition that matches.
	}
	// An entry for another module instance is replaced and not overwritten, since records point at its record.
	fresh := &cacheEntry{key: slices.Clone(key), value: value, module: everyModule, next: c.without(hash, entry)}
	c.run.Mark(c.watched.inputTraits(key))
	if fresh.record = c.run.since(c.startOf(hash)); fresh.record.traits&(ReadModule|TookModuleRange|foundNoBlock) != 0 {
		fresh.module = c.run.Module
	}
	c.entries[hash], c.added = fresh, append(c.added, fresh)
}

// startOf returns the moment of the miss that a Put answers. Later misses were of helpers that turned out undefined.
func (c *helperCache) startOf(hash int) moment {
	for i, miss := range slices.Backward(c.misses) {
		if miss.hash == hash {
			c.misses = c.misses[:i]
			return miss.moment
		}
	}
	return moment{} // OPA stores a part of a rule under a shorter key than it asked for.
}

func (c *helperCache) holds(entry *cacheEntry) bool {
	return entry != nil && (entry.module == everyModule || entry.module == c.run.Module)
}

func (c *helperCache) find(hash int, key ast.Ref) *cacheEntry {
	entry := c.entries[hash]
	for entry != nil && !entry.hasKey(key) {
		entry = entry.next
	}
	return entry
}

// without unlinks an entry, which may be nil, and returns the first of those that remain for its hash.
func (c *helperCache) without(hash int, entry *cacheEntry) *cacheEntry {
	first := c.entries[hash]
	for link := &first; entry != nil && *link != nil; link = &(*link).next {
		if *link == entry {
			*link = entry.next
			break
		}
	}
	return first
}

// useComprehension is told before each use of a comprehension that OPA indexes. OPA evaluates such a one only the first
// time in a query, so each later use counts as doing what was done between the first and the second.
func (c *helperCache) useComprehension(id ast.Value) {
	if len(c.withs) > 0 {
		return
	}
	use := c.comprehensions[id]
	if use == nil {
		c.comprehensions[id] = &comprehensionUse{first: c.run.now()}
		return
	}
	if use.record == nil {
		use.record = new(c.run.since(use.first))
	}
	c.run.repeat(use.record)
}

func (e *cacheEntry) hasKey(key ast.Ref) bool { return slices.EqualFunc(e.key, key, (*ast.Term).Equal) }

// isCall tells the key of a function, which is its path followed by its arguments, from the path of a rule.
func isCall(key ast.Ref) bool {
	_, is := key[0].Value.(ast.Ref)
	return is
}

func hashOf(key ast.Ref) (hash int) {
	for _, step := range key {
		hash = hash*1_000_003 + step.Hash()
	}
	return hash
}
