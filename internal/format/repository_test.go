package format

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/waiver"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

const (
	callerFile    = "module \"db\" {\n  source  = \"acme/db/aws\"\n  exposed = true\n}\n"
	installedFile = "variable \"exposed\" {}\nresource \"aws_db_instance\" \"this\" { publicly_accessible = var.exposed }\n"
	installedName = ".terraform/modules/db/main.tf"
)

// stack returns the check of a root that calls a module of the repository and an installed one.
func stack(root, environment string, gate report.Gate) *report.Report {
	const shared = "../../modules/web/main.tf"
	r := &report.Report{
		Source:  report.Source{Location: root, Root: root, Environment: environment, Plan: "plan.json"},
		Summary: report.Summary{Modules: 3, Resources: 3}, Rules: unjudged().Rules,
		Settings: ".cfy-tfpolicy.yaml", Policies: []string{"bundle.tar.gz"}, Revisions: map[string]string{"bundle.tar.gz": "v7"},
		Files: map[string]report.File{
			"main.tf":     {Content: []byte(callerFile), Path: root + "/main.tf"},
			installedName: {Content: []byte(installedFile)},
			shared:        {Content: []byte(mainFile), Path: "modules/web/main.tf"},
		},
		Unknowns: []report.Unknown{{
			Kind: report.UnknownValue, Attribute: "ami", Range: rangeOf(shared, mainFile, "var.ami"), Rules: []string{"deny_open_ssh"},
		}},
		Notes: []report.Diagnostic{{Message: "a parameter is missing", Detail: "Give it with --parameters."}},
	}
	for i := range 2 {
		r.Issues = append(r.Issues, report.Issue{
			Rule: "deny_open_ssh", Message: "SSH is open to `0.0.0.0/0`", Module: "module.web", Range: rangeOf(shared, mainFile, "ingress"),
			Addresses: []string{fmt.Sprintf("module.web.aws_security_group.web[%d]", i)},
		})
	}
	if root == "stacks/s0" {
		r.Issues = append(r.Issues, report.Issue{
			Rule: "warn_size", Severity: report.SeverityWarning, Message: "The database is public", Module: "module.db",
			Range: rangeOf(installedName, installedFile, "var.exposed"), Addresses: []string{"module.db.aws_db_instance.this"},
			Origins: []report.Origin{
				{Description: "variable `exposed`", Range: rangeOf(installedName, installedFile, `variable "exposed"`)},
				{Description: "argument `exposed`", Range: rangeOf("main.tf", callerFile, "true")},
			},
		})
	}
	return concluded(r, gate)
}

func repository(roots int, gate report.Gate) *report.Report {
	var reports []*report.Report
	for i := range roots {
		reports = append(reports, stack(fmt.Sprint("stacks/s", i), "staging", gate), stack(fmt.Sprint("stacks/s", i), "production", gate))
	}
	return report.Merge(reports...)
}

func TestOneLineInManyRootsIsOneEntry(t *testing.T) {
	r := repository(47, report.Gate{})
	for _, format := range []string{"text", "markdown", "html"} {
		text, _, _ := strings.Cut(written(t, format, r), "Issues that fail the check:")
		same(t, format, strings.Count(text, "SSH is open"), 1)
		same(t, format, strings.Count(text, "a parameter is missing"), 1)
		holds(t, text, "188 instances in 47 roots and 2 environments", "modules/web/main.tf:3:3", "from_port   = 22")
		lacks(t, text, "../")
		if own, other := strings.Index(text, "stacks/s0/main.tf:3:13"), strings.Index(text, installedName); own < 0 || other < own {
			t.Errorf("%s does not start with the reader's own line", format)
		}
	}
	holds(t, written(t, "markdown", r), "SSH is open to `0.0.0.0/0`", "Limit `cidr_blocks` to")
	holds(t, written(t, "html", r), "SSH is open to <code>0.0.0.0/0</code>", "Limit <code>cidr_blocks</code> to")
}

func TestEveryFormatTellsWhatWasCheckedAndWhy(t *testing.T) {
	r := repository(2, report.Gate{})
	for _, format := range slices.DeleteFunc(Names(), func(name string) bool { return name == "waivers" }) {
		holds(t, strings.ToLower(written(t, format, r)), "stacks/s1", "production", "argument ", "give it with --parameters.",
			"fsbp:ec2.13", ".cfy-tfpolicy.yaml", "plan.json", "v7")
		if format != "json" {
			holds(t, strings.ToLower(strings.ReplaceAll(written(t, format, r), `\_`, "_")), "needed by deny_open_ssh")
		}
	}
}

func TestCodeHostsAreGivenOnlyFilesOfTheRepository(t *testing.T) {
	r := repository(1, report.Gate{})
	holds(t, written(t, "github", r), "::warning file=stacks/s0/main.tf,line=3,", "::error file=modules/web/main.tf,line=3,")
	for _, prefix := range [][2]string{{"github", "file="}, {"sarif", `"uri":"`}, {"junit", `file="`}} {
		lacks(t, written(t, prefix[0], r), prefix[1]+"stacks/s0/.terraform")
	}
	for i := range r.Issues {
		r.Issues[i].Origins = nil
	}
	holds(t, written(t, "github", r), "::warning file=stacks/s0/main.tf,line=1,")
}

func TestTheLinesOfALongBlockThatMatter(t *testing.T) {
	content := "resource \"x\" \"y\" {\n" + strings.Repeat("  name = \"a\"\n", 9) +
		"  # why\n  ssl_mode = var.mode\n  password = \"hunter\"\n  other = 1\n  actions = [\"iam:*\"]\n}\nlocals {\n  ssl_mode = 1\n}\n"
	r := concluded(&report.Report{
		Issues: []report.Issue{{Rule: "r", Message: "a name may do iam:* with its `password`", Range: rangeOf("main.tf", content, `resource "x" "y"`)}},
		Rules:  []report.Rule{{Name: "r", Remedy: "Set ssl_mode."}}, Files: map[string]report.File{"main.tf": {Content: []byte(content)}},
	}, report.Gate{})
	holds(t, written(t, "text", r), `
   | ^^^^^^^^^^^^^^^^
   | …
12 |   ssl_mode = var.mode
13 |   password = "******"
   | …
15 |   actions = ["iam:*"]
   | …
   = remedy`)
}

func TestTheLinesOfALongValueThatMatter(t *testing.T) {
	value := "jsonencode({\n" + strings.Repeat("  Sid = \"x\"\n", 5) + "  Action = \"iam:*\"\n})"
	r := concluded(&report.Report{
		Issues: []report.Issue{{Rule: "r", Message: "iam:* is allowed", Range: rangeOf("main.tf", "a = "+value, value)}},
		Files:  map[string]report.File{"main.tf": {Content: []byte("a = " + value)}},
	}, report.Gate{})
	holds(t, written(t, "text", r), "^\n   | …\n 7 |   Action = \"iam:*\"\n   | …\n")
}

func TestAnOriginInAPolicyDocumentIsTheLineThatTheMessageRepeats(t *testing.T) {
	const content = "data \"x\" \"y\" {\n  resources = [\"*\"]\n  actions = [\n    \"s3:*\", \"iam:*\",\n  ]\n}\n"
	for message, want := range map[string]string{"iam:* is allowed": "main.tf:4:14", "* is allowed": "main.tf:1:1"} {
		origin := report.Origin{Description: "data.x.y", Range: rangeOf("main.tf", content, `data "x" "y"`)}
		r := concluded(&report.Report{
			Issues: []report.Issue{{Rule: "r", Message: message, Origins: []report.Origin{origin}}},
			Files:  map[string]report.File{"main.tf": {Content: []byte(content)}},
		}, report.Gate{})
		holds(t, written(t, "text", r), "from: data.x.y at "+want)
		for _, format := range []string{"text", "markdown", "html"} {
			same(t, format+" quotes the line", strings.Contains(written(t, format, r), "s3:*"), want != "main.tf:1:1")
		}
	}
}

func TestManyWaivedIssuesAreOnlyCounted(t *testing.T) {
	gate := report.Gate{Waivers: []report.Waiver{{Rule: "r", Reason: "known"}}}
	of := func(format string, n int) string {
		r := &report.Report{}
		for i := range n {
			r.Issues = append(r.Issues, report.Issue{Rule: "r", Message: fmt.Sprint("m", i), Range: atLine(2)})
		}
		return written(t, format, concluded(r, gate))
	}
	holds(t, of("text", 3), "waived[r]: known\n  - main.tf:2:1: m0, and 2 other messages\n")
	holds(t, of("text", 30), "waived: 30 issues; --format json lists all\n\nPassed")
	holds(t, of("markdown", 3), "known")
	holds(t, of("markdown", 30), "30 waived")
	lacks(t, of("markdown", 30), "known")
}

func TestALogEndsWithWhatFailsTheCheck(t *testing.T) {
	of := func(notes int, gate report.Gate) string {
		r := &report.Report{Issues: []report.Issue{{Rule: "r", Severity: report.SeverityWarning, Message: "new", Range: atLine(2)}}}
		for i := range notes {
			r.Notes = append(r.Notes, report.Diagnostic{Message: fmt.Sprint("n", i)})
		}
		return written(t, "text", concluded(r, gate))
	}
	strict := report.Gate{FailOn: report.SeverityWarning}
	holds(t, of(15, strict), "Issues that fail the check:\n  - warning[r] main.tf:2:1: new\n\nFailed: 1 warning (set to fail the check)\n")
	lacks(t, of(1, strict), "Issues that fail")
	lacks(t, of(15, report.Gate{}), "fail the check")
}

func TestARootIsNamedOnceForAllItsEnvironments(t *testing.T) {
	r := repository(1, report.Gate{})
	for _, format := range []string{"text", "markdown"} {
		holds(t, written(t, format, r), "stacks/s0 (production, staging)", "of 1 root and 2 environments")
	}
}

func TestManySkippedModulesShareALine(t *testing.T) {
	r := &report.Report{}
	for i := range 40 {
		r.Unknowns = append(r.Unknowns, report.Unknown{
			Kind: report.SkippedModule, Cause: "skipped", Range: atLine(i + 1), Addresses: []string{fmt.Sprint("module.m", i)},
		})
	}
	holds(t, written(t, "text", concluded(r, report.Gate{})), "skipped (module.m0, module.m1, module.m2 and 37 more)")
}

func TestSARIFKeepsToGitHubsLimitsWorstFirst(t *testing.T) {
	long, random := crowd(4500), rand.NewChaCha8([32]byte{})
	for i := range long.Issues {
		noise := make([]byte, 3000)
		_, _ = random.Read(noise)
		long.Issues[i].Message = base64.StdEncoding.EncodeToString(noise)
	}
	for _, r := range []*report.Report{crowd(sarifResults + 20), long} {
		r.Unknowns, r.Rules[0].Description, r.Source.Folder = nil, strings.Repeat("long ", 500), "envs/prod"
		text := written(t, "sarif", concluded(r, report.Gate{}))
		var log sarifLog
		same(t, "error", json.Unmarshal([]byte(text), &log), nil)
		run, rule := log.Runs[0], log.Runs[0].Tool.Driver.Rules[0]
		if len(run.Results) > sarifResults || gzipSize([]byte(text)) > sarifGzipBytes || len(rule.FullDescription.Text) > 1024 {
			t.Errorf("%d results take %d bytes", len(run.Results), len(text))
		}
		same(t, "the last error", run.Results[r.Summary.Errors-1].Level, "error")
		same(t, "for GitHub", []string{run.Automation.ID, rule.Properties.SecuritySeverity, run.Results[0].Fingerprints.Line},
			[]string{"cfy-tfpolicy/envs/prod/", "8.0", r.Issues[0].Fingerprint + ":1"})
		holds(t, text, "more issues not shown")
	}
}

func TestWrittenWaiversAcceptExactlyTheIssues(t *testing.T) {
	adopt := func(r *report.Report) report.Gate {
		waivers, err := waiver.Parse("w.yaml", []byte(written(t, "waivers", r)), limits.Set{})
		same(t, "error", err, nil)
		return report.Gate{Waivers: waivers}
	}
	holds(t, written(t, "waivers", repository(1, report.Gate{})), "# modules/web/main.tf:3:3: error: SSH is open")
	gate := adopt(repository(2, report.Gate{}))
	same(t, "issues", len(repository(2, gate).Issues), 0)
	same(t, "a new root", each(repository(3, gate).Issues, func(i report.Issue) string { return i.Root }), []string{"stacks/s2", "stacks/s2"})
	same(t, "nothing more to waive", len(adopt(repository(2, gate)).Waivers), 0)

	for _, odd := range []string{strings.ToValidUTF8(hostile, ""), "*", "no", "1e3", "a: b # c", "é\U0001F642"} {
		of := func(gate report.Gate, message string, keys ...string) *report.Report {
			r := &report.Report{Source: report.Source{Root: odd, Environment: odd}}
			for _, key := range keys {
				r.Issues = append(r.Issues, report.Issue{Rule: "r", Message: message, Addresses: []string{`a.b["` + key + `"]`}})
			}
			return concluded(r, gate, "hunter1", "hunter2")
		}
		gate := adopt(of(report.Gate{}, odd, odd, "hunter1"))
		same(t, odd, of(gate, odd, odd, "hunter1").Status, report.StatusPassed)
		same(t, "a new message", of(gate, "new", odd).Status, report.StatusFailed)
		same(t, "a new instance", of(gate, odd, odd, "new").Status, report.StatusFailed)
		same(t, "a new secret instance", of(gate, odd, "hunter1", "hunter2").Status, report.StatusFailed)
	}
}

func TestEveryVerdictIsRecognisedAndNothingElse(t *testing.T) {
	for _, format := range Names() {
		for _, r := range []*report.Report{sample(), concluded(&report.Report{}, report.Gate{}), saturated("x")} {
			same(t, format, HoldsVerdict([]byte(written(t, format, r))), format != "waivers")
		}
	}
	for _, other := range []string{"", "Passed the salt", `{"format_version":"1.2","planned_values":{}}`, `{"status": "draft"}`, "<p>Notes</p>"} {
		same(t, other, HoldsVerdict([]byte(other)), false)
	}
}

func TestAStoredReportOfFormat1OpensInEveryFormat(t *testing.T) {
	stored, err := os.ReadFile("testdata/released.json")
	same(t, "error", err, nil)
	var r report.Report
	same(t, "error", json.Unmarshal(stored, &r), nil)
	same(t, "written again", written(t, "json", &r), string(stored))
	for _, format := range Names() {
		holds(t, written(t, format, report.Merge(&r)), "is not an approved size")
	}
}
