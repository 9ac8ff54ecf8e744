package sourcefs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newTree opens root/, which has a file, a pipe and links of every kind, beside a file that must stay unread.
func newTree(t *testing.T, bounds limits.Set) *Tree {
	t.Helper()
	top := t.TempDir()
	root := filepath.Join(top, "root")
	must(t, os.MkdirAll(filepath.Join(root, "sub dir"), 0o755))
	must(t, os.WriteFile(filepath.Join(top, "marker"), []byte("outside"), 0o644))
	must(t, os.WriteFile(filepath.Join(root, "sub dir", "é.tf"), []byte("inside"), 0o644))
	must(t, syscall.Mkfifo(filepath.Join(root, "pipe"), 0o644))
	for link, target := range map[string]string{
		"relative-in": "sub dir/é.tf", "absolute-in": filepath.Join(root, "sub dir", "é.tf"),
		"relative-out": "../marker", "absolute-out": filepath.Join(top, "marker"), "dangling-out": "../none", "up": "..",
	} {
		must(t, os.Symlink(target, filepath.Join(root, link)))
	}
	tree, err := Open(new(hostfs.Disk), root, bounds)
	must(t, err)
	t.Cleanup(func() { must(t, tree.Close()) })
	return tree
}

func TestReadsStayInside(t *testing.T) {
	tree := newTree(t, limits.Set{})
	for name, want := range map[string]error{
		"sub dir/é.tf": nil, "relative-in": nil, "absolute-in": nil,
		"relative-out": ErrOutside, "absolute-out": ErrOutside, "dangling-out": ErrOutside,
		"up/marker": ErrOutside, "../marker": ErrOutside, "/marker": ErrOutside,
		"missing": fs.ErrNotExist, "pipe": errIrregular, "sub dir": errIrregular,
	} {
		content, err := tree.ReadFile(name)
		if !errors.Is(err, want) || (string(content) == "inside") != (want == nil) {
			t.Errorf("reading %s gives %q, %v; want %v", name, content, err, want)
		}
	}
	if _, err := tree.ReadDir("up"); !errors.Is(err, ErrOutside) {
		t.Errorf("listing a folder outside gives %v", err)
	}
	if _, err := tree.ReadDir("pipe"); err == nil {
		t.Error("a pipe was listed")
	}
}

func TestSizeLimit(t *testing.T) {
	tree := newTree(t, limits.Set{}.With(limits.FileSize, 5))
	if _, err := tree.ReadFile("relative-in"); !limits.IsExceeded(err) {
		t.Errorf("ReadFile gives %v", err)
	}
	if _, err := hostfs.ReadGiven(filepath.Join(tree.Dir(), "relative-out"), tree.limits); !limits.IsExceeded(err) {
		t.Errorf("ReadGiven gives %v", err)
	}
}

func TestAddedFilesHideThoseOnDisk(t *testing.T) {
	tree := newTree(t, limits.Set{})
	tree.Add("sub dir/é.tf", "replaced")
	tree.Add("sub dir/a.tf", "new")
	names, err := fs.Glob(tree, "sub dir/*")
	must(t, err)
	content, err := tree.ReadFile("sub dir/é.tf")
	must(t, err)
	if string(content) != "replaced" || !slices.Equal(names, []string{"sub dir/a.tf", "sub dir/é.tf"}) {
		t.Errorf("found %q holding %q", names, content)
	}
}

func TestDigestFollowsWhatWasRead(t *testing.T) {
	digest := func(base string, files map[string]string) string {
		tree := Empty(limits.Set{})
		for name, content := range files {
			tree.Add(name, content)
			_, err := tree.ReadFile(name)
			must(t, err)
		}
		return tree.Digest(base, ".terraform")
	}
	plain := digest(".", map[string]string{"main.tf": "a"})
	if moved := digest("top", map[string]string{"top/main.tf": "a", "top/.terraform/environment": "b"}); moved != plain {
		t.Error("the digest depends on the top folder or on init")
	}
	if digest(".", map[string]string{"main.tf": "b"}) == plain || digest(".", map[string]string{"other.tf": "a"}) == plain {
		t.Error("the digest misses a change")
	}
}

func TestAPreviewServesOnlyATreeThatMayReadTheFile(t *testing.T) {
	top, disk := t.TempDir(), new(hostfs.Disk)
	if err := errors.Join(os.Mkdir(filepath.Join(top, "inner"), 0o700), os.WriteFile(filepath.Join(top, "a.tf"), []byte("text"), 0o600),
		os.Symlink("../a.tf", filepath.Join(top, "inner/link.tf"))); err != nil {
		t.Fatal(err)
	}
	open := func(dir string, bounds limits.Set) *Tree {
		tree, err := Open(disk, filepath.Join(top, dir), bounds)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { tree.Close() })
		return tree
	}
	survey, generated := open(".", limits.Set{}), open(".", limits.Set{})
	generated.Add("a.tf", "generated")
	for _, name := range []string{"a.tf", "inner/link.tf"} {
		if content, err := survey.Preview(name); string(content) != "text" {
			t.Fatal(content, err)
		}
	}
	if _, err := open("inner", limits.Set{}).Peek("link.tf"); !errors.Is(err, ErrOutside) {
		t.Errorf("a link out of the tree gives %v", err)
	}
	if content, err := generated.Peek("a.tf"); string(content) != "generated" {
		t.Errorf("a generated file gives %q, %v", content, err)
	}
	if _, err := open(".", limits.Set{}.With(limits.FileSize, 2)).Peek("a.tf"); !limits.IsExceeded(err) {
		t.Errorf("a file past the limit gives %v", err)
	}
}
