package hostfs

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
)

func TestRepositoryPathNamesOnlyFilesOfTheRepository(t *testing.T) {
	top := testkit.WriteTree(t, map[string]string{
		"repo/.git/HEAD": "", "repo/bp/m/main.tf": "", "repo/bp/.terraform/modules/a/main.tf": "",
		"repo/sub/.git": "", "repo/sub/main.tf": "", "plain/m/main.tf": "", "outside.yaml": "",
	})
	if err := os.Symlink("m/main.tf", filepath.Join(top, "repo/bp/link.tf")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ workDir, name, want string }{
		{"repo/bp", "m/main.tf", "bp/m/main.tf"},
		{"repo/bp", "link.tf", "bp/m/main.tf"},
		{".", "repo/bp/m/main.tf", "bp/m/main.tf"},
		{"plain", "m/main.tf", "m/main.tf"},
		{"repo/bp", ".terraform/modules/a/main.tf", ""},
		{"repo/bp", "missing.tf", ""},
		{"repo", "sub/main.tf", ""},
		{"repo", "../outside.yaml", ""},
	} {
		if got := new(Disk).RepositoryPath(filepath.Join(top, c.workDir), c.name); got != c.want {
			t.Errorf("%s from %s is %q, want %q", c.name, c.workDir, got, c.want)
		}
	}
}
