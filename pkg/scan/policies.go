package scan

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/builtins"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/policies"
)

// These are built on first use, which a command such as --help never makes.
var (
	declarations = sync.OnceValue(builtins.Declarations)
	pack         = sync.OnceValue(policies.Pack)
)

// compiled is a set of policies that checks share, with what each of them reports of it. The set is nil if none can run.
type compiled struct {
	set                *policy.Set
	diagnostics, notes diag.List
}

// loadPolicies compiles in the background, unless another check has. Its result waits for the policies, which are
// nil if none can run.
func (c *check) loadPolicies(withTests bool) (wait func() *policy.Set) {
	policies := c.request.Policies
	if len(policies.Sources) == 0 {
		policies.Sources = []fetch.Source{{Location: Baseline}}
	}
	var names []string
	for _, source := range policies.Sources {
		names = append(names, fetch.Redact(source.Location))
	}
	c.update(func(r *report.Report) { r.Policies = names })
	var loaded compiled
	finished := c.begin("loading the policies in "+strings.Join(names, ", "), func() {
		// Policies have a fetcher of their own, so that a module cannot borrow their credentials.
		fetcher := c.checker.fetcher(c.request, c.progress, policies.Sources...)
		var sources []policy.Source
		key := fmt.Sprintf("%q %q %t %v %t", policies.Namespaces, policies.Key, withTests, c.request.Limits, c.request.Host.Shared)
		for _, source := range policies.Sources {
			opened, place, err := c.openPolicies(fetcher, source)
			if c.fail(diag.Fetch, err); err == nil {
				sources, key = append(sources, opened), key+fmt.Sprintf(" %q %#v", opened.Name, place)
			}
		}
		if len(sources) == 0 {
			return
		}
		// It fails only when the check ends, and the report then says what was under way.
		loaded, _ = c.checker.policies.Do(c.ctx, key, func() (compiled, error) { return c.compile(sources, withTests), c.ctx.Err() })
	})
	return func() *policy.Set {
		if !finished() {
			return nil
		}
		c.addDiagnostics(loaded.diagnostics...)
		c.note(loaded.notes...)
		if loaded.set != nil && len(loaded.set.Revisions()) > 0 {
			c.update(func(r *report.Report) { r.Revisions = loaded.set.Revisions() })
		}
		return loaded.set
	}
}

func (c *check) compile(sources []policy.Source, withTests bool) (loaded compiled) {
	options := policy.Options{
		Builtins: declarations(), Limits: c.request.Limits, Tests: withTests, Pack: pack(),
		Namespaces: c.request.Policies.Namespaces, Key: c.request.Policies.Key, Misspelling: builtins.Misspelling,
	}
	if loaded.set, loaded.diagnostics = policy.Load(c.ctx, sources, options); loaded.set != nil {
		loaded.notes = loaded.set.Notes()
	}
	return loaded
}

// openPolicies also returns where the source is on disk, which tells the checks that can share it.
func (c *check) openPolicies(fetcher *fetch.Fetcher, source fetch.Source) (opened policy.Source, fetched fetch.Tree, err error) {
	if source.Location == Baseline {
		return policy.Source{Name: Baseline, Baseline: true}, fetched, nil
	}
	if strings.HasPrefix(source.Location, "builtin:") {
		return opened, fetched, suggest.Choice("built-in policies", source.Location, []string{Baseline})
	}
	done := c.watch.Fetching()
	fetched, err = fetcher.Policies(c.ctx, source)
	done()
	if err != nil {
		return opened, fetched, fmt.Errorf("cannot load policies: %w", err)
	}
	opened = policy.Source{Name: strings.TrimSuffix(fetch.Redact(source.Location), "/"), File: fetched.File, Archive: fetched.Archive && fetched.Dir == "."}
	if fetched.Local && fetched.File != "" {
		opened.Name = path.Dir(opened.Name)
	}
	if fetched.Local && !c.request.Host.Shared {
		// The operator's own folder may link to a library elsewhere.
		opened.FS = os.DirFS(filepath.Join(fetched.Root, fetched.Dir))
		return opened, fetched, nil
	}
	tree, err := c.checker.folders.Do(c.ctx, fetched.Root, func() (*sourcefs.Tree, error) {
		return sourcefs.Open(&c.checker.disk, fetched.Root, c.request.Limits)
	})
	if err == nil {
		opened.FS, err = fs.Sub(tree, fetched.Dir)
	}
	return opened, fetched, err
}
