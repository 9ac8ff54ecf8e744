package policies_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/format"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// request checks a folder of the given files.
func request(t testing.TB, files map[string]string, sources ...string) scan.Request {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r := scan.Request{Module: scan.Module{Source: fetch.Source{Location: "."}}, Host: scan.Host{WorkDir: dir, Offline: true}}
	for _, location := range sources {
		r.Policies.Sources = append(r.Policies.Sources, fetch.Source{Location: location})
	}
	return r
}

func complete(t testing.TB, r *report.Report) *report.Report {
	t.Helper()
	if len(r.Diagnostics) > 0 {
		t.Fatalf("diagnostics: %+v", r.Diagnostics)
	}
	return r
}

func rules(t *testing.T) []report.Rule {
	t.Helper()
	return complete(t, scan.Rules(t.Context(), request(t, nil, scan.Baseline))).Rules
}

// fileOf returns the file that defines a rule, such as aws/s3.rego.
func fileOf(rule report.Rule) string {
	file, _, _ := strings.Cut(strings.TrimPrefix(rule.Source, scan.Baseline+"/"), ":")
	return file
}

func TestEveryRulePassesItsRegoTests(t *testing.T) {
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	results, r := scan.Test(t.Context(), request(t, nil, dir), policy.TestOptions{})
	complete(t, r)
	if results.Failed() {
		t.Fail()
		_ = format.WriteTests(t.Output(), results, false)
	}
}

func TestEveryRuleExplainsItself(t *testing.T) {
	for _, rule := range rules(t) {
		if rule.Title == "" || rule.Description == "" || rule.Remedy == "" || len(rule.Links) == 0 {
			t.Errorf("%s lacks a title, a description, a remedy or a link: %+v", rule.Name, rule)
		}
	}
}

func TestAUsersNamesDoNotClashWithThePacks(t *testing.T) {
	own := "package tflint\n\n" + `deny_mine contains tflint.issue("mine", terraform.module_range())` + "\n"
	// Every name that the pack imports or declares is a rule of the user's.
	names := map[string]bool{}
	declaration := regexp.MustCompile(`(?m)import data\.(?:baseline\.|tfpolicy as )(\w+)|some ([a-z]\w*)|^\t(\w+) :=`)
	for _, source := range baselineSources(t) {
		for _, match := range declaration.FindAllStringSubmatch(source, -1) {
			names[strings.Join(match[1:], "")] = true
		}
	}
	for name := range names {
		own += name + " := 1\n"
	}

	r := complete(t, scan.Run(t.Context(), request(t, map[string]string{
		"main.tf":   `resource "aws_s3_bucket_acl" "x" { acl = "public-read-write" }`,
		"mine.rego": own,
	}, scan.Baseline, "mine.rego")))

	fired := map[string]int{}
	for _, issue := range r.Issues {
		fired[issue.Rule]++
	}
	if diff := cmp.Diff(map[string]int{"deny_aws_s3_public_write": 1, "deny_mine": 1}, fired); diff != "" {
		t.Errorf("issues (-want +got):\n%s", diff)
	}
}

func TestReportsDoNotRepeatCredentials(t *testing.T) {
	const credential = "Zm9yIHRlc3RzIG9ubHk7bm90IGEga2V5IDEyMzQ1"
	r := complete(t, scan.Run(t.Context(), request(t, map[string]string{"main.tf": strings.ReplaceAll(`
provider "aws" {
  secret_key = "CREDENTIAL"
}
resource "postgresql_role" "x" {
  password = "CREDENTIAL"
}
locals {
  key = "CREDENTIAL"
}
provider "azurerm" {
  client_secret = local.key
}
variable "password" {
  default = "CREDENTIAL"
}
`, "CREDENTIAL", credential)})))
	if len(r.Issues) != 4 {
		t.Fatalf("issues: %+v", r.Issues)
	}
	for _, name := range format.Names() {
		var out strings.Builder
		if err := format.Write(&out, name, r, format.Options{}); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(out.String(), credential) {
			t.Errorf("the %s report holds the credential", name)
		}
	}
}

func TestASuppliedCredentialIsNotInTheCode(t *testing.T) {
	r := complete(t, scan.Run(t.Context(), request(t, map[string]string{
		"terraform.tfvars": `key = "Zm9yIHRlc3RzIG9ubHk7bm90IGEga2V5IDEyMzQ1"`,
		"main.tf": `
variable "key" {}
locals { key = var.key }
provider "aws" { secret_key = local.key }
resource "postgresql_role" "x" { password = local.key }

# These files are only where Terraform runs.
locals { account = file("account.json") }
provider "google" { credentials = local.account }
resource "mysql_user" "x" { password = file("password.txt") }
`,
	})))
	if len(r.Issues) > 0 {
		t.Errorf("issues: %+v", r.Issues)
	}
}

// BenchmarkSmallModule is mostly the cost of compiling the rules for one resource type.
func BenchmarkSmallModule(b *testing.B) {
	r := request(b, map[string]string{"main.tf": `resource "aws_s3_bucket" "x" {}`})
	for b.Loop() {
		complete(b, scan.Run(b.Context(), r))
	}
}

// BenchmarkJoin shows whether joining resources stays linear.
func BenchmarkJoin(b *testing.B) {
	for _, count := range []string{"200", "2000"} {
		r := request(b, map[string]string{"main.tf": strings.ReplaceAll(`
resource "aws_s3_bucket" "x" { count = COUNT }
resource "aws_s3_bucket_public_access_block" "x" {
  count  = COUNT
  bucket = aws_s3_bucket.x[count.index].id
}
`, "COUNT", count)})
		b.Run(count, func(b *testing.B) {
			for b.Loop() {
				complete(b, scan.Run(b.Context(), r))
			}
		})
	}
}
