package datasource

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider"
)

var record = flag.Bool("record", false, "record the real providers' results again; see testdata/README.md")

const recordedFile = "testdata/recorded.json.gz"

// recordedCase is a data source and the attributes that the real provider gave it.
type recordedCase struct {
	Type, Region string
	Config       json.RawMessage
	Result       object
}

func TestRecordedResults(t *testing.T) {
	if *record {
		recordCases(t)
	}
	cases, generated := recordedCases(t), generatedCases()
	if !slices.EqualFunc(cases, generated, func(a, b recordedCase) bool { return a.Type == b.Type && bytes.Equal(a.Config, b.Config) }) {
		t.Fatal("the generated inputs have changed: record them again, as testdata/README.md says")
	}
	for i, c := range cases {
		computation := For(provider.Data, c.Type)
		got := computation.Compute(c.input(t))
		if names := slices.Sorted(maps.Keys(got)); !slices.Equal(names, computation.Attributes) {
			t.Fatalf("case %d: %s gives %v, want %v", i, c.Type, names, computation.Attributes)
		}
		for name, value := range got {
			if got, want := toJSON(ctyjson.SimpleJSONValue{Value: value}), toJSON(c.Result[name]); got != want {
				t.Errorf("case %d: %s.%s of %s\n got %s\nwant %s", i, c.Type, name, c.Config, got, want)
			}
		}
	}
}

func (c recordedCase) input(t testing.TB) Input {
	return Input{
		Config: fromJSON(t, string(c.Config)), Region: cty.StringVal(c.Region), DefaultTags: fromJSON(t, defaultTags),
		Render: render,
	}
}

const defaultTags = `{"Team": "data", "Cost": 7}`

func fromJSON(t testing.TB, text string) cty.Value {
	t.Helper()
	var value ctyjson.SimpleJSONValue
	must(t, json.Unmarshal([]byte(text), &value))
	return value.Value
}

func render(template string, variables cty.Value) (cty.Value, error) {
	expr, diagnostics := hclsyntax.ParseTemplate([]byte(template), "template", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics
	}
	value, diagnostics := expr.Value(&hcl.EvalContext{
		Variables: variables.AsValueMap(),
		Functions: map[string]function.Function{"upper": stdlib.UpperFunc, "split": stdlib.SplitFunc, "jsonencode": stdlib.JSONEncodeFunc},
	})
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics
	}
	return value, nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func recordedCases(t testing.TB) (cases []recordedCase) {
	data, err := os.ReadFile(recordedFile)
	must(t, err)
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	must(t, err)
	must(t, json.NewDecoder(unpacked).Decode(&cases))
	return cases
}

// recordCases reads all the generated data sources in one plan.
func recordCases(t *testing.T) {
	cases := generatedCases()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "main.tf.json"), configurationOf(t, cases), 0o600))
	// The Google provider calls its identity service even with a dummy token, and retries unless it is refused.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer proxy.Close()
	tofu := func(env []string, args ...string) []byte {
		command := exec.CommandContext(t.Context(), "tofu", args...)
		command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), env...), os.Stderr
		output, err := command.Output()
		must(t, err)
		return output
	}
	tofu(nil, "init", "-no-color")
	tofu([]string{"HTTPS_PROXY=" + proxy.URL, "AWS_EC2_METADATA_DISABLED=true"}, "plan", "-no-color", "-out=plan")
	var plan tfjson.Plan
	must(t, json.Unmarshal(tofu(nil, "show", "-json", "plan"), &plan))
	for _, resource := range plan.PriorState.Values.RootModule.Resources {
		var i int
		_, err := fmt.Sscanf(resource.Name, "case%d", &i)
		must(t, err)
		cases[i].Result = object{}
		for _, name := range For(provider.Data, resource.Type).Attributes {
			cases[i].Result[name] = resource.AttributeValues[name]
		}
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(t, json.NewEncoder(writer).Encode(cases))
	must(t, writer.Close())
	must(t, os.WriteFile(recordedFile, packed.Bytes(), 0o600))
}

func configurationOf(t *testing.T, cases []recordedCase) []byte {
	data, awsProviders := map[string]object{}, object{}
	literal := strings.NewReplacer("${", "$${", "%{", "%%{")
	for i, c := range cases {
		var config object
		must(t, json.Unmarshal([]byte(literal.Replace(string(c.Config))), &config))
		if c.Region != "" {
			config["provider"] = "aws." + c.Region
			awsProviders[c.Region] = object{
				"alias": c.Region, "region": c.Region, "access_key": "x", "secret_key": "x",
				"skip_credentials_validation": true, "skip_requesting_account_id": true, "skip_metadata_api_check": true,
				"default_tags": object{"tags": json.RawMessage(defaultTags)},
			}
		}
		if data[c.Type] == nil {
			data[c.Type] = object{}
		}
		data[c.Type][fmt.Sprint("case", i)] = config
	}
	return []byte(toJSON(object{
		"terraform": object{"required_providers": object{"aws": object{"version": provider.Version("aws")}, "google": object{"version": provider.Version("google")}}},
		"provider":  object{"aws": slices.Collect(maps.Values(awsProviders)), "google": object{"project": "p", "access_token": "x"}},
		"data":      data,
	}))
}
