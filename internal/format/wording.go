package format

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// The phrases that the formats share. They are raw text, which each format escapes in its own way.

const (
	toolName = "cfy-tfpolicy"
	// shownNames is how many addresses, roots or rules a sentence names before it counts the rest.
	shownNames = 3
	lineBytes  = 1000
)

// IssueLine returns an issue as one line that is safe to log.
func IssueLine(issue report.Issue) string {
	return issueLine(place{Range: issue.Range, scope: issue.Scope()}, &issue)
}

func issueLine(at place, issue *report.Issue) string {
	return Printable(located(at, label(issue)+": "+statement(issue)))
}

// DiagnosticLine returns a diagnostic as one line that is safe to log.
func DiagnosticLine(d report.Diagnostic) string {
	return Printable(located(place{Range: d.Range, scope: report.ScopeOf(&d)}, detailed(&d)))
}

// line is DiagnosticLine before it is made printable, for all the checks that have the remark.
func (r remark) line() string {
	if len(r.scopes) <= 1 {
		return located(r.at, detailed(r.Diagnostic))
	}
	return enclosed("", r.Node, ": ") + enclosed("", r.at.String(), ": ") + detailed(r.Diagnostic) + " (in " + someOf(r.scopes, 0) + ")"
}

func detailed(d *report.Diagnostic) string {
	return shorten(d.Message, lineBytes) + enclosed(" (", shorten(unwrapped(d.Detail), lineBytes), ")")
}

// unwrapped is for sentences whose line breaks are only wrapping.
func unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }

func label(issue *report.Issue) string { return string(issue.Severity) + "[" + issue.Rule + "]" }

// statement is the message with the instances that it is about.
func statement(issue *report.Issue) string {
	return shorten(issue.Message, lineBytes) + enclosed(" (", instancesOf(issue), ")")
}

func located(at place, text string) string {
	scope, where := at.scope, at.String()
	if strings.HasPrefix(where, scope.Root+"/") { // The path names the root already.
		scope.Root, where = "", where+enclosed(" (", scope.Environment, ")")
		scope.Environment = ""
	}
	return enclosed("", scope.Node, ": ") + enclosed("", scope.RootName(), ": ") + enclosed("", where, ": ") + text
}

// spreadOf counts the roots and environments among scopes, where there are several.
func spreadOf(scopes []report.Scope) string {
	var parts []string
	if roots := distinct(scopes, func(s report.Scope) []string { return []string{s.Root} }); len(roots) > 1 {
		parts = append(parts, counted(len(roots), "root"))
	}
	if environments := distinct(scopes, func(s report.Scope) []string { return []string{s.Environment} }); len(environments) > 1 {
		parts = append(parts, counted(len(environments), "environment"))
	}
	return strings.Join(parts, " and ")
}

// enclosed returns text between its opening and closing, or nothing if there is no text.
func enclosed(opening, text, closing string) string {
	if text == "" {
		return ""
	}
	return opening + text + closing
}

// someOf names the first few, and counts the rest with some more that the report leaves out.
func someOf(names []string, more int) string {
	shown := first(names, shownNames)
	return diag.AndMore(shorten(strings.Join(shown, ", "), lineBytes), more+len(names)-len(shown))
}

func unknownMessage(u *report.Unknown) string {
	var what string
	switch u.Kind {
	case report.AssumedInstance:
		what = cmp.Or(u.Attribute, "the number of instances") + " is unknown, so one instance was assumed"
	case report.SkippedModule:
		what = "not checked"
	default:
		what = cmp.Or(u.Attribute, "a value") + " is unknown"
	}
	return what + enclosed(": ", u.Cause, "")
}

func unknownInstances(u *report.Unknown) string {
	return cmp.Or(someOf(u.Addresses, u.MoreAddresses), u.Module)
}

func unknownStatement(u *report.Unknown) string {
	return shorten(unknownMessage(u), lineBytes) + enclosed(" (", unknownInstances(u), ")")
}

func (v *view) unknownLine(u *report.Unknown) string {
	return Printable(located(v.place(u.Scope(), u.Range), unknownStatement(u)) + enclosed("; needed by ", someOf(u.Rules, 0), ""))
}

func rulesOf(unknowns []*report.Unknown) []string {
	return distinct(unknowns, func(u *report.Unknown) []string { return u.Rules })
}

// causeOf names what a group of unknowns has in common.
func causeOf(same []*report.Unknown) string {
	if same[0].Kind == report.SkippedModule {
		modules := distinct(same, func(u *report.Unknown) []string { return []string{unknownInstances(u)} })
		return unknownMessage(same[0]) + enclosed(" (", someOf(modules, 0), ")")
	}
	return cmp.Or(same[0].Cause, unknownMessage(same[0]))
}

// causeSentence sums up the unknowns that have one cause.
func (v *view) causeSentence(same []*report.Unknown) string {
	sentence := located(v.place(same[0].Scope(), same[0].Range), shorten(causeOf(same), lineBytes))
	if len(same) > 1 && same[0].Kind != report.SkippedModule {
		sentence += " (here and in " + counted(len(same)-1, "other place") + ")"
	}
	return sentence + enclosed("; needed by ", someOf(rulesOf(same), 0), "")
}

func justification(issue *report.Issue) string {
	if issue.Waiver == nil {
		return ""
	}
	return issue.Waiver.Reason + enclosed(" (until ", issue.Waiver.Expires, ")")
}

func number(n int) string { return humanize.Comma(int64(n)) }

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// leftOut says that a list has been cut short, or nothing if it is whole.
func leftOut(total, shown int, noun string) string {
	if total <= shown {
		return ""
	}
	return counted(total-shown, "more "+noun) + " not shown"
}

// explanation gives an issue's message and details as lines of plain text. If the issue has been moved to
// another place than its own, the message starts with the true one.
func (v *view) explanation(issue *report.Issue, moved bool, rule report.Rule) string {
	text := shorten(issue.Message, 4*lineBytes)
	if moved {
		text = enclosed("", Printable(v.place(issue.Scope(), issue.Range).String()), ": ") + text
	}
	text += enclosed("\nAt: ", instancesOf(issue), "") + enclosed("\nNode: ", issue.Node, "") +
		enclosed("\nRoot: ", issue.Root, "") + enclosed("\nEnvironment: ", issue.Environment, "")
	for _, each := range first(v.origins(issue), shownOrigins) {
		text += "\nFrom: " + each.sentence()
	}
	return printableText(text + enclosed("\nRemedy: ", rule.Remedy, "") + enclosed("\nControls: ", strings.Join(rule.Controls, ", "), ""))
}

// webLinks returns those of a rule's links that are safe to offer as links.
func webLinks(rule report.Rule) []string {
	return slices.DeleteFunc(slices.Clone(rule.Links), func(link string) bool {
		parsed, err := url.Parse(link)
		unusual := strings.ContainsFunc(link, func(c rune) bool {
			return c <= ' ' || c > '~' || strings.ContainsRune("\"<>\\^`{|}", c)
		})
		return err != nil || unusual || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http"
	})
}

// phrase is a part of a message. It is Code if it stood between backticks.
type phrase struct {
	Text string
	Code bool
}

func phrasesOf(text string) (phrases []phrase) {
	for {
		before, rest, _ := strings.Cut(text, "`")
		inner := strings.TrimLeft(rest, "`")
		code, after, closed := strings.Cut(inner, strings.Repeat("`", 1+len(rest)-len(inner)))
		if !closed {
			return append(phrases, phrase{Text: text})
		}
		phrases, text = append(phrases, phrase{Text: before}, phrase{code, true}), after
	}
}

// severityName is one of three fixed words, whatever a stored report holds.
func severityName(s report.Severity) string { return string(s.Known()) }
