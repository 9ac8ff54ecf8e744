package regopack

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// The index of a Pack is text, with tabs between the fields of a line. It has three kinds of line:
//
//	file  PATH  SIZE  LINES BEFORE THE FIRST DEFINITION
//	def   PACKAGE.NAME  FIRST LINE  LAST LINE  WHAT IT USES  TYPES  COMPILED FORM
//	rule  NAME  FILE  LINE  SCOPE  CONTROLS  LINKS  TITLE  DESCRIPTION  REMEDY
type packIndex struct {
	// definitions are in the order of files and lines.
	definitions []*Definition
	byPath      map[string][]*Definition
	rules       []regocode.Rule
}

type packFile struct {
	path         string
	size, header int
}

// Definition is one definition of a rule or function.
type Definition struct {
	// Path is its package and name.
	Path        string
	file        *packFile
	first, last int
	// uses holds the paths of other definitions, with spaces between them.
	uses string
	// Types, for the definition of a rule, holds the resource and data source types that it and its helpers name, and
	// globs of such. It finds nothing in a tree that has none of them. It is empty for one that applies to any tree.
	Types    string
	compiled string
}

// readIndex trusts its text, which a test holds to what WriteIndex writes.
func readIndex(text string) *packIndex {
	index := &packIndex{byPath: make(map[string][]*Definition, strings.Count(text, "\ndef"))}
	var file *packFile
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		next := func() (field string) { field, line, _ = strings.Cut(line, "\t"); return field }
		number := func() int { n, _ := strconv.Atoi(next()); return n }
		quoted := func() string { text, _ := strconv.Unquote(next()); return text }
		list := func() []string { return slices.Collect(strings.FieldsSeq(next())) }
		switch next() {
		case "file":
			file = &packFile{path: next(), size: number(), header: number()}
		case "def":
			definition := &Definition{
				file: file, Path: next(), first: number(), last: number(), uses: next(), Types: next(), compiled: next(),
			}
			index.definitions = append(index.definitions, definition)
			index.byPath[definition.Path] = append(index.byPath[definition.Path], definition)
		case "rule":
			rule := regocode.Rule{
				Name: next(), File: next(), Line: number(), Scope: next(), Controls: list(), Links: list(),
				Title: quoted(), Description: quoted(), Remedy: quoted(),
			}
			rule.Severity = regocode.Severity(rule.Name)
			index.rules = append(index.rules, rule)
		}
	}
	return index
}
