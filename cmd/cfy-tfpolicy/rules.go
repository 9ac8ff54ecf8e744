package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/format"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/policies"
)

func (a *app) rulesCommand() *cobra.Command {
	var flags requestFlags
	cmd := &cobra.Command{
		Use:   "rules [NAME]",
		Short: "List the rules that check would run, or explain one",
		Long: `List the rules that check would run.

With NAME, explain that rule: why it matters, how to mend an issue and, for the baseline, a bad and a good example.
NAME may also be a glob or a control.`,
		Example: `  cfy-tfpolicy rules
  cfy-tfpolicy rules warn_aws_imdsv1
  cfy-tfpolicy rules trivy:AWS-0030
  cfy-tfpolicy rules --policy policies --disable-rule 'notice_*' --format json`,
		Args: arguments(0, 1),
	}
	flags.addPolicies(cmd)
	flags.addSelection(cmd)
	flags.addCommon(cmd)
	chosenFormat := addPlainFormat(cmd)

	cmd.RunE = a.supervised(func(cmd *cobra.Command, names []string) error {
		request, err := a.request(&flags, nil)
		if err != nil {
			return err
		}
		if len(names) > 0 {
			// A rule that the settings leave out can still be explained.
			request.Policies.Only, request.Policies.Disabled = names, nil
		}
		r := scan.Rules(cmd.Context(), request)
		rules := explained(r.Rules, len(names) > 0)
		switch {
		case *chosenFormat == jsonFormat:
			err = a.writeJSON(map[string]any{"rules": rules, "policies": r.Policies, "diagnostics": r.Diagnostics, "notes": r.Notes})
		case len(names) > 0:
			err = format.ExplainRules(a.stdout, rules)
		case len(rules) > 0:
			err = format.ListRules(a.stdout, r.Rules)
		}
		if err != nil {
			return err
		}
		a.writeNotes(r)
		return a.writeDiagnostics(r)
	}, a.writeDiagnostics)
	return cmd
}

func explained(rules []report.Rule, withExamples bool) []format.ExplainedRule {
	all := make([]format.ExplainedRule, len(rules))
	for i, rule := range rules {
		all[i].Rule = rule
		if withExamples && strings.HasPrefix(rule.Source, scan.Baseline+"/") {
			all[i].Example = (*format.Example)(policies.ExampleOf(rule.Name))
		}
	}
	return all
}
