package tfconfig

import (
	"strings"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// Files are read in parallel, so a digest of those that were read before the limit would differ from run to run.
func TestAFolderThatIsTooLargeAddsNothingToTheDigest(t *testing.T) {
	bounds := limits.Set{}.With(limits.TreeSize, 150)
	tree := sourcefs.Empty(bounds)
	for _, name := range []string{"a.tf", "b.tf", "c.tf"} {
		tree.Add(name, strings.Repeat("#", 100))
	}
	before := tree.Digest(".", ".terraform")
	_, err := NewLoader(bounds, true).Load(t.Context(), Location{Tree: tree, Dir: ".", Base: "."})
	if after := tree.Digest(".", ".terraform"); !limits.IsExceeded(err) || after != before {
		t.Errorf("the digest goes from %s to %s, with the error %v", before, after, err)
	}
}
