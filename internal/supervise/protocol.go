// Package supervise runs the command in a second process, the worker. Go cannot recover from a stack overflow or a
// failed allocation, so only another process can turn one into a report.
//
// Package early runs it before the rest of the program starts. That works only while it imports nothing that needs
// package unicode, such as strings, fmt or encoding/json.
package supervise

import (
	"io"
	"os"
	"strconv"
	"time"
)

// workerName is the worker's argument 0. Unlike a variable, it is not inherited or left set by accident.
const workerName = "worker-of-cfy-tfpolicy"

// IsWorker reports whether a supervisor has started this process.
func IsWorker() bool { return os.Args[0] == workerName }

// The variables that a worker is started with. Its descriptors have whatever numbers were free, because the caller's
// own, such as /dev/fd/3, must reach it unchanged.
const (
	// StderrVariable gives the user's standard error. The worker's own is left to the runtime, whose dump may hold secrets.
	StderrVariable = "CFY_TFPOLICY_WORKER_STDERR"
	// ControlVariable gives a socket that carries the worker's Status. Its end tells the worker to stop.
	ControlVariable = "CFY_TFPOLICY_WORKER_CONTROL"
	// ScratchVariable gives the worker's temporary folder, which it removes.
	ScratchVariable = "CFY_TFPOLICY_WORKER_SCRATCH"
	// SoloVariable is set if the worker has been started on one thread, and may take more.
	SoloVariable = "CFY_TFPOLICY_WORKER_SOLO"
	// CrashesVariable tells of the checks that have ended earlier workers.
	CrashesVariable = "CFY_TFPOLICY_WORKER_CRASHES"
)

// HugeHeap is how much of its heap a worker maps at its start, to ask for huge pages. Memory is used only as it is touched.
const HugeHeap = 512 << 20

const (
	// ExitBase sets the worker's exit codes apart from the runtime's own 2.
	ExitBase = 80
	// ExitCodes is how many of them there are.
	ExitCodes = 3
	// StopGrace is how long a worker that has been told to stop may take to write its report.
	StopGrace = 3 * time.Second
)

// Status is what a worker tells its supervisor, whole, each time that a part changes.
type Status struct {
	// Memory is the limit on memory.
	Memory int64
	// Left is what remains of EvalTime, the limit on the time to evaluate. It is zero while the clock stands.
	Left, EvalTime time.Duration
	// Restarts is how often the work may be started again, without the checks that have ended it.
	Restarts int64
}

// Each field travels as this many decimal digits.
const digits = 19

func (s *Status) fields() [4]*int64 {
	return [...]*int64{&s.Memory, (*int64)(&s.Left), (*int64)(&s.EvalTime), &s.Restarts}
}

// Encode returns the status as the supervisor reads it.
func (s Status) Encode() (record []byte) {
	for _, field := range s.fields() {
		text := "0000000000000000000" + strconv.FormatInt(max(*field, 0), 10)
		record = append(record, text[len(text)-digits:]...)
	}
	return record
}

func (s *Status) decode(from io.Reader) error {
	record := make([]byte, len(s.fields())*digits)
	_, err := io.ReadFull(from, record)
	for i := 0; err == nil && i < len(s.fields()); i++ {
		*s.fields()[i], err = strconv.ParseInt(string(record[i*digits:][:digits]), 10, 64)
	}
	return err
}
