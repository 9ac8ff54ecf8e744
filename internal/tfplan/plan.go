// Package tfplan tells what a plan says. A plan is the output of `terraform show -json`.
package tfplan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider"
)

// Plan is what a plan says the infrastructure will be after the apply. It is safe for concurrent use.
// Addresses are spelt as package addr prints them.
type Plan struct {
	// Name stands for the plan in messages.
	Name string
	// Partial is true if the plan leaves out instances that the configuration makes, as one made with -target,
	// -destroy or -refresh-only does. That such a plan lacks an instance says nothing about the configuration.
	// It is also true if a block is switched off in a way that plans do not record, such as OpenTofu's enabled.
	Partial bool

	doc       *document
	instances map[string]*Instance
	// keys holds the instance keys of each resource and module call, by its address.
	keys map[string][]cty.Value
	// modules holds the addresses of the module instances.
	modules map[string]bool
	// listed holds the address of each change, as the plan spells it.
	listed map[string]bool

	findSecrets sync.Once
	secrets     secrets
}

func newPlan(name string, doc *document) (*Plan, error) {
	p := &Plan{
		Name: name, doc: doc, Partial: doc.Complete != nil && !*doc.Complete || len(doc.DeferredChanges) > 0,
		instances: map[string]*Instance{}, keys: map[string][]cty.Value{}, modules: map[string]bool{"": true},
		listed: map[string]bool{},
	}
	for i := range doc.ResourceChanges {
		if err := p.addChange(&doc.ResourceChanges[i]); err != nil {
			return nil, err
		}
	}
	if err := p.addDataSources(&doc.PriorState.Values.RootModule); err != nil {
		return nil, err
	}
	for _, keys := range p.keys {
		slices.SortFunc(keys, compareKeys)
	}
	p.Partial = p.Partial || p.lacksSingleInstance("", &doc.Config.RootModule)
	return p, nil
}

func (p *Plan) addChange(c *resourceChange) error {
	p.listed[c.Address] = true
	switch actions := c.Change.Actions; {
	case c.DeposedKey != "" || actions.Forget():
		return nil
	case actions.Delete():
		// Terraform gives a reason for each deletion that the configuration causes.
		p.Partial = p.Partial || c.ActionReason == tfjson.ActionReasonNone && c.Mode == tfjson.ManagedResourceMode
		return nil
	}
	return p.add(c.ModuleAddress, c.Mode, c.Type, c.Name, c.Index, &c.Change)
}

// addDataSources adds those that were read while planning. Only the ones that wait for the apply are among the changes.
func (p *Plan) addDataSources(module *stateModule) error {
	for _, r := range module.Resources {
		if r.Mode != tfjson.DataResourceMode {
			continue
		}
		if err := p.add(module.Address, r.Mode, r.Type, r.Name, r.Index, &change{After: r.Values, AfterSensitive: r.SensitiveValues}); err != nil {
			return err
		}
	}
	for i := range module.ChildModules {
		if err := p.addDataSources(&module.ChildModules[i]); err != nil {
			return err
		}
	}
	return nil
}

// kindOf returns "" for an ephemeral resource, of which a plan holds no values.
func kindOf(mode tfjson.ResourceMode) provider.Kind {
	switch mode {
	case tfjson.ManagedResourceMode:
		return provider.Resource
	case tfjson.DataResourceMode:
		return provider.Data
	}
	return ""
}

// add records an instance, unless it has been recorded before.
func (p *Plan) add(module string, mode tfjson.ResourceMode, typeName, name string, index any, values *change) error {
	kind := kindOf(mode)
	if kind == "" {
		return nil
	}
	module, err := p.addModule(module)
	if err != nil {
		return err
	}
	resource := addr.Instance{Module: module, Declaration: addr.Declaration{Kind: string(kind), Type: typeName, Name: name}}.String()
	address, key := resource, cty.NilVal
	switch index.(type) {
	case string, json.Number:
		key = valueOf(index, nil, nil, cty.DynamicPseudoType)
		address += string(addr.KeyOf(key))
	}
	if p.instances[address] != nil {
		return nil
	}
	p.instances[address] = &Instance{kind: kind, typeName: typeName, change: values}
	if key != cty.NilVal {
		p.keys[resource] = append(p.keys[resource], key)
	}
	return nil
}

// addModule records a module instance and those above it, and returns its address as package addr spells it.
func (p *Plan) addModule(written string) (address string, _ error) {
	if p.modules[written] {
		return written, nil
	}
	steps, diagnostics := hclsyntax.ParseTraversalAbs([]byte(written), "", hcl.InitialPos)
	for len(steps) >= 2 && !diagnostics.HasErrors() {
		name, named := steps[1].(hcl.TraverseAttr)
		if !named {
			break
		}
		call := join(address, "module."+name.Name)
		address, steps = call, steps[2:]
		if len(steps) > 0 {
			if index, keyed := steps[0].(hcl.TraverseIndex); keyed {
				address, steps = call+string(addr.KeyOf(index.Key)), steps[1:]
				if !p.modules[address] {
					p.keys[call] = append(p.keys[call], index.Key)
				}
			}
		}
		p.modules[address] = true
	}
	if len(steps) > 0 || diagnostics.HasErrors() {
		return "", fmt.Errorf("%q is not the address of a module; %s", written, howToMake)
	}
	return address, nil
}

func join(module, name string) string { return strings.TrimPrefix(module+"."+name, ".") }

func compareKeys(a, b cty.Value) int {
	switch {
	case a.Type() == cty.Number && b.Type() == cty.Number:
		return a.AsBigFloat().Cmp(b.AsBigFloat())
	case a.Type() == cty.String && b.Type() == cty.String:
		return cmp.Compare(a.AsString(), b.AsString())
	}
	return cmp.Compare(a.Type().FriendlyName(), b.Type().FriendlyName())
}

// lacksSingleInstance reports whether a resource with neither count nor for_each is missing from a module instance.
// OpenTofu does not record that a plan was made with -target, and this is the only sign of it.
func (p *Plan) lacksSingleInstance(address string, module *configModule) bool {
	for _, r := range module.Resources {
		resource := join(address, r.Address)
		if r.Mode == tfjson.ManagedResourceMode && !p.repeats(resource, &r.configBlock) && p.instances[resource] == nil {
			return true
		}
	}
	for name, call := range module.ModuleCalls {
		if call == nil {
			continue
		}
		child := join(address, "module."+name)
		if !p.repeats(child, &call.configBlock) && p.lacksSingleInstance(child, &call.Module) {
			return true
		}
		for _, key := range p.keys[child] {
			if p.lacksSingleInstance(child+string(addr.KeyOf(key)), &call.Module) {
				return true
			}
		}
	}
	return false
}

// repeats also looks for keys, because a plan leaves out an expression such as toset(["a"]), which has neither a
// literal value nor references.
func (p *Plan) repeats(address string, block *configBlock) bool {
	return block.Count != nil || block.ForEach != nil || len(p.keys[address]) > 0
}

// Instance returns the resource or data source instance at an address such as module.a["x"].aws_vpc.b[0]. It returns
// nil if there will be none after the apply.
func (p *Plan) Instance(address string) *Instance { return p.instances[address] }

// Keys returns the sorted keys that count or for_each gives a resource, data source or module call. Its address has no
// key at the end, as in module.a["x"].aws_vpc.b. The caller must not change the result.
//
// A plan shows a module instance only through the resources and data sources in it or below it, so the key of an
// instance that has none is missing.
func (p *Plan) Keys(address string) []cty.Value { return p.keys[address] }

// HasModule reports whether the plan has an instance of a resource or data source in or below a module instance.
func (p *Plan) HasModule(address string) bool { return p.modules[address] }

// Variable returns the value that a variable of the root module had. It has not been converted to the variable's type,
// and it is not marked. A plan holds no ephemeral variables.
func (p *Plan) Variable(name string) (cty.Value, bool) {
	variable := p.doc.Variables[name]
	if variable == nil {
		return cty.NilVal, false
	}
	return valueOf(variable.Value, nil, nil, cty.DynamicPseudoType), true
}

// Output returns the planned value of an output of the root module, unknown and marked as for Instance.Attribute.
func (p *Plan) Output(name string) (cty.Value, bool) {
	c, found := p.doc.OutputChanges[name]
	if !found || c.Actions.Delete() {
		return cty.NilVal, false
	}
	return valueOf(decoded(c.After), decoded(c.AfterUnknown), decoded(c.AfterSensitive), cty.DynamicPseudoType), true
}

// Lists reports whether the plan has a change of any kind, even a deletion, for an address. A nil Plan has none.
func (p *Plan) Lists(address string) bool { return p != nil && p.listed[address] }
