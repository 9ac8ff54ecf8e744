package scan

import (
	"context"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// Run checks one root module, with a Checker of its own.
func Run(ctx context.Context, request Request) *report.Report {
	checker := NewChecker()
	defer checker.Close()
	return checker.Check(ctx, request)
}

// alone starts a check that shares nothing.
func alone(ctx context.Context, request Request) (c *check, end func()) {
	c = NewChecker().start(ctx, request)
	return c, func() {
		c.close()
		c.checker.Close()
	}
}

func (c *check) run() *report.Report {
	loading := c.loadPolicies(false)
	c.loadModules()
	policies := loading()
	rules := c.selectRules(policies)
	if len(rules) > 0 && len(c.modules) > 0 {
		c.evaluate(policies, rules)
	}
	c.countResources()
	return c.conclude(c.request.Gate)
}

// Rules returns a report that lists the rules which Run would run, and no issues.
func Rules(ctx context.Context, request Request) *report.Report {
	c, end := alone(ctx, request)
	defer end()
	c.selectRules(c.loadPolicies(false)())
	return c.conclude(report.Gate{})
}

// Eval answers a Rego query for the module instance at an address, which is "" for the root.
// The answer marshals to JSON. The report says whether it is complete, and if not, why.
func Eval(ctx context.Context, request Request, module, query string) (answer any, _ *report.Report) {
	c, end := alone(ctx, request)
	defer end()

	loading := c.loadPolicies(true)
	c.loadModules()
	if policies, index := loading(), c.moduleAt(module); policies != nil && index >= 0 {
		value, err := policies.Query(c.ctx, query, c.policyRoot(c.modules), index, c.hooks())
		c.fail(diag.Policy, err)
		answer = c.secrets.HideValue(value)
	}
	return answer, c.conclude(report.Gate{})
}

// Test runs the policies' own tests. Functions that a test does not mock see the request's module, which may be empty.
// The results are nil if no test could run, and the report then says why.
func Test(ctx context.Context, request Request, options policy.TestOptions) (results *policy.TestResults, _ *report.Report) {
	c, end := alone(ctx, request)
	defer end()

	policies := c.loadPolicies(true)()
	c.readModule(func() { c.fail(diag.Configuration, c.loadRoot(true)) })
	if evaluator := c.evaluator.Load(); policies != nil && evaluator != nil {
		var diagnostics diag.List
		results, diagnostics = policies.Test(c.ctx, c.policyRoot(modules{evaluator.Root()}), options)
		c.addDiagnostics(diagnostics...)
	}
	if results != nil {
		results.Mask(c.secrets.Hide)
	}
	// What is wrong with a module that the tests have mocked away is no concern of theirs.
	c.evaluator.Store(nil)
	return results, c.conclude(report.Gate{})
}

// Failure returns the report of a check that could not be started. The request may be empty or incomplete.
func Failure(err error, request Request) *report.Report {
	r := &report.Report{Diagnostics: diag.From(diag.Setting, err)}
	classify(r.Diagnostics)
	r.Judge(report.Gate{})
	request.KnownSecrets().HideReport(r)
	return r
}
