// Package tfplugin works out what Terraform will see when Cloudify's terraform plugin deploys a Module.
package tfplugin

import (
	"context"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// Config is what the terraform plugin is told about a module. Any entry may be the zero Entry.
type Config struct {
	// Resource is the resource_config. OfPolicy is true if it is that of a Policy node, and not of a Module.
	Resource document.Entry
	OfPolicy bool
	// Configure holds the inputs of the operation that runs Terraform, which the plugin lays over Resource.
	Configure document.Entry
	// Overrides holds a workflow's source, source_path, variables and environment_variables, which outrank both.
	Overrides document.Entry
	// Unpacked, if set, is the folder where the Module has unpacked its source. It is checked in place of a fresh
	// download, unless Overrides gives another source.
	Unpacked string
	// Upgrades is the Module's provider_upgrade.
	Upgrades bool
	// Reloads is true for an operation in which the plugin ignores a source_path within source.
	Reloads bool
	// Installation is the terraform_config of the node that the Module runs on.
	Installation document.Entry
}

// Module is a parsed Config. It is not changed once Parse has returned it.
type Module struct {
	scan.Module
	// Secrets are the passwords and keys among the properties. They are complete even if there are Errors.
	Secrets []string
	Errors  diag.List

	host scan.Host
	// writers holds, by generated file, the property that wrote each line.
	writers map[string][]document.Field
	// flagsFrom and flagsTo bound the Inputs that come from flags_override.
	flagsFrom, flagsTo int
	environmentUnknown bool
}

// Parse reads the Config as the plugin does. Relative paths start at host.WorkDir, the folder of the blueprint.
func (c Config) Parse(host scan.Host) *Module {
	r := newReader(c, host)
	r.readModule()
	// The plugin installs Terraform, unless the Module's host names another executable.
	if r.Engine = scan.Terraform; strings.Contains(path.Base(c.Installation.Get("executable_path").Text()), "tofu") {
		r.Engine = scan.OpenTofu
	}
	r.Errors = r.decoder.Errors
	return r.Module
}

// Location returns the source as the blueprint or a workflow names it, and the folder of the root module within it.
func (c Config) Location() (source fetch.Source, sourcePath string) {
	c.Unpacked = ""
	r := newReader(c, scan.Host{})
	r.readLocation()
	return r.Source, r.Path
}

// HasSource reports whether the resource_config names a source, or may do so once it is known.
func (c Config) HasSource() bool {
	given := c.Resource
	for _, key := range []string{"source", "location"} {
		if given.Entries() != nil {
			given = given.Get(key)
		}
	}
	return !given.IsEmpty()
}

// SameAs reports whether Terraform would be given the same files and values for both modules.
func (m *Module) SameAs(other *Module) bool {
	deployed := func(m scan.Module) scan.Module {
		m.Origins, m.UpgradeModules, m.Engine = nil, false, ""
		return m
	}
	return reflect.DeepEqual(deployed(m.Module), deployed(other.Module))
}

// DataDir is that of scan.Module, and also unknown where the whole environment is.
func (m *Module) DataDir() (dir string, known bool) {
	dir, known = m.Module.DataDir()
	return dir, known && !m.environmentUnknown
}

// Request returns the check of the module, on behalf of a node, under a Policy's settings.
func (m *Module) Request(node string, under settings.Settings) scan.Request {
	request := scan.Request{Node: node, Module: m.Module, Host: m.host, Secrets: m.Secrets}
	under.Apply(&request)
	return request
}

// CheckFunc is scan.Run, or the method Check of a scan.Checker.
type CheckFunc func(context.Context, scan.Request) *report.Report

// Check checks the module's Request, to whose inputs the caller may have appended more, and confirms the result.
func (m *Module) Check(ctx context.Context, check CheckFunc, request scan.Request) *report.Report {
	return m.Confirm(ctx, check, request, check(ctx, request))
}

// Confirm takes the report of a request, and returns the one that counts. Whether the plugin passes on the variables
// of flags_override depends on the help text of the Terraform binary, so a module must pass without them too.
func (m *Module) Confirm(ctx context.Context, check CheckFunc, request scan.Request, with *report.Report) *report.Report {
	if with.Status != report.StatusPassed || m.flagsFrom == m.flagsTo {
		return with
	}
	request.Module.Inputs = slices.Delete(slices.Clone(request.Module.Inputs), m.flagsFrom, m.flagsTo)
	without := check(ctx, request)
	if without.Status == report.StatusPassed {
		return with
	}
	without.Notes = append(without.Notes, report.Diagnostic{
		Node: request.Node,
		Message: "this verdict leaves out the variables of flags_override, which the terraform plugin drops " +
			"unless `terraform apply -help` lists -var; give them in variables or tfvars instead",
	})
	without.Settle()
	return without
}

// IsOn reports whether a switch such as provider_upgrade is on, or may turn out to be.
func IsOn(v *document.Value) bool {
	return !v.IsEmpty() && v.Data != false
}
