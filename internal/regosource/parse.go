package regosource

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// Parsed is what some policy files hold.
type Parsed struct {
	// Modules holds the files that parse, by name.
	Modules map[string]*ast.Module
	// Broken holds the names that the other files seem to define.
	Broken             regocode.Names
	Diagnostics, Notes diag.List
}

// Parse reads each file in whichever version of Rego it is written.
func Parse(files []File, bounds limits.Set) Parsed {
	parsed := Parsed{Modules: make(map[string]*ast.Module, len(files)), Broken: regocode.Names{}}
	p := parser{v1: ParserOptions(ast.RegoV1), limits: bounds}
	for _, f := range files {
		module, err := p.parse(f)
		if err == nil {
			parsed.Modules[f.Name], parsed.Notes = module, append(parsed.Notes, p.notes...)
			continue
		}
		parsed.Broken.AddLineStarts(f.Content)
		first := regocode.Errors(err)[0] // The others mostly follow from it.
		diagnostic := regocode.ErrorAt(first.Location, "cannot parse the policy: %s", first.Message)
		diagnostic.Range.Filename, diagnostic.Err = f.Name, err
		parsed.Diagnostics = append(parsed.Diagnostics, diagnostic)
	}
	return parsed
}

// ParserOptions names the capabilities, which the parser would otherwise list again for each file.
func ParserOptions(version ast.RegoVersion) ast.ParserOptions {
	return ast.ParserOptions{
		RegoVersion: version, Capabilities: ast.CapabilitiesForThisVersion(ast.CapabilitiesRegoVersion(version)),
	}
}

type parser struct {
	v1, v0 ast.ParserOptions
	limits limits.Set
	// notes are those on the last file.
	notes diag.List
}

func (p *parser) parse(f File) (*ast.Module, error) {
	text, err := hostfs.DecodeText(f.Content)
	if err != nil {
		return nil, err
	}
	if mayOverflow(text, p.limits) {
		return nil, p.limits.Exceeded(limits.SyntaxDepth, "the policy")
	}
	module, err := p.parseEitherVersion(f.Name, text)
	if err != nil {
		return nil, err
	}
	return module, checkDepth(module, p.limits)
}

func (p *parser) parseEitherVersion(name string, text []byte) (*ast.Module, error) {
	module, err := p.parseAnnotated(name, text, p.v1)
	if err == nil {
		return module, nil
	}
	if isTooDeep(err) {
		return nil, p.limits.Exceeded(limits.SyntaxDepth, "the policy")
	}
	if p.v0.Capabilities == nil {
		p.v0 = ParserOptions(ast.RegoV0)
	}
	// Version 0 would read `x := 1 if { y }` as two rules, the second named if.
	if old, oldErr := p.parseAnnotated(name, text, p.v0); oldErr == nil && !slices.ContainsFunc(old.Rules, isNamedAsKeyword) {
		return old, nil
	}
	return nil, err
}

func isNamedAsKeyword(rule *ast.Rule) bool {
	return regocode.RuleName(rule) == "if" || regocode.RuleName(rule) == "contains" && len(rule.Head.Args) == 0
}
