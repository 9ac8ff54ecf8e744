// Package policy runs Rego: it compiles a set of policies, and evaluates their rules, their tests or a query.
// It knows no Terraform: the caller brings the built-in functions.
package policy

import (
	"context"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regolint"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regosource"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// Source is a tree of policies and data documents.
type Source = regosource.Source

// Options says how policies are loaded.
type Options struct {
	// Builtins declares the functions that each Library implements.
	Builtins []*ast.Builtin
	Limits   limits.Set
	// Tests loads for Test or Query: the tests are compiled, and there need be no rules.
	Tests bool
	// Pack, if set, holds the library and the baseline.
	Pack *Pack
	// Namespaces are the packages of rules in conftest's style, or globs of such. None means main.
	Namespaces []string
	// Key, if set, is the public key in PEM with which each source but the baseline must be signed.
	Key string
	// Misspelling, if set, is asked about each call of a function that takes a type and a schema. It gets the types that the
	// call may have, and either no path or the keys that lead to one name of the schema. It returns "" or what is wrong.
	Misspelling func(function string, types, path []string) string
}

// Set is compiled policies with their data. It is safe for concurrent use.
type Set struct {
	options  Options
	modules  map[string]*ast.Module      // as parsed
	mentions regocode.Names              // all that the modules mention
	twins    map[string]*topdown.Builtin // of the JSON schema functions that the modules call, and conftest's functions
	declared map[string]*ast.Builtin     // Options.Builtins, by name
	compiler *ast.Compiler
	data     ast.Object
	store    storage.Store
	txn      storage.Transaction // nothing writes to the store, so one transaction serves every query
	rules    []Rule
	notes    diag.List
	// watched is nil in a Set that was loaded for tests or queries.
	watched *watched
	// baseline is nil unless it is among the sources.
	baseline *baseline
	// hidesLibrary is true if the sources have a package or data under the library's name.
	hidesLibrary bool
	// planRules holds the path of each rule in conftest's style, by name.
	planRules      map[string]ast.Ref
	optionalInputs regolint.OptionalInputs
	revisions      map[string]string
}

func newSet(options Options) *Set {
	return &Set{options: options, mentions: regocode.Names{}, twins: map[string]*topdown.Builtin{}, planRules: map[string]ast.Ref{}}
}

// Revisions returns the revision of each bundle that states one, by the name of its source.
func (s *Set) Revisions() map[string]string {
	return maps.Clone(s.revisions)
}

// Notes returns remarks for the policies' authors, which do not change a verdict.
func (s *Set) Notes() diag.List {
	return slices.Clone(s.notes)
}

// Load reads and compiles the sources as one set of policies.
// The Set is nil if nothing can run. With diagnostics beside it, it holds the rules that they leave intact.
func Load(ctx context.Context, sources []Source, options Options) (*Set, diag.List) {
	type loaded struct {
		set         *Set
		diagnostics diag.List
	}
	result, err := await(ctx, func() (loaded, error) {
		set, diagnostics := load(ctx, sources, options)
		return loaded{set, diagnostics}, nil
	})
	if err != nil {
		return nil, diag.List{interruption("loading the policies", err)}
	}
	return result.set, result.diagnostics
}

func load(ctx context.Context, sources []Source, options Options) (*Set, diag.List) {
	files := regosource.Read(ctx, sources, options.Key, options.Limits)
	if len(files.Diagnostics) > 0 {
		return nil, files.Diagnostics
	}
	set := newSet(options)
	set.revisions = files.Revisions
	if slices.ContainsFunc(sources, func(source Source) bool { return source.Baseline }) {
		set.baseline = &baseline{options: options}
	}
	if len(files.Policies)+len(files.Documents) == 0 && set.baseline != nil && !options.Tests && len(options.Namespaces) == 0 {
		set.rules = set.baseline.takeRules(nil)
		return set, nil
	}
	diagnostics := set.build(ctx, files)
	if set.compiler == nil || options.Tests && len(diagnostics) > 0 {
		return nil, diagnostics
	}
	compiled := len(diagnostics) == 0
	if compiled {
		found := regolint.Review(set.program(), regolint.Options{
			Data: set.data, ChoseNamespaces: len(options.Namespaces) > 0, Misspelling: options.Misspelling,
		})
		diagnostics, set.notes, set.optionalInputs = found.Diagnostics, append(set.notes, found.Notes...), found.Inputs
	}
	if options.Tests || len(sources) == 0 {
		set.notes = append(set.notes, diagnostics...) // Tests may be written before the rules are whole.
		return set, nil
	}
	if len(set.rules) == 0 {
		if compiled {
			diagnostics = append(diagnostics, regolint.NoRules(namesOf(sources)))
		}
		return nil, diagnostics
	}
	set.watched = set.watch()
	return set, diagnostics
}

// build parses, mounts and compiles. It leaves the compiler nil if nothing can run.
func (s *Set) build(ctx context.Context, files regosource.Files) diag.List {
	s.declared = make(map[string]*ast.Builtin, len(s.options.Builtins))
	for _, function := range s.options.Builtins {
		s.declared[function.Name] = function
	}
	broken, diagnostics := s.parse(files.Policies)
	s.offerConftestFunctions(files.Documents)
	data, unmounted := s.mountData(files.Documents)
	s.hidesLibrary = s.hidesLibrary || data.Get(ast.StringTerm(regocode.LibraryPackage)) != nil
	s.data, s.store = data, inmem.NewFromASTObject(data)
	var err error
	if s.txn, err = s.store.NewTransaction(ctx); err == nil {
		err = s.borrow(nil)
	}
	if err != nil {
		return diag.From(diag.Internal, err)
	}
	if diagnostics = append(diagnostics, s.compileIntact(ctx, broken)...); s.compiler == nil {
		return diagnostics
	}
	if unmatched := s.findPlanRules(); len(diagnostics) == 0 {
		diagnostics = unmatched
	}
	if wrongData := s.judgeMounting(unmounted); len(wrongData) > 0 {
		s.compiler = nil
		return append(wrongData, diagnostics...)
	}
	if s.rules = s.listRules(); s.baseline != nil {
		s.rules = append(s.rules, s.baseline.takeRules(s.rules)...)
		slices.SortFunc(s.rules, regocode.ByName)
	}
	return diagnostics
}

func namesOf(sources []Source) (names []string) {
	for _, source := range sources {
		names = append(names, source.Name)
	}
	return names
}

func (s *Set) program() regocode.Program {
	return regocode.Program{Compiler: s.compiler, Parsed: s.modules, Builtins: s.declared, PlanRules: s.planRules}
}
