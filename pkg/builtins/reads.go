package builtins

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
)

// unknownValue is a value that is shown with `unknown` set.
type unknownValue struct {
	at     ast.Object
	needed *Unknowns
	// hasValue is true for a sensitive or ephemeral value. Only a rule that goes by `unknown` misses it.
	hasValue bool
	// depends is ReadModule or ReadRoot.
	depends policy.Traits
}

// unknownValues recognises the unknown values that rules have been shown, by their ranges.
type unknownValues struct {
	byIdentity map[ast.Object]*unknownValue
	// byHash serves for the copies that functions such as object.union make.
	byHash map[int][]*unknownValue
}

func newUnknownValues() unknownValues {
	return unknownValues{map[ast.Object]*unknownValue{}, map[int][]*unknownValue{}}
}

func (u unknownValues) add(value *unknownValue) {
	u.byIdentity[value.at] = value
	// The blocks of a dynamic block give many that are equal in all respects.
	known := u.byHash[value.at.Hash()]
	if !slices.ContainsFunc(known, value.equals) {
		u.byHash[value.at.Hash()] = append(known, value)
	}
}

func (v *unknownValue) equals(other *unknownValue) bool {
	return *(*v.needed)[0] == *(*other.needed)[0] && v.depends == other.depends && v.at.Compare(other.at) == 0
}

// each visits the unknown value that an object is, or all that it may be a copy of.
func (u unknownValues) each(object ast.Object, visit func(*unknownValue)) {
	at, has := policy.Field[ast.Object](object, keys().span)
	if !has {
		return
	}
	if original := u.byIdentity[at]; original != nil {
		visit(original)
		return
	}
	for _, value := range u.byHash[at.Hash()] {
		if isUnknown, _ := policy.Field[ast.Boolean](object, keys().unknown); bool(isUnknown) && value.at.Compare(at) == 0 {
			visit(value)
		}
	}
}

// Read records what a rule does by looking up a key, or any key, in an object that it may have from a function.
func (l *Library) Read(run *policy.Run, object ast.Object, key string) {
	k := keys()
	if (key == "filename" || key == "") && isModuleRange(object) {
		run.Mark(policy.ReadModule)
	}
	switch {
	case key == "address":
		if object.Get(k.declRange) != nil || object.Get(k.filename) != nil {
			run.Mark(policy.ReadAddress)
		}
	case key == "filename":
	case key == "open" && object.Get(k.open) == nil: // All members are known, which is what the rule asks.
	default:
		l.unknowns.each(object, func(unknown *unknownValue) {
			if !unknown.hasValue || key == "unknown" {
				run.Mark(unknown.depends)
				run.Need(unknown.needed)
			}
		})
	}
}
