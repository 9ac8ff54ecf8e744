package tfconfig

import (
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

func TestCheckDepthRefuses(t *testing.T) {
	many := func(text string) string { return strings.Repeat(text, 2000) }
	for name, test := range map[string]struct {
		src    string
		syntax grammar
		want   limits.Limit
	}{
		"brackets":               {"x = " + many("["), nativeSyntax, limits.Nesting},
		"blocks":                 {many("b {\n"), nativeSyntax, limits.Nesting},
		"closers in strings":     {"x = " + many(`(")",`), nativeSyntax, limits.Nesting},
		"closers in comments":    {"x = " + many("( /* ) */ # )\n"), nativeSyntax, limits.Nesting},
		"closers in heredocs":    {"x = " + many("f(<<E\n)\nE\n,"), nativeSyntax, limits.Nesting},
		"interpolations":         {"x = " + many(`"${`), nativeSyntax, limits.Nesting},
		"after an escape":        {`x = "\\${` + many("("), nativeSyntax, limits.Nesting},
		"binary operators":       {"x = 1" + many("+1"), nativeSyntax, limits.SyntaxDepth},
		"subtraction of numbers": {"x = 1" + many("-1"), nativeSyntax, limits.SyntaxDepth},
		"unary operators":        {"x = " + many("!") + "a", nativeSyntax, limits.SyntaxDepth},
		"conditionals":           {"x = " + many("a ? b : ") + "c", nativeSyntax, limits.SyntaxDepth},
		"indexes":                {"x = a" + many("[b]"), nativeSyntax, limits.SyntaxDepth},
		"operators across lines": {"x = (1" + many("\n+1") + ")", nativeSyntax, limits.SyntaxDepth},
		"lines of an object for": {"x = {for k in a : k => 1" + many("\n+1") + "}", nativeSyntax, limits.SyntaxDepth},
		"directives":             {many("%{ if a }"), templateSyntax, limits.SyntaxDepth},
		"JSON":                   {many(`["]\"]",`), jsonSyntax, limits.Nesting},
	} {
		exceeded, is := errors.AsType[*limits.ExceededError](checkDepth([]byte(test.src), "x.tf", test.syntax, limits.Set{}))
		if !is || exceeded.Limit != test.want || !strings.HasPrefix(exceeded.Subject, "x.tf:") {
			t.Errorf("%s: got %v", name, exceeded)
		}
	}
}

func TestCheckDepthAcceptsWhatIsLongButFlat(t *testing.T) {
	many := func(text string) string { return strings.Repeat(text, 2000) }
	for name, test := range map[string]struct {
		src    string
		syntax grammar
	}{
		"attributes":       {many("a = 1 + 1\n"), nativeSyntax},
		"object items":     {"x = {\n" + many("a : -1 # (\n") + "}", nativeSyntax},
		"list items":       {"x = [" + many("-1, a[0],") + "]", nativeSyntax},
		"names":            {"x = a" + many("-b"), nativeSyntax},
		"text":             {`x = "` + many(`([{+ $${ %%{ \"`) + `"`, nativeSyntax},
		"heredoc":          {"x = <<-E\r\n" + many("{[(\" ${a}\r\n") + "  E\r\n" + many("y = 1 + 1\r\n"), nativeSyntax},
		"comments":         {"/*" + many("((") + "*/ //" + many("[["), nativeSyntax},
		"closed directive": {many(`%{~ if a ~}(" %{ else }%{ endif }`), templateSyntax},
		"JSON strings":     {`["` + many(`[{\"`) + `"]`, jsonSyntax},
	} {
		if err := checkDepth([]byte(test.src), "x.tf", test.syntax, limits.Set{}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// lexedNesting is the deepest nesting of brackets and quotes that hcl's own lexer finds.
func lexedNesting(tokens hclsyntax.Tokens) (deepest int64) {
	var depth int64
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc,
			hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc,
			hclsyntax.TokenTemplateSeqEnd:
			depth--
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

// FuzzCheckDepth holds the skimmer to hcl's lexer on whatever hcl can parse.
func FuzzCheckDepth(f *testing.F) {
	f.Add("a \"b\" {\n  c = [f(\"${d[0]} $${e}\"), { g = 1 }] # )\n}\n")
	f.Add("a = <<-E\n  %{ for b in c }${ (b) }%{ endfor }\n  E\n/* ( */\n")
	f.Fuzz(func(t *testing.T, text string) {
		src := []byte(text)
		for _, syntax := range []grammar{templateSyntax, jsonSyntax} {
			_ = checkDepth(src, "x", syntax, limits.Set{}) // Only a panic or a hang could be wrong.
		}
		if _, diagnostics := (Parser{}).File(src, "x.tf"); diagnostics.HasErrors() {
			return
		}
		tokens, _ := hclsyntax.LexConfig(src, "x.tf", hcl.InitialPos)
		nesting := lexedNesting(tokens)
		if err := checkDepth(src, "x.tf", nativeSyntax, limits.Set{}.With(limits.Nesting, max(nesting, 1))); err != nil {
			t.Errorf("a nesting of %d is overrated: %v", nesting, err)
		}
		if nesting > 1 && checkDepth(src, "x.tf", nativeSyntax, limits.Set{}.With(limits.Nesting, nesting-1)) == nil {
			t.Errorf("a nesting of %d is underrated", nesting)
		}
	})
}

func checkDepth(src []byte, filename string, syntax grammar, bounds limits.Set) error {
	_, err := skim(src, filename, syntax, bounds)
	return err
}
