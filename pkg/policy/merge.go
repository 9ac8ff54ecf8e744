package policy

import (
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// fewModules is how many modules are compiled as they are, since joining them would cost more than it saves.
const fewModules = 50

// merged joins the modules of each package as far as their imports allow. For each module, OPA lists all the rules of its
// package, which takes quadratic time if each rule has a file of its own. Rules keep the places that they were parsed at.
func (s *Set) merged() map[string]*ast.Module {
	if len(s.modules) <= fewModules || s.readsMetadata() {
		return s.modules
	}
	merged, open := map[string]*ast.Module{}, map[string]*joinedModule{}
	for _, file := range slices.Sorted(maps.Keys(s.modules)) {
		module := s.modules[file]
		header, meanings := fmt.Sprint(module.RegoVersionSpan(), module.Package), meaningsIn(module)
		if open[header] == nil || !open[header].agrees(meanings) {
			open[header] = &joinedModule{&ast.Module{Package: module.Package}, map[string]string{}}
			open[header].SetRegoVersionSpan(module.RegoVersionSpan())
			merged[file] = open[header].Module
		}
		open[header].add(module, meanings)
	}
	return merged
}

// joinedModule is modules of one package in which each name means the same.
type joinedModule struct {
	*ast.Module
	meanings map[string]string
}

// meaningsIn returns the path of each name that a module imports, and "" for each other name in it.
func meaningsIn(module *ast.Module) map[string]string {
	mentioned := regocode.Names{}
	mentioned.AddModule(module)
	meanings := make(map[string]string, len(mentioned))
	for name := range mentioned {
		meanings[name] = ""
	}
	for _, imported := range module.Imports {
		if isDocumentImport(imported) {
			meanings[string(imported.Name())] = imported.Path.String()
		}
	}
	return meanings
}

// isDocumentImport is false for rego.v1 and future.keywords, which matter only to the parser.
func isDocumentImport(imported *ast.Import) bool {
	return ast.RootDocumentNames.Contains(imported.Path.Value.(ast.Ref)[0])
}

func (j *joinedModule) agrees(meanings map[string]string) bool {
	for name, meaning := range meanings {
		if known, isKnown := j.meanings[name]; isKnown && known != meaning {
			return false
		}
	}
	return true
}

func (j *joinedModule) add(module *ast.Module, meanings map[string]string) {
	for _, imported := range module.Imports {
		if isDocumentImport(imported) && j.meanings[string(imported.Name())] == "" {
			j.Imports = append(j.Imports, imported)
		}
	}
	maps.Copy(j.meanings, meanings)
	j.Rules = append(j.Rules, module.Rules...)
}
