package tfplugin

import (
	"fmt"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// Invocation is what the terraform plugin adds to Terraform's environment and command line, beside the variables.
type Invocation struct {
	Environment map[string]string
	// Flags are those of flags_override, as NAME or NAME=VALUE.
	Flags []string
}

// Invocation returns all of the environment and flags, of which a Module has only those that a check reads.
func (c Config) Invocation() Invocation {
	r := newReader(c, scan.Host{})
	call := Invocation{Environment: map[string]string{}}
	r.merged("environment_variables", func(name string, within document.Field) {
		if p := within.Get(name); p.Data() != nil {
			call.Environment[name] = fmt.Sprint(environmentValue(p))
		}
	})
	for _, item := range r.configured("flags_override").Items() {
		for _, f := range flagsIn(item) {
			if f.argument.Value != nil {
				f.name += "=" + f.argument.Text()
			}
			call.Flags = append(call.Flags, f.name)
		}
	}
	return call
}
