package format

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/secret"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/waiver"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"

	"github.com/google/go-cmp/cmp"
)

const mainFile = `resource "aws_security_group" "web" {
  count = 12
  ingress {
    from_port   = 22
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_instance" "app" {
  ami           = var.ami
  instance_type = "m5.large"
}
`

const childFile = "resource \"aws_vpc\" \"main\" {\n\tcidr_block = var.cidr\n}\n"

func today() time.Time { return time.Date(2030, time.June, 15, 12, 0, 0, 0, time.UTC) }

// rangeOf returns the range of the first occurrence of a text in a file, with columns counted in runes.
func rangeOf(filename, content, text string) report.Range {
	position := func(offset int) report.Pos {
		before := strings.TrimPrefix(content[:offset], hostfs.ByteOrderMark)
		lastLine := before[strings.LastIndex(before, "\n")+1:]
		return report.Pos{Line: strings.Count(before, "\n") + 1, Column: len([]rune(lastLine)) + 1, Byte: offset}
	}
	start := strings.Index(content, text)
	return report.Range{Filename: filename, Start: position(start), End: position(start + len(text))}
}

func atLine(line int) report.Range {
	return report.Range{Filename: "main.tf", Start: report.Pos{Line: line, Column: 1}, End: report.Pos{Line: line, Column: 2}}
}

// unjudged returns a report with some of everything.
func unjudged() *report.Report {
	ssh := report.Issue{
		Rule: "deny_open_ssh", Severity: report.SeverityError, Message: "SSH is open to the internet",
		Range: rangeOf("main.tf", mainFile, `["0.0.0.0/0"]`),
	}
	r := &report.Report{
		Summary:  report.Summary{Modules: 3, Resources: 15},
		Policies: []string{"builtin:baseline", "policies"},
		Source:   report.Source{Location: "https://example.com/infra.zip", SourcePath: "envs/prod", Digest: "sha256:0123abcd"},
		Files: map[string]report.File{
			"main.tf":                  {Content: []byte(mainFile), Path: "envs/prod eu/main.tf"},
			"example/vpc/aws//main.tf": {Content: []byte(childFile)},
		},
		Rules: []report.Rule{
			{Name: "warn_size", Severity: report.SeverityWarning, Source: "policies/size.rego:5"},
			{Name: "notice_tags", Severity: report.SeverityNotice, Source: "policies/tags.rego:5"},
			{Name: "deny_public_bucket", Severity: report.SeverityError, Source: "policies/s3.rego:5"},
			{
				Name: "deny_open_ssh", Severity: report.SeverityError, Title: "SSH is not open to the internet",
				Source:      "policies/ssh.rego:9",
				Description: "An open port 22 is found and attacked within minutes.",
				Remedy:      "Limit `cidr_blocks` to your own networks.", Controls: []string{"fsbp:EC2.13"},
				Links: []string{"https://example.com/ssh"},
			},
		},
		Unknowns: []report.Unknown{
			{Kind: report.UnknownValue, Attribute: "ami", Cause: "variable `ami` has no value",
				Range: rangeOf("main.tf", mainFile, "var.ami"), Addresses: []string{"aws_instance.app"}, Rules: []string{"warn_size"}},
			{Kind: report.SkippedModule, Cause: "remote modules are skipped", Addresses: []string{"module.db"}},
		},
		Issues: []report.Issue{{
			Rule: "warn_size", Severity: report.SeverityWarning, Message: "m5.large is not an approved size",
			Addresses: []string{"aws_instance.app"},
			Range:     rangeOf("main.tf", mainFile, `"m5.large"`),
			Origins: []report.Origin{
				{Description: `input "size"`, Range: report.Range{Filename: "inputs.yaml", Start: report.Pos{Line: 3, Column: 7}}},
			},
		}},
	}
	for i := range 12 {
		ssh.Addresses = []string{fmt.Sprintf("aws_security_group.web[%d]", 11-i)}
		r.Issues = append(r.Issues, ssh)
	}
	for _, module := range []string{`module.net["b"]`, `module.net["a"]`} {
		r.Issues = append(r.Issues, report.Issue{
			Rule: "notice_tags", Severity: report.SeverityNotice, Message: "the VPC has no tags", Module: module,
			Range:     rangeOf("example/vpc/aws//main.tf", childFile, `resource "aws_vpc" "main"`),
			Addresses: []string{module + ".aws_vpc.main"},
		})
	}
	return r
}

func sample() *report.Report {
	return concluded(unjudged(), report.Gate{Waivers: []report.Waiver{
		{Rule: "deny_open_ssh", Address: "aws_security_group.web[0]", Reason: "the bastion host", Expires: "2030-12-31"},
		{Rule: "warn_size", Reason: "migration", Expires: "2030-01-31"},
	}})
}

// crowd returns an unjudged report with n distinct issues and n unknowns, spread over 20 rules and 10 modules.
func crowd(n int) *report.Report {
	r := &report.Report{Summary: report.Summary{Modules: 10, Resources: n}, Policies: []string{"policies"}}
	for i := range 20 {
		r.Rules = append(r.Rules, report.Rule{
			Name: fmt.Sprintf("rule_%d", i), Severity: []report.Severity{report.SeverityError, report.SeverityWarning, report.SeverityNotice}[i%3], Title: "Instances have an approved size",
			Remedy: "Choose a size from the list.",
		})
	}
	var content bytes.Buffer
	for i := range n {
		start := content.Len() + len("  instance_type = ")
		content.WriteString("  instance_type = \"m5.large\"\n")
		place := report.Range{Filename: "main.tf", Start: report.Pos{Line: i + 1, Column: 19, Byte: start}, End: report.Pos{Line: i + 1, Column: 29, Byte: start + 10}}
		module, rule := fmt.Sprintf("module.app[%d]", i/20%10), r.Rules[i%20]
		addresses := []string{fmt.Sprintf("%s.aws_instance.r%d", module, i)}
		r.Issues = append(r.Issues, report.Issue{
			Rule: rule.Name, Severity: rule.Severity, Message: fmt.Sprintf("r%d has the size m5.large", i),
			Range: place, Module: module, Addresses: addresses,
		})
		r.Unknowns = append(r.Unknowns, report.Unknown{
			Kind: report.UnknownValue, Attribute: "ami", Cause: fmt.Sprintf("variable `v%d` has no value", i%30),
			Range: place, Module: module, Addresses: addresses,
		})
	}
	r.Files = map[string]report.File{"main.tf": {Content: content.Bytes(), Path: "main.tf"}}
	return r
}

// saturated returns a concluded report in which every text that comes from outside holds the given one.
func saturated(text string) *report.Report {
	content := "name = " + text + "\n"
	place := rangeOf(text+".tf", content, text)
	issue := report.Issue{
		Rule: text, Severity: report.SeverityError, Message: text, Range: place, Module: text, Node: text,
		Addresses: []string{text, "waived"}, Origins: []report.Origin{{Description: text, Range: place}},
	}
	return concluded(&report.Report{
		Summary: report.Summary{Modules: 1},
		Issues:  []report.Issue{issue},
		Unknowns: []report.Unknown{
			{Kind: report.UnknownValue, Attribute: text, Cause: text, Range: place, Module: text, Addresses: []string{text}, Rules: []string{text}},
		},
		Diagnostics: []report.Diagnostic{{Message: text, Detail: text, Range: place, Node: text}},
		Rules: []report.Rule{
			{Name: text, Severity: report.SeverityError, Title: text, Description: text, Remedy: text,
				Links: []string{text, "https://example.com/" + text}, Source: text, Controls: []string{text}},
		},
		Policies: []string{text},
		Source:   report.Source{Location: text, SourcePath: text, Node: text, Root: text, Environment: text, Plan: text},
		Settings: text, Revisions: map[string]string{text: text},
		Files: map[string]report.File{place.Filename: {Content: []byte(content), Path: place.Filename}},
	}, report.Gate{
		FailOnUnknown: true, Waivers: []report.Waiver{
			{Rule: text, Address: "waived", Reason: text}, {Rule: text, Address: text + "x", Reason: text},
		},
	})
}

func concluded(r *report.Report, gate report.Gate, secrets ...string) *report.Report {
	set, book := secret.NewSet(nil), waiver.NewBook(gate, today())
	set.Add(secrets...)
	r.Judge(gate)
	book.Apply(r, set)
	book.NoteUnused(r)
	return r
}

func written(t testing.TB, format string, r *report.Report) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, format, r, Options{Version: "1.2.3"}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, shorten(text, 3000))
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("found %q in %q", part, shorten(text[max(0, at-80):], 300))
		}
	}
}

func each[T, U any](items []T, pick func(T) U) []U {
	var picked []U
	for _, item := range items {
		picked = append(picked, pick(item))
	}
	return picked
}
