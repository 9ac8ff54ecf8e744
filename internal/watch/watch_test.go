package watch

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

func TestTheDeadlineIsPutOffWhileALateReportIsMadeButNotForever(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var due atomic.Int64
		deadline := func(left, _ time.Duration) { due.Store(time.Now().Add(left).UnixNano()) }
		ctx, w := Start(t.Context(), Options{Limits: limits.Set{}.With(limits.EvalTime, int64(time.Second)), Deadline: deadline, Exceeded: func() {}})
		defer w.Stop()
		<-ctx.Done()
		for _, late := range []bool{false, true} {
			time.Sleep(reportTime * 2 / 3)
			if overdue := time.Since(time.Unix(0, due.Load())); overdue > interval != late {
				t.Errorf("the deadline was %v ago", overdue)
			}
		}
	})
}

func TestMemoryThatIsTakenBeforeTheFirstTickCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runtime.GC()
		ctx, w := Start(t.Context(), Options{Limits: limits.Set{}.With(limits.Memory, 8<<20), Exceeded: func() {}})
		defer w.Stop()
		held := make([]byte, 32<<20)
		time.Sleep(2 * interval)
		if cause := context.Cause(ctx); !limits.IsExceeded(cause) {
			t.Errorf("the check goes on, or has ended for another cause: %v", cause)
		}
		runtime.KeepAlive(held)
	})
}
