package scan

import (
	"errors"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvars"
)

const workspaceVariable = "TF_WORKSPACE"

func (c *check) readVariables(root *tfconfig.Module) map[string]tfconfig.Assignment {
	module := c.request.Module
	variables := tfvars.Read(tfvars.Sources{
		Root: root, Parser: c.loader.Parser, Terragrunt: module.Terragrunt,
		Environment: module.Environment, Inputs: module.Inputs, ReadGiven: c.readGiven,
	})
	for _, assignment := range variables.Supplied {
		declaration := root.Variable(assignment.Name)
		sensitive := declaration != nil && tfconfig.IsSet(declaration.Body, "sensitive")
		c.secrets.AddSupplied(assignment.Name, sensitive, assignment.Value)
	}
	c.maskMisspelt(root, variables.Values)
	c.addDiagnostics(variables.Diagnostics...)
	c.note(variables.Notes...)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.undeclared = variables.Undeclared
	return variables.Values
}

// readGiven reads an operator's file once for all checks, since a pipe would be empty the second time.
func (c *check) readGiven(name string) ([]byte, error) {
	name = c.absolute(name)
	return c.checker.given.Do(c.ctx, name, func() ([]byte, error) { return hostfs.ReadGiven(name, c.request.Limits) })
}

// maskMisspelt keeps a misspelt name of a sensitive variable from showing its value.
// An undeclared name is no error, since one Policy may guard several modules.
func (c *check) maskMisspelt(root *tfconfig.Module, values map[string]tfconfig.Assignment) {
	for _, name := range c.request.Module.SensitiveVariables {
		meant := suggest.Closest(name, tfvars.Declared(root))
		if assignment, supplied := values[meant]; supplied && root.Variable(name) == nil {
			c.secrets.AddSensitive(assignment.Value)
			c.note(diag.Errorf(diag.Setting, diag.Range{}, "the sensitive variable %q is not declared, so %q was masked for it", name, meant))
		}
	}
}

// workspace returns cty.NilVal if none has been selected.
func (c *check) workspace(from source) cty.Value {
	name := c.request.Module.Environment[workspaceVariable]
	if name == nil || name == "" {
		selected, err := c.initFile(from, "environment") // Without the file, none has been selected.
		if name = strings.TrimSpace(string(selected)); errors.Is(err, sourcefs.ErrOutside) {
			name = Unknown{Cause: "the selected workspace is kept outside the source root"}
		} else if name == "" {
			return cty.NilVal
		}
	}
	value, err := tfvars.ValueOf(name)
	c.fail(diag.Variable, err)
	return value
}
