package gate

import (
	"fmt"
	"maps"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/intrinsic"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// requiredSecret holds the policies and settings that apply to every Policy of a tenant.
const requiredSecret = "tfpolicy_required"

// policySet is a set of policies with the settings that go with them. Each is compiled and judged apart.
type policySet struct {
	settings.Settings
	errors   diag.List
	required bool
}

// nodeSettings returns the Policy's properties. A trial's policies replace the node's, and the rules that name those.
func (g *gate) nodeSettings(of *side, k kind) document.Entry {
	properties := maps.Clone(of.policy)
	if policies := g.Overrides["policies"]; k == kindTrial && !isEmpty(policies) {
		properties = union(properties, map[string]any{"policies": of.resolve(g.self, policies), "rules": nil})
	}
	return intrinsic.Value(properties)
}

// policySets returns the node's policies, and then those that the tenant requires.
func (g *gate) policySets(of *side, k kind, host scan.Host) []policySet {
	var node policySet
	node.Settings, node.errors = settings.Read(g.nodeSettings(of, k), host)
	if g.Required == nil {
		return []policySet{node}
	}
	required := policySet{required: true}
	required.Settings, required.errors = readRequired(*g.Required, host)
	for i := range required.errors {
		required.errors[i].Message = fmt.Sprintf("the secret %s: %s", requiredSecret, required.errors[i].Message)
	}
	// Only the blueprint knows which variables to mask. Its engine is not taken over, since that can hide files.
	required.SensitiveVariables = append(required.SensitiveVariables, node.SensitiveVariables...)
	node.SensitiveVariables = required.SensitiveVariables
	return []policySet{node, required}
}

func readRequired(text string, host scan.Host) (settings.Settings, diag.List) {
	wrong := func(format string, args ...any) (settings.Settings, diag.List) {
		return settings.Settings{}, diag.List{diag.Errorf(diag.Setting, diag.Range{}, format, args...)}
	}
	if strings.TrimSpace(text) == "" {
		return wrong("it is blank, or hidden from the user who started this execution; give it a value that is not hidden, or delete it")
	}
	value, err := document.ParseMapping(requiredSecret, []byte(text), document.Options{Dialect: document.YAML12})
	if err != nil {
		return settings.Settings{}, diag.From(diag.Setting, err)
	}
	entry := document.Entry{Value: value}
	decoder := document.Decoder{Code: diag.Setting}
	decoder.Field("", entry).AllowOnly(settings.Names()...)
	switch {
	case len(decoder.Errors) > 0:
		return settings.Settings{}, decoder.Errors
	case entry.Get("policies").IsEmpty():
		return wrong("it names no policies; give it a value such as {policies: [%s]}", scan.Baseline)
	}
	for _, location := range settings.Locations(entry) {
		if _, isPath := settings.PathOf(location); isPath {
			return wrong("%q is a path, whose content each blueprint could choose; give an address, or the content itself", location)
		}
	}
	return settings.Read(entry, host)
}
