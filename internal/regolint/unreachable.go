package regolint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

// rulePrefixes gives "deny_, violation_, warn_ or notice_".
func rulePrefixes() string {
	words := regocode.Prefixes()
	last := len(words) - 1
	return strings.Join(words[:last], "_, ") + "_ or " + words[last] + "_"
}

// NoRules returns the error for sources in which there is no rule.
func NoRules(locations []string) diag.Diagnostic {
	return regocode.ErrorAt(nil,
		"no policy rules in %s: a rule is in a .rego file of package %s, and its name starts with %s",
		strings.Join(locations, ", "), regocode.RulePackage, rulePrefixes())
}

// unreachableRules names what is written like a rule but would never be evaluated. Beside rules in conftest's style, that
// is only noted where conftest would pass over it too, and not at all in a package that the operator chose to leave out.
func (r *review) unreachableRules() (diagnostics diag.List) {
	var checks, candidates []*ast.Rule
	namespaces := regocode.Names{}
	for rule := range regocode.Definitions(r.Compiler.Modules) {
		switch {
		case regocode.IsCheck(rule):
			checks = append(checks, rule)
		case r.IsPlanRule(rule):
			checks, namespaces[regocode.PackageName(rule.Module)] = append(checks, rule), true
		case mayBeMeantAsRule(rule):
			candidates = append(candidates, rule)
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	used := r.WithDependencies(checks...)
	libraries := r.Libraries(used)
	reported := regocode.Names{}
	for _, rule := range candidates {
		path, namespace := rule.Ref().GroundPrefix().String(), regocode.PackageName(rule.Module)
		if used[rule] || libraries[namespace] && !namespaces[namespace] || reported[path] {
			continue
		}
		fix := r.fixFor(rule, namespaces[namespace])
		if fix == "" {
			continue
		}
		reported[path] = true
		diagnostic := regocode.ErrorAt(rule.Location, "the rule %s would never be evaluated: %s", rule.Head.Ref().GroundPrefix(), fix)
		switch {
		case len(namespaces) == 0 || namespace == regocode.RulePackage || r.ReadsConfiguration(rule) ||
			namespaces[namespace] && regocode.ConftestSeverity(regocode.RuleName(rule)) != "":
			diagnostics = append(diagnostics, diagnostic)
		case namespaces[namespace] || !r.ChoseNamespaces:
			r.Notes = append(r.Notes, diagnostic)
		}
	}
	return diagnostics
}

// mayBeMeantAsRule goes by the name. In a test file, fixtures often hold issues, so only an exact prefix counts there.
func mayBeMeantAsRule(rule *ast.Rule) bool {
	if regocode.IsTestFile(rule.Location.File) {
		return regocode.Severity(regocode.RuleName(rule)) != "" && len(rule.Head.Args) == 0
	}
	return resemblesCheck(regocode.RuleName(rule))
}

// fixFor says how to make an unused definition a rule. It is empty if the definition is more likely a spare helper.
func (r *review) fixFor(rule *ast.Rule, inNamespace bool) string {
	name, head := regocode.RuleName(rule), rule.Head
	isFunction := len(head.Args) > 0
	isBare := regocode.Severity(name+"_") != "" && !strings.Contains(name, "_")
	inPackage := regocode.PackageName(rule.Module) == regocode.RulePackage
	isPlain := !isFunction && (isBare || regocode.Severity(name) != "" && (inPackage || head.RuleKind() == ast.MultiValue))
	// A definition may only collect the issues of real rules, for another tool. No issue is lost if it never runs.
	builds, gathers := r.issuesOf(rule)
	if isFunction && regocode.Severity(name) == "" || !builds && (gathers || !isPlain) {
		return ""
	}
	var fixes []string
	forConftest := !inPackage && !r.ReadsConfiguration(rule)
	if forConftest && regocode.HasConftestForm(rule) {
		return fmt.Sprintf("it is in package %s, which no rule uses; if it is in conftest's style, name the package with --namespace, "+
			"and otherwise move it to package %s", regocode.PackageName(rule.Module), regocode.RulePackage)
	}
	if inNamespace = forConftest && (inNamespace || regocode.PackageName(rule.Module) == regocode.DefaultNamespace); !inPackage && !inNamespace {
		fixes = append(fixes, fmt.Sprintf(
			"it is in package %s, which no rule uses; move it to package %s, or re-export it from there",
			regocode.PackageName(rule.Module), regocode.RulePackage))
	}
	switch {
	case inNamespace && regocode.ConftestSeverity(name) == "":
		fixes = append(fixes, "name it deny, violation or warn, with or without a suffix such as _tags")
	case !inNamespace && regocode.Severity(name) == "":
		fixes = append(fixes, "start its name with "+rulePrefixes())
	case isFunction:
		fixes = append(fixes, "it is a function that no rule calls; remove its arguments, or rename it")
	case !head.Ref().IsGround():
		fixes = append(fixes, fmt.Sprintf("`%s[...]` defines an object; write `%[1]s contains issue if`", name))
	case len(head.Ref()) > 1:
		fixes = append(fixes, "its name has a dot; use an underscore")
	}
	return strings.Join(fixes, "; ")
}

// resemblesCheck accepts other forms of a prefix, such as denied_x, warningX and Deny_x, and shuffled ones, such as dney_x.
func resemblesCheck(name string) bool {
	name = strings.ToLower(name)
	word, _, _ := strings.Cut(name, "_")
	starts := func(stem string) bool { return strings.HasPrefix(name, stem) }
	shuffles := func(prefix string) bool { return suggest.SameLetters(word, prefix) && word[0] == prefix[0] }
	prefixes := regocode.Prefixes()
	return slices.ContainsFunc(append(prefixes, "denie", "denial", "violat"), starts) || slices.ContainsFunc(prefixes, shuffles)
}

// issuesOf reports whether a rule or its helpers call tflint.issue or write an object with a msg, and whether they read a check.
func (r *review) issuesOf(rule *ast.Rule) (builds, gathers bool) {
	for part := range r.WithDependencies(rule) {
		if regocode.IsCheck(part) {
			gathers = true
			continue
		}
		ast.WalkTerms(part, func(term *ast.Term) bool {
			switch value := term.Value.(type) {
			case ast.Ref:
				builds = builds || value.String() == "tflint.issue"
			case ast.Object:
				builds = builds || value.Get(ast.InternedTerm("msg")) != nil
			}
			return builds
		})
	}
	return builds, gathers
}
