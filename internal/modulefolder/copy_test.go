package modulefolder

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

func TestOverlayIsWhatTheModulesFolderWillHold(t *testing.T) {
	outside := testkit.WriteTree(t, map[string]string{"kept": ""})
	storage := testkit.WriteTree(t, map[string]string{
		"main.tf":                         "old",
		"lost.tf":                         "old",
		"link/file":                       "old",
		".terraform/providers/big":        "",
		".terraform/modules/modules.json": "old",
	})
	source := testkit.WriteTree(t, map[string]string{"main.tf": "new", ".hidden": "new", "child/.hidden": "new"})
	if err := os.Symlink(outside, filepath.Join(source, "link")); err != nil {
		t.Fatal(err)
	}
	request := scan.Request{Host: scan.Host{TempDir: t.TempDir()}}
	request.Module.Source.Location = source

	folder, err := Overlay(t.Context(), request, storage)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"main.tf": "new", "child/.hidden": "new", "lost.tf": "old", ".terraform/modules/modules.json": "old",
		".hidden": "", "link/file": "",
	} {
		if got, _ := os.ReadFile(filepath.Join(folder, name)); string(got) != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
	if Exists(filepath.Join(folder, ".terraform/providers")) {
		t.Error("the providers were copied")
	}
}
