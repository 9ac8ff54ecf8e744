package policy

import (
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regopack"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regosource"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// Pack is Rego that is built into the program: the library, and the baseline with its helpers.
type Pack = regopack.Pack

// NewPack takes the files, and what Index returned for them. It reads neither until they are needed.
func NewPack(files fs.FS, index string) *Pack { return regopack.New(files, index) }

// Index returns the index of the Rego files in a tree, for NewPack. The rules of a file for which appliesAlways is true
// run on any tree. Each other rule must name the types that it is about.
func Index(tree fs.FS, builtins []*ast.Builtin, appliesAlways func(file string) bool) (string, error) {
	set := newSet(Options{Builtins: builtins})
	files := regosource.Read(context.Background(), []Source{{FS: tree}}, "", limits.Set{})
	files.Policies = slices.DeleteFunc(files.Policies, func(f regosource.File) bool { return regocode.IsTestFile(f.Name) })
	for i := range files.Policies {
		files.Policies[i].Name = regocode.BuiltinPrefix + files.Policies[i].Name
	}
	diagnostics := set.build(context.Background(), files)
	if err := slices.Concat(files.Diagnostics, diagnostics, set.notes).Err(); err != nil {
		return "", err
	}
	return regopack.WriteIndex(files.Policies, set.program(), set.rules, appliesAlways)
}

// borrow adds to the modules the definitions of the Pack that the policies, or a query, use. With the baseline among
// the sources, that includes its part of each rule that the policies define too.
func (s *Set) borrow(query ast.Body) error {
	pack, withLibrary := s.options.Pack, s.mentions[regocode.LibraryPackage] && !s.hidesLibrary
	if pack == nil || !withLibrary && s.baseline == nil {
		return nil
	}
	wanted := regopack.Excerpt{}
	use := func(place regocode.DataPath, isBare bool) {
		switch {
		case len(place) == 0 || place[0] == regocode.LibraryPackage && !withLibrary || place[0] != regocode.LibraryPackage && s.baseline == nil:
		case isBare:
			pack.Add(wanted, pack.Named(place.String())...)
		default:
			pack.Add(wanted, pack.At(place)...)
		}
	}
	for name, module := range s.modules {
		for _, rule := range module.Rules {
			if !regocode.IsBuiltin(name) {
				use(regocode.PathOf(rule), true)
				regocode.EachReference(module, rule, use)
			}
		}
	}
	if query != nil {
		regocode.EachReference(&ast.Module{Package: &ast.Package{Path: regocode.PackagePath()}}, query, use)
	}
	if len(wanted) == 0 {
		return nil
	}
	borrowed, err := pack.Parse(wanted)
	for _, module := range borrowed {
		s.mentions.AddModule(module)
	}
	s.modules = maps.Clone(s.modules) // A query must leave the Set that it extends as it was.
	maps.Copy(s.modules, borrowed)
	return err
}
