package tffunc_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfexpr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

var anyType = cty.DynamicPseudoType

// moduleFiles writes the folder that the file functions are tried on.
func moduleFiles(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"hello.txt":        "héllo\r\n",
		"bom.txt":          "\ufeffa",
		"binary":           "\xff\x00\x01",
		"dir/a.txt":        "",
		"dir/.hidden":      "",
		"dir/sub/deep.txt": "",
		"greet.tftpl":      "Hi ${upper(name)}!\n%{ for item in items ~}\n- ${item}\n%{ endfor ~}\n",
		"value.tftpl":      "${x}",
		"broken.tftpl":     "${",
		"nested.tftpl":     `${templatefile("hello.txt", {})}`,
		"string.tftpl":     `${templatestring(t, {})}`,
		"tree.tftpl":       `${node.name}(%{ for kid in node.kids }${templatefile("tree.tftpl", {node = kid})}%{ endfor })`,
		"countdown.tftpl":  `${n}%{ if n > 0 }${templatefile("countdown.tftpl", {n = n - 1})}%{ endif }`,
		"self.tftpl":       `${try(templatefile("self.tftpl", {}), "")}${templatefile("self.tftpl", {})}`,
	} {
		must(t, os.MkdirAll(filepath.Join(dir, path.Dir(name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	must(t, os.Symlink("hello.txt", filepath.Join(dir, "link.txt")))
	must(t, os.Symlink("dir", filepath.Join(dir, "linked")))
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder is Files over a folder on disk.
type folder struct {
	dir    string
	limits limits.Set
}

func (f folder) locate(name string) (string, error) {
	full := filepath.Join(f.dir, name)
	if target, _ := os.Readlink(full); !filepath.IsLocal(name) || target != "" && !filepath.IsLocal(target) {
		return "", sourcefs.ErrOutside
	}
	return full, nil
}

func (f folder) ReadFile(name string) ([]byte, error) {
	full, err := f.locate(name)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(full)
	if err != nil {
		return nil, err
	}
	return data, f.limits.Check(limits.FileSize, int64(len(data)), name)
}

func (f folder) Stat(name string) (fs.FileInfo, error) {
	full, err := f.locate(name)
	if err != nil {
		return nil, err
	}
	return os.Stat(full)
}

func (f folder) Sub(name string) (fs.FS, error) {
	full, err := f.locate(name)
	return os.DirFS(full), err
}

func (folder) Abs(name string) string { return path.Join("/module", name) }

// bench is a library, and the fatal errors that it has reported.
type bench struct {
	*tffunc.Library
	exprs       *tfexpr.Evaluator
	fatalErrors []error
}

func newBench(dir string, dialect tffunc.Dialect, bounds limits.Set) *bench {
	b := &bench{}
	b.exprs = tfexpr.New(context.Background(), tffunc.Options{
		Dialect: dialect, Files: folder{dir, bounds}, Limits: bounds,
		ParseTemplate: func(src []byte, filename string) (hclsyntax.Expression, error) {
			return parsed(hclsyntax.ParseTemplate(src, filename, hcl.InitialPos))
		},
		ParseNative: func(src []byte, filename string) (*hcl.File, error) {
			return parsed(hclsyntax.ParseConfig(src, filename, hcl.InitialPos))
		},
		Fatal: func(err error) { b.fatalErrors = append(b.fatalErrors, err) },
	})
	b.Library = b.exprs.Functions
	return b
}

func parsed[T any](result T, diags hcl.Diagnostics) (T, error) {
	if diags.HasErrors() {
		return result, diags
	}
	return result, nil
}

func parse(t testing.TB, src string) hclsyntax.Expression {
	t.Helper()
	expr, err := parsed(hclsyntax.ParseExpression([]byte(src), "test.tf", hcl.InitialPos))
	must(t, err)
	return expr
}

func (b *bench) eval(expr hclsyntax.Expression, variables map[string]cty.Value) (cty.Value, error) {
	return parsed(b.exprs.Evaluate(expr, tfexpr.NewScope(tfexpr.Variables(variables))))
}

// sharedCalls returns the lines of testdata/calls.txt that apply to any of the engines named.
func sharedCalls(t testing.TB, engines ...string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/calls.txt")
	must(t, err)
	var calls []string
	for line := range strings.SplitSeq(string(data), "\n") {
		if engine, call, _ := strings.Cut(line, ": "); engine == "tofu" || engine == "terraform" {
			if slices.Contains(engines, engine) {
				calls = append(calls, call)
			}
		} else if line != "" && line[0] != '#' {
			calls = append(calls, line)
		}
	}
	return calls
}

// show writes a value on one line, with ? for what is unknown and its marks in angle brackets.
func show(value cty.Value) string {
	value, marks := tfvalue.Open(value)
	var shown string
	switch ty := value.Type(); {
	case !value.IsKnown() && ty == anyType:
		shown = "?"
	case !value.IsKnown():
		shown = "?" + ty.FriendlyName()
	case value.IsNull() || ty.IsPrimitiveType():
		shown = string(hclwrite.TokensForValue(value).Bytes())
	default:
		var parts []string
		for key, member := range value.Elements() {
			if tfvalue.IsMapping(ty) {
				parts = append(parts, key.AsString()+"="+show(member))
			} else {
				parts = append(parts, show(member))
			}
		}
		kind, _, _ := strings.Cut(ty.FriendlyName(), " ")
		shown = kind + "(" + strings.Join(parts, ", ") + ")"
	}
	var labels []string
	for mark := range maps.Keys(marks) {
		if cause, is := mark.(tfvalue.Source); is {
			mark = cause.Address + cause.Reason
		}
		labels = append(labels, fmt.Sprintf("<%v>", mark))
	}
	slices.Sort(labels)
	return shown + strings.Join(labels, "")
}
