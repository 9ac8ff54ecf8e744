package regolint

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

// Rego takes a name that is not there for undefined, so a rule that misspells one never fires. To find such names, a reader
// follows values through compiled rules. What it knows of a value is one of the types below, or nil if it knows nothing.
type (
	// oneOf is a constant, or any member of a constant collection.
	oneOf []*ast.Term
	// listOf is a collection, with what is known of its members.
	listOf struct{ member any }
	// blockOf is a block that was asked for with a schema, and configOf is its config.
	blockOf  struct{ schema ast.Object }
	configOf struct{ schema ast.Object }
	// inputPart is input, or the part of it that some keys lead to.
	inputPart regocode.DataPath
)

// maxCalls bounds how many calls of functions are followed from one definition.
const maxCalls = 100

type reader struct {
	*review
	// values holds what is known of each definition that has been read, with nothing known of its arguments.
	values map[*ast.Rule]any
	// asksForBlocks holds the functions that lead to a call with a schema.
	asksForBlocks map[*ast.Rule]bool
	inputs        map[*ast.Rule][]inputRead
	// uses holds, for each name at each place, its note, or nil if the name is right. A helper or a schema may serve several
	// types, and a name need be right for only one of them.
	uses  map[nameUse]*diag.Diagnostic
	order []nameUse
}

type nameUse struct {
	at   *ast.Location
	name string
}

// reading is the state within one definition.
type reading struct {
	*reader
	// start is the definition that the reading started from, and rule is start or a function that it calls.
	start, rule *ast.Rule
	calls       *int
	bound       map[ast.Var]any
	// at is the last place in the author's own files.
	at *ast.Location
	// negated is true within an expression that starts with not.
	negated bool
}

// reviewReads notes misspelt types and attributes, and returns an error for each rule that reads input which never exists.
func (r *review) reviewReads() diag.List {
	all := &reader{
		review: r, values: map[*ast.Rule]any{}, asksForBlocks: map[*ast.Rule]bool{}, inputs: map[*ast.Rule][]inputRead{},
		uses: map[nameUse]*diag.Diagnostic{},
	}
	for rule := range regocode.Definitions(r.Compiler.Modules) {
		file := rule.Location.File
		if !regocode.IsBuiltin(file) && regocode.TestPath(rule) == nil && (regocode.IsCheck(rule) || !regocode.IsTestFile(file)) {
			all.valueOf(rule)
		}
	}
	for _, use := range all.order {
		if note := all.uses[use]; note != nil {
			r.Notes = append(r.Notes, *note)
		}
	}
	return r.reviewInputs(all.inputs)
}

// judge records one use of a name. What is wrong with it is "" if it is right.
func (f *reading) judge(use nameUse, verb, wrong string) {
	if _, isJudged := f.uses[use]; wrong == "" {
		f.uses[use] = nil
	} else if !isJudged && use.at != nil && !regocode.IsBuiltin(use.at.File) {
		f.uses[use] = new(diag.Errorf(diag.Policy, diag.At(use.at.File, use.at.Row, 0), "%s %s %s", regocode.RuleName(f.start), verb, wrong))
		f.order = append(f.order, use)
	}
}

func (r *reader) valueOf(rule *ast.Rule) any {
	value, isRead := r.values[rule]
	if !isRead {
		value = (&reading{reader: r, start: rule, calls: new(0)}).read(rule, nil)
		r.values[rule] = value
	}
	return value
}

// read goes through a definition with some arguments, and returns what is known of its value.
func (f *reading) read(rule *ast.Rule, arguments []any) (value any) {
	for branch := rule; branch != nil; branch = branch.Else {
		inner := *f
		inner.rule, inner.bound = rule, map[ast.Var]any{}
		for i, parameter := range branch.Head.Args[:len(arguments)] {
			inner.bind(parameter, arguments[i])
		}
		switch inner.body(branch.Body); {
		case rule.Else != nil || len(rule.Head.Ref()) > 1:
		case rule.Head.RuleKind() == ast.MultiValue:
			value = listOf{inner.term(rule.Head.Key)}
		default:
			value = inner.term(rule.Head.Value)
		}
	}
	return value
}

func (f *reading) bind(term *ast.Term, value any) {
	if name, isVariable := term.Value.(ast.Var); isVariable && value != nil {
		f.bound[name] = value
	}
}

func (f *reading) body(body ast.Body) {
	for _, expr := range body {
		if expr.Location != nil && !regocode.IsBuiltin(expr.Location.File) {
			f.at = expr.Location
		}
		if len(expr.With) > 0 { // What it reads may be replaced.
			continue
		}
		f.negated = expr.Negated
		switch terms := expr.Terms.(type) {
		case *ast.Term:
			f.term(terms)
		case []*ast.Term:
			f.call(expr.Operator(), terms[1:])
		case *ast.Every:
			f.bind(terms.Value, f.step(f.term(terms.Domain), nil))
			f.body(terms.Body)
		case *ast.Not:
			f.body(terms.Body)
		}
	}
}

func (f *reading) call(operator ast.Ref, operands []*ast.Term) {
	arguments := make([]any, len(operands))
	for i, operand := range operands {
		arguments[i] = f.term(operand)
	}
	if len(operands) == 0 {
		return
	}
	result := operands[len(operands)-1]
	if operator[0].Equal(ast.DefaultRootDocument) {
		f.callFunction(operator, arguments, result)
		return
	}
	switch name := operator.String(); {
	case name == ast.Equality.Name:
		f.bind(operands[0], arguments[1])
		f.bind(operands[1], arguments[0])
	case name == ast.ObjectUnion.Name:
		if first, second := schemaOf(arguments[0]), schemaOf(arguments[1]); first != nil && second != nil {
			if union, agrees := first.Merge(second); agrees {
				f.bind(result, oneOf{ast.NewTerm(union)})
			}
		}
	case name == ast.ObjectGet.Name:
		if part, isInput := arguments[0].(inputPart); isInput && text(arguments[1]) != "" {
			f.readInput(append(slices.Clip(part), text(arguments[1])), true)
		} else if _, isConfig := arguments[0].(configOf); isConfig {
			f.step(arguments[0], arguments[1])
		}
	case f.Builtins[name] != nil:
		f.bind(result, f.askForBlocks(f.Builtins[name], arguments))
	}
}

// callFunction reads the definitions of a function again if the arguments tell more of what they do.
func (f *reading) callFunction(path ast.Ref, arguments []any, result *ast.Term) {
	definitions := f.Compiler.GetRulesExact(path)
	for _, function := range definitions {
		value, given := f.valueOf(function), arguments[:min(len(function.Head.Args), len(arguments))]
		asks := f.asksForBlocks[function]
		f.asksForBlocks[f.rule] = f.asksForBlocks[f.rule] || asks
		if *f.calls < maxCalls && slices.ContainsFunc(given, func(argument any) bool { return tellsMore(argument, asks) }) {
			*f.calls++
			value = f.read(function, given)
		}
		if len(definitions) == 1 && len(arguments) > len(given) {
			f.bind(result, value)
		}
		if regocode.IsBuiltin(function.Location.File) && len(given) > 1 {
			f.followPath(regocode.RuleName(function), given[0], text(given[1]))
		}
	}
}

func tellsMore(argument any, asksForBlocks bool) bool {
	_, isConstant := argument.(oneOf)
	return argument != nil && (!isConstant || asksForBlocks)
}

// followPath serves the functions of the library that take a path such as "a.b", which they take apart as they run.
func (f *reading) followPath(function string, from any, path string) {
	steps := strings.Split(path, ".")
	switch {
	case path == "":
	case function == "settings":
		f.checkSpelling(f.at, "terraform.resources", texts(f.step(from, nil)), steps)
	case function == "setting" || function == "unset":
		for _, name := range steps {
			from = f.step(f.step(f.step(from, constant("config")), constant(name)), nil)
		}
	}
}

// askForBlocks returns what is known of the result of a built-in function, if it takes a schema.
func (f *reading) askForBlocks(function *ast.Builtin, arguments []any) any {
	var typeNames []string
	for i, parameter := range function.Decl.NamedFuncArgs().Args {
		switch named, _ := parameter.(*types.NamedType); {
		case named == nil || i >= len(arguments):
		case named.Name == "type":
			typeNames = texts(arguments[i])
			for _, name := range typeNames {
				f.checkSpelling(f.at, function.Name, []string{name}, nil)
			}
		case named.Name == "schema":
			f.asksForBlocks[f.rule] = true
			if schema := schemaOf(arguments[i]); schema != nil {
				f.checkSchema(function.Name, typeNames, nil, schema)
				return listOf{blockOf{schema}}
			}
		}
	}
	return nil
}

func (f *reading) checkSchema(function string, typeNames, above []string, schema ast.Object) {
	schema.Foreach(func(key, value *ast.Term) {
		path := append(slices.Clip(above), text(oneOf{key}))
		if nested, isBlock := value.Value.(ast.Object); f.checkSpelling(key.Location, function, typeNames, path) && isBlock {
			f.checkSchema(function, typeNames, path, nested)
		}
	})
}

// checkSpelling judges the last name of a path or, without a path, the only type.
func (f *reading) checkSpelling(at *ast.Location, function string, typeNames, path []string) (isRight bool) {
	var wrong string
	if f.Misspelling != nil && len(typeNames) > 0 {
		wrong = f.Misspelling(function, typeNames, path)
	}
	steps := path
	if len(path) == 0 {
		steps = typeNames
	}
	f.judge(nameUse{at, steps[len(steps)-1]}, "asks for", wrong)
	return wrong == ""
}

func (f *reading) term(term *ast.Term) any {
	switch value := term.Value.(type) {
	case ast.Var:
		return f.bound[value]
	case ast.Ref:
		return f.reference(value)
	case *ast.ArrayComprehension:
		f.body(value.Body)
		return listOf{f.term(value.Term)}
	case *ast.SetComprehension:
		f.body(value.Body)
		return listOf{f.term(value.Term)}
	case *ast.ObjectComprehension:
		f.body(value.Body)
		return listOf{f.term(value.Value)}
	}
	if term.IsGround() {
		return oneOf{term}
	}
	return f.composite(term)
}

// composite puts the known constants in place of the variables of an object or array, such as a schema with a shared part.
func (f *reading) composite(term *ast.Term) any {
	filled, _ := ast.TransformVars(term.Copy().Value, func(name ast.Var) (ast.Value, error) {
		if known, _ := f.bound[name].(oneOf); len(known) == 1 {
			return known[0].Value, nil
		}
		return name, nil
	})
	if value, is := filled.(ast.Value); is && len(regocode.VarsOf(ast.NewTerm(value))) == 0 {
		return oneOf{ast.NewTerm(value)}
	}
	return nil
}

func (f *reading) reference(ref ast.Ref) any {
	value, steps := f.term(ref[0]), ref[1:]
	if ref[0].Equal(ast.InputRootDocument) {
		value = inputPart{}
	}
	if ref[0].Equal(ast.DefaultRootDocument) {
		node := f.Compiler.RuleTree.Child(ref[0].Value)
		for ; node != nil && len(node.Values) == 0 && len(steps) > 0 && steps[0].IsGround(); steps = steps[1:] {
			node = node.Child(steps[0].Value)
		}
		if node == nil || len(node.Values) != 1 {
			return nil
		}
		value = f.valueOf(node.Values[0])
	}
	for _, step := range steps {
		value = f.step(value, f.term(step))
	}
	if part, isInput := value.(inputPart); isInput && len(steps) > 0 {
		f.readInput(part, false)
	}
	return value
}

// step returns what is known of a member. The key is nil where it may be any.
func (f *reading) step(from, key any) any {
	name := text(key)
	switch from := from.(type) {
	case oneOf:
		return from.members(key)
	case listOf:
		return from.member
	case blockOf:
		if name == "config" {
			return configOf(from)
		}
	case configOf:
		if name != "" {
			return f.readKey(from.schema, name)
		}
	case inputPart:
		if name != "" {
			return append(slices.Clip(from), name)
		}
		f.readInput(from, false)
	}
	return nil
}

func (constants oneOf) members(key any) any {
	var members oneOf
	for _, each := range constants {
		if keys, _ := key.(oneOf); len(keys) != 1 {
			regocode.EachMember(each.Value, func(member *ast.Term) { members = append(members, member) })
		} else if member := each.Get(keys[0]); member != nil {
			members = append(members, member)
		}
	}
	if len(members) == 0 || len(members) > maxCalls {
		return nil
	}
	return members
}

func (f *reading) readKey(schema ast.Object, name string) any {
	use, asked := nameUse{f.at, "config." + name}, schema.Get(ast.StringTerm(name))
	if asked == nil {
		f.judge(use, "reads", name+", which its schema does not ask for, so it is never there"+suggest.Hint(name, texts(oneOf(schema.Keys()))))
		return nil
	}
	f.judge(use, "reads", "")
	if nested, isBlock := asked.Value.(ast.Object); isBlock {
		return listOf{blockOf{nested}}
	}
	return nil
}

func (f *reading) readInput(part inputPart, hasFallback bool) {
	if len(part) > 0 && f.at != nil {
		f.inputs[f.start] = append(f.inputs[f.start], inputRead{regocode.DataPath(part), f.at, hasFallback || f.negated || f.rule.Else != nil})
	}
}

func constant(name string) oneOf { return oneOf{ast.StringTerm(name)} }

// schemaOf returns the one object that a value is, or nil.
func schemaOf(value any) (schema ast.Object) {
	if constants, _ := value.(oneOf); len(constants) == 1 {
		schema, _ = constants[0].Value.(ast.Object)
	}
	return schema
}

// texts returns the strings that a value may be.
func texts(value any) (all []string) {
	constants, _ := value.(oneOf)
	for _, each := range constants {
		if name, is := each.Value.(ast.String); is {
			all = append(all, string(name))
		}
	}
	return all
}

// text returns the one string that a value is, or "".
func text(value any) string {
	if constants, _ := value.(oneOf); len(constants) == 1 {
		name, _ := constants[0].Value.(ast.String)
		return string(name)
	}
	return ""
}
