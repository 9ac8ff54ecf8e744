package tfplugin

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/intrinsic"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvars"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// reader fills a Module from a Config.
type reader struct {
	*Module
	given                        Config
	decoder                      document.Decoder
	config, configure, overrides document.Field
	// lines holds the property that wrote each line of the generated file in hand.
	lines []document.Field
}

func newReader(given Config, host scan.Host) *reader {
	r := &reader{Module: &Module{host: host}, given: given, decoder: document.Decoder{Code: diag.Blueprint}}
	r.config = r.decoder.Field("resource_config", given.Resource)
	r.configure = r.decoder.Field("configure.inputs", given.Configure)
	r.overrides = r.decoder.Field("", given.Overrides)
	return r
}

// readModule reads a resource_config as the terraform plugin does.
func (r *reader) readModule() {
	r.config.RejectMisspelt(ConfigKeys()...)
	if !r.config.IsMapping() && !r.config.IsEmpty() {
		return
	}
	r.readLocation()
	r.generateFiles()
	r.UpgradeModules = r.given.Upgrades
	// From the weakest source of variables to the strongest.
	r.readEnvironment()
	r.flagsFrom = len(r.Inputs)
	r.readFlags(r.configured("flags_override"))
	r.flagsTo = len(r.Inputs)
	r.readVariables()
}

func (r *reader) readLocation() {
	module := &r.Module.Module
	source := decodeSource(r.overrides.Get("source").Or(r.config.Get("source")))
	folder := r.overrides.Get("source_path").Or(r.config.Get("source_path"))
	newSource := !r.overrides.Get("source").IsEmpty()
	// A reload, and a workflow that gives a source or a path, runs Terraform in source_path.
	// Otherwise the one within source wins.
	if inner := source.Get("source_path"); inner.Data() != nil && r.overrides.Get("source_path").IsEmpty() {
		if newSource && !r.given.OfPolicy && inner.Text() != folder.Text() {
			inner.Failf("is ignored by the terraform plugin's workflows; give it as the parameter source_path")
		}
		if !r.given.Reloads {
			folder = inner
		}
	}
	module.Path = folder.Text()

	if r.given.Unpacked != "" && !newSource {
		r.addSecret(settings.Credential(source.Get("password")))
		module.Source, module.Root = fetch.Source{Location: r.given.Unpacked}, r.given.Unpacked
		return
	}
	if source.IsEmpty() && r.given.OfPolicy {
		source.Failf("is empty, so there is nothing to check; "+
			"give the Policy a source, or a Module the relationship %s to it", GuardedBy)
		return
	}
	if source.IsMapping() {
		source.RejectMisspelt("location", "username", "password", "source_path")
	}
	module.Source, module.DropTopDotfiles = settings.ReadSource(source), true
	r.addSecret(module.Source.Password)
	location := module.Source.Location
	// The terraform plugin itself reads an absolute path from the worker's disk.
	if location == "" || !fetch.IsLocal(location) || !filepath.IsAbs(location) && !settings.Confine(source, location, r.host) {
		return
	}
	// It copies the folder alone, so nothing beside it is there for Terraform.
	root := hostfs.PathFrom(r.host.WorkDir, location)
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		module.Root = root
	}
}

// configured returns the configure operation's input of that name if it has one, and otherwise the property.
func (r *reader) configured(name string) document.Field {
	return r.configure.Get(name).Or(r.config.Get(name))
}

// merged calls visit for each key of the mapping of that name, in the strongest of the places that set it.
// It stops at a place that is unknown as a whole, and returns it.
func (r *reader) merged(name string, visit func(key string, within document.Field)) (hidden document.Field) {
	replaced := map[string]bool{}
	for _, within := range []document.Field{r.overrides.Get(name), r.configure.Get(name), r.config.Get(name)} {
		if _, is := within.Unknown(); is {
			return within
		}
		for _, key := range within.Keys() {
			if !replaced[key] {
				replaced[key] = true
				visit(key, within)
			}
		}
	}
	return document.Field{}
}

// readEnvironment requires only the variables that Terraform itself reads. The others may hold credentials to fetch with.
func (r *reader) readEnvironment() {
	environment := map[string]any{}
	hidden := r.merged("environment_variables", func(name string, within document.Field) {
		p := within.Get(name)
		variable, isVariable := strings.CutPrefix(name, tfvars.Prefix)
		switch {
		case p.Data() == nil:
		case isVariable:
			r.addOrigins(variable, within, p)
			fallthrough
		case name == "TF_WORKSPACE" || name == "TF_DATA_DIR":
			environment[name] = environmentValue(p)
		case name == "TF_CLI_ARGS" || name == "TF_CLI_ARGS_apply":
			environment[name] = environmentValue(p)
			_, err := tfvars.FromEnvironment(map[string]any{name: environment[name]})
			p.FailIf(err)
		case name == "TF_CLI_ARGS_init":
			r.readInitArguments(p)
		case strings.HasPrefix(name, "TF_CLI_ARGS"):
			// The plugin applies no saved plan, so even the arguments of plan do not change what is deployed.
		default:
			if text, is := p.Data().(string); is {
				environment[name] = text
			}
		}
	})
	r.Environment = environment
	_, r.environmentUnknown = hidden.Unknown()
	if r.hideAll(hidden) && environment["TF_WORKSPACE"] == nil {
		environment["TF_WORKSPACE"] = whole(hidden)
	}
}

func environmentValue(p document.Field) any {
	switch data := whole(p).(type) {
	case string, scan.Unknown:
		return data
	default:
		text, err := json.Marshal(data)
		p.FailIf(err)
		return string(text)
	}
}

// readVariables gives the one variable file that the terraform plugin passes: tfvars, or else variables.
func (r *reader) readVariables() {
	if tfvars := r.configured("tfvars"); !tfvars.IsEmpty() {
		if !r.hideAll(tfvars) {
			r.addInput(scan.Input{ModuleFile: tfvars.Text()})
		}
		return
	}
	values := map[string]any{}
	hidden := r.merged("variables", func(name string, within document.Field) {
		values[name] = within.Get(name).Plain(func(_ document.Field, unknown document.Unknown) any { return unknown })
		r.addOrigins(name, within, within.Get(name))
	})
	r.hideAll(hidden)
	if len(values) > 0 {
		r.addInput(scan.Input{Values: values})
	}
}

// hideAll reports whether p is unknown. It may then set any variable, so none that was set before it is known.
func (r *reader) hideAll(p document.Field) bool {
	unknown, is := p.Unknown()
	if is {
		r.addInput(scan.Input{Unknown: &unknown})
	}
	return is
}

func (r *reader) addInput(input scan.Input) {
	r.Inputs = append(r.Inputs, input)
}

func (r *reader) addSecret(secret string) {
	if secret != "" {
		r.Secrets = append(r.Secrets, secret)
	}
}

// decodeSource reads a workflow's source that was given as the JSON text of a mapping.
func decodeSource(p document.Field) document.Field {
	var entries map[string]any
	if json.Unmarshal([]byte(p.Value.Text()), &entries) == nil {
		p.Value = intrinsic.Value(entries).Value
	}
	return p
}

// whole returns a property as decoded JSON or, if a part of it is unknown, as one scan.Unknown.
func whole(p document.Field) any {
	data := p.Plain(func(document.Field, document.Unknown) any { return nil })
	if unknown, found := p.Value.FirstUnknown(); found {
		return unknown
	}
	return data
}
