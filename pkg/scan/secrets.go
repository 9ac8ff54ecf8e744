package scan

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/secret"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvars"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
)

// KnownSecrets returns the secrets that can be told before the module is loaded. They mask a failure to load or plan it.
func (r Request) KnownSecrets() *secret.Set {
	module := r.Module
	secrets := secret.NewSet(module.SensitiveVariables)
	secrets.Add(r.Secrets...)
	secrets.AddKeys(r.SecretKeys...)
	for _, source := range append([]fetch.Source{module.Source}, r.Policies.Sources...) {
		secrets.Add(source.Password, source.Token)
	}
	for name, value := range module.Environment {
		if text, known := value.(string); known {
			secrets.AddSupplied(strings.TrimPrefix(name, tfvars.Prefix), false, cty.StringVal(text))
		}
	}
	for _, input := range module.Inputs {
		if name, text, valid := strings.Cut(input.Assignment, "="); valid {
			secrets.AddSupplied(name, false, cty.StringVal(text))
		}
		for name, given := range input.Values {
			value, _ := tfvars.ValueOf(given) // Reading the variables reports it.
			secrets.AddSupplied(name, false, value)
		}
	}
	return secrets
}

// learnConfiguration finds the secrets that an excerpt or a message may repeat of the configuration: the credentials
// in the sources of module calls, and the defaults of the variables that the operator calls sensitive.
func (c *check) learnConfiguration(instances modules) {
	for _, m := range tfeval.OnePerConfig(instances) {
		for _, name := range c.request.Module.SensitiveVariables {
			if block := m.Config.Variable(name); block != nil && block.Body.Attribute("default") != nil {
				spec, _ := tfconfig.DecodeVariable(block) // The evaluator reports the declaration's errors.
				c.secrets.AddSensitive(spec.Default)
			}
		}
		for _, call := range m.Config.Blocks(tfconfig.Call, tfconfig.AnyType) {
			if source := call.Body.Constant("source", cty.String); !source.IsNull() {
				c.secrets.Add(fetch.Secrets(source.AsString())...)
			}
		}
	}
	c.secrets.SetPublic(func() secret.Public { return c.public(instances) })
}

// public is what can be read without the supplied values: the configuration, and the names that a report goes by.
func (c *check) public(instances modules) (public secret.Public) {
	c.mu.Lock()
	public.Text = fmt.Appendln(nil, c.sourceName(), c.request.Node, c.report.Policies, c.report.Rules)
	c.mu.Unlock()
	for _, m := range tfeval.OnePerConfig(instances) {
		for _, name := range m.Config.Files {
			file, _ := c.loader.File(m.Config.FileName(name)) // One that could not be read says nothing.
			public.Text = append(append(public.Text, file.Content...), '\n')
			public.Names = append(public.Names, m.Config.FileName(name), file.Path)
		}
		for _, kind := range []string{tfconfig.Resource, tfconfig.Data, tfconfig.Ephemeral, tfconfig.Call, tfconfig.Variable} {
			for _, block := range m.Config.Blocks(kind, tfconfig.AnyType) {
				public.Names = append(public.Names, block.Address)
			}
		}
	}
	return public
}
