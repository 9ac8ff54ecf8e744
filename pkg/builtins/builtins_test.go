package builtins

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy"
)

func libraryOf(t testing.TB, source string) *Library {
	t.Helper()
	tree, loader := sourcefs.Empty(limits.Set{}), tfconfig.NewLoader(limits.Set{}, false)
	tree.Add("main.tf", source)
	config, err := loader.Load(t.Context(), tfconfig.Location{Tree: tree, Dir: ".", Base: "."})
	if err != nil {
		t.Fatal(err)
	}
	return new(Shared).NewLibrary(tfeval.New(t.Context(), config, tfeval.Options{
		Loader: loader, RootPath: "/", Workspace: cty.StringVal("default"),
	}), limits.Set{}, nil)
}

// ask returns the answer to a query as plain JSON values.
func ask(t *testing.T, source, query string) (answer any, err error) {
	t.Helper()
	set, diagnostics := policy.Load(t.Context(), nil, policy.Options{Builtins: Declarations(), Tests: true})
	if set == nil {
		t.Fatal(diagnostics)
	}
	root := policy.Root{Modules: []policy.Module{{}}, Library: libraryOf(t, source)}
	if answer, err = set.Query(t.Context(), query, root, 0, policy.Hooks{}); err != nil {
		return nil, err
	}
	text, err := json.Marshal(answer)
	if err != nil {
		t.Fatal(err)
	}
	err = json.Unmarshal(text, &answer)
	return answer, err
}

// shows reports whether got is want, but for the fields that we add and the ranges that want leaves open.
func shows(got, want any, key string) bool {
	switch want := want.(type) {
	case map[string]any:
		object, is := got.(map[string]any)
		if len(want) == 0 && strings.HasSuffix(key, "range") {
			return is
		}
		for name := range object {
			if _, wanted := want[name]; !wanted &&
				!slices.Contains([]string{"address", "ephemeral", "references", "byte", "name", "module", "provider", "provider_version"}, name) {
				return false
			}
		}
		for name, member := range want {
			found, has := object[name]
			is = is && has && shows(found, member, name)
		}
		return is
	case []any:
		list, is := got.([]any)
		return is && slices.EqualFunc(list, want, func(got, want any) bool { return shows(got, want, key) })
	default:
		return got == want
	}
}

func TestTheSpecifiedExamples(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/examples.txtar")
	if err != nil || len(archive.Files) == 0 {
		t.Fatal(err)
	}
	for example := range slices.Chunk(archive.Files, 3) {
		source, query := string(example[0].Data), strings.TrimSpace(string(example[1].Data))
		var want any
		if err := json.Unmarshal(example[2].Data, &want); err != nil {
			t.Fatal(err)
		}
		files, _ := json.Marshal(map[string]string{"main.tf": source})
		mocked := fmt.Sprintf("%s, %s)", strings.Replace(strings.TrimSuffix(query, ")"), blockPrefix, mockPrefix, 1), files)
		for query, module := range map[string]string{query: source, mocked: ""} {
			if got, err := ask(t, module, query); err != nil || !shows(got, want, "") {
				t.Errorf("%s gives %v, %v; want %v", query, got, err, want)
			}
		}
	}
}

func TestMocksRunTheRealEvaluator(t *testing.T) {
	got, err := ask(t, "", `[r.config.input.value | some r in terraform.mock_resources("x", {"input": "string"}, {}, {
		"main.tf": "module \"m\" { source = \"./m\" }\nresource \"x\" \"y\" {\n count = 2\n input = \"${module.m.o}${count.index}\"\n}",
		"m/main.tf": "output \"o\" { value = upper(file(\"text\")) }",
		"text": "a",
	})]`)
	if err != nil || fmt.Sprint(got) != "[A0 A1]" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestMocksTakeFilesOfAnyNameAndFolder(t *testing.T) {
	const (
		query    = `[[r.decl_range.filename, r.config.v.value] | some r in terraform.mock_resources("x", {"v": "any"}, {}, %s)]`
		literal  = `resource "x" "y" { v = 1 }`
		reader   = `resource "x" "z" { v = var.v }`
		variable = `variable "v" { default = 2 }`
		caller   = "module \"m\" { source = \"../m\" }\n" + `resource "x" "y" { v = module.m.o }`
		child    = literal + "\n" + `output "o" { value = 3 }`
	)
	for want, files := range map[string]map[string]string{
		"[[/srv/m/main.tf 1]]":              {"/srv/m/main.tf": literal},
		"[[../../main.tf 1] [./main.tf 2]]": {"../../main.tf": literal, "./main.tf": reader, "/v.tf": variable},
		"[[a/main.tf 1] [b/main.tf 1]]":     {"a/main.tf": literal, "b/main.tf": literal},
		"[[main.tf 2] [x.hcl 1]]":           {"main.tf": reader, "x.hcl": literal, "sub/plain": variable},
		"[[ 1]]":                            {"": literal},
		"[[main.tf 3]]":                     {"main.tf": caller, "../m/main.tf": child},
		"[[/srv/root/main.tf 3]]":           {"/srv/root/main.tf": caller, "/srv/m/main.tf": child},
		"[]":                                {},
	} {
		encoded, _ := json.Marshal(files)
		if got, err := ask(t, "", fmt.Sprintf(query, encoded)); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s gives %v, %v; want %s", encoded, got, err, want)
		}
	}
}

func TestMocksAcceptWhatTestsLeaveOut(t *testing.T) {
	const query = `count({r.decl_range.start | some r in terraform.mock_resources("x", {"input": "any", "rule": {}}, {}, {"main.tf": %q})})`
	for body, fails := range map[string]bool{
		"count = 3":               false,
		"count = var.absent":      false,
		"for_each = local.absent": false,
		`for_each = ["a", "b"]`:   false,
		"input = var.absent":      true,
		"dynamic \"rule\" {\nfor_each = var.absent\ncontent {}\n}": false,
	} {
		got, err := ask(t, "", fmt.Sprintf(query, "resource \"x\" \"y\" {\n"+body+"\n}"))
		if fails != (err != nil) || !fails && got != 1.0 {
			t.Errorf("%s gives %v, %v", body, got, err)
		}
	}
}

func TestWrongArgumentsAreErrors(t *testing.T) {
	for query, want := range map[string]string{
		`terraform.resources("x", {"a": {"b": 1}}, {})`:                          "a: b: it must be a type or an object",
		`terraform.resources("x", {"a": {"__labels": "type"}}, {})`:              "__labels must be an array",
		`terraform.resources("x", {"a": "list("}, {})`:                           "invalid schema",
		`terraform.resources("x", {"a": "object({b = optional(bool, 1)})"}, {})`: "invalid schema",
		`terraform.locals({"expand_mode": "non"})`:                               `did you mean "none"?`,
		`terraform.locals({"modules": "al"})`:                                    `did you mean "all"?`,
		`terraform.mock_locals({}, {"main.tf": "locals {"})`:                     "main.tf:1: Unclosed",
		`terraform.mock_locals({}, {"main.hcl": "locals {"})`:                    "main.hcl:1: Unclosed",
		`hcl.expr_list({"value": "[]"})`:                                         `asks for as "expr"`,
		`hcl.expr_list({"value": "all", "range": terraform.module_range()})`:     "static list",
	} {
		if _, err := ask(t, "", query); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", query, err, want)
		}
	}
}

func TestEqualCallsShareOneResult(t *testing.T) {
	library := libraryOf(t, `resource "x" "y" {}`)
	call := func() *ast.Term {
		result, err := library.blocks(&policy.Run{}, blockFunctions()[0], []*ast.Term{
			ast.StringTerm("x"), ast.MustParseTerm(`{"a": "any"}`), ast.ObjectTerm(),
		})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	if first, second := call(), call(); first != second {
		t.Error("the result was built twice")
	}
}

// FuzzSchema asks a module that has a little of everything for any schema.
func FuzzSchema(f *testing.F) {
	f.Add([]byte(`{"a": "set(string)", "b": {"c": "expr", "__labels": []}, "d": {"e": "object({f = optional(number)})"}}`), true)
	f.Add([]byte(`{"dynamic": {"__labels": ["type"], "content": {"c": "any"}}, "count": "tuple([bool])"}`), false)
	f.Fuzz(func(t *testing.T, text []byte, expand bool) {
		schema, err := ast.ValueFromReader(bytes.NewReader(text))
		if err != nil {
			return
		}
		library := libraryOf(t, `resource "x" "y" {
  count = 2
  a     = [1, "b", x.z.id, null]
  d     = [{ e = { f = sensitive(1) } }, 2]
  dynamic "b" {
    for_each = { k = 1 }
    content { c = b.value }
  }
}`)
		options := ast.MustParseTerm(map[bool]string{true: `{}`, false: `{"expand_mode": "none"}`}[expand])
		result, err := library.blocks(&policy.Run{}, blockFunctions()[0],
			[]*ast.Term{ast.StringTerm("x"), ast.NewTerm(schema), options})
		if err == nil && result.Value.(*ast.Array).Len() != map[bool]int{true: 2, false: 1}[expand] {
			t.Errorf("the schema changes which blocks there are: %v", result)
		}
	})
}

func TestTheKeysOfAValue(t *testing.T) {
	const source = `resource "x" "y" { name = "known" }
resource "z" "r" {
  joined = x.y.name
  secret = sensitive("hidden")
  text   = "${x.y.id}/*"
  list   = ["a", "${x.y.id}/*"]
  opaque = x.y.id
  merged = merge(x.y.tags, { a = 1 })
}`
	for attribute, want := range map[string]string{
		"joined": `[{"references":["x.y"],"unknown":false,"value":"known"},["known"]]`,
		"secret": `[{"references":[],"unknown":true,"value":"hidden"},["hidden"]]`,
		"text":   `[{"partial":"${x.y}/*","references":["x.y"],"unknown":true},["${x.y}/*"]]`,
		"list":   `[{"partial":["a",null],"partial_text":["a","${x.y}/*"],"references":["x.y"],"unknown":true},[["a","${x.y}/*"]]]`,
		"merged": `[{"open":true,"partial":{"a":1},"references":["x.y"],"unknown":true},[{"a":1}]]`,
		"opaque": `[{"references":["x.y"],"unknown":true},[]]`,
	} {
		got, err := ask(t, source, fmt.Sprintf(`[[object.remove(v, ["range", "sensitive", "ephemeral"]), [k | k := terraform.known_part(v)]] |
			v := terraform.resources("z", {%q: "any"}, {})[0].config[_]][0]`, attribute))
		if text, _ := json.Marshal(got); err != nil || string(text) != want {
			t.Errorf("%s gives %s, %v; want %s", attribute, text, err, want)
		}
	}
}

func TestMocksOverAllModulesAnswerAsAModuleDoes(t *testing.T) {
	got, err := ask(t, "", `[[r.module, r.provider, terraform.is_supplied(r.config.v.range)] |
		some r in terraform.mock_resources("aws_x", {"v": "any"}, {"modules": "all"}, {
			"main.tf": "provider \"aws\" {}\nmodule \"m\" { source = \"./m\" }\nresource \"aws_x\" \"y\" { v = 1 }",
			"m/main.tf": "resource \"aws_x\" \"y\" { v = file(\"text\") }",
			"text": "a",
		})]`)
	if err != nil || fmt.Sprint(got) != "[[ provider.aws false] [module.m provider.aws true]]" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOptionsSelectBlocksBeforeAnyIsEvaluated(t *testing.T) {
	const source = `
resource "x" "plain" { count = "no number" }
resource "x" "null" { a = null }
resource "x" "nested" {
  count = 2
  b {}
}
resource "x" "generated" {
  dynamic "b" {
    for_each = []
    content {}
  }
}
resource "x" "escaped" {
  _ { a = 1 }
}
resource "aws_s3_bucket" "taggable" {}
variable "db_Password" {}
variable "region" {}
locals { a = 1 }`
	for call, want := range map[string]string{
		`resources("*", {"a": "any", "b": {}}, {"empty": "skip"})`:                  "[null nested nested generated escaped]",
		`resources("*", {"b": {}}, {"empty": "skip", "expand_mode": "none"})`:       "[nested generated]",
		`resources("*", {"dynamic": {}}, {"empty": "skip", "expand_mode": "none"})`: "[generated]",
		`resources("*", {"tags_all": "any"}, {"empty": "skip"})`:                    "[taggable]",
		`resources("*", {}, {"empty": "skip"})`:                                     "[]",
		`resources("x", {"a": "any"}, {"empty": "skip", "name": "^n"})`:             "[null]",
		`variables({}, {"name": "(?i)password$", "empty": "keep"})`:                 "[db_Password]",
		`locals({"name": "a", "empty": "skip"})`:                                    "[a]",
	} {
		if got, err := ask(t, source, "[block.name | some block in terraform."+call+"]"); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s gives %v, %v; want %s", call, got, err, want)
		}
	}
	for call, want := range map[string]string{
		`variables({}, {"name": "("})`:                  "must be a regular expression",
		`variables({}, {"name": json.unmarshal("[]")})`: "in a string",
		`settings({}, {"name": "a"})`:                   "have no names",
		`variables({}, {"empty": "skips"})`:             `"skip"`,
	} {
		if _, err := ask(t, source, "terraform."+call); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives the error %v; want %q", call, err, want)
		}
	}
}
