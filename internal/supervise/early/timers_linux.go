package early

import (
	"syscall"
	"time"
)

// relaxTimers lets the system end a sleep up to a millisecond late, in the processes that this thread starts.
// The Go runtime's monitor naps for 20 microseconds at a time, and waking it is up to a tenth of a short check's time.
func relaxTimers() {
	// A system that refuses just makes the check slower.
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0)
}
