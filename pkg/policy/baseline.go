package policy

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regopack"
)

// exactCompilations is how often the baseline is compiled with no more than the root modules so far need. After that, many
// more are likely to come, so it is compiled with all its rules for their providers.
const exactCompilations = 2

// baseline is the rules of a Pack. They are compiled apart from other policies, and only as root modules need them.
type baseline struct {
	options Options
	// rules names the rules, less those that the other policies have borrowed.
	rules regocode.Names
	// byType holds their definitions under each type or glob that they are about, or under "" if they apply to any tree.
	byType map[string][]*regopack.Definition
	globs  []string

	mutex        sync.Mutex
	compiled     *Set
	held         regopack.Excerpt
	compilations int
	// providers holds the start of each type that has been met, such as aws.
	providers regocode.Names
}

// takeRules returns the rules of the Pack that are not among the given ones.
func (b *baseline) takeRules(others []Rule) (rules []Rule) {
	pack := b.options.Pack
	b.rules, b.byType, b.providers = make(regocode.Names, len(pack.Rules())), map[string][]*regopack.Definition{}, regocode.Names{}
	for _, rule := range pack.Rules() {
		if at, isTaken := slices.BinarySearchFunc(others, rule, regocode.ByName); isTaken {
			others[at].Complete(rule)
			continue
		}
		b.rules[rule.Name], rules = true, append(rules, rule)
		for _, definition := range pack.Named(regocode.RulePackage + "." + rule.Name) {
			for pattern := range strings.SplitSeq(definition.Types, " ") {
				if b.byType[pattern] == nil && strings.Contains(pattern, "*") {
					b.globs = append(b.globs, pattern)
				}
				b.byType[pattern] = append(b.byType[pattern], definition)
			}
		}
	}
	return rules
}

// about returns the definitions of rules that can find anything among some types, by the name of the rule.
func (b *baseline) about(types map[string]bool) map[string][]*regopack.Definition {
	found := map[string][]*regopack.Definition{}
	add := func(definitions []*regopack.Definition) {
		for _, definition := range definitions {
			name := strings.TrimPrefix(definition.Path, regocode.RulePackage+".")
			found[name] = norepeat.Append(found[name], definition)
		}
	}
	add(b.byType[""])
	for name := range types {
		add(b.byType[name])
		for _, glob := range b.globs {
			if matches, _ := path.Match(glob, name); matches {
				add(b.byType[glob])
			}
		}
	}
	return found
}

// setWith returns compiled rules that include some definitions, which are for a root module with some types.
// A trace quotes the source and names the variables, so it gets rules that are compiled from their text.
func (b *baseline) setWith(ctx context.Context, needed []*regopack.Definition, types map[string]bool, traced bool) (*Set, error) {
	pack, wanted := b.options.Pack, regopack.Excerpt{}
	if traced {
		pack.Add(wanted, needed...)
		modules, err := pack.Parse(wanted)
		if err != nil {
			return nil, err
		}
		return b.compile(ctx, modules, nil)
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for name := range types {
		b.providers[providerOf(name)] = true
	}
	if !slices.ContainsFunc(needed, func(definition *regopack.Definition) bool { return !b.held[definition] }) {
		return b.compiled, nil
	}
	maps.Copy(wanted, b.held)
	pack.Add(wanted, needed...)
	for _, definition := range pack.Definitions() {
		if b.compilations >= exactCompilations && definition.Types != "" && b.providers[providerOf(definition.Types)] {
			pack.Add(wanted, definition)
		}
	}
	// The definitions have been through the compiler. It has only to arrange and index them.
	skipped := slices.DeleteFunc(ast.AllStages(), func(stage ast.StageID) bool {
		return slices.Contains([]ast.StageID{
			ast.StageSetModuleTree, ast.StageSetRuleTree, ast.StageBuildRuleIndices, ast.StageBuildComprehensionIndices,
		}, stage)
	})
	set, err := b.compile(ctx, pack.Decode(wanted), skipped)
	if err == nil {
		b.compiled, b.held, b.compilations = set, wanted, b.compilations+1
	}
	return set, err
}

func providerOf(resourceType string) string {
	provider, _, _ := strings.Cut(resourceType, "_")
	return provider
}

func (b *baseline) compile(ctx context.Context, modules map[string]*ast.Module, skipped []ast.StageID) (set *Set, err error) {
	set = newSet(b.options)
	set.modules = modules
	for _, module := range set.modules {
		set.mentions.AddModule(module)
	}
	set.store = inmem.NewFromASTObject(ast.NewObject())
	if set.txn, err = set.store.NewTransaction(ctx); err != nil {
		return nil, err
	}
	if set.mentions.MayReadInput() || set.mentions.MayCall(ast.NowNanos) {
		// To tell where a result holds, watch then follows the calls between rules.
		skipped = slices.DeleteFunc(skipped, func(stage ast.StageID) bool { return stage == ast.StageSetGraph })
	}
	set.compiler = set.newCompiler(ctx).WithSkipStages(skipped...)
	if set.compiler.Compile(set.modules); set.compiler.Failed() {
		return nil, set.compiler.Errors
	}
	set.watched = set.watch()
	return set, nil
}
