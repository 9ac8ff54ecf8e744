package regocode

import (
	"bytes"
	"unicode"

	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Names is a set of identifiers. It tells, before compilation and erring towards yes, whether code may use a rule or function.
type Names map[string]bool

// AddMentions adds each variable in a node, and each constant step of its references.
func (n Names) AddMentions(node any) {
	ast.NewGenericVisitor(func(x any) bool {
		switch x := x.(type) {
		case ast.Var:
			n[string(x)] = true
		case ast.Ref:
			for _, step := range x {
				if text, ok := step.Value.(ast.String); ok {
					n[string(text)] = true
				}
			}
		}
		return false
	}).Walk(node)
}

// AddModule adds what the imports and the definitions of a module mention.
func (n Names) AddModule(module *ast.Module) {
	for _, imported := range module.Imports {
		n.AddMentions(imported)
	}
	for _, rule := range module.Rules {
		n.AddMentions(rule)
	}
}

// AddLineStarts adds what a text that does not parse seems to define.
func (n Names) AddLineStarts(text []byte) {
	for line := range bytes.Lines(text) {
		line = bytes.TrimPrefix(line, []byte("default "))
		if end := bytes.IndexFunc(line, endsName); end > 0 {
			n[string(line[:end])] = true
		}
	}
}

func endsName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// MentionedIn reports whether a node mentions any of the names.
func (n Names) MentionedIn(node any) bool {
	mentions := Names{}
	mentions.AddMentions(node)
	for name := range mentions {
		if n[name] {
			return true
		}
	}
	return false
}

// MayReadInput reports whether input is among the names.
func (n Names) MayReadInput() bool { return n[string(ast.InputRootDocument.Value.(ast.Var))] }

// String gives the names in order, with spaces between them.
func (n Names) String() string { return strings.Join(slices.Sorted(maps.Keys(n)), " ") }

// MayCall reports whether each part of a function's name is among the names.
func (n Names) MayCall(function *ast.Builtin) bool {
	for step := range strings.SplitSeq(function.Name, ".") {
		if !n[step] {
			return false
		}
	}
	return true
}
