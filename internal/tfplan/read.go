package tfplan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
)

// howToMake ends each message about a file that cannot be used.
const howToMake = "make the file with `terraform plan -out=tfplan && terraform show -json tfplan > plan.json`"

// The types below are terraform-json's, with the bulky fields replaced. Values stay as JSON until they are asked for,
// because most never are, and numbers keep all their digits.
type (
	planFields tfjson.Plan // Without its UnmarshalJSON, which would decode everything.

	document struct {
		planFields
		Errored         bool              `json:"errored"`
		PlannedValues   *struct{}         `json:"planned_values"`
		ResourceChanges []resourceChange  `json:"resource_changes"`
		ResourceDrift   []resourceChange  `json:"resource_drift"`
		OutputChanges   map[string]change `json:"output_changes"`
		PriorState      struct {
			Values struct {
				RootModule stateModule `json:"root_module"`
			} `json:"values"`
		} `json:"prior_state"`
		Config *struct {
			Providers  map[string]configProvider `json:"provider_config"`
			RootModule configModule              `json:"root_module"`
		} `json:"configuration"`

		// These belong to other files that Terraform writes, and only serve to name those.
		Values  *struct{} `json:"values"`
		Lineage any       `json:"lineage"`
		Level   any       `json:"@level"`
	}

	resourceChange struct {
		tfjson.ResourceChange
		Change change `json:"change"`
	}

	change struct {
		Actions         tfjson.Actions  `json:"actions"`
		Before          json.RawMessage `json:"before"`
		BeforeSensitive json.RawMessage `json:"before_sensitive"`
		After           json.RawMessage `json:"after"`
		AfterUnknown    json.RawMessage `json:"after_unknown"`
		AfterSensitive  json.RawMessage `json:"after_sensitive"`
	}

	stateModule struct {
		Address   string `json:"address"`
		Resources []struct {
			tfjson.StateResource
			Values json.RawMessage `json:"values"`
		} `json:"resources"`
		ChildModules []stateModule `json:"child_modules"`
	}

	configProvider struct {
		Name        string      `json:"name"`
		Expressions expressions `json:"expressions"`
	}

	configModule struct {
		Resources   []configResource                 `json:"resources"`
		ModuleCalls map[string]*configCall           `json:"module_calls"`
		Variables   map[string]tfjson.ConfigVariable `json:"variables"`
		Outputs     map[string]configOutput          `json:"outputs"`
	}

	configOutput struct {
		Sensitive  bool `json:"sensitive"`
		Expression any  `json:"expression"`
	}

	configResource struct {
		Address string              `json:"address"`
		Mode    tfjson.ResourceMode `json:"mode"`
		Type    string              `json:"type"`
		configBlock
	}

	configCall struct {
		Module configModule `json:"module"`
		configBlock
	}

	configBlock struct {
		// Expressions is decoded when it is compared. terraform-json's Expression loses single nested blocks.
		Expressions json.RawMessage `json:"expressions"`
		Count       expressions     `json:"count_expression"`
		ForEach     expressions     `json:"for_each_expression"`
	}

	// expressions is an expression, or the expressions of a block by name.
	expressions = map[string]any
)

// Read parses the output of `terraform show -json`. The name stands for the file in messages. The error is a
// diag.Diagnostic that says what the file is instead, and how to make the right one.
func Read(name string, data []byte) (*Plan, error) {
	doc, err := decode(data)
	var plan *Plan
	if err == nil {
		plan, err = newPlan(name, doc)
	}
	if err != nil {
		return nil, diag.Errorf(diag.Plan, diag.Range{}, "%s cannot be used as a plan: %w", name, err)
	}
	return plan, nil
}

// Text returns a plan's JSON as UTF-8 with no byte order mark. PowerShell saves redirected output as UTF-16.
func Text(data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("{\"")) && utf8.Valid(data) {
		return data, nil // A plan can be large, so the usual one is not copied.
	}
	return hostfs.DecodeText(data)
}

func decode(data []byte) (*document, error) {
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return nil, errors.New("it is a binary plan; convert it with `terraform show -json FILE > plan.json`")
	}
	doc, err := parse(data)
	if err == nil {
		err = doc.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, howToMake)
	}
	return doc, nil
}

func parse(data []byte) (*document, error) {
	data, err := Text(data)
	if err != nil {
		return nil, errors.New("it is not text in UTF-8 or UTF-16")
	}
	var doc document
	decoder := newDecoder(data)
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	// The decoder's own messages quote the file, which may hold secrets.
	switch err := decoder.Decode(&doc); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("it is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("its JSON is cut off")
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("it is not JSON (line %d)", 1+bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n")))
	case doc.Level != nil:
		return nil, errors.New("it is the log that `terraform plan -json` prints")
	case doc.unsupported():
		return nil, fmt.Errorf("its format version is %q, and this release reads 0.x and 1.x", doc.FormatVersion)
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return nil, fmt.Errorf("its field %s has the wrong type", mistyped.Field)
	case err != nil:
		return nil, errors.New("it is JSON of another kind")
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return nil, errors.New("other text follows its JSON")
	}
	return &doc, nil
}

func (doc *document) unsupported() bool {
	return doc.FormatVersion != "" && (*tfjson.Plan)(&doc.planFields).Validate() != nil
}

func (doc *document) validate() error {
	switch {
	case doc.Errored:
		return errors.New("planning failed, so it is incomplete; fix the errors that Terraform printed")
	case doc.Lineage != nil:
		return errors.New("it is a state file")
	case doc.FormatVersion == "":
		return errors.New("it is JSON of another kind, with no format_version")
	case doc.Values != nil || doc.PlannedValues == nil && doc.Config == nil:
		return errors.New("it has no planned values, like the state that `terraform show -json` prints when it is given no plan")
	case doc.Config == nil:
		return errors.New("it has no configuration, so it cannot be matched to the code")
	}
	return nil
}

func newDecoder(data []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder
}

// decoded returns a part of the plan as Go values. An absent part gives nil.
func decoded(part json.RawMessage) (value any) {
	_ = newDecoder(part).Decode(&value) // Its syntax was checked with the whole plan.
	return value
}
