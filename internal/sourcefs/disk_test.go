package sourcefs

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

func TestAnOpenFolderChangesNothingThatCanBeRead(t *testing.T) {
	top := testkit.WriteTree(t, map[string]string{"tree/a/own": "own", "tree/b/shared": "shared", "secret": "secret"})
	for link, target := range map[string]string{"tree/a/inside": "../b/shared", "tree/a/outside": "../../secret"} {
		if err := os.Symlink(target, filepath.Join(top, link)); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Mkfifo(filepath.Join(top, "tree/pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	tree, err := Open(new(hostfs.Disk), filepath.Join(top, "tree"), limits.Set{})
	if err != nil {
		t.Fatal(err)
	}
	defer tree.Close()
	for _, read := range [][2]string{{"a/own", "own"}, {"a/inside", "shared"}, {"a/outside", ""}, {"pipe/x", ""}, {"b/shared", "shared"}} {
		if content, err := tree.ReadFile(read[0]); string(content) != read[1] || (err == nil) == (read[1] == "") {
			t.Errorf("%s gives %q, %v", read[0], content, err)
		}
	}
	if _, err := tree.ReadDir("pipe"); err == nil {
		t.Error("a pipe was listed as a folder")
	}
}
