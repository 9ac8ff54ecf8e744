// Package activity labels goroutines with what they are doing, and reads the labels in the runtime's dump.
//
// One allocation can end a process before any check of a limit sees it. The dump is then all that can tell what passed
// the limit.
package activity

import (
	"context"
	"runtime/pprof"
	"strconv"
	"strings"
)

const activityLabel, checkLabel = "activity", "check"

// WithCheck adds the name of one check among several to the labels that Begin gives.
func WithCheck(ctx context.Context, name string) context.Context {
	return pprof.WithLabels(ctx, pprof.Labels(checkLabel, name))
}

// Begin labels the calling goroutine, and those that it starts, with an activity such as "evaluating the rule deny_x".
func Begin(ctx context.Context, activity string) {
	pprof.SetGoroutineLabels(pprof.WithLabels(ctx, pprof.Labels(activityLabel, activity)))
}

// Read returns the labels of the goroutine that a line of a dump introduces. Any other line has none.
func Read(line string) (activity, check string) {
	_, labels, _ := strings.Cut(line, "labels:{")
	label := func(name string) string {
		_, rest, _ := strings.Cut(labels, `"`+name+`": `)
		quoted, _ := strconv.QuotedPrefix(rest)
		text, _ := strconv.Unquote(quoted)
		return text
	}
	return label(activityLabel), label(checkLabel)
}
