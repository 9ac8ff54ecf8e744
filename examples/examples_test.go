// Package examples_test runs each example as its README says.
package examples_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/format"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

func TestExamples(t *testing.T) {
	want := map[string]string{
		"allowed-regions":   "azurerm_resource_group.recovery: The region East US is not allowed",
		"allowed-sizes":     `aws_instance.node["batch"]: The size m5.24xlarge is not allowed`,
		"approved-modules":  "module.cache: The module `cache` is not from an approved source",
		"naming":            "aws_s3_bucket.logs: The name logs-prod does not match ^acme-(dev|prod)-[a-z0-9-]+$",
		"bucket-safeguards": "aws_s3_bucket.logs: The bucket has no aws_s3_bucket_versioning",
		"budget":            ": The machines cost 210 a month, and the budget is 200",
		"iam-wildcards":     "aws_iam_policy.app: The action s3:Put* has a wildcard",
		"provider-versions": ": hashicorp/aws may be older than 5.40",
		"public-machines":   "aws_instance.web: module.network.aws_security_group.web is open to the internet",
		"required-tags":     "aws_s3_bucket.logs: The tag `CostCentre` is missing",
	}
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.IsDir() {
			t.Run(entry.Name(), func(t *testing.T) { testExample(t, entry.Name(), want[entry.Name()]) })
		}
	}
}

func testExample(t *testing.T, name, wantIssue string) {
	dir, err := filepath.Abs(name)
	if err != nil {
		t.Fatal(err)
	}
	request := scan.Request{
		Module:   scan.Module{Source: fetch.Source{Location: "module"}, SkipRemoteModules: true},
		Policies: scan.Policies{Sources: []fetch.Source{{Location: "policy"}}},
		Host:     scan.Host{WorkDir: dir, Offline: true},
	}

	results, r := scan.Test(t.Context(), request, policy.TestOptions{})
	if results == nil {
		t.Fatalf("no test ran: %+v", r.Diagnostics)
	}
	if results.Failed() {
		t.Fail()
		_ = format.WriteTests(t.Output(), results, false)
	}

	if r := scan.Run(t.Context(), request); r.Status != report.StatusFailed {
		t.Errorf("with no parameters the status is %s: %+v", r.Status, r.Diagnostics)
	}

	request.Policies.Parameters = parameters(t, filepath.Join(dir, "parameters.yaml"))
	r = scan.Run(t.Context(), request)
	var got []string
	for _, issue := range r.Issues {
		got = append(got, strings.Join(issue.Addresses, ", ")+": "+issue.Message)
	}
	if diff := cmp.Diff([]string{wantIssue}, got); diff != "" || r.Status != report.StatusFailed {
		t.Errorf("status %s, diagnostics %+v, issues (-want +got):\n%s", r.Status, r.Diagnostics, diff)
	}
}

func parameters(t *testing.T, file string) map[string]any {
	t.Helper()
	src, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		t.Fatal(err)
	}
	value, err := document.Parse(file, src, document.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return value.Plain().(map[string]any)
}

func TestNoPolicyIsLongerThan25Lines(t *testing.T) {
	files, _ := filepath.Glob("*/policy/*.rego")
	for _, file := range files {
		src, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if lines := bytes.Count(src, []byte("\n")); lines > 25 && !strings.HasSuffix(file, "_test.rego") {
			t.Errorf("%s has %d lines", file, lines)
		}
	}
}
