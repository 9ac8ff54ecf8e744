package regocode

import "github.com/open-policy-agent/opa/v1/ast"

// Collection is a set or an array.
type Collection interface {
	Len() int
	Foreach(func(*ast.Term))
}

// EachMember visits the elements of an array or set, or the values of an object.
func EachMember(value ast.Value, visit func(*ast.Term)) {
	switch value := value.(type) {
	case Collection:
		value.Foreach(visit)
	case ast.Object:
		value.Foreach(func(_, member *ast.Term) { visit(member) })
	}
}

// VarsOf lists the variables in a term.
func VarsOf(term *ast.Term) (vars []ast.Var) {
	ast.WalkVars(term, func(v ast.Var) bool {
		vars = append(vars, v)
		return false
	})
	return vars
}

// MembersOf names what a package and a document hold. Either may be nil.
func MembersOf(rules *ast.TreeNode, data ast.Object) (members []string) {
	add := func(key ast.Value) {
		if name, is := key.(ast.String); is {
			members = append(members, string(name))
		}
	}
	if rules != nil {
		for key := range rules.Children {
			add(key)
		}
	}
	if data != nil {
		data.Foreach(func(key, _ *ast.Term) { add(key.Value) })
	}
	return members
}
