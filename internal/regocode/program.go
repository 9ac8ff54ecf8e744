package regocode

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Program is compiled policies.
type Program struct {
	Compiler *ast.Compiler
	// Parsed holds the modules as they were before the compiler resolved their imports.
	Parsed map[string]*ast.Module
	// Builtins holds the functions that this program adds to OPA's, by name.
	Builtins map[string]*ast.Builtin
	// PlanRules holds the path of each rule in conftest's style that runs, by name.
	PlanRules map[string]ast.Ref
}

// IsPlanRule reports whether a definition is part of one of PlanRules.
func (p Program) IsPlanRule(rule *ast.Rule) bool {
	return len(p.PlanRules) > 0 && HasConftestForm(rule) && p.PlanRules[PlanRuleName(rule)] != nil
}

// ReadsConfiguration reports whether a rule or its helpers call one of this program's own functions, or read a rule of
// package tflint. Such a rule was not written for conftest.
func (p Program) ReadsConfiguration(rule *ast.Rule) (reads bool) {
	for part := range p.WithDependencies(rule) {
		reads = reads || IsCheck(part)
		ast.WalkExprs(part, func(expr *ast.Expr) bool {
			if operator := expr.Operator(); len(operator) == 2 {
				reads = reads || p.Builtins[operator.String()] != nil
			}
			return reads
		})
	}
	return reads
}

// WithDependencies returns the rules and what they use. It does not look into the checks that it meets on the way.
func (p Program) WithDependencies(rules ...*ast.Rule) map[*ast.Rule]bool {
	reached := map[*ast.Rule]bool{}
	var visit func(*ast.Rule)
	visit = func(rule *ast.Rule) {
		reached[rule] = true
		if rule.Else != nil {
			visit(rule.Else)
		}
		for node := range p.Compiler.Graph.Dependencies(rule) {
			if dependency := node.(*ast.Rule); IsCheck(dependency) {
				reached[dependency] = true
			} else if !reached[dependency] {
				visit(dependency)
			}
		}
	}
	for _, rule := range rules {
		visit(rule)
	}
	return reached
}

// Libraries lists the other packages that rules use or import. A policy may take some of a library's rules and leave the rest.
func (p Program) Libraries(used map[*ast.Rule]bool) Names {
	libraries, users := Names{}, Names{}
	for rule := range used {
		libraries[PackageName(rule.Module)] = true
		users[rule.Location.File] = true
	}
	for file := range users {
		for _, imported := range p.Parsed[file].Imports {
			libraries[strings.TrimPrefix(imported.Path.String(), "data.")] = true
		}
	}
	delete(libraries, RulePackage)
	return libraries
}
