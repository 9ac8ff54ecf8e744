package builtins

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
)

// owner is the addresses that a range carries: that of an instance, and that of a module instance. Each may be nil.
type owner struct{ instance, module *ast.Term }

func rangeTerm(at hcl.Range, of owner) *ast.Term {
	return rangeOfParts(ast.StringTerm(at.Filename), posTerm(at.Start), posTerm(at.End), of)
}

func rangeOfParts(filename, start, end *ast.Term, of owner) *ast.Term {
	k := keys()
	items := append(make([][2]*ast.Term, 0, 5), ast.Item(k.filename, filename), ast.Item(k.start, start), ast.Item(k.end, end))
	if of.instance != nil {
		items = append(items, ast.Item(k.address, of.instance))
	}
	if of.module != nil {
		items = append(items, ast.Item(k.module, of.module))
	}
	return ast.ObjectTerm(items...)
}

// isModuleRange reports whether an object may be from terraform.module_range: no other range ends at a file's first byte.
func isModuleRange(object ast.Object) bool {
	end, valid := parsePos(object, keys().end)
	return valid && end == hcl.InitialPos
}

func posTerm(pos hcl.Pos) *ast.Term {
	k := keys()
	return ast.ObjectTerm(
		ast.Item(k.line, ast.InternedTerm(pos.Line)),
		ast.Item(k.column, ast.InternedTerm(pos.Column)),
		ast.Item(k.byte, ast.InternedTerm(pos.Byte)),
	)
}

// Place is a range that a policy gives back.
type Place struct {
	hcl.Range
	// Address is that of an instance, or "" if the range carries none.
	Address string
	// Module is the address of a module instance, if HasModule.
	Module    string
	HasModule bool
}

// ParseRange reads a range that a policy gives back.
func ParseRange(value ast.Value) (Place, error) {
	k := keys()
	filename, hasName := policy.Field[ast.String](value, k.filename)
	start, hasStart := parsePos(value, k.start)
	end, hasEnd := parsePos(value, k.end)
	if !hasName || !hasStart || !hasEnd {
		return Place{}, errors.New("a range needs a filename, and a start and an end that each have a line, a column and a byte")
	}
	instance, _ := policy.Field[ast.String](value, k.address)
	module, hasModule := policy.Field[ast.String](value, k.module)
	return Place{hcl.Range{Filename: string(filename), Start: start, End: end}, string(instance), string(module), hasModule}, nil
}

func parsePos(span ast.Value, key *ast.Term) (_ hcl.Pos, valid bool) {
	pos, valid := policy.Field[ast.Object](span, key)
	if !valid {
		return hcl.Pos{}, false
	}
	integer := func(key *ast.Term) int {
		number, _ := policy.Field[ast.Number](pos, key)
		n, is := number.Int()
		valid = valid && is && n >= 0
		return n
	}
	k := keys()
	parsed := hcl.Pos{Line: integer(k.line), Column: integer(k.column), Byte: integer(k.byte)}
	return parsed, valid
}
