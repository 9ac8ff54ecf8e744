package regocode

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

// The values of a rule's Scope.
const (
	ScopeRoot = "root"
	ScopeAll  = "all"
)

// Rule is a check: all the definitions of one name in the package tflint, or in a package of rules in conftest's style.
type Rule struct {
	// Name starts with the package if OnPlan is true, as in main.deny.
	Name string
	// OnPlan is true for a rule in conftest's style, whose input is the plan.
	OnPlan bool
	// Severity is error, warning or notice.
	Severity                   string
	Title, Description, Remedy string
	// Scope is root, all or empty.
	Scope string
	Links []string
	// Controls are the checks and standards that the rule stands for, such as fsbp:S3.8.
	Controls []string
	// File and Line place the first definition.
	File string
	Line int
}

// ByName orders rules.
func ByName(a, b Rule) int { return strings.Compare(a.Name, b.Name) }

// Describe returns what a METADATA block says of a rule, and notes what it cannot use. That is no error, since policies
// that were written for other tools may use the custom keys in their own way.
func Describe(name string, block *ast.Annotations) (_ Rule, notes diag.List) {
	ignore := func(key, reason string) {
		notes = append(notes, ErrorAt(block.Location, "custom.%s of %s is ignored: %s", key, name, reason))
	}
	remedy, _ := block.Custom["remedy"].(string)
	rule := Rule{Title: strings.TrimSpace(block.Title), Description: strings.TrimSpace(block.Description), Remedy: strings.TrimSpace(remedy)}
	for _, resource := range block.RelatedResources {
		rule.Links = append(rule.Links, resource.Ref.String())
	}
	if given, isGiven := block.Custom["scope"]; isGiven {
		if scope := strings.ToLower(strings.TrimSpace(fmt.Sprint(given))); scope == ScopeRoot || scope == ScopeAll {
			rule.Scope = scope
		} else {
			ignore("scope", suggest.Choice("scope", scope, []string{ScopeRoot, ScopeAll}).Error())
		}
	}
	controls, isList := block.Custom["controls"].([]any)
	if lone := block.Custom["controls"]; !isList && lone != nil {
		controls = []any{lone}
	}
	for _, control := range controls {
		if text, isText := control.(string); isText {
			rule.Controls = append(rule.Controls, strings.TrimSpace(text))
		} else {
			ignore("controls", "each must be a string such as fsbp:S3.8, with no space after the colon")
		}
	}
	return rule, notes
}

// Complete adds another description of the same rule. The first to give a field wins, and lists add up.
func (r *Rule) Complete(other Rule) {
	r.Title, r.Description = cmp.Or(r.Title, other.Title), cmp.Or(r.Description, other.Description)
	r.Remedy, r.Scope = cmp.Or(r.Remedy, other.Remedy), cmp.Or(r.Scope, other.Scope)
	r.Links, r.Controls = norepeat.Append(r.Links, other.Links...), norepeat.Append(r.Controls, other.Controls...)
}
