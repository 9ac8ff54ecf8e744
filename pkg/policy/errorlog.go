package policy

import (
	"fmt"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// maxErrorsAtOnePlace bounds the report of an expression that fails differently for each of many resources.
const maxErrorsAtOnePlace = 20

// errorLog lists each error of an evaluation once, however many rules and module instances met it.
type errorLog struct {
	entries []*loggedError
	byError map[diag.Diagnostic]*loggedError
	atPlace map[diag.Range]int
}

type loggedError struct {
	diag.Diagnostic
	rules []string
	// module is the address of the first module instance that met the error.
	module string
}

func (l *errorLog) add(diagnostic diag.Diagnostic, rule Rule, module Module) {
	if l.byError == nil {
		l.byError, l.atPlace = map[diag.Diagnostic]*loggedError{}, map[diag.Range]int{}
	}
	if diagnostic.Range.Filename == "" {
		diagnostic.Range = diag.At(rule.File, rule.Line, 0)
	}
	if l.byError[diagnostic] == nil && l.atPlace[diagnostic.Range] >= maxErrorsAtOnePlace {
		diagnostic.Message = fmt.Sprintf("there are more errors here than the %d that are listed", maxErrorsAtOnePlace)
	}
	entry := l.byError[diagnostic]
	if entry == nil {
		entry = &loggedError{Diagnostic: diagnostic, module: module.Address}
		l.entries, l.byError[diagnostic] = append(l.entries, entry), entry
		l.atPlace[diagnostic.Range]++
	}
	entry.rules = norepeat.Append(entry.rules, rule.Name)
}

func (l *errorLog) diagnostics() (diagnostics diag.List) {
	for _, entry := range l.entries {
		diagnostic, where := entry.Diagnostic, ""
		if entry.module != "" {
			where = " in " + entry.module
		}
		diagnostic.Message = fmt.Sprintf("the %s failed%s: %s", regocode.RuleList(entry.rules), where, entry.Message)
		diagnostics = append(diagnostics, diagnostic)
	}
	return diagnostics
}
