package fetch

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
)

// A cache entry is one file that appears by a rename and is verified on every use: a download by its checksum,
// the tree of a commit or an OCI digest by gzip's. Each run unpacks its own copy.
// So the cache needs no lock, and may vanish at any time.
const (
	cacheFolder   = "downloads-1"
	partialPrefix = "partial-"
	entryLife     = 30 * 24 * time.Hour
	partialLife   = 24 * time.Hour
)

// cacheEntry returns "" for an address whose content may change. The name depends on every credential that the
// download could have used, so that only a caller who has the same ones finds it.
func (f *Fetcher) cacheEntry(addr address) string {
	if f.options.CacheDir == "" || !addr.isPinned() || addr.url.Scheme == "file" {
		return ""
	}
	variables := map[protocol][]string{
		protocolGit: {"GIT_CONFIG", "GIT_SSH", "GIT_ASKPASS="}, protocolS3: {"AWS_"}, protocolGCS: {"GOOGLE_"},
		protocolOCI: {"DOCKER_", "REGISTRY_AUTH_FILE=", "XDG_CONFIG_HOME=", "XDG_RUNTIME_DIR=", "TF_CLI_CONFIG_FILE="},
	}[addr.protocol]
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %s %t %q %q", addr.key(), f.keyring.identity(), f.options.Shared,
		slices.Sorted(slices.Values(f.own().only(append(variables, "HOME=", "NETRC=")...))),
		slices.Sorted(slices.Values(environment(f.options.Credentials).only(variables...)))))
	return filepath.Join(f.absolute(f.options.CacheDir), cacheFolder, hex.EncodeToString(sum[:]))
}

func (a address) isPinned() bool {
	return a.checksum != "" || a.protocol == protocolGit && isCommit(a.ref) || a.protocol == protocolOCI && strings.Contains(a.ref, ":")
}

// isCommit reports whether ref is the full name of a commit.
func isCommit(ref string) bool { return len(ref) == 40 && isHex(ref) }

func (f *Fetcher) fromCache(ctx context.Context, addr address) (download, error) {
	entry := f.cacheEntry(addr)
	if entry == "" {
		return download{}, fs.ErrNotExist
	}
	if _, err := os.Stat(entry); err != nil {
		return download{}, err
	}
	_ = os.Chtimes(entry, time.Time{}, time.Now()) // A read-only cache still serves.
	return f.inScratch(ctx, addr, func(t *transfer) error {
		if addr.isFile() {
			return t.getStored(ctx, entry, addr.archive, addr.unpacking())
		}
		return t.getStored(ctx, entry, "tar.gz", restoreAnyLinks)
	})
}

// store adds an entry if the address is pinned. A cache that cannot be written costs only time, so the fetch goes on.
func (t *transfer) store(ctx context.Context) {
	entry := t.cacheEntry(t.addr)
	if entry == "" {
		return
	}
	prune(filepath.Dir(entry))
	err := hostfs.ReplaceFile(entry, partialPrefix, func(out io.Writer) error { return t.writeEntry(io.MultiWriter(untilDone{ctx}, out)) })
	if err != nil {
		t.progress("cannot write to the cache: " + err.Error())
	}
}

func (t *transfer) writeEntry(out io.Writer) error {
	if !t.addr.isFile() {
		compressed, _ := gzip.NewWriterLevel(out, gzip.BestSpeed) // The level is valid.
		archive := tar.NewWriter(compressed)
		return errors.Join(archive.AddFS(os.DirFS(t.root)), archive.Close(), compressed.Close())
	}
	in, err := os.Open(t.saved)
	if err != nil {
		return err
	}
	defer in.Close()
	_, err = io.Copy(out, in)
	return err
}

// prune removes the entries that have long gone unused, and what killed runs left.
func prune(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		life := entryLife
		if strings.HasPrefix(entry.Name(), partialPrefix) {
			life = partialLife
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > life {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
