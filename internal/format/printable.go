package format

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "…"

// Printable returns text as one line that cannot steer a terminal or reorder what is around it:
// control characters, direction marks and invalid bytes are spelt out, as in \n, \x1b and \u202e.
func Printable(text string) string {
	text = withoutLogCommands(text, `\[`)
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if isUnsafe(r) {
			quoted := strconv.Quote(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// withoutLogCommands respells the bracket of what GitHub Actions and Azure Pipelines obey anywhere in a line of a log.
func withoutLogCommands(text, bracket string) string {
	if !strings.Contains(text, "##") {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "##[", "##"+bracket), "##vso[", "##vso"+bracket)
}

func isUnsafe(r rune) bool {
	switch r {
	case '\u2028', '\u2029', '\ufeff', utf8.RuneError, '\ufffe', '\uffff':
		return true
	default:
		return r < ' ' || r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}
}

// printableLines splits a message at its line breaks, for formats that can keep them safely.
func printableLines(text string) []string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = Printable(expandTabs(strings.TrimSuffix(line, "\r")))
	}
	return lines
}

// printableText is Printable, but keeps line breaks.
func printableText(text string) string { return strings.Join(printableLines(text), "\n") }

func expandTabs(text string) string { return strings.ReplaceAll(text, "\t", "    ") }

// shorten cuts text to about limit bytes, between characters.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:runeStart(text, limit)] + ellipsis
}

// runeStart returns the offset of the character that the byte at an offset belongs to.
func runeStart(text string, at int) int {
	for floor := max(0, at-utf8.UTFMax+1); at > floor && at < len(text) && !utf8.RuneStart(text[at]); {
		at--
	}
	return at
}
