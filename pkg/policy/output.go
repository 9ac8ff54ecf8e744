package policy

import (
	"cmp"
	"fmt"
	"io"
	"sync"

	"github.com/open-policy-agent/opa/v1/topdown/print"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// output writes to the hooks until it is closed: a query that was given up on may run on after its caller has returned.
type output struct {
	hooks  Hooks
	run    *Run
	mutex  sync.Mutex
	closed bool
}

// Print takes a call of print in a policy.
func (o *output) Print(call print.Context, text string) error {
	o.run.Mark(ReadModule) // So that it prints in each module instance.
	o.writeLine(o.hooks.Print, atLine(regocode.ErrorAt(call.Location, "").Range, text))
	return nil
}

func (o *output) traceHeading(rule string, module Module) {
	if o.hooks.Trace == nil {
		return
	}
	o.writeLine(o.hooks.Trace, fmt.Sprintf("%s in %s", rule, cmp.Or(module.Address, "the root module")))
}

func (o *output) writeLine(w io.Writer, line string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if !o.closed {
		_, _ = io.WriteString(w, line+"\n") // a closed pipe must not change a verdict
	}
}

func (o *output) close() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.closed = true
}
