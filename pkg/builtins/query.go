package builtins

import (
	"errors"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
)

const (
	expandMode    = "expand_mode"
	modulesOption = "modules"
	emptyOption   = "empty"
	nameOption    = "name"
)

// query is the arguments of one call. Equal arguments give equal queries.
type query struct {
	policy.Selection
	shape    shape
	schema   *Schema
	expanded bool
	// skipsEmpty leaves out the declarations that set nothing of the schema.
	skipsEmpty bool
	// name, if not nil, leaves out the declarations whose names do not match it.
	name *namePattern
}

// declarations returns those of a module that the query selects. With a plan, empty holds the ones that the code leaves
// empty, which are shown only where the plan has something that was removed from the code.
func (q *query) declarations(module *tfeval.Module) (selected []*tfconfig.Block, empty map[*tfconfig.Block]bool) {
	declared := module.Config.Blocks(q.Kind, q.Type)
	if !q.skipsEmpty && q.name == nil {
		return declared, nil
	}
	empty = map[*tfconfig.Block]bool{}
	for _, block := range declared {
		isSet := func(f field) bool { return tfeval.Sets(block, f.name) }
		switch {
		case q.name != nil && !q.name.matches(block.Labels[len(block.Labels)-1]):
		case !q.skipsEmpty || slices.ContainsFunc(q.schema.fields, isSet):
			selected = append(selected, block)
		case q.expanded && module.HasPlan():
			selected, empty[block] = append(selected, block), true
		}
	}
	return selected, empty
}

func (l *Library) parseQuery(function blockFunction, operands []*ast.Term) (q query, err error) {
	q = query{Selection: policy.Selection{Kind: function.kind, Type: tfconfig.AnyType}, shape: function.shape}
	if function.shape == typed {
		blockType, is := operands[0].Value.(ast.String)
		if !is {
			return q, errors.New("the type must be a string")
		}
		q.Type, operands = string(blockType), operands[1:]
	}
	if function.shape != valued {
		if q.schema, err = l.shared.schema(l.parser, operands[0].Value); err != nil {
			return q, err
		}
		operands = operands[1:]
	}
	err = q.parseOptions(l.shared, operands[0].Value)
	return q, err
}

func (q *query) parseOptions(shared *Shared, value ast.Value) error {
	options, is := value.(ast.Object)
	if !is {
		return errors.New("the options must be an object")
	}
	if q.expanded = true; options.Len() == 0 {
		return nil
	}
	return options.Iter(func(key, value *ast.Term) (err error) {
		var allowed []string
		name, chosen := text(key), text(value)
		switch name {
		case expandMode:
			allowed, q.expanded = []string{"expand", "none"}, chosen == "expand"
		case modulesOption:
			allowed, q.AllModules = []string{"current", "all"}, chosen == "all"
		case emptyOption:
			// A local has no schema, and always has a value.
			allowed, q.skipsEmpty = []string{"keep", "skip"}, chosen == "skip" && q.shape != valued
		case nameOption:
			if q.shape == unnamed {
				return errors.New("the option name cannot select among blocks that have no names")
			}
			if _, isText := value.Value.(ast.String); !isText {
				return errors.New("the option name must be a regular expression, in a string")
			}
			if q.name, err = shared.pattern(chosen); err != nil {
				return fmt.Errorf("the option name must be a regular expression: %w", err)
			}
			return nil
		default:
			return suggest.Choice("option", name, []string{expandMode, modulesOption, emptyOption, nameOption})
		}
		if !slices.Contains(allowed, chosen) {
			return suggest.Choice(name, chosen, allowed)
		}
		return nil
	})
}

// text is a string's own text, or the Rego notation of any other value.
func text(term *ast.Term) string {
	if s, is := term.Value.(ast.String); is {
		return string(s)
	}
	return term.String()
}
