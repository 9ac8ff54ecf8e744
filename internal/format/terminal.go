package format

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// style holds the parameters of a terminal's "select graphic rendition" sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	blue   style = "1;34"
	cyan   style = "1;36"
)

func severityStyle(s report.Severity) style { return [...]style{red, yellow, cyan}[s.Rank()] }

// terminal draws frames: a heading, the source that it is about, and details below.
type terminal struct {
	out          *bytes.Buffer
	colour       bool
	messageBytes int
	// margin is as wide as the line numbers of the last frame.
	margin string
}

func (t *terminal) paint(s style, text string) string {
	if !t.colour || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (t *terminal) frame(label string, s style, message string, snippets ...snippet) {
	width := 2
	for _, each := range snippets {
		for _, line := range each.Source {
			width = max(width, len(strconv.Itoa(line.Number)))
		}
	}
	t.margin = strings.Repeat(" ", width)
	put(t.out, t.paint(s, label), t.paint(bold, ":"), " ")
	t.lines(bold, message)
	arrow := "-->"
	for _, each := range snippets {
		if each.Place != "" {
			put(t.out, t.margin, t.paint(blue, arrow), " ", Printable(shorten(each.Place, t.messageBytes)), "\n")
			t.source(s, each.Source)
			arrow = ":::"
		}
	}
}

func (t *terminal) source(s style, lines excerpt) {
	for i, line := range lines {
		gutter := t.margin + " |"
		if line.Number > 0 {
			gutter = fmt.Sprintf("%*d |", len(t.margin), line.Number)
		}
		put(t.out, t.paint(blue, gutter), enclosed(" ", line.text(), ""), "\n")
		if i == 0 { // Carets under every line would drown the source.
			indent, carets := line.underline()
			put(t.out, t.margin, " ", t.paint(blue, "|"), " ", indent, t.paint(s, carets), "\n")
		}
	}
}

// lines starts each further line of a message with a bar, so that none can pose as a verdict or a CI command.
func (t *terminal) lines(s style, message string) {
	for i, line := range printableLines(shorten(message, t.messageBytes)) {
		if i > 0 {
			put(t.out, t.margin, " ", t.paint(blue, "|"), "   ")
		}
		put(t.out, t.paint(s, line), "\n")
	}
}

func (t *terminal) detail(name, text string) {
	if text != "" {
		put(t.out, t.margin, " ", t.paint(blue, "="), " ", t.paint(bold, name+":"), " ")
		t.lines(plain, text)
	}
}
