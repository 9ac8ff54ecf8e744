package policy

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

func (s *Set) compile(ctx context.Context) *ast.Compiler {
	compiler := s.newCompiler(ctx)
	compiler.Compile(s.merged())
	return compiler
}

func (s *Set) readsMetadata() bool {
	return s.mentions.MayCall(ast.RegoMetadataRule) || s.mentions.MayCall(ast.RegoMetadataChain)
}

// extend compiles the set again, with the functions and the parts of the Pack that a query names.
func (s *Set) extend(ctx context.Context, query ast.Body) error {
	s.mentions, s.twins = maps.Clone(s.mentions), maps.Clone(s.twins)
	s.mentions.AddMentions(query)
	s.confineSchemas(query)
	err := s.borrow(query)
	s.compiler = s.compile(ctx)
	return err
}

func (s *Set) newCompiler(ctx context.Context) *ast.Compiler {
	compiler := ast.NewCompiler().
		WithCapabilities(s.capabilities()).
		WithEnablePrintStatements(true).
		WithRewriteTestRules(s.options.Tests).
		WithPathConflictsCheck(storage.NonEmpty(ctx, s.store, s.txn)).
		// A file in the older syntax may happen to parse as version 1, and keeps its functions.
		WithSkipStages(ast.StageCheckDeprecatedBuiltins, ast.StageBuildRequiredCapabilities)
	if !s.readsMetadata() {
		// These stages would also refuse a package that has a METADATA block in each of its files.
		compiler.WithSkipStages(ast.StageParseMetadataBlocks, ast.StageSetAnnotationSet, ast.StageRewriteRegoMetadataCalls)
	}
	if !s.mentions.MayCall(ast.Print) {
		compiler.WithSkipStages(ast.StageCheckVoidCalls, ast.StageRewritePrintCalls)
	}
	return compiler
}

// compileIntact compiles all that does not depend on a broken name or on a rule that fails to compile.
// It leaves the compiler nil if it cannot tell what that is.
func (s *Set) compileIntact(ctx context.Context, broken regocode.Names) (diagnostics diag.List) {
	const attempts = 5
	for range attempts {
		s.dropUsers(broken)
		compiler := s.compile(ctx)
		if !compiler.Failed() {
			s.compiler = compiler
			break
		}
		known := len(broken)
		for _, failure := range compiler.Errors {
			what := "the policies"
			if rule := s.ruleAt(failure.Location); rule != nil {
				what = regocode.RuleName(rule)
				broken[what] = true
			}
			diagnostic := regocode.ErrorAt(failure.Location, "cannot compile %s: %s", what, s.explain(failure))
			diagnostics = norepeat.Append(diagnostics, diagnostic)
		}
		if len(broken) == known {
			break
		}
	}
	return diagnostics
}

// dropUsers removes the rules that have or use a broken name: with part of a helper missing, they would find false issues.
func (s *Set) dropUsers(broken regocode.Names) {
	for known := 0; known < len(broken); {
		known = len(broken)
		for _, module := range s.modules {
			for _, imported := range module.Imports {
				if broken.MentionedIn(imported.Path) {
					broken[string(imported.Name())] = true
				}
			}
			module.Rules = slices.DeleteFunc(module.Rules, func(rule *ast.Rule) bool {
				if broken.MentionedIn(rule) {
					broken[regocode.RuleName(rule)] = true
				}
				return broken[regocode.RuleName(rule)]
			})
		}
	}
}

// ruleAt returns the last rule that starts at or above a place, or nil.
func (s *Set) ruleAt(place *ast.Location) (found *ast.Rule) {
	if place == nil || s.modules[place.File] == nil {
		return nil
	}
	for _, rule := range s.modules[place.File].Rules {
		if rule.Location.Row <= place.Row {
			found = rule
		}
	}
	return found
}

// explain words an error of the compiler.
func (s *Set) explain(failure *ast.Error) string {
	function, isUndefined := strings.CutPrefix(failure.Message, "undefined function ")
	switch {
	case isUndefined && isWithheld(function):
		return function + " is not allowed: policies have no network; pass the facts as a data file or as parameters"
	case isUndefined:
		return failure.Message + suggest.Hint(function, s.functions())
	case failure.Details != nil:
		return failure.Message + " (" + strings.Join(detailLines(failure.Details), "; ") + ")"
	default:
		return failure.Message
	}
}

// detailLines leaves out the padding and carets, which mean nothing on one line.
func detailLines(details ast.ErrorDetails) (lines []string) {
	for _, line := range details.Lines() {
		if strings.Trim(line, " \t^") != "" {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	return lines
}

func (s *Set) functions() (known []string) {
	for _, builtin := range Capabilities(s.options.Builtins).Builtins {
		if builtin.Infix == "" {
			known = append(known, builtin.Name)
		}
	}
	for _, module := range s.modules {
		for _, rule := range module.Rules {
			if len(rule.Head.Args) > 0 {
				known = append(known, regocode.RuleName(rule), module.Package.Path.String()+"."+regocode.RuleName(rule))
			}
		}
	}
	if s.options.Pack != nil {
		for _, function := range s.options.Pack.Declarations() {
			known = append(known, function.Name)
		}
	}
	return known
}
