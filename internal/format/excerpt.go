package format

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/secret"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// Bounds on an excerpt. A line longer than wholeLineBytes is cut down to the range and what is near it.
const (
	excerptLines   = 4
	wholeLineBytes = 160
	markedBytes    = 80
	contextBytes   = 30
	// columnScanBytes bounds the search for a column, which a one-line file would repeat for every issue.
	columnScanBytes = 4096
)

// excerpt is the source at a range, ready to print.
type excerpt []excerptLine

// excerptLine has the Number 0 if it stands for lines that are left out.
type excerptLine struct {
	Number                int
	Before, Marked, After string
}

// snippet is a place with the source there.
type snippet struct {
	Place  string
	Source excerpt
}

func omittedLines() excerptLine { return excerptLine{Before: ellipsis} }

func (l excerptLine) text() string { return l.Before + l.Marked + l.After }

type sourceLine struct {
	offset int
	text   string
	// screened is true once the secrets that are written in the line have been starred.
	screened bool
}

// linesOf splits each file into lines once.
func (v *view) linesOf(at place) []sourceLine {
	key := fileInScope{at.scope, at.Filename}
	lines, split := v.lines[key]
	if split {
		return lines
	}
	content := string(at.file.Content)
	text := strings.TrimPrefix(content, hostfs.ByteOrderMark)
	offset := len(content) - len(text)
	for line := range strings.Lines(text) {
		lines = append(lines, sourceLine{offset: offset, text: strings.TrimRight(line, "\r\n")})
		offset += len(line)
	}
	v.lines[key] = lines
	return lines
}

// quote returns no lines for a range outside its file, which a policy may make up, or for one that stands for the whole module.
// If the range is the header of a block, it adds the lines of the block that bear on the topic.
func (v *view) quote(at place, topic string) excerpt {
	lines, start, end := v.linesOf(at), at.Start, at.End
	if isBefore(end, start) {
		end = start
	}
	if start.Line < 1 || start.Line > len(lines) || end.Line == 1 && end.Column <= 1 {
		return nil
	}
	last := min(end.Line, len(lines))
	if last == end.Line && last > start.Line && end.Column <= 1 {
		last--
	}
	var quoted excerpt
	for number := start.Line; number <= min(last, start.Line+excerptLines-1); number++ {
		screen(at.Filename, lines, number-1)
		line := lines[number-1]
		from, to := 0, len(line.text)
		if number == start.Line {
			from = line.indexOf(start)
		} else {
			from = to - len(strings.TrimLeft(line.text, " \t"))
		}
		if number == end.Line {
			to = max(from, line.indexOf(end))
		}
		quoted = append(quoted, line.cut(number, from, to))
	}
	if last-start.Line >= excerptLines {
		// A long value, such as a policy document, starts with lines that say little.
		if rest := quoteMatches(at.Filename, lines, numbersFrom(start.Line+1, last), topic); len(rest) > 0 {
			return append(quoted[:1], rest...)
		}
		return append(quoted, omittedLines())
	}
	if topic != "" && last == start.Line && isHeader(quoted[0]) {
		quoted = append(quoted, quoteBody(at.Filename, lines, start.Line, topic)...)
	}
	return quoted
}

// screen stars the literal secrets of the block around a line. Lexing whole files would slow every report.
func screen(filename string, lines []sourceLine, at int) {
	if lines[at].screened {
		return
	}
	from, to := at, at+1
	for from > 0 && !secret.OpensBlock(lines[from].text) {
		from--
	}
	for to < len(lines) && !secret.OpensBlock(lines[to].text) {
		to++
	}
	var block strings.Builder
	for _, line := range lines[from:to] {
		block.WriteString(line.text + "\n")
	}
	for text := range strings.Lines(secret.HideLiterals(filename, block.String())) {
		lines[from].text, lines[from].screened = strings.TrimSuffix(text, "\n"), true
		from++
	}
}

// indexOf trusts a position's byte offset where it lies in the line, and counts columns otherwise.
func (l sourceLine) indexOf(position report.Pos) int {
	if at := position.Byte - l.offset; at > 0 && at <= len(l.text) {
		return runeStart(l.text, at)
	}
	column := 1
	for at, r := range l.text {
		if at > columnScanBytes {
			return runeStart(l.text, min(position.Column-1, len(l.text)))
		}
		if !unicode.In(r, unicode.Mn, unicode.Me) {
			if column >= position.Column {
				return at
			}
			column++
		}
	}
	return len(l.text)
}

func (l sourceLine) cut(number, from, to int) excerptLine {
	before, marked, after := l.text[:from], l.text[from:to], l.text[to:]
	if len(l.text) > wholeLineBytes {
		if len(before) > contextBytes {
			before = ellipsis + before[runeStart(before, len(before)-contextBytes):]
		}
		if len(marked) > markedBytes {
			after = ""
		}
		marked, after = shorten(marked, markedBytes), shorten(after, contextBytes)
	}
	return excerptLine{number, Printable(expandTabs(before)), Printable(expandTabs(marked)), Printable(expandTabs(after))}
}

// underline returns the indentation and the carets that go below the line.
func (l excerptLine) underline() (indent, carets string) {
	return strings.Repeat(" ", displayWidth(l.Before)), strings.Repeat("^", max(1, displayWidth(l.Marked)))
}

// displayWidth counts the cells that a terminal gives to printable text.
func displayWidth(text string) int {
	cells := 0
	for _, r := range text {
		cells += runeWidth(r)
	}
	return cells
}

func runeWidth(r rune) int {
	if r <= unicode.MaxLatin1 {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}
