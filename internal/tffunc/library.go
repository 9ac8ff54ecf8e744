// Package tffunc holds Terraform's built-in functions.
package tffunc

import (
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// Dialect says whose functions exist.
type Dialect int

// The dialects. Both has every function of either engine.
const (
	Both Dialect = iota
	Terraform
	OpenTofu
)

// Options are the surroundings of a Library.
type Options struct {
	Dialect Dialect
	Files   Files
	Limits  limits.Set
	// ParseTemplate and ParseNative parse text that a function is given, after checking its depth.
	ParseTemplate func(src []byte, filename string) (hclsyntax.Expression, error)
	ParseNative   func(src []byte, filename string) (*hcl.File, error)
	// Render evaluates a template that ParseTemplate gave.
	Render func(template hclsyntax.Expression, variables map[string]cty.Value) (cty.Value, hcl.Diagnostics)
	// IsBuiltinProvider, if set, reports whether a local name stands for the built-in provider where the call is written.
	IsBuiltinProvider func(name string) bool
	// Fatal is told of each passed limit and template recursion, which try and can must not turn into a fallback.
	Fatal func(error)
}

// Files is what the file functions may read. Paths are as written in the call: relative to the root module, or absolute.
// For a path that gives sourcefs.ErrOutside, the function's result is unknown.
type Files interface {
	ReadFile(path string) ([]byte, error)
	Stat(path string) (fs.FileInfo, error)
	Sub(path string) (fs.FS, error)
	Abs(path string) string
}

// Library builds functions on first use. One goroutine may use it at a time.
type Library struct {
	options Options
	// table is a field because templates, which the table holds, look functions up in it.
	table     func() map[string]*builtin
	built     map[string]*Function
	patterns  map[string]*regexp.Regexp
	templates map[templateKey]*template
	results   map[resultKey]cty.Value
	rendering rendering
	// fatalErrors counts the calls that ended in a fatal error, so that try can tell one from an ordinary failure.
	fatalErrors int
	lastFatal   error
	told        error
}

type resultKey struct {
	function    *builtin
	first, last string
}

// NewLibrary returns a Library, at no cost until a function is asked for.
func NewLibrary(options Options) *Library {
	return &Library{
		options:   options,
		table:     builtins,
		built:     map[string]*Function{},
		patterns:  map[string]*regexp.Regexp{},
		results:   map[resultKey]cty.Value{},
		templates: map[templateKey]*template{},
	}
}

// Function also gives a function for a name that is not recognised. Its result is unknown.
func (l *Library) Function(name string) *Function {
	if qualified, is := strings.CutPrefix(name, "provider::"); is {
		// OpenTofu allows the alias of a provider block between the local name and the function.
		parts := strings.Split(qualified, "::")
		isBuiltin := parts[0] == "terraform"
		if l.options.IsBuiltinProvider != nil {
			isBuiltin = l.options.IsBuiltinProvider(parts[0])
		}
		if !isBuiltin {
			return &Function{l, name, unevaluated(fmt.Sprintf("function `%s` needs its provider", name))}
		}
		name = "provider::terraform::" + parts[len(parts)-1]
	}
	f := l.built[name]
	if f == nil {
		short := ShortName(name)
		f = &Function{l, short, l.definition(short)}
		l.built[name] = f
	}
	return f
}

// ShortName returns a function's name without the namespace core, in which each built-in function has a second name.
func ShortName(name string) string { return strings.TrimPrefix(name, "core::") }

// Merge calls the function merge.
func (l *Library) Merge(mappings ...cty.Value) (cty.Value, error) {
	return l.apply("merge", mappings...)
}

// Render evaluates a template with an object of variables, as the function templatestring does.
func (l *Library) Render(template string, variables cty.Value) (cty.Value, error) {
	return l.apply("templatestring", cty.StringVal(template), variables)
}

func (l *Library) apply(name string, values ...cty.Value) (cty.Value, error) {
	arguments := make([]Argument, len(values))
	for i, value := range values {
		arguments[i].Value = value
	}
	return l.Function(name).apply(arguments, nil)
}

func (l *Library) definition(name string) *builtin {
	b, ok := l.table()[name]
	var reason string
	switch {
	case ok && (!b.openTofuOnly || l.options.Dialect != Terraform):
		return b
	case ok:
		reason = fmt.Sprintf("function `%s` exists only in OpenTofu", name)
	default:
		reason = fmt.Sprintf("function `%s` is not built in%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(l.table()))))
	}
	return unevaluated(reason)
}

// unevaluated is a function that takes any arguments and gives an unknown value.
func unevaluated(reason string) *builtin {
	return define(anyType, unknowable(reason)).variadic(anything("arguments").as(raw).orNull())
}
