package waiver

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// tflintRulePrefix is what tflint puts before the name of a Rego rule.
const tflintRulePrefix = "opa_"

// NoteUnused adds a note to the report of the whole run for each waiver that has expired or that no check has used.
// A waiver of a rule that did not run is no error: one file may serve several sets of policies.
func (b *Book) NoteUnused(r *report.Report) {
	if len(b.entries) == 0 {
		return
	}
	names, whyUnused := make([]string, len(r.Rules)), map[string]string{"": "it matches no issue"}
	for i, rule := range r.Rules {
		names[i], whyUnused[rule.Name] = rule.Name, whyUnused[""]
	}
	unchecked := map[string]bool{}
	for _, e := range b.entries {
		switch {
		case e.invalid != nil:
			r.Diagnostics = append(r.Diagnostics, e.remark(r, "is not valid: "+e.invalid.Error()))
			r.Status = report.StatusError
		case e.used.Load():
		case !e.inScope.Load() && e.Root+e.Environment != "":
			unchecked[e.scope()] = true
		case e.expired:
			r.Notes = append(r.Notes, e.remark(r, "expired on "+e.Expires+" and no longer applies"))
		case len(names) > 0:
			if whyUnused[e.Rule] == "" {
				whyUnused[e.Rule] = "no rule of that name was run" + RuleHint(e.Rule, names)
			}
			r.Notes = append(r.Notes, e.remark(r, "is unused: "+whyUnused[e.Rule]))
		}
	}
	// A check of one folder leaves most of a repository's waivers unused, so those share a note.
	if scopes := slices.Sorted(maps.Keys(unchecked)); len(scopes) > 0 && len(names) > 0 {
		r.Notes = append(r.Notes, diag.Errorf(diag.Waiver, diag.Range{},
			"some waivers are unused, since they are for a root or environment that was not checked: %s", diag.SomeOf(scopes, 5)))
	}
	status := r.Status
	r.Settle()
	r.Status = status
}

func (e *entry) scope() string {
	return report.Scope{Root: e.Root, Environment: e.Environment}.RootName()
}

func (e *entry) remark(r *report.Report, predicate string) report.Diagnostic {
	name := "the waiver of " + cmp.Or(e.Rule, e.Fingerprint)
	if e.shownAddress != "" {
		name += " for " + e.shownAddress
	}
	if e.scope() != "" {
		name += " in " + e.scope()
	}
	return report.Diagnostic{Code: diag.Waiver, Message: name + " " + predicate, Range: e.Range, Node: r.Source.Node}
}

// RuleHint is suggest.Hint for rules. It also finds a name that was written with tflint's prefix, or without its own.
func RuleHint(given string, names []string) string {
	given = strings.TrimPrefix(given, tflintRulePrefix)
	for _, name := range names {
		if _, bare, _ := strings.Cut(name, "_"); bare == given {
			given = name
			break
		}
	}
	return suggest.Hint(given, names)
}
