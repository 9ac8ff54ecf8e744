package tffunc

import (
	"errors"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// holdsSecret reports whether a message about this call must not quote its arguments.
func (c *call) holdsSecret() bool {
	return c.lib.rendering.secret || c.liftAll() != nil || tfvalue.HasSecrecy(c.marks)
}

// quote returns text that comes from the arguments, as a fatal error or a cause may show it.
func (c *call) quote(text string) string {
	if c.holdsSecret() {
		return "(sensitive value)"
	}
	return "`" + text + "`"
}

// fail returns the error that the user may see, and reports it if it is a fatal error.
func (c *call) fail(err error) error {
	if isFatal(err) {
		c.lib.noteFatal(err)
		return err
	}
	if !c.holdsSecret() {
		return err
	}
	hidden := errors.New("the reason is not shown, because an argument is sensitive")
	if arg, ok := errors.AsType[function.ArgError](err); ok {
		return function.NewArgError(arg.Index, hidden)
	}
	return hidden
}

// fatalError is a failure that Terraform's try would not have met, so that no fallback may replace it.
type fatalError struct{ error }

func (r fatalError) Unwrap() error { return r.error }

func isFatal(err error) bool {
	_, is := errors.AsType[fatalError](err)
	return is || limits.IsExceeded(err)
}

// noteFatal records a fatal error. One inside a template is reported only if the template fails: HCL evaluates both
// branches of a condition, so a recursion that the template ends correctly still reaches the limit.
func (l *Library) noteFatal(err error) {
	l.fatalErrors++
	l.lastFatal = err
	if l.rendering.depth == 0 && !errors.Is(err, l.told) && l.options.Fatal != nil {
		l.told = err
		l.options.Fatal(err)
	}
}

// argError blames argument i, but leaves a fatal error recognisable.
func argError(i int, err error) error {
	if isFatal(err) {
		return err
	}
	return function.NewArgError(i, err)
}

func badArgument(i int, format string, args ...any) (cty.Value, error) {
	return cty.NilVal, function.NewArgErrorf(i, format, args...)
}

// wrongKind is the error for an argument that is not one of the kinds named.
func (c *call) wrongKind(i int, kinds string) (cty.Value, error) {
	return badArgument(i, "%s is required, not %s", kinds, c.args[i].Type().FriendlyName())
}

// describe puts diagnostics on one line, without a final full stop, since HCL adds one.
func describe(diags hcl.Diagnostics) string {
	const most = 5
	var parts []string
	for _, diag := range diags[:min(len(diags), most)] {
		part := diag.Summary
		if diag.Subject != nil {
			part = diag.Subject.String() + ": " + part
		}
		// HCL quotes a duplicate key even if it is sensitive.
		if diag.Detail != "" && diag.Summary != "Duplicate object key" {
			part += ": " + strings.TrimSuffix(diag.Detail, ".")
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
