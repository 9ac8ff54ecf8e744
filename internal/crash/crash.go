// Package crash deals with a worker that ended without its report.
package crash

import (
	"cmp"
	"encoding/json"
	"errors"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/supervise"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/worker"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// reservedAddresses is more than the address space that the runtime takes beside the memory that it uses.
const reservedAddresses = 1 << 30

// Recover starts the work again, without the check that crashed, for as long as the worker allows that.
// It returns the exit code of the worker that completes, or else the reason why the last one did not.
func Recover(ended *supervise.Ending) (exitCode int, err error) {
	crashes := map[string]string{}
	for ended != nil {
		d := readDump(ended.Dump)
		check, why := d.check, cause(*ended, d)
		if ended.Cancelled || check == "" || crashes[check] != "" || int64(len(crashes)) >= ended.Restarts {
			return 0, why
		}
		crashes[check] = why.Message
		encoded, _ := json.Marshal(crashes) // It holds only text.
		exitCode, ended = supervise.Run(string(encoded))
	}
	return exitCode, nil
}

// cause names the limit, of ours or of the system, that ended a worker, and what it was doing.
func cause(e supervise.Ending, d dump) diag.Diagnostic {
	activity := cmp.Or(d.activity, "the check")
	bounds := limits.Set{}.With(limits.Memory, e.Memory).With(limits.EvalTime, int64(e.EvalTime))
	say := func(code diag.Code, format string, args ...any) diag.Diagnostic {
		return diag.Errorf(code, diag.Range{}, format, args...)
	}
	processorTime := worker.SystemLimit(syscall.RLIMIT_CPU).Cur
	switch {
	case e.Overdue:
		return say(diag.Limit, "%w", bounds.Exceeded(limits.EvalTime, activity))
	case d.kind == outOfMemory:
		if flag, bytes := lowerSystemLimit(uint64(bounds.Get(limits.Memory))); flag != "" {
			return say(diag.Limit, "%s ran out of memory, of which ulimit %s allows %s; raise that", activity, flag, humanize.IBytes(bytes))
		}
		return say(diag.Limit, "%w", bounds.Exceeded(limits.Memory, activity))
	case d.kind == outOfThreads, errors.Is(e.Err, syscall.EAGAIN):
		return say(diag.Limit, "%s could start no more processes or threads; raise ulimit -u, or the container's limit on them", activity)
	case d.kind == outOfFiles, errors.Is(e.Err, syscall.EMFILE):
		return say(diag.Limit, "%s could open no more files; raise ulimit -n", activity)
	case d.kind == outOfStack:
		return say(diag.Limit, "%s ran out of stack: a value or a chain of references is nested too deeply", activity)
	case d.kind == defect:
		return say(diag.Internal, "%s met an internal error; please report it, with the module and policies", activity)
	case e.Err != nil:
		return say(diag.Internal, "cannot start the check: %w", e.Err)
	case e.Cancelled:
		return say(diag.Cancelled, "the check was stopped before it completed: it was cancelled")
	case uint64((e.State.UserTime()+e.State.SystemTime())/time.Second)+1 >= processorTime:
		return say(diag.Limit, "the check used up the %d s of processor time that ulimit -t allows; raise that", processorTime)
	}
	return say(diag.Cancelled, "the check was ended before it completed (%s); the machine may have run out of memory", e.State)
}

// lowerSystemLimit names a limit of the system on memory that is reached before our own.
func lowerSystemLimit(own uint64) (flag string, bytes uint64) {
	if bytes := worker.SystemLimit(syscall.RLIMIT_DATA).Cur; bytes < worker.DataLimit(own) {
		return "-d", bytes
	}
	if bytes := worker.SystemLimit(syscall.RLIMIT_AS).Cur; bytes < own+reservedAddresses {
		return "-v", bytes
	}
	return "", 0
}
