package tfeval

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfexpr"
)

const (
	requiredProviders = "required_providers"
	lockFile          = ".terraform.lock.hcl"
)

// Requirement is what a configuration says of the provider that a resource uses.
type Requirement struct {
	// Source is such as hashicorp/aws, without the registry's host.
	Source string
	// Version is the one in the lock file, or "".
	Version string
	// Constraints joins with commas those of all modules, which share one version. It is "" if there are none.
	Constraints string
}

// requirements holds what has been learnt of the providers' sources and versions.
type requirements struct {
	// declared holds the entries of required_providers, by local name.
	declared map[*tfconfig.Folder]map[string]Requirement
	// resolved holds the requirement of the whole tree, by source.
	resolved map[string]Requirement
}

// Requirement describes the provider of a resource, a data source or a provider block.
func (b *Block) Requirement() Requirement {
	var name string
	switch {
	case b.declared.Type == tfconfig.Provider:
		name = b.declared.Labels[0]
	case b.declared.Declaration.Type != "":
		name = b.usedProvider().name
	default:
		return Requirement{}
	}
	e := b.module.e
	if e.requirements.resolved == nil {
		e.requirements.resolved = e.resolveRequirements()
	}
	source := b.module.providerSource(name)
	requirement := e.requirements.resolved[source]
	requirement.Source = source
	return requirement
}

func (e *Evaluator) resolveRequirements() map[string]Requirement {
	constraints := map[string][]string{}
	for _, m := range OnePerConfig(e.Modules()) {
		for _, declared := range m.declaredProviders() {
			constraints[declared.Source] = append(constraints[declared.Source], declared.Constraints)
		}
		for _, block := range m.Config.Blocks(tfconfig.Provider, tfconfig.AnyType) {
			if version := block.Body.Constant("version", cty.String); !version.IsNull() {
				source := m.providerSource(block.Labels[0])
				constraints[source] = append(constraints[source], version.AsString())
			}
		}
	}
	resolved := e.lockedProviders()
	for source, all := range constraints {
		slices.Sort(all)
		joined := strings.TrimPrefix(strings.Join(slices.Compact(all), ", "), ", ")
		resolved[source] = Requirement{Version: resolved[source].Version, Constraints: joined}
	}
	return resolved
}

// lockedProviders takes a lock file that cannot be read for none, as the constraints still hold.
func (e *Evaluator) lockedProviders() map[string]Requirement {
	locked, root := map[string]Requirement{}, e.root.Config
	content, err := root.Tree.Peek(path.Join(root.Dir, lockFile))
	if err != nil {
		return locked
	}
	file, diagnostics := e.options.Loader.Parser.File(content, lockFile)
	if diagnostics.HasErrors() {
		return locked
	}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if attribute := block.Body.Attributes["version"]; attribute != nil && len(block.Labels) == 1 {
			if version, is := tfexpr.Constant(attribute.Expr); is && isText(version) {
				locked[shortSource(block.Labels[0])] = Requirement{Version: version.AsString()}
			}
		}
	}
	return locked
}

func shortSource(source string) string {
	parts := strings.Split(strings.ToLower(source), "/")
	if len(parts) == 1 {
		return "hashicorp/" + parts[0]
	}
	return strings.Join(parts[len(parts)-2:], "/")
}

// providerSource returns the provider that a local name stands for in the module.
func (m *Module) providerSource(name string) string {
	if declared, found := m.declaredProviders()[name]; found {
		return declared.Source
	}
	if name == "terraform" {
		return "builtin/terraform"
	}
	return shortSource(name)
}

// localName is the reverse of providerSource.
func (m *Module) localName(source string) (name string) {
	for local, declared := range m.declaredProviders() {
		if declared.Source == source && (name == "" || local < name) {
			name = local
		}
	}
	return cmp.Or(name, path.Base(source))
}

func (m *Module) declaredProviders() map[string]Requirement {
	r := &m.e.requirements
	if declared := r.declared[m.Config.Folder]; declared != nil {
		return declared
	}
	declared := map[string]Requirement{}
	for _, settings := range m.Config.Blocks(tfconfig.Settings, tfconfig.AnyType) {
		blocks, _ := settings.Body.Blocks(requiredProviders, 0, false) // A rule that asks for them hears of their errors.
		for _, block := range blocks {
			for _, name := range block.Body.Names() {
				if attribute := block.Body.Attribute(name); attribute != nil {
					declared[name] = parseRequirement(attribute)
				}
			}
		}
	}
	if r.declared == nil {
		r.declared = map[*tfconfig.Folder]map[string]Requirement{}
	}
	r.declared[m.Config.Folder] = declared
	return declared
}

func parseRequirement(attribute *hclsyntax.Attribute) Requirement {
	value, _ := providerRequirement(attribute)
	member := func(name string) string {
		if text, _ := hcl.GetAttr(value, name, nil); !text.IsMarked() && isText(text) {
			return text.AsString()
		}
		return ""
	}
	requirement := Requirement{Source: shortSource(cmp.Or(member("source"), attribute.Name)), Constraints: member("version")}
	if !value.IsMarked() && isText(value) { // Before Terraform 0.13 an entry was only a constraint.
		requirement.Constraints = value.AsString()
	}
	return requirement
}

// providerRequirement evaluates an entry of required_providers, where every name is that of a provider.
func providerRequirement(attribute *hclsyntax.Attribute) (cty.Value, hcl.Diagnostics) {
	providers := map[string]cty.Value{}
	for _, name := range attribute.Expr.Variables() {
		providers[name.RootName()] = unknown("configuration_aliases names providers, which have no value")
	}
	return attribute.Expr.Value(&hcl.EvalContext{Variables: providers})
}
