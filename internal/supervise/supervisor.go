package supervise

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

// dumpSize is enough of a dump to hold its cause and the goroutine that crashed.
const dumpSize = 1 << 20

// Ending is all that is known of a worker that ended without its report.
type Ending struct {
	Status
	// Err says why the worker could not be started. If it is nil, State is set.
	Err   error
	State *os.ProcessState
	// Dump is the start of what the runtime wrote. It may hold secrets.
	Dump               []byte
	Overdue, Cancelled bool
}

// Run starts this program again as a worker, with the same arguments, and passes crashes on to it.
// It returns the worker's exit code, or else how it ended.
func Run(crashes string) (exitCode int, failure *Ending) {
	// Without a scratch folder a local check still works, and a download says what is wrong.
	scratch, _ := os.MkdirTemp("", "cfy-tfpolicy-")
	defer os.RemoveAll(scratch)
	ended := runWorker([]string{ScratchVariable + "=" + scratch, CrashesVariable + "=" + crashes})
	if ended.Err == nil {
		if exitCode = ended.State.ExitCode() - ExitBase; exitCode >= 0 && exitCode < ExitCodes {
			return exitCode, nil
		}
	}
	return 0, &ended
}

func runWorker(variables []string) (ended Ending) {
	signals := StopSignals()
	runtimeOutput, workerStderr, err := os.Pipe()
	if err != nil {
		return Ending{Err: err}
	}
	defer runtimeOutput.Close()
	worker, control, err := start(variables, workerStderr)
	workerStderr.Close()
	if err != nil {
		return Ending{Err: err}
	}
	defer control.Close()

	var cancelled atomic.Bool
	due, told := &deadline{worker: worker}, make(chan Status)
	go func() { told <- due.follow(control) }()
	done := make(chan struct{})
	defer close(done)
	go func() {
		select {
		case <-done:
		case <-signals:
			cancelled.Store(true)
			_ = syscall.Shutdown(int(control.Fd()), syscall.SHUT_WR)
			time.Sleep(StopGrace)
			_ = worker.Kill() // It has most likely ended.
		}
	}()
	ended.Dump, _ = io.ReadAll(io.LimitReader(runtimeOutput, dumpSize)) // Less of a dump only makes the cause vaguer.
	_, _ = io.Copy(io.Discard, runtimeOutput)
	ended.State, ended.Err = worker.Wait()
	ended.Status, ended.Overdue, ended.Cancelled = <-told, due.passed.Load(), cancelled.Load()
	return ended
}

// start returns the worker, and the supervisor's end of the control socket. The worker inherits its own descriptors,
// since passing them as further Files would put them in the place of the caller's 3 and 4.
func start(variables []string, stderr *os.File) (worker *os.Process, control *os.File, err error) {
	program, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	defer syscall.Close(ends[1])
	syscall.CloseOnExec(ends[0])
	_ = syscall.SetNonblock(ends[0], true) // A read that blocks its thread keeps the runtime's monitor awake.
	userStderr, err := syscall.Dup(syscall.Stderr)
	if err == nil {
		defer syscall.Close(userStderr)
		variables = append(variables, StderrVariable+"="+strconv.Itoa(userStderr), ControlVariable+"="+strconv.Itoa(ends[1]))
		// Of two variables with one name, a process reads the first.
		worker, err = os.StartProcess(program, append([]string{workerName}, os.Args[1:]...), &os.ProcAttr{
			Env: slices.Concat(variables, runtimeSettings(), os.Environ()), Files: []*os.File{os.Stdin, os.Stdout, stderr},
		})
	}
	if err != nil {
		return nil, nil, errors.Join(err, syscall.Close(ends[0]))
	}
	return worker, os.NewFile(uintptr(ends[0]), "control"), nil
}

// runtimeSettings have a worker's runtime name the goroutine that crashed, and write no core file. They put off the first
// collection until 200 MB, which most checks never allocate. Unless the user has chosen otherwise, it starts on one thread.
func runtimeSettings() []string {
	settings := []string{"GODEBUG=" + os.Getenv("GODEBUG") + ",tracebacklabels=1", "GOTRACEBACK=single", "GOGC=5000"}
	if os.Getenv("GOMAXPROCS") == "" {
		settings = append(settings, "GOMAXPROCS=1", SoloVariable+"=1")
	}
	return settings
}

// StopSignals leaves alone those that the process was started to ignore, as by nohup.
func StopSignals() chan os.Signal {
	signals := make(chan os.Signal, 1)
	for _, stop := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(stop) {
			signal.Notify(signals, stop)
		}
	}
	return signals
}
