// Package stack spares a new goroutine the repeated growth of its stack.
package stack

// Reserve grows the calling goroutine's stack in one step. Parsers and evaluators recurse deeply, and the runtime
// would otherwise double the stack seven times, adjusting every frame each time.
func Reserve() { enter(false) }

// enter has a large frame. The runtime makes room for it on entry, though the branch that would clear it never runs.
//
//go:noinline
func enter(use bool) {
	if use {
		var room, more [100 << 10]byte // A larger variable would go on the heap.
		keep(room[:], more[:])
	}
}

//go:noinline
func keep(_, _ []byte) {}
