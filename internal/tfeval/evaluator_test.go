package tfeval

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

var update = flag.Bool("update", false, "rewrite the outlines in testdata")

// Each file in testdata/outlines is an archive of a module, whose last member is the outline of its evaluation.
func TestOutlines(t *testing.T) {
	paths, _ := filepath.Glob("testdata/outlines/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no outlines")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			module, want, _ := strings.Cut(string(content), "-- outline --\n")
			got := outline(evaluatorOf(t, module, limits.Set{}, nil))
			if !*update {
				wantLines(t, want, got)
			} else if err := os.WriteFile(path, []byte(module+"-- outline --\n"+strings.Join(got, "\n")+"\n"), 0o600); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestSuppliedValuesAreCheckedUnread(t *testing.T) {
	const module = `
variable "port" { type = number }
variable "name" { nullable = false }
variable "size" {
  validation {
    condition     = var.size < 10
    error_message = "It must be under ten."
  }
}`
	variables := map[string]cty.Value{
		"port": cty.StringVal("http"), "name": cty.NullVal(cty.String), "size": cty.NumberIntVal(11),
	}
	want := []string{
		"error main.tf:2: invalid value for the variable port: a number is required",
		"error main.tf:3: invalid value for the variable name: it is null, but the variable is not nullable and has no default",
		"error main.tf:5: invalid value for the variable size: It must be under ten.",
	}
	if diff := cmp.Diff(want, outline(evaluatorOf(t, module, limits.Set{}, variables))); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestLimits(t *testing.T) {
	const module = `
module "a" {
  source = "./a"
  count  = 3
}
-- a/main.tf --
module "b" { source = "../b" }
-- b/main.tf --
resource "x" "y" {
  dynamic "rule" {
    for_each = range(10)
    content {}
  }
}`
	for setting, value := range map[string]string{
		"module_instances": "6", "module_depth": "1", "blocks": "38", "tree_files": "2",
		"tree_size": "100", "file_size": "60", "nesting": "2",
	} {
		var bounds limits.Set
		if err := bounds.Parse(setting, value); err != nil {
			t.Fatal(err)
		}
		e := evaluatorOf(t, module, bounds, nil)
		resourceInputs(e)
		if errors := e.Diagnostics(); len(errors) != 1 || !strings.Contains(errors[0].Message, "--limit "+setting+"=") {
			t.Errorf("%s=%s gives %v", setting, value, errors)
		}
	}
	e := evaluatorOf(t, module, limits.Set{}.With(limits.ModuleInstances, 7).With(limits.ModuleDepth, 2).With(limits.Blocks, 39),
		nil)
	if resourceInputs(e); len(e.Diagnostics()) > 0 {
		t.Errorf("the limits themselves are refused: %v", e.Diagnostics())
	}
}

func TestInstancesShareOneParse(t *testing.T) {
	modules := evaluatorOf(t, `
module "a" {
  source = "./m"
  count  = 2
}
module "b" { source = "./other/../m/" }
-- m/main.tf --`, limits.Set{}, nil).Modules()
	if len(modules) != 4 || modules[1].Config != modules[2].Config || modules[1].Config != modules[3].Config {
		t.Errorf("%d instances do not share one configuration", len(modules)-1)
	}
}

func TestASensitiveOutputIsToldOfWhenARuleReadsIt(t *testing.T) {
	var told []string
	e := evaluatorOf(t, `
output "o" {
  value     = "s3cret"
  sensitive = true
}`, limits.Set{}, nil, func(options *Options) {
		options.Secret = func(value cty.Value) { told = append(told, value.AsString()) }
	})
	if value := e.root.Blocks(tfconfig.Output, tfconfig.AnyType, true)[0].Read("value").Value; value.Unknown || !slices.Contains(told, "s3cret") {
		t.Errorf("the rule sees %+v, and %q are masked", value, told)
	}
}

func TestTryDoesNotEvaluateAType(t *testing.T) {
	got := outline(evaluatorOf(t, `resource "x" "y" { input = try(convert([1], list(string)), []) }`, limits.Set{}, nil))
	if !slices.Equal(got, []string{`x.y = ["1"]`}) {
		t.Error(got)
	}
}

func TestASearchOfAKeptListGivesWhatAFirstSearchGives(t *testing.T) {
	const module = `
variable "u" { type = string }
locals {
  list   = ["a", "b", "a", "id-${var.u}", "c", var.u, "d"]
  sought = ["a", "b", "c", "d", "e", "id-1"]
}
resource "x" "y" {
  count = length(local.sought)
  input = [index(%[1]s, local.sought[count.index]), contains(%[1]s, local.sought[count.index])]
}`
	kept := outline(evaluatorOf(t, fmt.Sprintf(module, "local.list"), limits.Set{}, nil))
	// A list that depends on the instance is searched afresh each time.
	fresh := outline(evaluatorOf(t, fmt.Sprintf(module, "[local.list, count.index][0]"), limits.Set{}, nil))
	if !slices.Equal(kept, fresh) || len(kept) != 6 || !strings.HasPrefix(kept[1], "x.y[1] = [1,true]") {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(kept, "\n"), strings.Join(fresh, "\n"))
	}
}
