package gate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/format"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// shownRules is how many rules a message names before it counts the rest.
const shownRules = 5

// log returns the lines that tell of this operation's verdicts.
func (g *gate) log(result *checked, stopping map[string]outcome) (lines []action) {
	for _, id := range sortedKeys(result.Outcomes) {
		o := result.Outcomes[id]
		v := o.Verdict
		if v == nil {
			continue
		}
		// The check after Terraform mostly repeats the one before it, whose issues are in the log already.
		earlier := g.earlier.Verdicts[id]
		if !g.follows(earlier) || earlier.Summary != v.Summary || earlier.Status != v.Status {
			lines = append(lines, v.lines()...)
		}
		if o.Deployed != nil && v.Kind != kindDeployed && o.Deployed.Status != report.StatusPassed {
			lines = append(lines, logLine(levelWarning, o.Deployed.headline()))
		}
		if _, stops := stopping[id]; !stops && (o.Excuse != "" || o.Blocks) {
			excuse := cmp.Or(o.Excuse, excuseDown)
			if o.Excuse == "" && g.Stage == stagePostconfigure && !o.Ahead {
				excuse = "Terraform has already run"
			}
			lines = append(lines, logLine(levelWarning, fmt.Sprintf("%s: going on, since %s", format.Printable(v.Source.Node), excuse)))
		}
	}
	notes := result.Weakened
	if g.Stage == stageCreate || g.Stage == stageRecheck {
		notes = g.wiringNotes()
	}
	for _, note := range notes {
		lines = append(lines, logLine(levelWarning, format.Printable(note)))
	}
	return lines
}

func (v *verdict) lines() (lines []action) {
	levels := map[report.Severity]string{report.SeverityWarning: levelWarning, report.SeverityNotice: levelInfo}
	for _, issue := range v.Issues {
		lines = append(lines, logLine(cmp.Or(levels[issue.Severity], levelError), format.IssueLine(issue)))
	}
	for _, diagnostic := range v.Diagnostics {
		lines = append(lines, logLine(levelError, format.DiagnosticLine(diagnostic)))
	}
	for _, note := range v.Notes {
		lines = append(lines, logLine(levelWarning, format.DiagnosticLine(note)))
	}
	return append(lines, logLine(levelInfo, v.headline()))
}

// headline gives a verdict in one line.
func (v *verdict) headline() string {
	about := map[kind]string{kindDeployed: "what is deployed", kindChange: "the change", kindTrial: "the trial"}[v.Kind]
	line := fmt.Sprintf("%s: status %s for %s (%s)", format.Printable(v.Source.Node), v.Status, cmp.Or(about, "the last check"), v.totals())
	if v.Source.Plan != "" {
		line += ", with " + v.Source.Plan
	}
	return line
}

func (v *verdict) totals() string {
	s := v.Summary
	return fmt.Sprintf("errors: %d, warnings: %d, notices: %d, waived: %d, unknowns: %d",
		s.Errors, s.Warnings, s.Notices, s.Waived, s.Unknowns)
}

// stopMessage says what has and has not happened, and why the operation stops.
func (g *gate) stopMessage(stopping map[string]outcome) string {
	var sentences []string
	ahead := false
	for _, id := range sortedKeys(stopping) {
		sentences, ahead = append(sentences, stopping[id].Verdict.reason()), stopping[id].Ahead
	}
	reasons := strings.Join(sentences, " ")
	switch {
	case g.Stage == stageUpdate || g.Stage == stageRestore:
		return fmt.Sprintf("The %s was stopped before it changed anything. %s", format.Printable(g.Workflow), reasons)
	case g.Stage == stageProposed:
		return "The workflow was stopped before it ran Terraform on that Module. " + reasons
	case g.Stage.followsTerraform() && !ahead:
		return "Terraform has already run, and nothing was undone. " + reasons
	default:
		return reasons
	}
}

// reason says in a sentence why a verdict is bad. Cloudify repeats an operation's error several times, so a denial
// names only the rules, and each issue stands in the log once.
func (v *verdict) reason() string {
	node := format.Printable(v.Source.Node)
	if len(v.Diagnostics) > 0 {
		first := v.Diagnostics[0]
		first.Node = ""
		cause := format.DiagnosticLine(first)
		if !strings.HasSuffix(cause, "?") {
			cause = strings.TrimSuffix(cause, ".") + "."
		}
		return fmt.Sprintf("The check of the module of %s could not be completed: %s", node, cause)
	}
	var rules []string
	for _, issue := range v.Issues {
		if issue.Blocking {
			rules = norepeat.Append(rules, format.Printable(issue.Rule))
		}
	}
	if len(rules) == 0 {
		return fmt.Sprintf("The policies deny the module of %s, because fail_on_unknown is set; see the runtime property unknowns.", node)
	}
	return fmt.Sprintf("The policies deny the module of %s (%s); the log and the runtime property issues say why.",
		node, diag.SomeOf(rules, shownRules))
}
