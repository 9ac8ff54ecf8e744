package scan_test

import (
	"fmt"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

func TestACallIsSharedBetweenRootsOnlyIfItReadsNothingOfThem(t *testing.T) {
	request := requestFor(t, `-- policies/p.rego --
package tflint

pure(text) := upper(text)

blocks(type) := count(terraform.resources(type, {}, {}))

anywhere(type) := count(terraform.resources(type, {}, {"modules": "all"}))

parameter(name) := input.parameters[name]

through(name) := parameter(name)

deny_x contains tflint.issue(message, terraform.module_range()) if {
	message := sprintf("%s %d %d %s", [pure("a"), blocks("vm"), anywhere("vm"), through("root")])
}
-- module/0/main.tf --
resource "other" "a" {}
-- module/1/main.tf --
resource "vm" "a" {}
-- module/2/main.tf --
resource "vm" "a" { count = 2 }
`)
	checker := scan.NewChecker()
	defer checker.Close()
	for i := range 3 {
		request.Module.Path, request.Policies.Parameters = fmt.Sprint(i), map[string]any{"root": fmt.Sprint("r", i)}
		testkit.WantEqual(t, []string{fmt.Sprintf("A %d %[1]d r%[1]d", i)}, messagesOf(checker.Check(t.Context(), request)))
	}
}

func TestCopiesOfAFileAreOverriddenApart(t *testing.T) {
	const copied = `resource "vm" "this" { input = "written" }` + "\n"
	r := checkRepository(t, "-- module/a/main.tf --\n"+copied+"-- module/b/main.tf --\n"+copied+"-- module/c/main.tf --\n"+copied+
		"-- module/b/override.tf --\n"+`resource "vm" "this" { input = "overridden" }`+"\n", nil)
	testkit.WantEqual(t, []string{`a "written"`, `b "overridden"`, `c "written"`}, issuesByRoot(r))
}
