package roots_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/roots"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

func TestASurveyFindsEveryFolderOfConfiguration(t *testing.T) {
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(`-- infra/prod/main.tf --
module "a" { source = "../modules/vm" }
-- infra/prod/.terraform/modules/a/main.tf --
-- infra/.hidden/main.tf.json --
{"module": {"a": {"source": "./child"}}}
-- infra/modules/vm/main.tofu --
-- infra/examples/deep/er/main.tf --
-- infra/live/terragrunt.hcl --
-- infra/docs/.draft.tf --
-- stacks/main.tf --
`)), dir); err != nil {
		t.Fatal(err)
	}
	for name, target := range map[string]string{"infra/away": t.TempDir(), "infra/loop": ".", "infra/beside": "../stacks"} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	tree, err := sourcefs.Open(new(hostfs.Disk), dir, limits.Set{})
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	got := roots.Search{Tree: tree, Top: "infra", Name: "x", Exclude: []string{"./x/examples/"}}.Run(t.Context())
	want := roots.Survey{
		Folders: []string{"x/.hidden", "x/modules/vm", "x/prod"}, Excluded: []string{"x/examples/deep/er"},
		Terragrunt: []string{"x/live"}, Outside: []string{"x/away"}, Links: map[string]string{"x/beside": "stacks"},
		Calls: map[string][]string{"x/.hidden": {"x/.hidden/child"}, "x/modules/vm": nil, "x/prod": {"x/modules/vm"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// Each letter is a folder. A capital has a backend.
func TestWhichFoldersAreRoots(t *testing.T) {
	for name, test := range map[string]struct {
		// instances holds the folders that each loads as a root.
		instances map[string]string
		want      string
	}{
		"a child is no root":                       {map[string]string{"a": "b", "b": ""}, "a"},
		"a child with a backend is":                {map[string]string{"a": "B", "B": ""}, "Ba"},
		"a grandchild that is switched off is":     {map[string]string{"a": "b", "b": "c", "c": ""}, "ac"},
		"the same, with the callers sorted last":   {map[string]string{"c": "b", "b": "a", "a": ""}, "ac"},
		"of two that call each other, one is":      {map[string]string{"a": "b", "b": "a"}, "b"},
		"a chain has one root, whatever its order": {map[string]string{"b": "ca", "c": "a", "a": ""}, "b"},
	} {
		for _, hinted := range []bool{true, false} {
			survey := roots.Survey{Folders: slices.Sorted(maps.Keys(test.instances)), Calls: map[string][]string{}}
			for folder, children := range test.instances {
				if hinted {
					survey.Calls[folder] = strings.Split(children, "")
				}
			}
			selection := roots.NewSelection(survey, nil)
			for round := selection.Next(); len(round) > 0; round = selection.Next() {
				for _, folder := range round {
					loaded := map[string]bool{}
					for _, each := range strings.Split(folder+test.instances[folder], "") {
						loaded[each] = each == strings.ToUpper(each)
					}
					selection.Record(folder, loaded)
				}
			}
			chosen := selection.Roots()
			got := strings.Join(slices.DeleteFunc(slices.Clone(survey.Folders), func(folder string) bool { return !chosen[folder] }), "")
			if got != test.want {
				t.Errorf("%s, with hints %t: got %q, want %q", name, hinted, got, test.want)
			}
		}
	}
}
