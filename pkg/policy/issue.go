package policy

import (
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// Issue is what one rule says of one range.
type Issue struct {
	// Rule is an index into the rules that Evaluate was given.
	Rule int
	// Module is the module instance in which the rule ran, as an index into Root.Modules.
	// The issue belongs to that one unless its range has the key module.
	Module  int
	Message string
	// Range has a string filename, and objects for start and end. It is nil for a rule in conftest's style.
	Range ast.Object
	// Details holds the other strings of a result in conftest's style, one of which may be an address.
	Details []string
}

func (i Issue) namesItsModule() bool { return i.Range.Get(ast.InternedTerm("module")) != nil }

// collect takes the value of a rule. Its errors name types and never values, which may be secret.
func (o *outcome) collect(value ast.Value) {
	issues, ok := value.(regocode.Collection)
	if !ok {
		o.errors = append(o.errors, regocode.ErrorAt(nil,
			"its value is of type %s, not a set of issues; write `contains tflint.issue(message, range) if`", ast.ValueName(value)))
		return
	}
	if issues.Len() == 0 {
		return
	}
	o.issues = slices.Grow(o.issues, issues.Len())
	msg, place := ast.StringTerm("msg"), ast.StringTerm("range")
	filename, start, end := ast.StringTerm("filename"), ast.StringTerm("start"), ast.StringTerm("end")
	issues.Foreach(func(issue *ast.Term) {
		var wrong string
		object, isObject := issue.Value.(ast.Object)
		message, hasMessage := Field[ast.String](object, msg)
		where, _ := Field[ast.Object](object, place)
		_, hasFile := Field[ast.String](where, filename)
		_, hasStart := Field[ast.Object](where, start)
		_, hasEnd := Field[ast.Object](where, end)
		switch {
		case !isObject:
			wrong = fmt.Sprintf("it holds a value of type %s, not an issue; build one with tflint.issue(message, range)",
				ast.ValueName(issue.Value))
		case !hasMessage:
			wrong = "an issue has no msg that is a string; build it with tflint.issue(message, range)"
		case !hasFile || !hasStart || !hasEnd:
			wrong = "an issue has no range with filename, start and end; use a decl_range, a range or terraform.module_range()"
		default:
			o.issues = append(o.issues, Issue{Message: string(message), Range: where})
			return
		}
		o.errors = append(o.errors, regocode.ErrorAt(nil, "%s", wrong))
	})
}

// Field returns the value under a key, if there is an object, it has the key, and the value has the type.
func Field[T ast.Value](value ast.Value, key *ast.Term) (found T, is bool) {
	if object, isObject := value.(ast.Object); isObject {
		if term := object.Get(key); term != nil {
			found, is = term.Value.(T)
		}
	}
	return found, is
}
