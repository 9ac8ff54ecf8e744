// Package regopack stores the built-in Rego with an index, so that a check loads only the definitions that it needs.
package regopack

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regosource"
)

// Pack is the library, and the baseline with its helpers.
type Pack struct {
	files fs.FS
	index func() *packIndex
}

// New takes the files, and what WriteIndex returned for them. It reads neither until they are needed.
func New(files fs.FS, index string) *Pack {
	return &Pack{files: files, index: sync.OnceValue(func() *packIndex { return readIndex(index) })}
}

// Rules lists the baseline's rules by name. The result is shared, and must not be changed.
func (p *Pack) Rules() []regocode.Rule { return p.index().rules }

// Definitions lists all definitions, in the order of files and lines. The result is shared too.
func (p *Pack) Definitions() []*Definition { return p.index().definitions }

// Named returns the definitions of one rule or function, such as tflint.deny_x.
func (p *Pack) Named(path string) []*Definition { return p.index().byPath[path] }

// Excerpt is some definitions of a Pack, with all that they use.
type Excerpt map[*Definition]bool

// Add puts definitions into an excerpt, with all that they use.
func (p *Pack) Add(to Excerpt, definitions ...*Definition) {
	for _, definition := range definitions {
		if to[definition] {
			continue
		}
		to[definition] = true
		for path := range strings.FieldsSeq(definition.uses) {
			p.Add(to, p.Named(path)...)
		}
	}
}

// At returns the definitions that a place is in or, if it is a package, those that are in it.
func (p *Pack) At(place regocode.DataPath) (found []*Definition) {
	for steps := range place {
		if found = p.Named(place[:steps+1].String()); found != nil {
			return found
		}
	}
	prefix := place.String() + "."
	for _, definition := range p.Definitions() {
		if strings.HasPrefix(definition.Path, prefix) {
			found = append(found, definition)
		}
	}
	return found
}

// Parse returns the files of an excerpt. The lines of other definitions are left blank, so that places stay true.
func (p *Pack) Parse(wanted Excerpt) (map[string]*ast.Module, error) {
	byFile := map[*packFile][]*Definition{}
	for _, definition := range p.Definitions() {
		if wanted[definition] {
			byFile[definition.file] = append(byFile[definition.file], definition)
		}
	}
	modules, options := make(map[string]*ast.Module, len(byFile)), regosource.ParserOptions(ast.RegoV1)
	for file, definitions := range byFile {
		src, err := fs.ReadFile(p.files, file.path)
		if err != nil || len(src) != file.size {
			return nil, fmt.Errorf("the index of the built-in policies does not fit %s; run go generate ./policies", file.path)
		}
		name := regocode.BuiltinPrefix + file.path
		if modules[name], err = ast.ParseModuleWithOpts(name, keepLines(src, file.header, definitions), options); err != nil {
			return nil, err
		}
	}
	return modules, nil
}

func keepLines(src []byte, header int, definitions []*Definition) string {
	var text strings.Builder
	row := 0
	for line := range bytes.Lines(src) {
		if row++; row > definitions[0].last {
			if definitions = definitions[1:]; len(definitions) == 0 {
				break
			}
		}
		if isComment := line[0] == '#'; !isComment && (row <= header || row >= definitions[0].first) {
			text.Write(line)
		} else {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// Declarations describes the library's functions as if they were built in, so that OPA's own tools accept calls of them.
func (p *Pack) Declarations() (functions []*ast.Builtin) {
	for _, definition := range p.At(regocode.DataPath{regocode.LibraryPackage}) {
		rule := (&decoder{text: definition.compiled}).rule()
		if len(rule.Head.Args) > 0 && !strings.HasPrefix(regocode.RuleName(rule), "_") {
			parameters := slices.Repeat([]types.Type{types.A}, len(rule.Head.Args))
			functions = append(functions, &ast.Builtin{Name: "data." + definition.Path, Decl: types.NewFunction(parameters, types.A)})
		}
	}
	return slices.CompactFunc(functions, func(a, b *ast.Builtin) bool { return a.Name == b.Name })
}
