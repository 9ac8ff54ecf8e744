package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
)

// A scenario is a bash script with the files that it works on. The scenarios are model-written, many after public bug reports.
func TestScenarios(t *testing.T) {
	bash := testkit.Need(t, "bash")
	testkit.Need(t, "jq")
	commands, err := os.ReadFile("testdata/scenarios.sh")
	if err != nil {
		t.Fatal(err)
	}
	names, _ := filepath.Glob("testdata/scenarios/*.txtar")
	if len(names) == 0 {
		t.Fatal("there are no scenarios")
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			scenario, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			script := exec.CommandContext(t.Context(), bash, "-ec", string(commands)+string(scenario.Comment))
			script.Dir = t.TempDir()
			script.Env = []string{"PATH=" + filepath.Dir(program(t)) + ":" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
			if err := txtar.Write(scenario, script.Dir); err != nil {
				t.Fatal(err)
			}
			if output, err := script.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}
