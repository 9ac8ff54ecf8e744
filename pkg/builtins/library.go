package builtins

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
)

// Library answers the functions for the module instances of one evaluator. It implements policy.Library, and what it
// says a rule needs is an *Unknowns or a *Schema. Like the evaluator, it serves one goroutine at a time.
type Library struct {
	root    *tfeval.Module
	modules func() []*tfeval.Module
	parser  tfconfig.Parser
	secret  func(cty.Value)

	shared  *Shared
	answers map[answerKey]*answer
	terms   map[view]*terms
	// distinct holds one instance of each module. It is filled on first use.
	distinct []*tfeval.Module
	// byAddress is filled on first use too.
	byAddress map[string]*tfeval.Module
	// mocked holds the module instance of each attribute that a mock has shown, by its range object.
	mocked   map[ast.Value]*tfeval.Module
	unknowns unknownValues
}

// Unknowns is some things that a rule needed and could not see.
type Unknowns []*tfeval.Unknown

// answer is the result of a block function, with what any rule that gets it has thereby done.
type answer struct {
	term   *ast.Term
	traits policy.Traits
	// needed holds the assumed instances in the result, and what was written in another shape than the schema asks for.
	needed Unknowns
}

type answerKey struct {
	// module is 0 for a query over all modules.
	module int
	second bool
	query
}

// NewLibrary serves the module instances of an evaluator, in the order of its Modules.
// The mocks' evaluators tell secret, which may be nil, of their sensitive values.
func (s *Shared) NewLibrary(evaluator *tfeval.Evaluator, bounds limits.Set, secret func(cty.Value)) *Library {
	return &Library{
		root: evaluator.Root(), modules: sync.OnceValue(evaluator.Modules), parser: tfconfig.Parser{Limits: bounds}, secret: secret,
		shared: s, answers: map[answerKey]*answer{}, terms: map[view]*terms{},
		unknowns: newUnknownValues(), mocked: map[ast.Value]*tfeval.Module{},
	}
}

// Functions returns the functions by name.
func (l *Library) Functions(run *policy.Run) map[string]policy.Function {
	functions := map[string]policy.Function{
		exprListName: l.splitter(exprList), exprMapName: l.splitter(exprMap), exprCallName: l.splitter(exprCall),
		knownPartName: knownPart,
		issueName: func(_ context.Context, operands []*ast.Term) (*ast.Term, error) {
			return issue(operands[0], operands[1], run.Testing)
		},
		isSuppliedName: func(_ context.Context, operands []*ast.Term) (*ast.Term, error) {
			return l.isSupplied(run, operands[0].Value)
		},
		moduleRangeName: func(context.Context, []*ast.Term) (*ast.Term, error) {
			run.Mark(policy.TookModuleRange)
			return rangeTerm(l.module(run.Module).Range(), owner{}), nil
		},
	}
	for _, function := range blockFunctions() {
		functions[blockPrefix+function.name] = func(_ context.Context, operands []*ast.Term) (*ast.Term, error) {
			return l.blocks(run, function, operands)
		}
		functions[mockPrefix+function.name] = func(ctx context.Context, operands []*ast.Term) (*ast.Term, error) {
			return l.mock(ctx, run, function, operands)
		}
	}
	return functions
}

// module spares tests, which run in the root module, the loading of its children.
func (l *Library) module(index int) *tfeval.Module {
	if index == 0 {
		return l.root
	}
	return l.modules()[index]
}

func (l *Library) blocks(run *policy.Run, function blockFunction, operands []*ast.Term) (*ast.Term, error) {
	q, err := l.parseQuery(function, operands)
	if err != nil {
		return nil, err
	}
	if l.Lacks(run.Module, q.Selection) {
		run.Lack(q.Selection)
		return ast.InternedEmptyArray, nil
	}
	key, modules := answerKey{run.Module, run.Second, q}, []*tfeval.Module{l.module(run.Module)}
	if q.AllModules {
		key.module, modules = 0, l.modules()
	}
	found := l.answers[key]
	if found == nil {
		shown := view{second: run.Second, allModules: q.AllModules}
		if l.terms[shown] == nil {
			l.terms[shown] = newTerms(shown, l.unknowns)
		}
		found = l.terms[shown].answer(modules, q)
		l.answers[key] = found
	}
	if run.Mark(found.traits); len(found.needed) > 0 {
		run.Need(&found.needed)
	}
	if q.schema != nil && len(q.schema.fields) > 0 {
		run.Need(q.schema)
	}
	return found.term, nil
}

// Lacks reports whether no block of a selection is declared.
func (l *Library) Lacks(module int, blocks policy.Selection) bool {
	declares := func(m *tfeval.Module) bool { return len(m.Config.Blocks(blocks.Kind, blocks.Type)) > 0 }
	if !blocks.AllModules {
		return !declares(l.module(module))
	}
	if l.distinct == nil {
		l.distinct = tfeval.OnePerConfig(l.modules())
	}
	return !slices.ContainsFunc(l.distinct, declares)
}

func (l *Library) isSupplied(run *policy.Run, span ast.Value) (*ast.Term, error) {
	at, err := ParseRange(span)
	if err != nil {
		return nil, err
	}
	module := l.mocked[span]
	if module == nil {
		module = l.moduleOf(at, run.Module)
	}
	run.Mark(view{allModules: at.HasModule}.depends())
	return ast.InternedTerm(module.IsSupplied(cmp.Or(at.Address, module.AddressAt(at.Range)), at.Range)), nil
}

// moduleOf returns the module instance that a range names, or else the one in which the rule ran.
func (l *Library) moduleOf(at Place, ranIn int) *tfeval.Module {
	if !at.HasModule {
		return l.module(ranIn)
	}
	if l.byAddress == nil {
		l.byAddress = tfeval.ByAddress(l.modules())
	}
	return cmp.Or(l.byAddress[at.Module], l.module(ranIn))
}

// issue leaves the instance out of the range in tests, so that they count equal issues of instances once, as a report does.
func issue(message, at *ast.Term, testing bool) (*ast.Term, error) {
	k := keys()
	if _, is := message.Value.(ast.String); !is {
		return nil, errors.New("the message must be a string")
	}
	span, is := at.Value.(ast.Object)
	if !is {
		return nil, errors.New("the range must be an object such as a block's decl_range")
	}
	if testing && span.Get(k.address) != nil {
		at = ast.NewTerm(span.Diff(ast.NewObject(ast.Item(k.address, k.address))))
	}
	return ast.ObjectTerm(ast.Item(k.msg, message), ast.Item(k.span, at)), nil
}

// knownPart looks at a value without counting as a read of it.
func knownPart(_ context.Context, operands []*ast.Term) (*ast.Term, error) {
	k := keys()
	value, is := operands[0].Value.(ast.Object)
	if !is || value.Get(k.span) == nil && value.Get(k.value) == nil {
		return nil, errors.New("the argument must be an attribute of a block's config")
	}
	return cmp.Or(value.Get(k.value), value.Get(k.partialText), value.Get(k.partial)), nil
}
