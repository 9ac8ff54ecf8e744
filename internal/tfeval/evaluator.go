// Package tfeval turns declarations and inputs into module instances, expanded blocks and values.
//
// Everything is evaluated on demand and at most once. An error becomes a diagnostic and an unknown value,
// so that the rest can still be checked.
package tfeval

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfexpr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplan"
)

// Options are the surroundings of an evaluation.
type Options struct {
	Loader  *tfconfig.Loader
	Dialect tffunc.Dialect
	// Variables holds the values supplied for the root module's variables, by name.
	Variables map[string]tfconfig.Assignment
	// Workspace is the value of terraform.workspace, or cty.NilVal if none has been selected.
	Workspace cty.Value
	// Plan, if set, fills in what the configuration leaves unknown.
	Plan *tfplan.Plan
	// RootPath is the absolute path that the configuration sees for the root of its tree.
	RootPath string
	// Remote locates the module of a call whose source is not a path. The key is the names of the calls
	// from the root, joined by dots. It is called concurrently. If it is nil, such modules are skipped and listed.
	Remote func(ctx context.Context, key, source, version string) (tfconfig.Location, error)
	// Passed, if set, is told of each value that a child's variable is given, and whether that is declared sensitive.
	Passed func(variable string, sensitive bool, value cty.Value)
	// Watches, if set, picks the variables of children that Passed is told of even if no rule reads them.
	Watches func(variable string, sensitive bool) bool
	// Secret, if set, is told of each sensitive or ephemeral value, without marks, before a rule or an error can show it.
	Secret func(value cty.Value)
	// Mock accepts the shorthands of policy tests: a dynamic block with no content, a call with no module,
	// and a count or for_each that names what is not declared or gives a list.
	Mock bool
}

// Evaluator evaluates one tree of modules. With its modules and blocks, it serves one goroutine at a time,
// except where a method says otherwise. Any number of evaluators can share parsed configuration.
type Evaluator struct {
	record

	ctx       context.Context
	options   Options
	root      *Module
	modules   []*Module
	exprs     *tfexpr.Evaluator
	functions *tffunc.Library

	variables map[*tfconfig.Block]*variable
	loads     map[loadKey]*load
	scopes    map[scopeKey]*tfexpr.Scope
	described map[describedName]*Value
	// mounts holds each fetched package under the path where init would install it.
	mounts       map[string]*sourcefs.Tree
	requirements requirements
	// items indexes the literal objects that origins have been sought in.
	items map[hcl.Expression]map[string]hcl.Expression

	// pending is the stack of values being computed, and current is its top, for other goroutines.
	pending []*cell
	current atomic.Pointer[cell]
	// repeating is how many of the pending values are a count or a for_each.
	repeating int
	// assumedWorkspace is true once an expression has read the workspace while none was selected.
	assumedWorkspace bool
	// planDiffers and prefersPlan are for PreferPlan.
	planDiffers, prefersPlan bool

	blockCount, moduleCount       int64
	blocksRefused, modulesRefused bool
}

// New prepares the evaluation of a root module. It stops evaluating when ctx ends.
func New(ctx context.Context, root *tfconfig.Module, options Options) *Evaluator {
	e := &Evaluator{
		ctx: ctx, options: options, moduleCount: 1,
		variables: map[*tfconfig.Block]*variable{}, loads: map[loadKey]*load{}, described: map[describedName]*Value{},
		scopes: map[scopeKey]*tfexpr.Scope{}, mounts: map[string]*sourcefs.Tree{},
	}
	parser := options.Loader.Parser
	e.exprs = tfexpr.New(ctx, tffunc.Options{
		Dialect: options.Dialect, Limits: parser.Limits, Files: files{e}, IsBuiltinProvider: e.isBuiltinProvider,
		ParseTemplate: func(src []byte, filename string) (hclsyntax.Expression, error) {
			return parsed(parser.Template(src, filename, hcl.InitialPos))
		},
		ParseNative: func(src []byte, filename string) (*hcl.File, error) { return parsed(parser.File(src, filename)) },
		Fatal:       func(err error) { e.add("", tfconfig.Failure(e.Position(), err)) },
	})
	e.functions = e.exprs.Functions
	if options.Secret != nil {
		e.exprs.Secret = e.tellSecret
	}
	e.root = e.newModule(loaded{config: root, path: "."}, nil)
	e.root.scope = tfexpr.NewScope(e.root)
	return e
}

// Root returns the root module.
func (e *Evaluator) Root() *Module { return e.root }

// Position is the expression being evaluated, or the zero Range. It is safe for concurrent use.
func (e *Evaluator) Position() hcl.Range {
	if c := e.current.Load(); c != nil {
		return c.module.Config.Place(*c.at)
	}
	return hcl.Range{}
}

// isBuiltinProvider takes a local name of the module whose expression is being evaluated.
func (e *Evaluator) isBuiltinProvider(name string) bool {
	m := e.root
	if c := e.current.Load(); c != nil {
		m = c.module
	}
	return m.providerSource(name) == "builtin/terraform"
}

// parsed keeps the error of a limit recognisable as one.
func parsed[T any](result T, diagnostics hcl.Diagnostics) (T, error) {
	if !diagnostics.HasErrors() {
		return result, nil
	}
	if err, is := diagnostics[0].Extra.(error); is {
		return result, err
	}
	return result, diagnostics
}
