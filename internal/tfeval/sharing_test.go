package tfeval

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

func TestRootsThatShareParsedChildrenGiveWhatEachGivesAlone(t *testing.T) {
	dir := t.TempDir()
	const root = `
variable "n" {}
module "m" {
  source = %q
  n      = var.n
}`
	if err := txtar.Write(txtar.Parse(fmt.Appendf(nil, "-- a/main.tf --"+root+"\n-- deep/b/main.tf --"+root+`
-- m/main.tf.json --
{"variable": {"n": {"type": "number"}},
 "resource": {"x": {"y": {"count": 2, "input": "${[for i in range(var.n) : [{v = i}][*].v]}${[][var.n]}",
   "dynamic": {"rule": {"for_each": "${range(var.n)}", "content": {"input": "${max(var.n, 1) + rule.value}"}}}}}}}
`, "../m", "../../m")), dir); err != nil {
		t.Fatal(err)
	}
	evaluate := func(i int, cache *tfconfig.Cache) (*Evaluator, []string) {
		tree, _ := sourcefs.Open(new(hostfs.Disk), dir, limits.Set{})
		defer tree.Close()
		loader, folder := tfconfig.NewLoader(limits.Set{}, true), []string{"a", "deep/b"}[i%2]
		loader.Cache = cache
		config, _ := loader.Load(t.Context(), tfconfig.Location{Tree: tree, Dir: folder, Base: folder})
		e := New(t.Context(), config, Options{
			Loader: loader, Variables: map[string]tfconfig.Assignment{"n": {Value: cty.NumberIntVal(int64(i))}},
		})
		return e, append(outline(e), tree.Digest(folder, ".terraform"))
	}
	cache := &tfconfig.Cache{}
	first, _ := evaluate(0, cache)
	var roots sync.WaitGroup
	for i := range 50 {
		roots.Go(func() {
			e, shared := evaluate(i, cache)
			if _, alone := evaluate(i, nil); !slices.Equal(shared, alone) {
				t.Errorf("root %d gives\n%q\nand alone\n%q", i, shared, alone)
			}
			if e.modules[1].Config.Folder != first.modules[1].Config.Folder {
				t.Errorf("root %d has parsed the child again", i)
			}
			if got, want := e.Diagnostics()[0].Range.Filename, strings.Repeat("../", 1+i%2)+"m/main.tf.json"; got != want {
				t.Errorf("root %d calls the child's file %s, not %s", i, got, want)
			}
		})
	}
	roots.Wait()
}

func TestAnErrorThatNoRuleHasNeededIsKeptForOneThatDoes(t *testing.T) {
	e := evaluatorOf(t, `
locals { n = [][0] }
resource "x" "y" { count = local.n + 1 }`, limits.Set{}, nil)
	if e.root.CountResources(); len(e.Diagnostics()) > 0 {
		t.Errorf("counting reports %v", e.Diagnostics())
	}
	if e.root.Blocks(tfconfig.Resource, "x", true); len(e.Diagnostics()) != 1 {
		t.Errorf("expanding reports %v", e.Diagnostics())
	}
}
