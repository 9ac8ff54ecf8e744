package crash

import (
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/activity"
)

type kind int

const (
	noCrash kind = iota
	outOfMemory
	outOfThreads
	outOfFiles
	outOfStack
	defect
	// quit is the dump that the supervisor asks an overdue worker for.
	quit
)

// dump is what may be kept of the runtime's account of a crash. The rest of it may hold secrets.
type dump struct {
	kind kind
	// activity and check are the labels of the goroutine that crashed.
	activity, check string
}

func readDump(text []byte) (d dump) {
	for line := range strings.Lines(string(text)) {
		if d.kind == noCrash {
			d.kind = kindOf(line)
		} else if d.activity, d.check = activity.Read(line); d.activity != "" {
			break // The goroutine that crashed comes first.
		}
	}
	return d
}

func kindOf(line string) kind {
	has := func(text string) bool { return strings.Contains(line, text) }
	switch {
	case has("out of memory"), has("cannot allocate"), has("failed to reserve"), has("new OS thread") && has("errno=12"):
		return outOfMemory
	case has("failed to create new OS thread"):
		return outOfThreads
	case strings.HasPrefix(line, "runtime: ") && has("failed with 24"):
		return outOfFiles
	case has("stack exceeds"), has("stack overflow"):
		return outOfStack
	case strings.HasPrefix(line, "panic: "), strings.HasPrefix(line, "fatal error: "):
		return defect
	case strings.HasPrefix(line, "SIGQUIT"):
		return quit
	}
	return noCrash
}
