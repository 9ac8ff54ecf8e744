package report

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
)

// FingerprintBytes is the length of a fingerprint, which is written in hexadecimal.
const FingerprintBytes = 16

// Fingerprint names each issue by what it says and of which block, never by its line.
// Issues that agree in all of that are told apart by their order in the file, waived or not.
// Users store fingerprints, so the recipe must not change.
func (r *Report) Fingerprint() {
	issues := PointersTo(r.Issues, r.Waived)
	if len(r.Waived) > 0 {
		slices.SortStableFunc(issues, compareIssues)
	}
	seen := make(map[[sha256.Size]byte]uint64, len(issues))
	var identity []byte
	for _, issue := range issues {
		identity = identity[:0]
		for _, part := range issue.identity() {
			identity = append(binary.AppendUvarint(identity, uint64(len(part))), part...)
		}
		sum := sha256.Sum256(identity)
		earlier := seen[sum]
		seen[sum]++
		if earlier > 0 {
			sum = sha256.Sum256(binary.AppendUvarint(identity, earlier))
		}
		issue.Fingerprint = hex.EncodeToString(sum[:FingerprintBytes])
	}
}

func (i *Issue) identity() []string {
	block := ""
	if len(i.Addresses) > 0 {
		block = addr.WithoutKey(i.Addresses[0])
	}
	parts := []string{i.Node, i.Rule, i.Module, i.Range.Filename, block, i.Message, i.Root, i.Environment}
	// The root at the top of a repository is the same module as when it is checked alone.
	if i.Environment == "" && (i.Root == "" || i.Root == ".") {
		return parts[:len(parts)-2]
	}
	return parts
}
