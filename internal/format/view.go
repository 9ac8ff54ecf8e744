package format

import (
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// view is a report with what the formats look up in it.
type view struct {
	*report.Report
	Options
	rules map[string]report.Rule
	lines map[fileInScope][]sourceLine
	// anchors holds, for each check, where code hosts are shown the issues that have no place in the repository.
	anchors map[report.Scope]string
}

type fileInScope struct {
	scope report.Scope
	name  string
}

func newView(r *report.Report, options Options) *view {
	v := &view{
		Report: r, Options: options, rules: make(map[string]report.Rule, len(r.Rules)),
		lines: map[fileInScope][]sourceLine{}, anchors: map[report.Scope]string{},
	}
	for _, rule := range slices.Backward(r.Rules) {
		v.rules[rule.Name] = rule
	}
	return v
}

// place is a range with the check and the file that it belongs to.
type place struct {
	report.Range
	scope report.Scope
	file  report.File
}

func (v *view) place(scope report.Scope, at report.Range) place {
	return place{at, scope, v.FilesOf(scope)[at.Filename]}
}

// shown is the range as a reader sees it. Every root has a main.tf, so among roots a file goes by its path in the repository.
func (p place) shown() report.Range {
	if p.scope.Root != "" && p.file.Path != "" {
		p.Filename = p.file.Path
	}
	return p.Range
}

func (p place) String() string { return p.shown().String() }

// inRepository reports whether a code host has the file.
func inRepository(file report.File) bool { return file.Path != "" }

// hosted returns the range as a code host takes it, or the zero Range if the repository has no such file.
func (p place) hosted() report.Range {
	if !inRepository(p.file) {
		return report.Range{}
	}
	p.Filename, p.Start.Line, p.Start.Column = p.file.Path, max(p.Start.Line, 1), max(p.Start.Column, 1)
	if p.End.Column < 1 || isBefore(p.End, p.Start) {
		p.End = p.Start
	}
	return p.Range
}

func isBefore(a, b report.Pos) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Column < b.Column
}

// origin is a report.Origin with its file.
type origin struct {
	place
	description string
	// narrowed is true if the place is the one line of a block that the issue's message repeats.
	narrowed bool
}

func (o origin) sentence() string { return o.description + enclosed(" at ", o.String(), "") }

// origins starts with the line that supplies the value, and puts the reader's own files before those of others.
func (v *view) origins(issue *report.Issue) []origin {
	origins := make([]origin, 0, len(issue.Origins))
	for _, each := range slices.Backward(issue.Origins) {
		at := v.narrow(v.place(issue.Scope(), each.Range), issue.Message)
		origins = append(origins, origin{at, each.Description, at.Range != each.Range})
	}
	slices.SortStableFunc(origins, func(a, b origin) int { return trueFirst(inRepository(a.file), inRepository(b.file)) })
	return origins
}

// lineToChange returns the reader's own line behind an issue in someone else's module, if there is one.
func (v *view) lineToChange(issue *report.Issue) (own origin, found bool) {
	if len(issue.Origins) == 0 || inRepository(v.place(issue.Scope(), issue.Range).file) {
		return origin{}, false
	}
	if own = v.origins(issue)[0]; !inRepository(own.file) {
		return origin{}, false
	}
	return own, true
}

// annotated returns where a code host is to show an issue. Hosts drop an issue in a file that they do not have, so that one
// goes on the line to change, or else at the top of the root module, and its message must then give the true place.
func (v *view) annotated(issue *report.Issue) (at report.Range, moved bool) {
	scope := issue.Scope()
	if at = v.place(scope, issue.Range).hosted(); at.Filename != "" {
		return at, false
	}
	if own, found := v.lineToChange(issue); found {
		return own.hosted(), true
	}
	if _, known := v.anchors[scope]; !known {
		v.anchors[scope] = anchorAmong(v.FilesOf(scope))
	}
	return v.place(scope, report.Range{Filename: v.anchors[scope]}).hosted(), true
}

func anchorAmong(files map[string]report.File) string {
	var own []string
	for name, file := range files {
		if inRepository(file) && !strings.Contains(name, "/") {
			own = append(own, name)
		}
	}
	return report.MainFile(own)
}
