package tffunc_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// outcome is all that an engine's console can tell of a result. The zero value is a failure.
type outcome struct {
	JSON      string
	Type      string
	Sensitive bool
	// Members says which members of a collection are sensitive.
	Members []bool
}

// engineModule wraps each result in a tuple, which is empty if the expression fails.
const engineModule = `
terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}
locals {
  results = [
%s  ]
  outcomes = [for r in local.results : length(r) == 0 ? null : {
    JSON      = try(jsonencode(r[0]), "no JSON")
    Sensitive = issensitive(r[0])
    Members   = try([for member in nonsensitive(r[0]) : issensitive(member)], [])
  }]
}
`

func TestAgreesWithOpenTofu(t *testing.T) {
	testkit.Need(t, "tofu")
	compareWithEngine(t, "tofu", tffunc.OpenTofu)
}

// Terraform's licence keeps it out of the required tools.
func TestAgreesWithTerraform(t *testing.T) {
	if _, err := exec.LookPath("terraform"); err != nil {
		t.Skip("terraform is not on PATH")
	}
	compareWithEngine(t, "terraform", tffunc.Terraform)
}

func compareWithEngine(t *testing.T, engine string, dialect tffunc.Dialect) {
	t.Parallel()
	dir, calls := moduleFiles(t), sharedCalls(t, engine)
	want := engineOutcomes(t, engine, dir, calls)
	b := newBench(dir, dialect, limits.Set{})
	for i, call := range calls {
		var got outcome
		value, err := b.eval(parse(t, call), nil)
		if err == nil {
			got = outcomeOf(value)
		} else if message := err.Error(); strings.Contains(message, "goroutine") || strings.Contains(message, "internal error") {
			t.Errorf("%s: %s", call, message)
		}
		if !cmp.Equal(want[i], got) {
			t.Errorf("%s\n%9s: %+v\n     ours: %+v %v", call, engine, want[i], got, err)
		}
	}
}

func outcomeOf(value cty.Value) outcome {
	o := outcome{JSON: "no JSON", Type: typeexpr.TypeString(value.Type()), Sensitive: value.HasMark(tfvalue.Sensitive), Members: []bool{}}
	bare, _ := value.UnmarkDeep()
	if bare.IsNull() {
		o.JSON = "null"
	} else if encoded, err := ctyjson.Marshal(bare, bare.Type()); err == nil {
		o.JSON = string(encoded)
	}
	if outer, _ := value.Unmark(); outer.CanIterateElements() && !outer.IsNull() {
		for _, member := range outer.Elements() {
			o.Members = append(o.Members, member.HasMark(tfvalue.Sensitive))
		}
	}
	return o
}

// engineOutcomes evaluates every call in two runs of the console: one for the values and one for their types.
func engineOutcomes(t *testing.T, engine, dir string, calls []string) []outcome {
	var results strings.Builder
	for _, call := range calls {
		fmt.Fprintf(&results, "    try([%s], []),\n", call)
	}
	must(t, os.WriteFile(filepath.Join(dir, "main.tf"), fmt.Appendf(nil, engineModule, &results), 0o600))

	encoded := console(t, engine, dir, "nonsensitive(base64encode(jsonencode(local.outcomes)))")
	decoded, err := base64.StdEncoding.DecodeString(strings.Trim(encoded, "\"\n"))
	if err != nil {
		t.Fatalf("%s console printed %.2000s", engine, encoded)
	}
	var outcomes []outcome
	must(t, json.Unmarshal(decoded, &outcomes))

	// The console writes types almost as type constraints.
	written := console(t, engine, dir, "type(local.results)")
	written = strings.ReplaceAll(written, "dynamic", "any")
	types, err := parsed(typeexpr.TypeConstraint(parse(t, written)))
	must(t, err)
	for i, wrapper := range types.TupleElementTypes() {
		if wrapper.Length() == 1 {
			outcomes[i].Type = typeexpr.TypeString(wrapper.TupleElementType(0))
		}
	}
	return outcomes
}

func console(t *testing.T, engine, dir, expr string) string {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), engine, "console", "-no-color")
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(expr+"\n"), &stderr
	cmd.Env = []string{"HOME=" + t.TempDir(), "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE=" + os.DevNull}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s console: %v\n%s%s", engine, err, out, &stderr)
	}
	return string(out)
}
