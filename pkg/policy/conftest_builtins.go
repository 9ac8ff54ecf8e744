package policy

import (
	"errors"
	"fmt"
	"path"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regosource"
)

// offerConftestFunctions adds the functions with which the tests of conftest's policies read their sample plans.
// They read JSON and YAML, and no file but the documents of the policy sources.
func (s *Set) offerConftestFunctions(documents []regosource.File) {
	offer := func(name string, parameters []types.Type, read func(call topdown.BuiltinContext, first, second ast.String) (any, error)) {
		if !s.mentions[name] {
			return
		}
		s.twins[name] = &topdown.Builtin{
			Decl: &ast.Builtin{Name: name, Decl: types.NewFunction(parameters, types.A)},
			Func: func(call topdown.BuiltinContext, operands []*ast.Term, yield func(*ast.Term) error) error {
				first, _ := operands[0].Value.(ast.String)
				second, _ := operands[len(parameters)-1].Value.(ast.String)
				parsed, err := read(call, first, second)
				if err != nil {
					return topdown.Halt{Err: &topdown.Error{Code: topdown.BuiltinErr, Message: name + ": " + err.Error(), Location: call.Location}}
				}
				return yield(ast.NewTerm(ast.MustInterfaceToValue(parsed)))
			},
		}
	}
	parse := func(name string, src []byte) (any, error) {
		value, err := document.Parse(name, src, document.Options{Limits: s.options.Limits})
		return value.Plain(), err
	}
	offer("parse_config", types.Args(types.S, types.S), func(_ topdown.BuiltinContext, format, text ast.String) (any, error) {
		if format != "json" && format != "yaml" {
			return nil, errors.New("the parser must be json or yaml")
		}
		return parse("text."+string(format), []byte(text))
	})
	offer("parse_config_file", types.Args(types.S), func(call topdown.BuiltinContext, name, _ ast.String) (any, error) {
		wanted := path.Join(path.Dir(call.Location.File), string(name))
		for _, f := range documents {
			if path.Clean(f.Name) == wanted {
				return parse(f.Name, f.Content)
			}
		}
		return nil, fmt.Errorf("the policy sources hold no JSON or YAML file %s", wanted)
	})
}
