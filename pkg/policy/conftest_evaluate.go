package policy

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

const exceptionRule = "exception"

// planEvaluation is one run of rules in conftest's style.
type planEvaluation struct {
	*evaluation
	plan *Plan
	// helpers keeps the values of helpers from one rule to the next.
	helpers topdown.VirtualCache
	// noted holds the places at which a built-in function has failed.
	noted map[diag.Range]bool
}

func (s *Set) evaluateOnPlan(ctx context.Context, rules []Rule, root Root, hooks Hooks) Results {
	if root.Plan == nil {
		return Results{Diagnostics: diag.List{needsPlan(rules)}}
	}
	session, end := s.begin(ctx, root, hooks)
	defer end()
	e := &planEvaluation{
		evaluation: &evaluation{session: session}, plan: root.Plan, helpers: topdown.NewVirtualCache(), noted: map[diag.Range]bool{},
	}
	return e.await(ctx, func() {
		for i := 0; i < len(rules) && ctx.Err() == nil; i++ {
			e.evaluate(ctx, &ruleState{Rule: rules[i], index: i})
		}
	})
}

func needsPlan(rules []Rule) diag.Diagnostic {
	var ruleNames []string
	for _, rule := range rules {
		ruleNames = append(ruleNames, rule.Name)
	}
	return diag.Errorf(diag.Policy, diag.At(rules[0].File, rules[0].Line, 0),
		"the %s, in conftest's style, cannot run without a plan: give --plan the output of terraform show -json, or set make_plan on the node",
		regocode.RuleList(ruleNames))
}

func (e *planEvaluation) evaluate(ctx context.Context, rule *ruleState) {
	e.start(ctx, &rule.Rule)
	path := e.set.planRules[rule.Name]
	namespace, name := path[:len(path)-1], string(path[len(path)-1].Value.(ast.String))

	var result outcome
	_, suffix, _ := strings.Cut(name, "_")
	if exceptions := e.valueOf(ctx, namespace.Append(ast.StringTerm(exceptionRule)), &result); lists(exceptions, suffix) {
		e.note(diag.Errorf(diag.Policy, diag.At(rule.File, rule.Line, 0), "%s did not run, as an exception in its package names it", rule.Name))
	} else if value := e.valueOf(ctx, path, &result); value != nil {
		result.collectMessages(value)
	}
	if ctx.Err() == nil {
		e.keep(rule, result)
	}
}

// lists reports whether one of some collections holds a string.
func lists(collections ast.Value, wanted string) (found bool) {
	regocode.EachMember(collections, func(members *ast.Term) {
		regocode.EachMember(members.Value, func(member *ast.Term) { found = found || member.Value == ast.String(wanted) })
	})
	return found
}

// valueOf returns nil for a document that is undefined or fails. Under conftest, a built-in function that fails is undefined,
// and policies rely on that wherever a plan holds null. So such a failure is only noted.
func (e *planEvaluation) valueOf(ctx context.Context, path ast.Ref, result *outcome) (value ast.Value) {
	if len(e.set.compiler.GetRulesWithPrefix(path)) == 0 {
		return nil
	}
	body := valueQuery(path)
	if e.set.mentions[regocode.ConftestDocument] {
		body[0].With = []*ast.With{e.plan.conftestFile()}
	}
	var failedCalls []topdown.Error
	err := recovering(func() error {
		query := e.query(body).WithInput(e.plan.Document()).WithVirtualCache(e.helpers).WithBuiltinErrorList(&failedCalls)
		return query.Iter(ctx, func(solution topdown.QueryResult) error {
			value = solution[resultVar].Value
			return nil
		})
	})
	if err != nil {
		value, e.helpers = nil, topdown.NewVirtualCache()
		result.errors = append(result.errors, evaluationErrors(nil, err)...)
	}
	for _, failure := range evaluationErrors(failedCalls, nil) {
		if !e.noted[failure.Range] {
			e.noted[failure.Range] = true
			failure.Message = fmt.Sprintf("a call in %s failed, and counts as undefined, as under conftest: %s", e.running.Name, failure.Message)
			e.note(failure)
		}
	}
	return value
}

func (e *planEvaluation) note(note diag.Diagnostic) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.results.Notes = append(e.results.Notes, note)
}

// conftestFile supplies data.conftest.
func (p *Plan) conftestFile() *ast.With {
	key := ast.StringTerm
	file := ast.ObjectTerm(ast.Item(key("name"), key(path.Base(p.Path))), ast.Item(key("dir"), key(path.Dir(p.Path))))
	return &ast.With{
		Target: ast.RefTerm(ast.DefaultRootDocument, key(regocode.ConftestDocument)),
		Value:  ast.ObjectTerm(ast.Item(key("file"), file)),
	}
}

// collectMessages takes the value of a rule in conftest's style. Where conftest would pass over a value that is no
// message, a violation would go unreported, so that is an error.
func (o *outcome) collectMessages(value ast.Value) {
	results, isCollection := value.(regocode.Collection)
	if !isCollection {
		if object, is := value.(ast.Object); value != ast.Boolean(false) && (!is || object.Len() > 0) {
			o.errors = append(o.errors, regocode.ErrorAt(nil,
				"its value is of type %s, not a set of messages; write `contains message if`", ast.ValueName(value)))
		}
		return
	}
	results.Foreach(func(result *ast.Term) {
		object, _ := result.Value.(ast.Object)
		message, hasMessage := result.Value.(ast.String)
		if !hasMessage {
			message, hasMessage = Field[ast.String](object, ast.InternedTerm("msg"))
		}
		if !hasMessage {
			o.errors = append(o.errors, regocode.ErrorAt(nil, "a result is neither a string nor an object with a msg that is a string"))
			return
		}
		issue := Issue{Message: string(message)}
		ast.WalkTerms(result, func(term *ast.Term) bool {
			if text, is := term.Value.(ast.String); is && text != message {
				issue.Details = append(issue.Details, string(text))
			}
			return false
		})
		o.issues = append(o.issues, issue)
	})
}
