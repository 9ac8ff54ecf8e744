// Package datasource gives the results of the data sources that need no cloud, as their providers would.
package datasource

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider"
)

// Computation gives the attributes that a provider computes for one type of block without asking the cloud.
type Computation struct {
	// Attributes are the names that Compute can give.
	Attributes []string
	// UsesProvider is true if the result depends on Input.Region or Input.DefaultTags.
	UsesProvider bool

	compute func(*reader) attributes
}

type attributes = map[string]cty.Value

// Input is what a computation reads. Any part of any value may be unknown or marked.
type Input struct {
	// Config is an object of what the block writes. An argument that is not set is absent or null, and the others need
	// not have been converted to their types. Each type of nested block is a sequence of such objects, in which an
	// unknown element stands for any number of blocks.
	Config cty.Value
	// Region and DefaultTags are the settings of the block's provider, or cty.NilVal if they are not known.
	Region, DefaultTags cty.Value
	// Render evaluates a template with an object of variables.
	Render func(template string, variables cty.Value) (cty.Value, error)
}

// For returns the computation for a type of block, or nil if its attributes need the cloud.
//
// To add a type, add a case here and some inputs to recorded_test.go, which compares them with the real provider.
func For(kind provider.Kind, typeName string) *Computation {
	local := func(compute func(*reader) attributes, names ...string) *Computation {
		return &Computation{Attributes: names, compute: compute}
	}
	fromProvider := func(compute func(*reader) attributes, names ...string) *Computation {
		return &Computation{Attributes: names, UsesProvider: true, compute: compute}
	}
	if kind == provider.Resource && typeName == "terraform_data" {
		return local(terraformData, "output")
	}
	if kind != provider.Data {
		return nil
	}
	switch typeName {
	case "aws_arn":
		return local(awsARN, "account", "id", "partition", "region", "resource", "service")
	case "aws_billing_service_account":
		return fromProvider(awsBillingAccount, "arn", "id")
	case "aws_cloudfront_log_delivery_canonical_user_id":
		return fromProvider(awsCloudFrontLogUser, "id")
	case "aws_default_tags":
		return fromProvider(awsDefaultTags, "tags")
	case "aws_iam_policy_document":
		return local(awsPolicyDocument, "json", "minified_json")
	case "aws_partition":
		return fromProvider(awsPartition, "dns_suffix", "id", "partition", "reverse_dns_prefix")
	case "aws_region":
		return fromProvider(awsRegion, "id", "name", "region")
	case "aws_service_principal":
		return fromProvider(awsServicePrincipal, "id", "name", "region", "suffix")
	case "google_iam_policy":
		return local(googlePolicy, "policy_data")
	case "null_data_source":
		return local(nullDataSource, "outputs")
	case "template_file":
		return local(templateFile, "id", "rendered")
	}
	return nil
}

// Gives reports whether Compute can give the attribute. A nil Computation gives none.
func (c *Computation) Gives(name string) bool {
	return c != nil && slices.Contains(c.Attributes, name)
}

// Compute returns the attributes that follow from the input, and leaves out those of which nothing can be said.
// Each has the marks of the values that it was made from.
func (c *Computation) Compute(in Input) map[string]cty.Value {
	r := &reader{Input: in, marks: cty.ValueMarks{}}
	result := c.compute(r)
	for name, value := range result {
		result[name] = value.WithMarks(r.marks)
	}
	return result
}

func terraformData(r *reader) attributes {
	if input := r.argument(r.Config, "input"); !input.IsNull() {
		return attributes{"output": input}
	}
	return nil
}

func nullDataSource(r *reader) attributes {
	if inputs, ok := stringMap(r.argument(r.Config, "inputs")); ok {
		return attributes{"outputs": inputs}
	}
	return nil
}

func templateFile(r *reader) attributes {
	template, known := r.known(r.argument(r.Config, "template"))
	if !known {
		return nil
	}
	variables := cty.EmptyObjectVal
	if written := r.argument(r.Config, "vars"); !written.IsNull() {
		var ok bool
		if variables, ok = stringMap(written); !ok || !variables.IsKnown() {
			return nil
		}
	}
	rendered, err := r.Render(template, variables)
	if err != nil {
		return nil
	}
	text, known := r.known(rendered)
	if !known {
		return attributes{"rendered": rendered}
	}
	sum := sha256.Sum256([]byte(text))
	return attributes{"rendered": cty.StringVal(text), "id": cty.StringVal(hex.EncodeToString(sum[:]))}
}

// stringMap converts an argument of type map(string). It returns false for one that is null or of another type.
func stringMap(value cty.Value) (cty.Value, bool) {
	if value == cty.NilVal || value.IsNull() {
		return cty.NilVal, false
	}
	converted, err := convert.Convert(value, cty.Map(cty.String))
	return converted, err == nil
}
