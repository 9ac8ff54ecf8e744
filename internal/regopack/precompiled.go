package regopack

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// Parsing and compiling the baseline would be a fifth of a check, so the index holds each definition as OPA's compiler
// leaves it. OPA can read that back only as JSON, which is slower than parsing. The form here is words with spaces
// between them. The first character of a word gives the kind of node, and the node's parts follow it:
//
//	r, d    definition, default definition: line, head, body, and its else or -
//	b       body, with its number of expressions
//	e, !    expression, negated expression: line, column, and a term, a call (c) or an every (y)
//	" n v   string, number, variable
//	t f z   true, false, null
//	. [ < { reference, array, set, object, with the number of members
//	A S O   array, set and object comprehension
type encoder struct {
	words []string
	// renamed numbers the compiler's variables anew in each definition, so that an edit changes only its own line of the index.
	renamed map[ast.Var]string
	err     error
}

func encodeRule(rule *ast.Rule) (string, error) {
	e := encoder{renamed: map[ast.Var]string{}}
	e.rule(rule)
	return strings.Join(e.words, " "), e.err
}

func (e *encoder) word(parts ...any) { e.words = append(e.words, fmt.Sprint(parts...)) }

func (e *encoder) refuse(node ast.Node) {
	e.err = regocode.ErrorAt(node.Loc(), "the index has no form for %v", node)
}

func (e *encoder) rule(rule *ast.Rule) {
	if rule == nil {
		e.word("-")
		return
	}
	e.word(map[bool]string{false: "r", true: "d"}[rule.Default], rule.Location.Row)
	e.terms(".", rule.Head.Ref()...)
	e.terms("[", rule.Head.Args...)
	e.term(rule.Head.Key)
	e.term(rule.Head.Value)
	e.body(rule.Body)
	e.rule(rule.Else)
}

func (e *encoder) body(body ast.Body) {
	e.word("b", len(body))
	for _, expr := range body {
		at := cmp.Or(expr.Location, &ast.Location{})
		e.word(map[bool]string{false: "e", true: "!"}[expr.Negated], at.Row)
		e.word(":", at.Col)
		switch terms := expr.Terms.(type) {
		case *ast.Term:
			e.term(terms)
		case []*ast.Term:
			e.terms("c", terms...)
		case *ast.Every:
			e.terms("y", terms.Key, terms.Value, terms.Domain)
			e.body(terms.Body)
		default:
			e.refuse(expr)
		}
		if len(expr.With) > 0 {
			e.refuse(expr)
		}
	}
}

func (e *encoder) terms(kind string, terms ...*ast.Term) {
	e.word(kind, len(terms))
	for _, term := range terms {
		e.term(term)
	}
}

func (e *encoder) term(term *ast.Term) {
	if term == nil {
		e.word("-")
		return
	}
	var members []*ast.Term
	collect := func(member *ast.Term) { members = append(members, member) }
	switch value := term.Value.(type) {
	case ast.String:
		e.word(strconv.Quote(string(value)))
	case ast.Number:
		e.word("n", string(value))
	case ast.Var:
		e.word("v", e.nameOf(value))
	case ast.Boolean:
		e.word(value.String()[:1])
	case ast.Null:
		e.word("z")
	case ast.Ref:
		e.terms(".", value...)
	case *ast.Array:
		value.Foreach(collect)
		e.terms("[", members...)
	case ast.Set:
		e.terms("<", value.Slice()...)
	case ast.Object:
		value.Foreach(func(key, member *ast.Term) { collect(key); collect(member) })
		e.terms("{", members...)
	case *ast.ArrayComprehension:
		e.terms("A", value.Term)
		e.body(value.Body)
	case *ast.SetComprehension:
		e.terms("S", value.Term)
		e.body(value.Body)
	case *ast.ObjectComprehension:
		e.terms("O", value.Key, value.Value)
		e.body(value.Body)
	default:
		e.refuse(term)
	}
}

func (e *encoder) nameOf(variable ast.Var) string {
	switch {
	case e.renamed[variable] != "":
	case variable.IsWildcard():
		e.renamed[variable] = fmt.Sprint(ast.WildcardPrefix, len(e.renamed))
	case variable.IsGenerated():
		e.renamed[variable] = fmt.Sprint(ast.LocalVarPrefix, len(e.renamed), "__")
	default:
		return string(variable)
	}
	return e.renamed[variable]
}

// decoder trusts its text, which a test holds to what the encoder writes.
type decoder struct {
	text, file string
	// at is the place of the present expression, which its terms share.
	at *ast.Location
}

// next returns the kind of the next word, and the rest of it.
func (d *decoder) next() (kind byte, rest string) {
	var word string
	if d.text[0] == '"' {
		word, _ = strconv.QuotedPrefix(d.text)
		d.text = strings.TrimPrefix(d.text[len(word):], " ")
		rest, _ = strconv.Unquote(word)
		return '"', rest
	}
	word, d.text, _ = strings.Cut(d.text, " ")
	return word[0], word[1:]
}

func (d *decoder) numbered() (kind byte, number int) {
	kind, rest := d.next()
	number, _ = strconv.Atoi(rest)
	return kind, number
}

func (d *decoder) rule() *ast.Rule {
	kind, row := d.numbered()
	if kind == '-' {
		return nil
	}
	d.at = &ast.Location{File: d.file, Row: row, Col: 1}
	_, length := d.numbered()
	head := &ast.Head{Location: d.at, Reference: d.terms(length)}
	_, length = d.numbered()
	head.Args, head.Key, head.Value = d.terms(length), d.term(), d.term()
	if len(head.Reference) == 1 {
		head.Name = head.Reference[0].Value.(ast.Var)
	}
	return &ast.Rule{Default: kind == 'd', Location: head.Location, Head: head, Body: d.body(), Else: d.rule()}
}

func (d *decoder) body() ast.Body {
	_, length := d.numbered()
	body := make(ast.Body, length)
	for i := range body {
		kind, row := d.numbered()
		_, column := d.numbered()
		d.at = &ast.Location{File: d.file, Row: row, Col: column}
		body[i] = &ast.Expr{Index: i, Negated: kind == '!', Location: d.at}
		switch d.text[0] {
		case 'c':
			_, length := d.numbered()
			body[i].Terms = d.terms(length)
		case 'y':
			d.next()
			body[i].Terms = &ast.Every{Location: body[i].Location, Key: d.term(), Value: d.term(), Domain: d.term(), Body: d.body()}
		default:
			body[i].Terms = d.term()
		}
	}
	return body
}

func (d *decoder) terms(length int) []*ast.Term {
	if length == 0 {
		return nil
	}
	terms := make([]*ast.Term, length)
	for i := range terms {
		terms[i] = d.term()
	}
	return terms
}

func (d *decoder) term() *ast.Term {
	term := &ast.Term{Location: d.at}
	switch kind, rest := d.next(); kind {
	case '-':
		return nil
	case '"':
		term.Value = ast.String(rest)
	case 'n':
		term.Value = ast.Number(rest)
	case 'v':
		term.Value = ast.Var(rest)
	case 't', 'f':
		term.Value = ast.Boolean(kind == 't')
	case 'z':
		term.Value = ast.Null{}
	default:
		length, _ := strconv.Atoi(rest)
		term.Value = d.composite(kind, d.terms(length))
	}
	return term
}

func (d *decoder) composite(kind byte, members []*ast.Term) ast.Value {
	switch kind {
	case '.':
		return ast.Ref(members)
	case '[':
		return ast.NewArray(members...)
	case '<':
		return ast.NewSet(members...)
	case 'A':
		return &ast.ArrayComprehension{Term: members[0], Body: d.body()}
	case 'S':
		return &ast.SetComprehension{Term: members[0], Body: d.body()}
	case 'O':
		return &ast.ObjectComprehension{Key: members[0], Value: members[1], Body: d.body()}
	default:
		object := ast.NewObjectWithCapacity(len(members) / 2)
		for i := 0; i < len(members); i += 2 {
			object.Insert(members[i], members[i+1])
		}
		return object
	}
}

// Decode returns the compiled definitions of an excerpt, in a module for each package.
func (p *Pack) Decode(wanted Excerpt) map[string]*ast.Module {
	modules := map[string]*ast.Module{}
	for _, definition := range p.Definitions() {
		if !wanted[definition] {
			continue
		}
		name := definition.Path[:strings.LastIndexByte(definition.Path, '.')]
		if modules[name] == nil {
			path := ast.Ref{ast.DefaultRootDocument}
			for step := range strings.SplitSeq(name, ".") {
				path = append(path, ast.StringTerm(step))
			}
			modules[name] = &ast.Module{Package: &ast.Package{Path: path}}
		}
		d := decoder{text: definition.compiled, file: regocode.BuiltinPrefix + definition.file.path}
		modules[name].Rules = append(modules[name].Rules, d.rule())
	}
	return modules
}
