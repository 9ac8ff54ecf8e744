package tfplugin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// flag is one of flags_override, whose items are "NAME", "NAME=VALUE" or {NAME: VALUE}.
type flag struct {
	name string
	// argument has no Value in a flag that has none.
	argument document.Field
}

// flagsIn returns the flags of an item that the terraform plugin does not drop.
func flagsIn(item document.Field) (flags []flag) {
	if item.IsMapping() {
		for _, key := range item.Keys() {
			flags = append(flags, flag{formatFlag(key), item.Get(key)})
		}
	} else {
		name, argument, hasArgument := strings.Cut(formatFlag(item.Text()), "=")
		if item.Value = nil; hasArgument {
			item.Value = document.FromPlain(argument)
		}
		flags = append(flags, flag{name, item})
	}
	return slices.DeleteFunc(flags, func(f flag) bool { return f.name == "" })
}

// readFlags finds the variables and -upgrade in flags_override.
func (r *reader) readFlags(items document.Field) {
	for _, item := range items.Items() {
		if r.hideAll(item) {
			continue
		}
		for _, f := range flagsIn(item) {
			switch {
			case !setsVariables(f.name):
				r.readUpgrade(f.name, fmt.Sprint(f.argument.Data()))
			case len(item.Value.Entries()) > 1:
				item.Failf("has several keys, of which the terraform plugin passes one; give each flag an item of its own")
			case f.argument.Value != nil && !r.hideAll(f.argument):
				r.addArgument(f.name, f.argument.Text())
			}
		}
	}
}

// formatFlag returns a flag as the terraform plugin passes it, without the dashes. It is empty for one that is dropped.
func formatFlag(flag string) string {
	if strings.HasPrefix(flag, "-") || strings.Contains(flag, "init") {
		return ""
	}
	return strings.ReplaceAll(flag, "_", "-")
}

// readInitArguments finds -upgrade in the command line that TF_CLI_ARGS_init holds.
func (r *reader) readInitArguments(p document.Field) {
	words, _ := shellwords.Parse(p.Value.Text()) // With a quote left open, init fails and nothing is deployed.
	for _, word := range words {
		name, argument, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		r.readUpgrade(name, argument)
	}
}

func (r *reader) readUpgrade(flag, argument string) {
	if on, err := strconv.ParseBool(argument); flag == "upgrade" && (on || err != nil) {
		r.UpgradeModules = true
	}
}

func setsVariables(flag string) bool {
	return flag == "var" || flag == "var-file"
}

func (r *reader) addArgument(flag, argument string) {
	switch {
	case argument == "":
	case flag == "var":
		r.addInput(scan.Input{Assignment: argument})
	case flag == "var-file":
		r.addInput(scan.Input{ModuleFile: argument})
	}
}
