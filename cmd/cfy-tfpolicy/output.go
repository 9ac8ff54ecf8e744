package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/format"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

const (
	textFormat    = "text"
	jsonFormat    = "json"
	waiversFormat = "waivers"
)

// reportFlags say where a report goes, and in what format.
type reportFlags struct {
	format string
	files  []string
}

func (f *reportFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.format, "format", "f", "", "write the report as `FORMAT`: "+strings.Join(format.Names(), ", "))
	cmd.Flags().StringArrayVarP(&f.files, "output", "o", nil,
		"write the report to `FILE`, as its extension says or else in --format")
	complete(cmd, "format", format.Names())
}

func (f *reportFlags) formatOf(file string) (string, error) {
	byExtension, known := format.ForFile(file)
	switch {
	case f.format == "" && !known:
		return "", fmt.Errorf("the extension of %s names no format; give --format", file)
	// .json, .xml and .txt suit several formats, so there --format decides.
	case f.format == "" || slices.Contains([]string{"sarif", "html", "markdown"}, byExtension):
		return byExtension, nil
	default:
		return f.format, nil
	}
}

// validate is called before the check, so that a wrong flag does not cost its wait.
func (f *reportFlags) validate(*cobra.Command, []string) error {
	if f.format != "" {
		if err := suggest.OneOf("format", f.format, format.Names()...); err != nil {
			return err
		}
	}
	for _, file := range f.files {
		if _, err := f.formatOf(file); err != nil {
			return err
		}
		if _, err := os.Stat(filepath.Dir(file)); err != nil {
			return fmt.Errorf("cannot write the report to %s: %w", file, err)
		}
	}
	return nil
}

func (a *app) writeReport(f *reportFlags, r *report.Report, bounds limits.Set) error {
	a.exitCode = exitCodeOf(r)
	options, shown := format.Options{Limits: bounds, Version: version}, cmp.Or(f.format, textFormat)
	var failures []error
	var waiverFiles []string
	for _, file := range f.files {
		var content bytes.Buffer
		name, err := f.formatOf(file)
		if err == nil {
			err = format.Write(&content, name, r, options)
		}
		if err == nil {
			err = os.WriteFile(file, content.Bytes(), 0o666)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("cannot write the report to %s: %w", file, err))
		} else if name == waiversFormat {
			waiverFiles = append(waiverFiles, file)
		}
		if name == shown {
			shown = textFormat
		}
	}
	// Waivers are sent to a file, where nobody would see that they are incomplete.
	if shown == waiversFormat || len(waiverFiles) > 0 {
		failures = append(failures, a.writeDiagnostics(r))
	}
	if len(waiverFiles) > 0 { // The file holds every issue, so the text would only bury what to do next.
		_, err := fmt.Fprintf(a.stdout, "Wrote %s to %s. They count once --waivers or the setting `waivers` names the file.\n",
			format.WaiversWritten(r), format.Printable(strings.Join(waiverFiles, ", ")))
		return errors.Join(append(failures, err)...)
	}
	options.Colour = a.colour()
	return errors.Join(append(failures, format.Write(a.stdout, shown, r, options))...)
}

// addPlainFormat is for the commands whose output is not a report.
func addPlainFormat(cmd *cobra.Command) *string {
	choices := []string{textFormat, jsonFormat}
	chosen := cmd.Flags().StringP("format", "f", textFormat, "write `FORMAT`: text or json")
	complete(cmd, "format", choices)
	cmd.PreRunE = func(*cobra.Command, []string) error { return suggest.OneOf("format", *chosen, choices...) }
	return chosen
}

// writeDiagnostics tells, on standard error, why a command could not be completed.
func (a *app) writeDiagnostics(r *report.Report) error {
	for _, diagnostic := range r.Diagnostics {
		a.exitCode = exitIncomplete
		fmt.Fprintln(a.stderr, "error: "+format.DiagnosticLine(diagnostic))
	}
	return nil
}

func (a *app) writeJSON(value any) error {
	var compact, indented bytes.Buffer
	if err := format.EncodeJSON(&compact, value); err != nil {
		return err
	}
	if err := json.Indent(&indented, compact.Bytes(), "", "  "); err != nil {
		return err
	}
	_, err := indented.WriteTo(a.stdout)
	return err
}

func (a *app) colour() bool {
	file, isFile := a.stdout.(*os.File)
	return isFile && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd()))
}

// writeNotes is for the commands whose output is not a report.
func (a *app) writeNotes(r *report.Report) {
	for _, note := range r.Notes {
		fmt.Fprintln(a.stderr, "note: "+format.DiagnosticLine(note))
	}
}
