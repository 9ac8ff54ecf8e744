// Package regocode tells what the definitions in parsed Rego are, and what they refer to.
package regocode

import (
	"bytes"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// The names that have a meaning in policies.
const (
	// RulePackage holds the rules of a check, and LibraryPackage the built-in functions that all policies may import.
	RulePackage    = "tflint"
	LibraryPackage = "tfpolicy"
	// DefaultNamespace holds the rules in conftest's style, unless the operator names other packages.
	DefaultNamespace = "main"
	// ConftestDocument is the member of data in which conftest tells of the file that it tests.
	ConftestDocument = "conftest"
	// PlanInput is the member of input that holds the plan.
	PlanInput = "plan"
	// BuiltinPrefix stands before the paths of the built-in files in messages.
	BuiltinPrefix = "builtin:"
)

// Definitions yields the rules of the modules by file and line.
func Definitions(modules map[string]*ast.Module) iter.Seq[*ast.Rule] {
	return func(yield func(*ast.Rule) bool) {
		for _, name := range slices.Sorted(maps.Keys(modules)) {
			for _, rule := range modules[name].Rules {
				if !yield(rule) {
					return
				}
			}
		}
	}
}

// RuleName is the first step of a rule's head.
func RuleName(rule *ast.Rule) string {
	name, _ := rule.Head.Ref()[0].Value.(ast.Var)
	return string(name)
}

// PackageName is the path of a package without "data.".
func PackageName(module *ast.Module) string {
	return strings.TrimPrefix(module.Package.Path.String(), "data.")
}

// PackagePath is the path of RulePackage.
func PackagePath() ast.Ref {
	return ast.Ref{ast.DefaultRootDocument, ast.StringTerm(RulePackage)}
}

// IsCheck reports whether a definition is part of a rule of RulePackage, which a check runs.
func IsCheck(rule *ast.Rule) bool {
	return Severity(RuleName(rule)) != "" && len(rule.Head.Ref()) == 1 && len(rule.Head.Args) == 0 &&
		PackageName(rule.Module) == RulePackage
}

// prefixes are the first words of rules' names, each with its severity.
func prefixes() [4][2]string {
	return [...][2]string{{"deny", "error"}, {"violation", "error"}, {"warn", "warning"}, {"notice", "notice"}}
}

// Prefixes lists the words that a rule's name may have before its first underscore.
func Prefixes() (words []string) {
	for _, prefix := range prefixes() {
		words = append(words, prefix[0])
	}
	return words
}

// Severity is empty for a name that is not a rule's.
func Severity(name string) string {
	word, _, found := strings.Cut(name, "_")
	for _, prefix := range prefixes() {
		if found && word == prefix[0] {
			return prefix[1]
		}
	}
	return ""
}

// HasConftestForm reports whether conftest would run a definition, if it were told its package.
func HasConftestForm(rule *ast.Rule) bool {
	return len(rule.Head.Ref()) == 1 && len(rule.Head.Args) == 0 && ConftestSeverity(RuleName(rule)) != "" &&
		PackageName(rule.Module) != RulePackage
}

// ConftestSeverity is empty unless conftest would run a rule of this name: deny, violation or warn, with any suffixes.
func ConftestSeverity(name string) string {
	words := strings.Split(name, "_")
	if slices.Contains(words, "") || words[0] == "notice" {
		return ""
	}
	return Severity(words[0] + "_")
}

// PlanRuleName names a rule in conftest's style, as in main.deny.
func PlanRuleName(rule *ast.Rule) string { return PackageName(rule.Module) + "." + RuleName(rule) }

// TestPath is the head of a test up to the step that starts with test_ or todo_test_, or nil if the rule is not a test.
func TestPath(rule *ast.Rule) ast.Ref {
	if len(rule.Head.Args) > 0 {
		return nil
	}
	path := rule.Head.Ref().GroundPrefix()
	for i, step := range path {
		if strings.HasPrefix(strings.TrimPrefix(strings.Trim(step.String(), `"`), "todo_"), "test_") {
			return path[:i+1]
		}
	}
	return nil
}

// IsTestFile goes by the name, as OPA does.
func IsTestFile(name string) bool {
	return strings.HasSuffix(name, "_test.rego")
}

// IsBuiltin reports whether a file belongs to the library or the baseline.
func IsBuiltin(file string) bool { return strings.HasPrefix(file, BuiltinPrefix) }

// LastRow returns the line on which a definition ends, with its chain of else.
func LastRow(rule *ast.Rule) int {
	for rule.Else != nil {
		rule = rule.Else
	}
	return rule.Location.Row + bytes.Count(rule.Location.Text, []byte("\n"))
}
