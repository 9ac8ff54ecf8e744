package tfconfig

import (
	"bytes"
	"maps"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// hcl gathers tokens in a slice that doubles up to 512 and then grows in small steps, so it copies those of a large file
// five times. A file with more than wholeTokens is therefore parsed in pieces of about pieceTokens.
const (
	wholeTokens = 1200
	pieceTokens = 470
)

// statement is a block, an attribute, a comment or a blank line at the top level of a file, with the end of its line.
type statement struct {
	start, end int
	// tokens is an estimate.
	tokens int
}

// parsePieces parses a native file a few statements at a time. It spares hcl the comments between the pieces, such as a
// licence, which take as long as code. It returns nil if the file has an error, since only a parse of the whole words that right.
func parsePieces(src []byte, filename string, statements []statement) *hcl.File {
	whole := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	at := hcl.InitialPos
	for _, piece := range pieces(src, statements) {
		at.Line, at.Byte = at.Line+bytes.Count(src[at.Byte:piece.start], []byte("\n")), piece.start
		file, diagnostics := hclsyntax.ParseConfig(src[piece.start:piece.end], filename, at)
		if len(diagnostics) > 0 {
			return nil
		}
		body := file.Body.(*hclsyntax.Body)
		names := len(whole.Attributes) + len(body.Attributes)
		if maps.Copy(whole.Attributes, body.Attributes); len(whole.Attributes) < names {
			return nil
		}
		whole.Blocks, whole.EndRange = append(whole.Blocks, body.Blocks...), body.EndRange
	}
	whole.SrcRange = hcl.Range{Filename: filename, Start: hcl.InitialPos, End: whole.EndRange.End}
	return &hcl.File{Body: whole, Bytes: src}
}

// pieces joins statements. The last piece ends where the file does.
func pieces(src []byte, statements []statement) (joined []statement) {
	total := 0
	for _, next := range statements {
		total += next.tokens
	}
	var open statement
	for i, next := range statements {
		text := src[next.start:next.end]
		if i < len(statements)-1 && isRemark(text) {
			continue
		}
		// hcl drops a byte order mark from the start of whatever it is given, so a piece starts with an ASCII character.
		mayStart := len(text) > 0 && text[0] < utf8.RuneSelf
		if mayStart && open.end == 0 {
			open.start = next.start
		} else if mayStart && total > wholeTokens && open.tokens+next.tokens > pieceTokens {
			joined, open = append(joined, open), statement{start: next.start}
		}
		open.end, open.tokens = next.end, open.tokens+next.tokens+1
	}
	return append(joined, open)
}

// isRemark reports whether a statement is a blank line or just a comment.
func isRemark(text []byte) bool {
	text = bytes.TrimLeft(text, " \t")
	if inside, opens := bytes.CutPrefix(text, []byte("/*")); opens {
		_, text, _ = bytes.Cut(inside, []byte("*/"))
	}
	return string(text) == "\n" || string(text) == "\r\n" || bytes.HasPrefix(text, []byte("#")) || bytes.HasPrefix(text, []byte("//"))
}
