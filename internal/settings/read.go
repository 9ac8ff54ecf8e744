package settings

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/waiver"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// reader reads the settings in a mapping. Their paths start at host.WorkDir.
type reader struct {
	top       document.Field
	host      scan.Host
	overrides Overrides
	limits    limits.Set
}

// get returns a setting, as missing if it is overridden.
func (r reader) get(setting string) document.Field {
	p := r.top.Get(setting)
	if r.overrides.Replaces(setting) {
		p.Value = nil
	}
	return p
}

func (r reader) read() Settings {
	s := Settings{
		Limits:             readLimits(r.get("limits")),
		Engine:             oneOf(r.get("engine"), scan.Terraform, scan.OpenTofu),
		SensitiveVariables: r.get("sensitive_variables").Texts(),
		SkipRemoteModules:  r.get("skip_remote_modules").Bool(),
		Offline:            r.get("offline").Bool(),
		EnforceNew:         oneOf(r.get("enforce"), "all", "new") == "new",
		MakePlan:           r.get("make_plan").Bool(),
	}
	r.limits = r.overrides.Request.Limits.Over(s.Limits)
	s.Policies, s.Gate = r.readPolicies(), r.readGate()
	for _, source := range s.Policies.Sources {
		if source.Password != "" {
			s.Secrets = append(s.Secrets, source.Password)
		}
	}
	return s
}

func (r reader) readPolicies() scan.Policies {
	policies := scan.Policies{Namespaces: r.get("namespaces").Texts(), Key: r.readKey(r.get("policy_key"))}
	policies.Only, policies.Disabled, policies.Severities = readRules(r.get("rules"))
	if parameters := r.get("parameters"); len(parameters.Keys()) > 0 {
		known, _ := parameters.Known()
		policies.Parameters, _ = known.(map[string]any)
	}
	for _, item := range r.get("policies").Items() {
		if item.IsMapping() {
			item.AllowOnly("location", "username", "password")
		}
		source := ReadSource(item)
		if source.Location != scan.Baseline {
			Confine(item, source.Location, r.host)
		}
		policies.Sources = append(policies.Sources, source)
	}
	return policies
}

func (r reader) readGate() report.Gate {
	gate := report.Gate{
		FailOn:        parsed(r.get("fail_on"), report.ParseFailOn),
		FailOnUnknown: r.get("fail_on_unknown").Bool(),
		Waivers:       r.readWaivers(r.get("waivers")),
	}
	switch comments := r.get("allow_ignore_comments"); comments.Data() {
	case true, false, "true", "false":
		gate.AllowIgnoreComments = comments.Bool()
	default:
		if _, isList := comments.Data().([]*document.Value); isList {
			gate.IgnorableRules = comments.Texts()
		} else {
			comments.Expected("true, false or a list of rules")
		}
	}
	return gate
}

// readKey reads a public key in PEM, or the file that holds one.
func (r reader) readKey(p document.Field) string {
	text := p.Text()
	if text == "" || isPEM(text) {
		return text
	}
	content, ok := r.readFile(p, text)
	// An empty file must not turn the check of signatures off.
	if ok && !isPEM(string(content)) {
		p.Failf("names %s, which holds no key in PEM", text)
	}
	return string(content)
}

func isPEM(text string) bool {
	return strings.Contains(text, "-----BEGIN ")
}

// oneOf returns a string that is empty or one of the choices.
func oneOf[T ~string](p document.Field, choices ...T) T {
	return parsed(p, func(text string) (T, error) { return T(text), suggest.OneOf("value", T(text), choices...) })
}

// parsed returns what parse makes of a string, and the zero value for one that is empty or wrong.
func parsed[T any](p document.Field, parse func(string) (T, error)) (zero T) {
	if text := p.Text(); text != "" {
		result, err := parse(text)
		if p.FailIf(err); err == nil {
			return result
		}
	}
	return zero
}

func readLimits(p document.Field) limits.Set {
	var set limits.Set
	for _, setting := range p.Keys() {
		if limit := p.Get(setting); limit.Text() != "" {
			limit.FailIf(set.Parse(setting, limit.Text()))
		}
	}
	return set
}

func readRules(p document.Field) (only, disabled []string, severities map[string]report.Severity) {
	p.AllowOnly("only", "disabled", "severities")
	severities = map[string]report.Severity{}
	for _, rule := range p.Get("severities").Keys() {
		if severity := parsed(p.Get("severities").Get(rule), report.ParseSeverity); severity != "" {
			severities[rule] = severity
		}
	}
	return p.Get("only").Texts(), p.Get("disabled").Texts(), severities
}

// readWaivers reads a list of waivers, or the file that holds one.
func (r reader) readWaivers(p document.Field) (waivers []report.Waiver) {
	var err error
	if name := p.Value.Text(); name != "" {
		if content, ok := r.readFile(p, name); ok {
			// Ranges name a file as the caller's working directory sees it.
			waivers, err = waiver.Parse(hostfs.Rebase(name, r.host.WorkDir, cmp.Or(r.overrides.Request.Host.WorkDir, r.host.WorkDir)), content, r.limits)
		}
	} else if _, ok := p.Known(); ok && !p.IsEmpty() {
		waivers, err = waiver.From(p.Value)
	}
	p.FailIf(err)
	return waivers
}

// readFile reads the file that a setting names.
func (r reader) readFile(p document.Field, name string) (content []byte, ok bool) {
	path := hostfs.PathFrom(r.host.WorkDir, name)
	if !Confine(p, path, r.host) {
		return nil, false
	}
	content, err := hostfs.ReadGiven(path, r.limits)
	if err != nil {
		p.FailIf(fmt.Errorf("cannot read %s: %w", name, err))
	}
	return content, err == nil
}
