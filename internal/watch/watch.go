// Package watch ends a check that passes its limit on time or memory.
package watch

import (
	"cmp"
	"context"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

const (
	interval = 20 * time.Millisecond
	// reportTime is how long past its limit a check may take to report what it has found.
	reportTime = 30 * time.Second
	// Checks that run side by side share one deadline, and the last to tell it wins, so each repeats its own.
	repeatDeadline = 500 * time.Millisecond
)

// Options say whom a Watch keeps informed.
type Options struct {
	Limits limits.Set
	// Deadline, if set, is told the time that is left while the clock runs, and zero when it stops.
	Deadline func(left, limit time.Duration)
	// Exceeded is called just before the check is ended for a limit.
	Exceeded func()
}

// Watch follows one check. Fetches have a limit of their own, so its clock stands while one is under way.
type Watch struct {
	options Options
	cancel  context.CancelCauseFunc
	done    chan struct{}

	mu         sync.Mutex
	evaluating time.Duration
	// toldRunning and toldAt are the state and the reading of the clock when Deadline was last told.
	toldRunning bool
	toldAt      time.Duration
	stopped     bool
	fetches     int
	idle        sync.Cond
}

// Start returns a context that ends, with the limit as its cause, when the check passes one.
func Start(ctx context.Context, options Options) (context.Context, *Watch) {
	w := &Watch{options: options, done: make(chan struct{})}
	w.idle.L = &w.mu
	ctx, w.cancel = context.WithCancelCause(ctx)
	w.tellDeadline()
	go w.run(ctx, memoryInUse())
	return ctx, w
}

// The heap may be a larger program's, so only its growth counts, from the least that has been in use.
func (w *Watch) run(ctx context.Context, least int64) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-w.done:
			return
		case <-ticker.C:
		}
		now := time.Now() // A tick's own time is when it was due, which may be long past.
		evaluating := w.advance(now.Sub(last))
		if last = now; ctx.Err() != nil {
			continue // The clock runs on while the report is made.
		}
		used := memoryInUse()
		least = min(least, used)
		bounds := w.options.Limits
		err := cmp.Or(bounds.Check(limits.EvalTime, int64(evaluating), "the check"),
			bounds.Check(limits.Memory, used-least, "the check"))
		if err != nil {
			w.options.Exceeded()
			w.cancel(err)
		}
	}
}

// advance returns the time that has been spent evaluating.
func (w *Watch) advance(elapsed time.Duration) time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fetches == 0 {
		w.evaluating += elapsed
	}
	w.tellDeadline()
	return w.evaluating
}

// tellDeadline is not called as a fetch starts, since most are local and end before the next tick.
func (w *Watch) tellDeadline() {
	running, limit := w.fetches == 0 && !w.stopped, w.options.Limits.Duration(limits.EvalTime)
	overdue := w.evaluating - limit
	// Past the limit, each tick shows that the process is not stuck, and puts the deadline off.
	due := overdue <= 0 && w.evaluating-w.toldAt >= repeatDeadline || overdue > 0 && overdue < reportTime
	if w.options.Deadline == nil || running == w.toldRunning && (!running || !due) {
		return
	}
	var left time.Duration
	if running {
		left = max(-overdue, 1)
	}
	w.options.Deadline(left, limit)
	w.toldRunning, w.toldAt = running, w.evaluating
}

func memoryInUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}

// Fetching stops the clock until its result is called.
func (w *Watch) Fetching() (done func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.fetches++
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.fetches--
		if w.fetches == 0 {
			w.tellDeadline()
		}
		w.idle.Broadcast()
	}
}

// Stop ends the check, and waits for its fetches to let go of their files.
func (w *Watch) Stop() {
	w.cancel(context.Canceled)
	close(w.done)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	w.tellDeadline()
	for w.fetches > 0 {
		w.idle.Wait()
	}
}
