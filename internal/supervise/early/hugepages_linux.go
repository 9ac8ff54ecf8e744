//go:build amd64 || arm64

package early

import (
	"syscall"
	"unsafe"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/supervise"
)

// useHugePages spares a check its page faults, which are a quarter of a short one's time. Most systems give huge pages
// only on request, and the Go runtime makes none. So this takes a part of the heap, marks it, and gives it back.
// It takes it as a goroutine's stack, since only that is given back without a garbage collection.
func useHugePages() {
	// The runtime dies if it cannot map that much, as under a low ulimit or on a small machine. So ask for more first.
	probe, err := syscall.Mmap(-1, 0, 3*supervise.HugeHeap, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil || syscall.Munmap(probe) != nil {
		return
	}
	done := make(chan struct{})
	go func() {
		growStack(nil)
		var local byte // It lies at the upper end of the stack.
		top := uintptr(unsafe.Pointer(&local)) &^ uintptr(syscall.Getpagesize()-1)
		// This is only advice. A system without huge pages, or a stack of another size, just makes the check slower.
		_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, top-supervise.HugeHeap, supervise.HugeHeap, syscall.MADV_HUGEPAGE)
		close(done)
	}()
	<-done
}

// argument stands twice in the frame of a function that passes it. The runtime doubles a stack until that fits.
type argument [supervise.HugeHeap * 3 / 8]byte

// growStack gets room for a call that it never makes.
//
//go:noinline
func growStack(none *argument) {
	if none != nil {
		take(*none)
	}
}

//go:noinline
func take(argument) {}
