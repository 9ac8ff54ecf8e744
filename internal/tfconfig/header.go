package tfconfig

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
)

// parseAfterHeader spares hcl the comments at the top of a file. A licence there is often a sixth of a repository's text,
// and hcl takes as long over a comment as over code.
func parseAfterHeader(src []byte, filename string, start hcl.Pos) (*hcl.File, hcl.Diagnostics) {
	code := src
	for rest, skipped := src, true; skipped; {
		// hcl drops a byte order mark from the start of whatever it is given, and only a file may start with one.
		if rest, skipped = afterComment(rest); skipped && !bytes.HasPrefix(rest, []byte(sourcefs.ByteOrderMark)) {
			code = rest
		}
	}
	start.Byte = len(src) - len(code)
	start.Line += bytes.Count(src[:start.Byte], []byte("\n"))
	return hclsyntax.ParseConfig(code, filename, start)
}

// afterComment cuts off the first line if it is empty or a comment, with all the lines of a /* comment */.
func afterComment(src []byte) (rest []byte, found bool) {
	if inside, opens := bytes.CutPrefix(src, []byte("/*")); opens {
		_, src, _ = bytes.Cut(inside, []byte("*/"))
	}
	line, rest, found := bytes.Cut(src, []byte("\n"))
	return rest, found && (len(line) == 0 || string(line) == "\r" || line[0] == '#' || bytes.HasPrefix(line, []byte("//")))
}
