package blueprint

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplugin"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// planner pairs Modules with their Policies.
type planner struct {
	*evaluator
	*Blueprint
	// host has the blueprint's folder as its WorkDir.
	host      scan.Host
	overrides settings.Overrides
	policies  map[string]*policy
}

// policy is a Policy node.
type policy struct {
	name       string
	properties document.Entry
	// own is the module of the Policy's own resource_config, and hasSource is whether that names one.
	own       *tfplugin.Module
	hasSource bool
	// guards is true if it guards a Module, and repeated if its own module is one that it checks for a Module.
	guards, repeated bool
	// settings is nil until a check needs them, and valid is false if they then turn out to have errors.
	settings *settings.Settings
	valid    bool
}

func newPlanner(b *Blueprint, e *evaluator) *planner {
	host := b.options.Base.Host
	host.WorkDir = filepath.Dir(hostfs.PathFrom(host.WorkDir, b.options.File))
	return &planner{
		evaluator: e, Blueprint: b, host: host, policies: map[string]*policy{},
		overrides: settings.Overrides{Request: b.options.Base, Names: b.options.Replaced},
	}
}

func (p *planner) plan(nodes []*node) {
	var policies []*policy
	for _, n := range nodes {
		if n.isPolicy {
			p.policies[n.name] = p.readPolicy(n)
			policies = append(policies, p.policies[n.name])
		}
	}
	for _, n := range nodes {
		if !n.isPolicy && p.aborted == nil {
			p.planModule(n)
		}
	}
	for _, each := range policies {
		if !each.repeated && (!each.guards || each.hasSource) {
			p.addUnlessWaiting(each.name, each.own, each)
		}
	}
}

// readPolicy evaluates the properties of a Policy that a check reads. Like Cloudify, it refuses those that the
// node's type does not declare.
func (p *planner) readPolicy(n *node) *policy {
	declared := p.schemaOf(p.nodeTypes, p.reference(n.Get("type").Value))
	properties := maps.Clone(p.propertiesOf(n.name).Entries())
	for _, key := range properties.Keys() {
		_, isDeclared := declared[key]
		switch item := properties[key]; {
		case slices.Contains(settings.Properties(), key):
			if !p.overrides.Replaces(key) {
				properties[key] = p.property(item, n.name)
			}
		case !isDeclared:
			p.fail(n.name, errorAt(item.Key, "a Policy has no property %q%s", key, settings.Hint(key)))
			delete(properties, key)
		}
	}
	config := tfplugin.Config{Resource: properties["resource_config"], OfPolicy: true}
	if config.Resource.Key.File == nil {
		config.Resource.Key = n.Key
	}
	return &policy{
		name: n.name, properties: document.Entry{Key: n.Key, Value: document.New(properties, n.Key)},
		own: config.Parse(p.host), hasSource: config.HasSource(),
	}
}

// property evaluates a property of a node. The check will write out all that the result shares, so that is counted too.
func (p *planner) property(written document.Entry, node string) document.Entry {
	if written.Value != nil {
		if written.Value = p.evaluate(written.Value, node); !p.spend(written.Size(), written.Key) {
			written.Value = nil
		}
	}
	return written
}

func (p *planner) parseModule(n *node) *tfplugin.Module {
	properties := p.propertiesOf(n.name)
	declared := p.schemaOf(p.nodeTypes, p.reference(n.Get("type").Value))
	for _, key := range tfplugin.ConfigKeys() {
		// A type that no local file defines may declare anything.
		if _, is := declared[key]; !is && properties.Get(key).Value != nil && slices.Contains(n.types, tfplugin.ModuleType) {
			p.fail(n.name, errorAt(properties.Get(key).Key, "a Module has no property %q; indent it under resource_config", key))
		}
	}
	config := tfplugin.Config{
		Resource:  p.property(properties.Get("resource_config"), n.name),
		Configure: p.property(document.Entry{Key: n.Key, Value: document.New(p.configureInputs(n), n.Key)}, n.name),
		Upgrades:  tfplugin.IsOn(p.property(properties.Get("provider_upgrade"), n.name).Value),
	}
	if config.Resource.Key.File == nil {
		config.Resource.Key = n.Key
	}
	if n.host != "" {
		config.Installation = p.property(p.propertiesOf(n.host).Get("terraform_config"), n.host)
	}
	return config.Parse(p.host)
}

func (p *planner) planModule(n *node) {
	module := p.parseModule(n)
	p.fail(n.name, module.Errors.Err())
	for _, target := range n.guards {
		name := p.reference(target.Value)
		guard := p.policies[name]
		if guard == nil {
			p.fail(n.name, errorAt(target.Key, "the target of guarded_by must be a node of the type %s, and %q is none%s",
				tfplugin.PolicyType, target.Text(), suggest.Hint(name, slices.Collect(maps.Keys(p.policies)))))
			continue
		}
		guard.guards, guard.repeated = true, guard.repeated || guard.names(module)
		p.add(n.name, module, guard)
	}
	if len(n.guards) == 0 {
		p.planUnguarded(n, module)
	}
}

// names reports whether the Policy's own resource_config describes the module.
func (p *policy) names(module *tfplugin.Module) bool {
	return p.hasSource && module.SameAs(p.own)
}

// planUnguarded checks a Module under each Policy that it depends on and that checks the same module, else under none.
func (p *planner) planUnguarded(n *node, module *tfplugin.Module) {
	before := len(p.Modules)
	message := fmt.Sprintf("no Policy guards the Module %q, so nothing stops it from deploying a violation", n.name)
	for _, target := range n.dependencies {
		if earlier := p.policies[p.reference(target.Value)]; earlier != nil && earlier.names(module) {
			earlier.repeated = true
			p.addUnlessWaiting(n.name, module, earlier)
			message = fmt.Sprintf("no Policy guards the Module %q: %q checks it at install, "+
				"but not when it is reloaded or updated", n.name, earlier.name)
		}
	}
	if len(p.Modules) == before {
		p.add(n.name, module, &policy{settings: &settings.Settings{}, valid: true})
	}
	p.Notes = append(p.Notes, report.Diagnostic{
		Message: message + "; give it the relationship " + tfplugin.GuardedBy, Range: n.Key.Range(), Node: n.name,
	})
}

// addUnlessWaiting adds the check of a Policy that is no guard. Such a Policy may run after other nodes to judge their
// results, and is skipped while those are unknown.
func (p *planner) addUnlessWaiting(node string, module *tfplugin.Module, under *policy) {
	if unknown, waits := under.properties.Get("parameters").FirstUnknown(); waits && !p.overrides.Replaces("parameters") {
		p.skip(node, "parameters", under.properties.Key, "the Policy needs a parameter that is not known: "+unknown.Cause)
		return
	}
	if module == under.own {
		p.fail(node, module.Errors.Err())
	}
	p.add(node, module, under)
}

// add adds the check of a module under a Policy, unless either has errors.
func (p *planner) add(node string, module *tfplugin.Module, under *policy) {
	if under.settings == nil {
		read, errs := p.overrides.Read(under.properties, p.host)
		under.settings, under.valid = &read, len(errs) == 0
		p.secrets = append(p.secrets, read.Secrets...)
		p.fail(under.name, errs.Err())
	}
	if p.secrets = append(p.secrets, module.Secrets...); !under.valid || len(module.Errors) > 0 {
		return
	}
	request, overrides := module.Request(node, *under.settings), p.overrides
	if under.name == "" {
		overrides = overrides.WithPolicies()
	}
	overrides.Apply(&request)
	p.addVariables(&request.Module)
	p.Modules = append(p.Modules, Module{Policy: under.name, Request: request, parsed: module})
}

// addVariables lets the caller's variables outrank the blueprint's.
func (p *planner) addVariables(module *scan.Module) {
	base := p.options.Base
	module.Inputs, module.Origins = slices.Clip(module.Inputs), maps.Clone(module.Origins)
	for _, input := range base.Module.Inputs {
		if input.File != "" {
			input.File = hostfs.Rebase(input.File, base.Host.WorkDir, p.host.WorkDir)
		}
		name, _, _ := strings.Cut(input.Assignment, "=")
		delete(module.Origins, name)
		module.Inputs = append(module.Inputs, input)
	}
}

func (p *planner) fail(node string, err error) {
	for _, each := range diag.From(diag.Blueprint, err) {
		each.Node = node
		p.Diagnostics = append(p.Diagnostics, each)
	}
}

func (p *planner) skip(node, attribute string, at document.Place, cause string) {
	p.Skipped = append(p.Skipped, report.Unknown{
		Kind: report.SkippedModule, Attribute: attribute, Cause: cause, Range: at.Range(), Node: node,
	})
}
