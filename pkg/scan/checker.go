package scan

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/memo"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/waiver"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/builtins"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// mostParallel keeps the memory of a run from growing with the number of processors.
const mostParallel = 8

// Checker checks any number of root modules. Its checks share what they have in common: each set of policies is
// compiled once, and each source is downloaded and parsed once. So it does not see files change; make a new
// Checker for each run. It is safe for concurrent use.
type Checker struct {
	parsed   tfconfig.Cache
	fetchers memo.Map[*fetch.Fetcher]
	// folders holds the confined folders that policies are read from.
	folders    memo.Map[*sourcefs.Tree]
	policies   memo.Map[compiled]
	selections memo.Map[selection]
	builtins   builtins.Shared
	given      memo.Map[[]byte]
	disk       hostfs.Disk

	mu    sync.Mutex
	books []sharedBook
}

// sharedBook records which waivers have been used, for all the checks that have the same ones.
type sharedBook struct {
	*waiver.Book
	gate report.Gate
}

// NewChecker returns a Checker that has loaded nothing. Close it when its checks have returned.
func NewChecker() *Checker { return &Checker{} }

// Close removes the downloads. One that cannot be removed changes no verdict, so that is no error.
func (k *Checker) Close() {
	for _, folder := range k.folders.Values() {
		_ = folder.Close()
	}
	for _, fetcher := range k.fetchers.Values() {
		_ = fetcher.Close()
	}
}

// Check checks a root module against policies. The report is concluded and masked, and whatever kept the check
// from completing is among its diagnostics.
//
// Check returns soon after ctx ends or a limit is passed, but a single function call that is under way runs on
// in the background. Only a process of its own bounds that, and the command uses one.
func (k *Checker) Check(ctx context.Context, request Request) *report.Report {
	r := k.CheckAll(ctx, []Request{request})[0]
	k.book(request.Gate).NoteUnused(r)
	return r
}

// CheckAll checks root modules in parallel, and returns their reports in the same order.
// A waiver that one of them leaves unused may serve another, so it is Merge that notes those.
func (k *Checker) CheckAll(ctx context.Context, requests []Request) []*report.Report {
	reports := make([]*report.Report, len(requests))
	k.inParallel(ctx, requests, func(i int, c *check) { reports[i] = c.run() })
	return reports
}

// Merge joins the reports of the Checker's checks into one, and notes the waivers that none of them has used.
func (k *Checker) Merge(reports ...*report.Report) *report.Report {
	merged := report.Merge(reports...)
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, book := range k.books {
		book.NoteUnused(merged)
	}
	return merged
}

func (k *Checker) book(gate report.Gate) *waiver.Book {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, book := range k.books {
		if slices.Equal(book.gate.Waivers, gate.Waivers) && book.gate.AllowIgnoreComments == gate.AllowIgnoreComments &&
			slices.Equal(book.gate.IgnorableRules, gate.IgnorableRules) {
			return book.Book
		}
	}
	k.books = append(k.books, sharedBook{waiver.NewBook(gate, time.Now()), gate})
	return k.books[len(k.books)-1].Book
}

// inParallel gives run a check of each request. The checks share one heap, so when that passes the limit, all that
// are under way end. Each of those is then run again alone, and only the one to blame ends a second time.
func (k *Checker) inParallel(ctx context.Context, requests []Request, run func(i int, c *check)) {
	outOfMemory := make([]bool, len(requests))
	runOne := func(i int) {
		c := k.start(ctx, requests[i])
		defer c.close()
		run(i, c)
		exceeded, is := errors.AsType[*limits.ExceededError](context.Cause(c.ctx))
		outOfMemory[i] = is && exceeded.Limit == limits.Memory
	}
	var group errgroup.Group
	group.SetLimit(min(runtime.NumCPU(), mostParallel))
	for i := range requests {
		group.Go(func() error { runOne(i); return nil })
	}
	_ = group.Wait() // No check returns an error.
	for i := range requests {
		if outOfMemory[i] && len(requests) > 1 {
			runtime.GC()
			runOne(i)
		}
	}
}

// fetcher returns the Fetcher for some sources. It lends their credentials to the modules that they call, so
// requests share one only if they name the same sources.
func (k *Checker) fetcher(request Request, progress func(message string), sources ...fetch.Source) *fetch.Fetcher {
	options := request.FetchOptions()
	options.Environment = nil // It can be long, and quoting it for each root module is slow.
	key := fmt.Sprintf("%#v %#v %s", sources, options, strings.Join(request.Host.Environment, "\x00"))
	options.Environment, options.Progress = request.Host.Environment, progress
	fetcher, _ := k.fetchers.Do(context.Background(), key, func() (*fetch.Fetcher, error) { return fetch.New(options), nil })
	return fetcher
}
