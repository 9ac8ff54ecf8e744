// Package worker is the side of the supervised process: it keeps its supervisor informed, and stops when told to.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/supervise"
)

// DataLimit is the system's limit on data that holds a worker to a limit on memory. It covers the heap that is mapped from
// the start, and leaves room for the runtime itself and for the check to notice and say where it was.
func DataLimit(memory uint64) uint64 {
	const margin = 256 << 20
	return max(memory, supervise.HugeHeap) + margin
}

// mostRestarts bounds the time that is lost where many checks of one run crash.
const mostRestarts = 10

// Worker is the process that does the work.
type Worker struct {
	// Stderr is the user's standard error.
	Stderr *os.File
	// TempDir is removed when the worker ends, however it ends.
	TempDir string
	// Crashes holds, by check, the cause for which that check ended an earlier worker.
	Crashes map[string]string

	mu      sync.Mutex
	control *os.File
	status  supervise.Status
	// dataLimit is the system's limit on the process's data, as the user has set it.
	dataLimit syscall.Rlimit
}

// Work runs the command in a worker, and returns the code for the process to exit with.
// The context ends on a signal, and when the supervisor does.
func Work(run func(context.Context, *Worker) (exitCode int)) int {
	w := &Worker{
		Stderr: inherited(supervise.StderrVariable), TempDir: take(supervise.ScratchVariable),
		control: inherited(supervise.ControlVariable), dataLimit: SystemLimit(syscall.RLIMIT_DATA),
	}
	if w.Stderr == nil || w.control == nil {
		return supervise.ExitCodes
	}
	defer os.RemoveAll(w.TempDir)
	if crashes := take(supervise.CrashesVariable); crashes != "" {
		_ = json.Unmarshal([]byte(crashes), &w.Crashes) // Without them, the same check only crashes again.
	}
	tuneRuntime()

	// A reader that has gone is then an error of the write, and no crash for the supervisor to report.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// A terminal or a CI server signals both processes.
	stop := supervise.StopSignals()
	go func() {
		_, _ = io.Copy(io.Discard, w.control)
		stop <- syscall.SIGTERM
	}()
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		<-stop
		cancel(errors.New("it was cancelled"))
		time.Sleep(supervise.StopGrace)
		_ = os.RemoveAll(w.TempDir)
		os.Exit(supervise.ExitCodes)
	}()
	return supervise.ExitBase + run(ctx, w)
}

// take reads a variable that is meant for this process alone.
func take(variable string) string {
	defer os.Unsetenv(variable)
	return os.Getenv(variable)
}

// inherited returns nil unless the variable gives a descriptor.
func inherited(variable string) *os.File {
	descriptor, err := strconv.Atoi(take(variable))
	if err != nil {
		return nil
	}
	syscall.CloseOnExec(descriptor)
	return os.NewFile(uintptr(descriptor), variable)
}

// LimitMemory has the system refuse an allocation that would take the machine's memory before a check could see it.
func (w *Worker) LimitMemory(bytes int64) {
	w.tell(func(s *supervise.Status) {
		if s.Memory == bytes {
			return
		}
		s.Memory = bytes
		limit := w.dataLimit
		limit.Cur = min(DataLimit(uint64(bytes)), limit.Cur)
		debug.SetMemoryLimit(min(bytes-bytes/8, int64(limit.Cur/8*7)))
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &limit) // Where the system has no such limit, the check's own watch remains.
	})
}

// Deadline has the supervisor end this worker if it is silent for longer than left. Zero lifts the deadline.
func (w *Worker) Deadline(left, limit time.Duration) {
	w.tell(func(s *supervise.Status) { s.Left, s.EvalTime = left, limit })
}

// AllowRestart lets the supervisor start the work again if one check of several crashes the worker.
// That is safe only if every input can be read a second time.
func (w *Worker) AllowRestart() {
	w.tell(func(s *supervise.Status) { s.Restarts = mostRestarts })
}

func (w *Worker) tell(change func(*supervise.Status)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := w.status
	// A deadline that is told again is a sign of life.
	if change(&w.status); w.status != before || w.status.Left == 1 {
		_, _ = w.control.Write(w.status.Encode()) // A supervisor that has gone also ends the work.
	}
}

// SystemLimit returns one of the limits that ulimit sets.
func SystemLimit(resource int) syscall.Rlimit {
	limit := syscall.Rlimit{Cur: math.MaxInt64, Max: math.MaxInt64}
	_ = syscall.Getrlimit(resource, &limit) // A limit that the system does not have is none.
	return limit
}
