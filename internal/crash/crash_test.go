package crash

import (
	"strings"
	"testing"
	"time"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/supervise"
)

func TestTheCauseOfACrashNamesWhatTheWorkerWasDoing(t *testing.T) {
	const goroutines = "\n\ngoroutine 1 [select]:\n" +
		`goroutine 9 [running labels:{"activity": "evaluating the rule deny_x", "check": "envs/prod"}]:`
	for head, want := range map[string]string{
		"SIGQUIT: quit":                       "rule deny_x exceeds the limit of 5s",
		"fatal error: stack overflow":         "rule deny_x ran out of stack",
		"panic: the password is hunter2":      "rule deny_x met an internal error",
		"fatal error: runtime: out of memory": "rule deny_x exceeds the limit of 64 MiB",
		"runtime: failed to create new OS thread (have 4 already; errno=11)": "ulimit -u",
	} {
		ended := supervise.Ending{
			Dump: []byte(head + goroutines), Overdue: strings.HasPrefix(head, "SIGQUIT"),
			Status: supervise.Status{Memory: 64 << 20, EvalTime: 5 * time.Second},
		}
		got, check := cause(ended, readDump(ended.Dump)).Message, readDump(ended.Dump).check
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") || check != "envs/prod" {
			t.Errorf("%s: %q in the check %q", head, got, check)
		}
	}
}
