package format

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

type githubWriter struct {
	out            *bytes.Buffer
	data, property *strings.Replacer
}

// writeGitHub writes workflow commands, the worst first, since GitHub shows only a step's first few annotations.
func writeGitHub(out *bytes.Buffer, v *view) error {
	r := Capped(v.Report, v.Limits)
	g := githubWriter{
		out:      out,
		data:     strings.NewReplacer("%", "%25", "\n", "%0A"),
		property: strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C"),
	}
	for _, each := range v.remarks(r.Diagnostics) {
		g.annotate(report.SeverityError, "The check could not finish", each.at.hosted(), Printable(each.line()))
	}
	for _, issue := range report.PointersTo(r.Issues) {
		at, moved := v.annotated(issue)
		g.annotate(issue.Severity, issue.Rule, at, v.explanation(issue, moved, v.rules[issue.Rule]))
	}
	for _, unknown := range report.PointersTo(r.Unknowns) {
		if unknown.Blocking {
			g.annotate(report.SeverityError, "Unknown", v.place(unknown.Scope(), unknown.Range).hosted(), v.unknownLine(unknown))
		}
	}
	for _, each := range v.remarks(r.Notes) {
		g.annotate(report.SeverityNotice, "Note", each.at.hosted(), Printable(each.line()))
	}
	for _, issue := range report.PointersTo(r.Waived) {
		put(out, "Waived: ", issueLine(v.place(issue.Scope(), issue.Range), issue), ": ", Printable(justification(issue)), "\n")
	}
	for _, same := range first(byCause(report.PointersTo(v.Unknowns)), shownCauses) {
		if !anyBlocks(same) {
			put(out, "Unknown: ", Printable(v.causeSentence(same)), "\n")
		}
	}
	put(out, enclosed("", leftOut(v.totalIssues(), len(r.Issues), "issue"), "\n"), v.closingLines())
	return nil
}

// annotate takes a message that is already printable, but for its line breaks.
func (g githubWriter) annotate(severity report.Severity, title string, at report.Range, message string) {
	put(g.out, "::", severityName(severity), " ")
	if at.Filename != "" {
		fmt.Fprintf(g.out, "file=%s,line=%d,endLine=%d,", g.property.Replace(Printable(at.Filename)), at.Start.Line, at.End.Line)
		if at.Start.Line == at.End.Line { // GitHub takes columns only within one line.
			fmt.Fprintf(g.out, "col=%d,endColumn=%d,", at.Start.Column, at.End.Column)
		}
	}
	put(g.out, "title=", g.property.Replace(Printable(title)), "::", g.data.Replace(message), "\n")
}
