package settings

import (
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// Overrides are the settings that a caller gives itself, as the command line does with flags.
// They outrank those of a Policy node and those of a settings file.
type Overrides struct {
	// Request holds their values. Its limits, offline mode, secrets and sensitive variables always count.
	Request scan.Request
	// Names lists the other settings that Request replaces, such as fail_on or rules.only.
	Names []string
}

// override is a setting that a flag replaces whole.
type override struct {
	setting, flag string
	copy          func(to, from *scan.Request)
}

func overrides() []override {
	type r = *scan.Request
	return []override{
		{"policies", "policy", func(to, from r) {
			to.Policies.Sources = rebaseSources(from.Policies.Sources, from.Host.WorkDir, to.Host.WorkDir)
		}},
		{"namespaces", "namespace", func(to, from r) { to.Policies.Namespaces = from.Policies.Namespaces }},
		{"policy_key", "policy-key", func(to, from r) { to.Policies.Key = from.Policies.Key }},
		{"parameters", "parameters", func(to, from r) { to.Policies.Parameters = from.Policies.Parameters }},
		{"rules.only", "rule", func(to, from r) { to.Policies.Only = from.Policies.Only }},
		{"rules.disabled", "disable-rule", func(to, from r) { to.Policies.Disabled = from.Policies.Disabled }},
		{"rules.severities", "severity", func(to, from r) { to.Policies.Severities = from.Policies.Severities }},
		{"fail_on", "fail-on", func(to, from r) { to.Gate.FailOn = from.Gate.FailOn }},
		{"fail_on_unknown", "fail-on-unknown", func(to, from r) { to.Gate.FailOnUnknown = from.Gate.FailOnUnknown }},
		{"waivers", "waivers", func(to, from r) { to.Gate.Waivers = from.Gate.Waivers }},
		{"allow_ignore_comments", "allow-ignore-comments", func(to, from r) {
			to.Gate.AllowIgnoreComments, to.Gate.IgnorableRules = from.Gate.AllowIgnoreComments, from.Gate.IgnorableRules
		}},
		{"engine", "engine", func(to, from r) { to.Module.Engine = from.Module.Engine }},
		{"skip_remote_modules", "skip-remote-modules", func(to, from r) {
			to.Module.SkipRemoteModules = from.Module.SkipRemoteModules
		}},
	}
}

// ReplacedByFlags returns the Names for a command line. given reports whether it has a flag, such as "fail-on".
func ReplacedByFlags(given func(flag string) bool) (names []string) {
	for _, each := range overrides() {
		if given(each.flag) {
			names = append(names, each.setting)
		}
	}
	return names
}

// Replaces reports whether a setting need not be read, so that it does no harm if it is unknown or names a missing file.
// Other policies replace the rules too, since those name the rules of the policies that are replaced.
func (o Overrides) Replaces(setting string) bool {
	return slices.Contains(o.Names, setting) || setting == "rules" && slices.Contains(o.Names, "policies")
}

// WithPolicies returns the overrides with the Request's policies among them, for settings that name none.
func (o Overrides) WithPolicies() Overrides {
	o.Names = append(slices.Clip(o.Names), "policies")
	return o
}

// Apply lays the overrides over a request. Their paths are rewritten to start at its Host.WorkDir.
func (o Overrides) Apply(request *scan.Request) {
	for _, each := range overrides() {
		if slices.Contains(o.Names, each.setting) {
			each.copy(request, &o.Request)
		}
	}
	request.Limits = o.Request.Limits.Over(request.Limits)
	request.Host.Offline = request.Host.Offline || o.Request.Host.Offline
	request.Module.SensitiveVariables = slices.Concat(request.Module.SensitiveVariables, o.Request.Module.SensitiveVariables)
	request.Secrets = slices.Concat(request.Secrets, o.Request.Secrets)
}

func rebaseSources(sources []fetch.Source, from, to string) []fetch.Source {
	sources = slices.Clone(sources)
	for i, source := range sources {
		if archive, isPath := PathOf(source.Location); isPath {
			sources[i].Location = hostfs.Rebase(archive, from, to) + source.Location[len(archive):]
		}
	}
	return sources
}
