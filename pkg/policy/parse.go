package policy

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regosource"
)

// parse fills in the modules. It returns the names that the files which do not parse may define.
func (s *Set) parse(files []regosource.File) (broken regocode.Names, _ diag.List) {
	parsed := regosource.Parse(files, s.options.Limits)
	s.modules, s.notes = parsed.Modules, append(s.notes, parsed.Notes...)
	if !s.options.Tests {
		dropTests(s.modules)
	}
	for _, module := range s.modules {
		s.mentions.AddModule(module)
		s.hidesLibrary = s.hidesLibrary || regocode.PackageName(module) == regocode.LibraryPackage
	}
	for _, module := range s.modules {
		s.confineSchemas(module)
	}
	return parsed.Broken, parsed.Diagnostics
}

// dropTests spares a check the compiling of tests. The rest of a test file stays, since it may define rules or their helpers.
func dropTests(modules map[string]*ast.Module) {
	isSpare := func(rule *ast.Rule) bool {
		return regocode.IsTestFile(rule.Location.File) && regocode.TestPath(rule) != nil
	}
	rules := slices.Collect(regocode.Definitions(modules))
	if !slices.ContainsFunc(rules, isSpare) {
		return
	}
	needed := regocode.Names{}
	for _, rule := range slices.DeleteFunc(rules, isSpare) {
		needed.AddMentions(rule)
	}
	for _, module := range modules {
		module.Rules = slices.DeleteFunc(module.Rules, func(rule *ast.Rule) bool {
			return isSpare(rule) && !needed[regocode.RuleName(rule)]
		})
	}
}
