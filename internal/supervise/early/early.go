// Package early starts the worker before the program's other packages are initialised. A supervisor needs none of them,
// and their start is a sixth of a small check. Go initialises a package as soon as its imports are, in the order of
// their paths, so this one comes before the large libraries.
package early

import (
	"os"
	"runtime"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/supervise"
)

// Failure is how the worker ended, in a supervisor that goes on to main. One whose worker has written a report does not.
var Failure *supervise.Ending

func init() { //nolint:gochecknoinits // Nothing else runs this soon.
	if supervise.IsWorker() {
		runtime.MemProfileRate = 0 // Nothing reads the samples.
		useHugePages()
		return
	}
	relaxTimers()
	var exitCode int
	if exitCode, Failure = supervise.Run(""); Failure == nil {
		os.Exit(exitCode)
	}
}
