package policies_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/policies"
)

// A query is one call of terraform.resources or terraform.data_sources.
type query struct {
	Kind   provider.Kind
	Type   string
	Schema map[string]any
	// File defines the rule that made the call.
	File string
}

const recorder = `package recorder

resources(type, schema, options, files) := terraform.mock_resources(type, schema, options, files) if {
	print(json.marshal({"kind": "resource", "type": type, "schema": schema}))
}

data_sources(type, schema, options, files) := terraform.mock_data_sources(type, schema, options, files) if {
	print(json.marshal({"kind": "data", "type": type, "schema": schema}))
}
`

// Related types and blocks share a schema, so an attribute must exist in one of the places where a service's rules ask for it.
// What only older providers have is listed in testdata/retired.txt.
func TestRulesReadWhatTheProvidersHave(t *testing.T) {
	type attribute struct{ file, name string }
	retired, asked, missing := retiredNames(t), map[string]bool{}, map[string]bool{}
	found := map[attribute]bool{}
	for _, q := range recordQueries(t) {
		asked[q.Type] = true
		if provider.Schema(q.Kind, q.Type) == nil && q.Type != "terraform_data" { // That one is built into Terraform.
			missing[q.Type] = true
		}
		if strings.HasPrefix(q.File, "general/") {
			continue // Those rules ask every type for the same names.
		}
		for path, wanted := range leaves(q.Schema, "") {
			key := attribute{q.File, path[strings.LastIndex(path, ".")+1:]}
			found[key] = has(t, q, path, wanted) || found[key]
		}
	}
	for key, exists := range found {
		if !exists {
			missing[strings.TrimSuffix(key.file, ".rego")+":"+key.name] = true
		}
	}
	for name := range missing {
		if !retired[name] {
			t.Errorf("a rule reads %s, which its provider does not have", name)
		}
	}
	for name := range retired {
		if !missing[name] {
			t.Errorf("%s is listed as retired, but the provider has it or no rule reads it", name)
		}
	}
	for _, name := range namedTypes(t) {
		if !asked[name] {
			t.Errorf("a rule names %s, and no test makes it ask for that type", name)
		}
	}
}

// has reports whether a type has an attribute or block. A value that would not convert makes a check incomplete, so
// it also holds the attribute to the type that the rule asks for.
func has(t *testing.T, q query, path, wanted string) bool {
	t.Helper()
	names := strings.Split(path, ".")
	block, last := provider.Schema(q.Kind, q.Type), names[len(names)-1]
	for _, name := range names[:len(names)-1] {
		block = block.Nested(name)
	}
	if !block.Has(last) {
		return false
	}
	actual := block.TypeOf(last)
	fits := map[string]bool{
		"any": true, "expr": true, "block": block.Nested(last) != nil,
		"string": actual.IsPrimitiveType(), "bool": actual == cty.Bool, "number": actual == cty.Number,
		"list(string)": actual.IsListType() || actual.IsSetType(), "map(string)": actual.IsMapType(),
	}
	if !fits[wanted] {
		t.Errorf("%s.%s is a %s, and a rule asks for %s", q.Type, path, actual.FriendlyName(), wanted)
	}
	return true
}

// leaves maps the path of each attribute in a schema to its type, and that of each empty block to "block".
func leaves(schema map[string]any, prefix string) map[string]string {
	found := map[string]string{}
	for name, entry := range schema {
		if nested, isBlock := entry.(map[string]any); !isBlock {
			found[prefix+name] = fmt.Sprint(entry)
		} else if len(nested) == 0 {
			found[prefix+name] = "block"
		} else {
			maps.Copy(found, leaves(nested, prefix+name+"."))
		}
	}
	return found
}

// recordQueries runs the baseline's tests and examples with mocks that print what they are asked for.
func recordQueries(t *testing.T) (queries []query) {
	t.Helper()
	recording, files := recorder, map[string]string{}
	for _, rule := range rules(t) {
		files["test_"+rule.Name] = fileOf(rule)
		example := policies.ExampleOf(rule.Name)
		modules, _ := json.Marshal([]string{example.Bad, example.Good})
		recording += fmt.Sprintf("test_%s if every module in %s { data.baseline.cases.issues_in(%[1]q, {\"main.tf\": module}) }\n", rule.Name, modules)
	}
	r := request(t, map[string]string{"recorder_test.rego": recording}, ".")
	if err := os.CopyFS(r.Host.WorkDir, policies.Files()); err != nil {
		t.Fatal(err)
	}
	cases := filepath.Join(r.Host.WorkDir, "baseline", "lib", "cases_test.rego")
	source, err := os.ReadFile(cases)
	if err == nil {
		source = regexp.MustCompile(`terraform\.mock_(resources|data_sources)`).ReplaceAll(source, []byte("data.recorder.$1"))
		// A sensitive value such as "enabled" would be masked in what the recorder prints.
		source = bytes.ReplaceAll(source, []byte("sensitive($1)"), []byte("$1"))
		err = os.WriteFile(cases, source, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	results, outcome := scan.Test(t.Context(), r, policy.TestOptions{})
	complete(t, outcome)
	for _, test := range results.Tests {
		for _, line := range slices.Compact(slices.Sorted(strings.Lines(test.Output))) {
			q := query{File: files[test.Name]}
			_, printed, _ := strings.Cut(line, ": ") // The line starts with the place of the call.
			if err := json.Unmarshal([]byte(printed), &q); err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			if q.File != "" && q.Type != "*" {
				queries = append(queries, q)
			}
		}
	}
	return queries
}

func namedTypes(t *testing.T) (types []string) {
	t.Helper()
	literal := regexp.MustCompile(`"((?:aws|azurerm|google)_\w+)"`)
	for _, source := range baselineSources(t) {
		for _, match := range literal.FindAllStringSubmatch(source, -1) {
			types = append(types, match[1])
		}
	}
	return types
}

func baselineSources(t *testing.T) (sources []string) {
	t.Helper()
	files, _ := fs.Glob(policies.Files(), "baseline/*/*.rego")
	for _, file := range files {
		source, err := fs.ReadFile(policies.Files(), file)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(file, "_test.rego") {
			sources = append(sources, string(source))
		}
	}
	return sources
}

func retiredNames(t *testing.T) map[string]bool {
	t.Helper()
	list, err := os.ReadFile("testdata/retired.txt")
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for line := range strings.Lines(string(list)) {
		if fields := strings.Fields(line); len(fields) > 0 && fields[0] != "#" {
			names[fields[0]] = true
		}
	}
	return names
}
