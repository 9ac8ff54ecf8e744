package sourcefs

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
)

// Checksum identifies the content of a file.
type Checksum [sha256.Size]byte

// Record adds a file to the digest. ReadFile does so itself; this serves a file that another tree of the same folder has read.
func (t *Tree) Record(name string, sum Checksum) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sums[name] = sum
}

// Digest identifies the files that have been read, by content and by name relative to the folder base.
// It leaves out dataDir, a path from base, so that it is the same before and after terraform init.
func (t *Tree) Digest(base, dataDir string) string {
	data := t.nameFrom(base, dataDir)
	holdsModule := hostfs.Contains(data, base) // To leave out such a folder would hide every change.
	t.mu.Lock()
	defer t.mu.Unlock()
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(t.sums)) {
		if holdsModule || !strings.HasPrefix(name, data+"/") {
			fmt.Fprintf(digest, "%x %q\n", t.sums[name], Relative(base, name))
		}
	}
	return fmt.Sprintf("sha256:%x", digest.Sum(nil))
}
