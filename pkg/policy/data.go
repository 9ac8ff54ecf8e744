package policy

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regosource"
)

// mounting merges documents, each at the path of its folder.
type mounting struct {
	root     map[string]any
	failures []mountFailure
}

// mountFailure is a document that could not be put in its place, or a part of one.
type mountFailure struct {
	document regosource.File
	place    regocode.DataPath
	err      error
}

// mountData returns the merged documents. The rules have been parsed, and tell which documents are meant as data.
func (s *Set) mountData(documents []regosource.File) (ast.Object, []mountFailure) {
	values, failures := make([]*document.Value, len(documents)), make([]error, len(documents))
	for i, f := range documents {
		values[i], failures[i] = document.Parse(f.Name, f.Content, document.Options{Limits: s.options.Limits})
	}
	mount := func(keptTops regocode.Names) *mounting {
		m := &mounting{root: map[string]any{}}
		for i, f := range documents {
			folder := path.Dir(f.Path)
			if keptTops[f.Top] {
				folder = path.Join(f.Top, folder)
			}
			m.add(f, folder, values[i].Plain(), failures[i])
		}
		return m
	}
	// The top folder of an archive is most often the name of the archive, but it may be a step of the data's path.
	mounted, tops, kept := mount(nil), regocode.Names{}, regocode.Names{}
	for _, f := range documents {
		tops[f.Top] = true
	}
	if delete(tops, ""); len(tops) > 0 {
		withTops := mount(tops)
		for _, place := range s.dataReads() {
			if len(place) > 0 && tops[place[0]] && withTops.depthAt(place) > mounted.depthAt(place) {
				kept[place[0]] = true
			}
		}
	}
	if len(kept) > 0 {
		mounted = mount(kept)
	}
	return ast.MustInterfaceToValue(mounted.root).(ast.Object), mounted.failures
}

// depthAt counts the steps of a path that lead to something.
func (m *mounting) depthAt(place regocode.DataPath) int {
	object := m.root
	for depth, step := range place {
		member, exists := object[step]
		if !exists {
			return depth
		}
		object, _ = member.(map[string]any)
	}
	return len(place)
}

func (m *mounting) add(f regosource.File, folder string, value any, err error) {
	var place regocode.DataPath
	if folder != "." {
		place = strings.Split(folder, "/")
	}
	if isEmptyYAML := value == nil && !f.IsJSON(); isEmptyYAML && err == nil {
		return
	}
	for _, key := range slices.Backward(place) {
		value = map[string]any{key: value}
	}
	object, isObject := value.(map[string]any)
	if err == nil && !isObject {
		err = errors.New("a file at the top of a policy folder must hold an object; put the value under a key, or the file in a subfolder")
	}
	if err != nil {
		m.failures = append(m.failures, mountFailure{f, place, err})
		return
	}
	m.merge(f, m.root, object, nil)
}

func (m *mounting) merge(f regosource.File, into, from map[string]any, at regocode.DataPath) {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		existing, taken := into[key]
		left, wasObject := existing.(map[string]any)
		right, isObject := from[key].(map[string]any)
		switch place := append(slices.Clip(at), key); {
		case !taken:
			into[key] = from[key]
		case wasObject && isObject:
			m.merge(f, left, right, place)
		default:
			m.failures = append(m.failures, mountFailure{f, place,
				fmt.Errorf("data.%s is defined twice; data files are merged under their folder, whatever they are called", place)})
		}
	}
}

// dataReads lists the places below data that the policies read, other than their own rules.
func (s *Set) dataReads() (places []regocode.DataPath) {
	defined := regocode.Names{}
	for rule := range regocode.Definitions(s.modules) {
		defined[regocode.PathOf(rule).String()] = true
	}
	for rule := range regocode.Definitions(s.modules) {
		regocode.EachReference(rule.Module, rule, func(place regocode.DataPath, isBare bool) {
			for steps := 1; steps <= len(place) && !isBare; steps++ {
				isBare = defined[place[:steps].String()]
			}
			if !isBare && (len(place) == 0 || place[0] != regocode.ConftestDocument && (place[0] != regocode.LibraryPackage || s.hidesLibrary)) {
				places = append(places, place)
			}
		})
	}
	return places
}

// judgeMounting returns an error for each document that could not be mounted. A repository's own settings are not meant
// as data, and nor are the sample plans beside policies for conftest, so those count only if a rule reads in their place.
func (s *Set) judgeMounting(failures []mountFailure) (diagnostics diag.List) {
	reads, told := sync.OnceValue(s.dataReads), regocode.Names{}
	for _, failure := range failures {
		f := failure.document
		spoilt := func(read regocode.DataPath) bool {
			if len(failure.place) > 0 || len(read) == 0 {
				return failure.place.Overlaps(read)
			}
			// A file at the top that cannot be parsed may hold any key, so it is blamed for one that nothing else defines.
			return s.data.Get(ast.StringTerm(read[0])) == nil && !s.hasPackageIn(read[0])
		}
		if told[f.Name] || (f.IsHidden() || len(s.planRules) > 0) && !slices.ContainsFunc(reads(), spoilt) {
			continue
		}
		told[f.Name] = true
		cause := diag.From(diag.Policy, failure.err)[0]
		diagnostics = append(diagnostics, diag.Diagnostic{
			Code: diag.Policy, Message: "cannot load the data: " + cause.Message, Range: diag.At(f.Name, cause.Range.Start.Line, 0), Err: cause.Err,
		})
	}
	return diagnostics
}

func (s *Set) hasPackageIn(name string) bool {
	return s.compiler.RuleTree.Find(ast.Ref{ast.DefaultRootDocument, ast.StringTerm(name)}) != nil
}
