package format

import (
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// headline is the verdict in a word.
func (v *view) headline() string { return headlineOf(v.Status) }

func headlineOf(status report.Status) string {
	switch status {
	case report.StatusPassed:
		return "Passed"
	case report.StatusFailed:
		return "Failed"
	default:
		return "Incomplete"
	}
}

func (v *view) totalIssues() int { return v.Summary.Errors + v.Summary.Warnings + v.Summary.Notices }

// manyWaived is true where a list of the waived issues would push each new one out of sight.
func (v *view) manyWaived() bool { return len(v.Waived) > 2*screenful }

// setToFail marks a total of the tally that fails the check only because the settings say so.
func setToFail(blocking, all int) string {
	switch blocking {
	case 0:
		return ""
	case all:
		return " (set to fail the check)"
	default:
		return " (" + number(blocking) + " set to fail the check)"
	}
}

func (v *view) issuesSetToFail(severity report.Severity) string {
	blocking, all := 0, 0
	for i := range v.Issues {
		if v.Issues[i].Severity == severity {
			if all++; v.Issues[i].Blocking {
				blocking++
			}
		}
	}
	return setToFail(blocking, all)
}

// tally gives the exact totals that follow the headline.
func (v *view) tally() string {
	var parts []string
	add := func(n int, noun, remark string) {
		if n > 0 {
			parts = append(parts, counted(n, noun)+remark)
		}
	}
	var tolerated string
	if v.Status == report.StatusPassed {
		tolerated = " (set not to fail the check)"
	}
	add(v.Summary.Errors, "error", tolerated)
	add(v.Summary.Warnings, "warning", v.issuesSetToFail(report.SeverityWarning))
	add(v.Summary.Notices, "notice", v.issuesSetToFail(report.SeverityNotice))
	if v.totalIssues() == 0 && v.Status != report.StatusError {
		parts = append(parts, "no issues")
	}
	if v.Summary.Waived > 0 {
		parts = append(parts, number(v.Summary.Waived)+" waived")
	}
	add(v.Summary.Unknowns, "unknown", setToFail(blockingUnknowns(v.Report), len(v.Unknowns)))
	found := strings.Join(parts, ", ")
	if v.Summary.Diagnostics > 0 {
		return counted(v.Summary.Diagnostics, "error") + " kept the check from finishing" + enclosed("; it found ", found, "")
	}
	return found
}

func (v *view) sources() []report.Source {
	if len(v.Sources) == 0 {
		return []report.Source{v.Source}
	}
	return v.Sources
}

func sourceSentence(source report.Source) string {
	folder := source.SourcePath
	if folder == "." {
		folder = ""
	}
	return enclosed("", source.Node, ": ") + source.Location + enclosed(" (", folder, ")")
}

func (v *view) plans() []string {
	return distinct(v.sources(), func(source report.Source) []string { return []string{source.Plan} })
}

// coverage says what was checked and with what, in a sentence for each line.
func (v *view) coverage() (lines []string) {
	add := func(line string) {
		if line != "" {
			lines = append(lines, line)
		}
	}
	add(enclosed("Settings: ", v.Settings, ""))
	add(enclosed("Plan: ", someOf(v.plans(), 0), ""))
	policies := make([]string, len(v.Policies))
	for i, location := range v.Policies {
		policies[i] = location + enclosed(" (revision ", v.Revisions[location], ")")
	}
	if v.Summary.Modules == 0 {
		add(enclosed("Policies: ", strings.Join(policies, ", "), ""))
		return lines
	}
	scopes := make([]report.Scope, len(v.Sources))
	for i := range v.Sources {
		scopes[i] = v.Sources[i].Scope()
	}
	spread := spreadOf(scopes)
	if spread != "" && !slices.ContainsFunc(scopes, func(s report.Scope) bool { return s.Root != scopes[0].Root }) {
		spread = "1 root and " + spread
	}
	add("Checked " + counted(v.Summary.Resources, "resource") + " in " + counted(v.Summary.Modules, "module") +
		enclosed(" of ", spread, "") + " against " + counted(v.Summary.Rules, "rule") +
		enclosed(" from ", strings.Join(policies, ", "), ""))
	return lines
}

// closingLines is how a log of the check ends.
func (v *view) closingLines() (text string) {
	for _, line := range v.coverage() {
		text += Printable(line) + "\n"
	}
	return text + v.headline() + enclosed(": ", v.tally(), "") + "\n"
}
