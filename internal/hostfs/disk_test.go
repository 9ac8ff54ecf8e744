package hostfs

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestPhysicalAgreesWithTheSystem(t *testing.T) {
	top := t.TempDir()
	at := func(name string) string { return filepath.Join(top, name) }
	if err := errors.Join(os.MkdirAll(at("a/b"), 0o700), os.WriteFile(at("a/b/file"), nil, 0o600), os.Symlink("a/b", at("short")),
		os.Symlink("../../short/file", at("a/b/back")), os.Symlink(at("short"), at("absolute")), os.Symlink("loop", at("loop")),
		os.Symlink("gone", at("dangling"))); err != nil {
		t.Fatal(err)
	}
	var disk Disk
	for range 2 { // The second time, the folders are remembered.
		for _, name := range []string{".", "a/b", "short", "short/file", "absolute/back", "short/file/x", "loop/x", "dangling", "a/gone"} {
			got, gotErr := disk.Physical(at(name))
			want, wantErr := filepath.EvalSymlinks(at(name))
			if got != want || (gotErr == nil) != (wantErr == nil) || errors.Is(gotErr, os.ErrNotExist) != errors.Is(wantErr, os.ErrNotExist) {
				t.Errorf("%s gives %q, %v; want %q, %v", name, got, gotErr, want, wantErr)
			}
		}
	}
}
