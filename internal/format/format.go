// Package format writes results for people and for the tools that they use.
package format

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// Options adjusts how a report is written.
type Options struct {
	// Colour adds terminal colours to the text format.
	Colour bool
	// Limits caps the text and github formats.
	Limits limits.Set
	// Version is that of the program, for the formats that name it.
	Version string
}

type format struct {
	name     string
	suffixes []string
	write    func(*bytes.Buffer, *view) error
}

func formats() []format {
	return []format{
		{"text", []string{".txt", ".log"}, writeText},
		{"json", []string{".json"}, writeJSON},
		{"sarif", []string{".sarif", ".sarif.json"}, writeSARIF},
		{"junit", []string{".xml"}, writeJUnit},
		{"github", nil, writeGitHub},
		{"markdown", []string{".md", ".markdown"}, writeMarkdown},
		{"html", []string{".html", ".htm"}, writeHTML},
		{"waivers", nil, writeWaivers},
	}
}

// Names lists the formats that Write takes.
func Names() []string {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// ForFile returns the format that a file's extension stands for.
func ForFile(name string) (string, bool) {
	name = strings.ToLower(name)
	for _, f := range slices.Backward(formats()) { // .sarif.json is tried before .json.
		if slices.ContainsFunc(f.suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }) {
			return f.name, true
		}
	}
	return "", false
}

// Write writes a judged and masked report in one of the formats.
func Write(w io.Writer, name string, r *report.Report, options Options) error {
	chosen := slices.Index(Names(), name)
	if chosen < 0 {
		return suggest.Choice("format", name, Names())
	}
	var out bytes.Buffer
	err := formats()[chosen].write(&out, newView(r, options))
	if err == nil {
		_, err = out.WriteTo(w)
	}
	if err != nil {
		return fmt.Errorf("writing the %s report: %w", name, err)
	}
	return nil
}

// put appends pieces of text, for formats whose output is too large to build with fmt.
func put(out *bytes.Buffer, pieces ...string) {
	for _, piece := range pieces {
		out.WriteString(piece)
	}
}
