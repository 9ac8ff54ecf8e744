package tffunc_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

func scope() map[string]cty.Value {
	u, v := tfvalue.Unknown(anyType, tfvalue.Source{Reason: "u"}), tfvalue.Unknown(anyType, tfvalue.Source{Reason: "v"})
	return map[string]cty.Value{
		"u": u, "v": v,
		"text": tfvalue.Unknown(cty.String, tfvalue.Source{Reason: "text"}),
		"tags": cty.MapVal(map[string]cty.Value{"Team": cty.StringVal("a")}),
		"m": cty.ObjectVal(map[string]cty.Value{
			"tags": cty.ObjectVal(map[string]cty.Value{"Id": u, "Team": cty.StringVal("a")}),
		}),
		"passing": cty.StringVal("token").Mark(tfvalue.Ephemeral),
	}
}

// ownCases are what the engines' consoles cannot show. A result that starts with ! is part of an error.
func ownCases() [][2]string {
	return [][2]string{
		{`try(m.tags, {})`, `object(Id=?<u>, Team="a")`},
		{`try(m["tags"], {})`, `object(Id=?<u>, Team="a")`},
		{`try(m.nothing, (m).tags)`, `object(Id=?<u>, Team="a")`},
		{`try(merge(m.tags, {Name = v}), {})`, `object(Id=?<u>, Name=?<v>, Team="a")`},
		{`try(lookup(m, "tags", {}), {})`, `object(Id=?<u>, Team="a")`},
		{`try(try(m.tags), {})`, `object(Id=?<u>, Team="a")`},
		{`try(core::try(m.tags), {})`, `object(Id=?<u>, Team="a")`},
		{`try(m.tags.Team, v)`, `"a"`},
		{`try(m.tags.Id, "")`, `?<u>`},
		{`try({a = u.b}, {})`, `?<u>`},
		{`try(coalesce("a", u.b), "b")`, `?<u>`},
		{`try(coalesce("a", u[m.tags.Team]), "b")`, `?<u>`},
		{`try(coalesce("a", m.tags.Id), "b")`, `"a"`},
		{`try(coalesce("a", try(u.b, "")), "b")`, `"a"`},
		{`try(["a", u.b][0], "b")`, `?<u>`},
		{`try(length({a = u.b}) > 0, false)`, `?<u>`},
		{`can(keys({a = u.b}))`, `?bool<u>`},
		{`try([upper(u)], [])`, `?<u>`},
		{`try(lookup({}, "a", [u.b]), [])`, `?<u>`},
		{`try(tolist(["a", u]), [])`, `?<u>`},
		{`try([sensitive("a"), u.b], [])`, `?<sensitive><u>`},
		{`try(m.a, m.b)`, `!does not have an attribute named "b"`},
		{`can(m.tags)`, `true`},
		{`can(m.nothing)`, `false`},
		{`can(u.a)`, `?bool<u>`},

		{`try(lengt([]), 0)`, "?<function `lengt` is not built in; did you mean \"length\"?>"},
		{`provider::aws::arn_parse(sensitive("a"), null, u)`,
			"?<function `provider::aws::arn_parse` needs its provider><sensitive><u>"},
		{`tfpolicy::unknown("it comes from a secret")`, `?<it comes from a secret>`},
		{`timestamp()`, "?string<`timestamp` gives a new value on every run>"},
		{`plantimestamp()`, "?string<`plantimestamp` gives a new value on every run>"},
		{`uuid()`, "?string<`uuid` gives a new value on every run>"},
		{`uuid() != null`, "true"},
		{`bcrypt(sensitive("a"), 31)`, "?string<`bcrypt` gives a new value on every run><sensitive>"},
		{`rsadecrypt("a", "b")`, "?string<`rsadecrypt` is not evaluated>"},

		{`merge(tags, {Name = u})`, `object(Name=?<u>, Team="a")`},
		{`merge(tags, u)`, `?<u>`},
		{`lookup({a = u, b = v}, "a", 1)`, `?<u>`},
		{`lookup({a = u, b = 2}, "b", v)`, `2`},
		{`length([u, v])`, `2`},
		{`length(toset([u, "a"]))`, `?number<u>`},
		{`keys({a = u})`, `tuple("a")`},
		{`element([u, v], 1)`, `?<v>`},
		{`concat([u], ["a"])`, `tuple(?<u>, "a")`},
		{`flatten([[{id = u}], ["a", text]])`, `tuple(object(id=?<u>), "a", ?string<text>)`},
		{`flatten([["a"], u])`, `?<u>`},
		{`coalesce("a", u)`, `"a"`},
		{`coalesce("", u, "a")`, `?string<u>`},
		{`coalesce(u, 1)`, `?<u>`},
		{`coalescelist([], [u], [v])`, `tuple(?<u>)`},
		{`contains([u, "a"], "a")`, `true`},
		{`contains([u, "a"], "b")`, `?bool<u>`},
		{`contains([{a = u, b = 1}], {a = 1, b = v})`, `?bool<u><v>`},
		{`index(["a", u], "a")`, `0`},
		{`index([u, "a"], "a")`, `?number<u>`},
		{`anytrue([u, true])`, `true`},
		{`alltrue([u, false])`, `false`},
		{`alltrue([u, true])`, `?bool<u>`},
		{`reverse(toset([u, "a"]))`, `?<u>`},
		{`length(sort([u, "a"]))`, `2`},
		{`formatlist("%s%s", [u, "b"], ["x", "y"])`, `list(?string, "by")<u>`},
		{`startswith(format("arn:%s", u), "arn")`, `true`},
		{`startswith("arn:${text}", "arn:aws")`, `?bool<text>`},
		{`tolist(["a", u])`, `list("a", ?string<u>)`},
		{`tolist([22, u])`, `tuple(22, ?<u>)`},
		{`tomap({a = {x = 1}, b = u})`, `object(a=object(x=1), b=?<u>)`},
		{`tomap({a = {id = u}, b = {id = v}})`, `map(a=object(id=?<u>), b=object(id=?<v>))`},
		{`toset([22, u])`, `?<u>`},

		{`issensitive(u)`, `?bool<u>`},
		{`issensitive(passing)`, `false`},
		{`upper(passing)`, `"TOKEN"<ephemeral>`},
		{`nonsensitive(sensitive(passing))`, `"token"<ephemeral>`},
		{`ephemeralasnull({a = passing, b = [sensitive(passing), u]})`, `object(a=null, b=tuple(null<sensitive>, ?<u>))`},
		{`parseint(passing, 10)`, `!the reason is not shown`},
		{`log(-1, 2)`, `!there is no result for these arguments`},
		{`cidrsubnet("10.0.0.0/8", 8, -1)`, `!must not be negative`},

		{`convert(["1", 2], list(number))`, `list(1, 2)`},
		{`convert({x = {}}, map(object({a = optional(string), b = optional(number, 4)})))`, `map(x=object(a=null, b=4))`},
		{`convert(null, object({a = optional(string, "d")}))`, `null`},
		{`convert({a = sensitive(1), b = u}, map(string))`, `map(a="1"<sensitive>, b=?string<u>)`},
		{`convert("x", number)`, `!a number is required`},
		{`convert(1, nothing)`, `!Invalid type specification`},

		{`assumeequal(u, "a")`, `"a"`},
		{`assumeequal(sensitive(1), "1")`, `"1"`},
		{`assumeequal(["a"], ["b"])`, `!not the one assumed`},
		{`assumenotnull(text) != null`, `true`},
		{`assumenotnull([1])`, `tuple(1)`},
		{`assumenotnull(null)`, `!must not be null`},
		{`startswith(assumestringprefix(u, "vpc-"), "vpc-")`, `true`},
		{`assumestringprefix("vpc-1", "vpc-")`, `"vpc-1"`},
		{`assumestringprefix("a", "vpc-")`, `!does not begin with`},
		{`assumelistlength(["a"], 1, 2)`, `list("a")`},
		{`assumelistlengthmin([], 1)`, `!the length is 0, but min_length is 1`},
		{`assumelistlengthmax(u, 1)`, `?<u>`},
		{`assumelistlengthmax([1], 1)`, `list(1)`},
		{`assumesetlength(["a", "a"], 1, 1)`, `set("a")`},
		{`assumesetlengthmin(["a"], 1)`, `set("a")`},
		{`assumesetlengthmax(["a", "b"], 1)`, `!max_length is 1`},
		{`assumemaplength({a = 1}, 2, 3)`, `!min_length is 2`},
		{`assumemaplengthmin({a = 1}, 1)`, `map(a=1)`},
		{`assumemaplengthmax({a = 1}, 1)`, `map(a=1)`},

		{`abspath("a/../b")`, `"/module/b"`},
		{`try(file("../key"), "")`, "?<`file` cannot read `../key`, which is outside the source root>"},
		{`fileexists("/etc/hosts")`, "?bool<`fileexists` cannot read `/etc/hosts`, which is outside the source root>"},
		{`fileset(".", "../*")`, "?set of string<`fileset` cannot read `../*`, which is outside the source root>"},
		{`file(sensitive("../key"))`,
			"?string<`file` cannot read (sensitive value), which is outside the source root><sensitive>"},
		{`file("~/.ssh/id_rsa.pub")`, "?string<the path `~/.ssh/id_rsa.pub` is in a home folder, outside the source root>"},
		{`pathexpand("~")`, "?string<the path `~` is in a home folder, outside the source root>"},
		{`templatestring("$${file(p)}", {p = sensitive("../key")})`,
			"?string<`file` cannot read (sensitive value), which is outside the source root><sensitive>"},
		{`templatefile("value.tftpl", {x = "a", y = u})`, `"a"`},
		{`templatefile("greet.tftpl", {name = "a", items = u})`, `?string<u>`},
		{`templatefile("countdown.tftpl", {n = 3})`, `"3210"`},
	}
}

func everyCall(t *testing.T) []string {
	calls := sharedCalls(t, "tofu", "terraform")
	for _, c := range ownCases() {
		calls = append(calls, c[0])
	}
	return calls
}

func TestWhatEnginesCannotShow(t *testing.T) {
	b := newBench(moduleFiles(t), tffunc.Both, limits.Set{})
	for _, c := range ownCases() {
		value, err := b.eval(parse(t, c[0]), scope())
		if message, fails := strings.CutPrefix(c[1], "!"); fails {
			if err == nil || !strings.Contains(err.Error(), message) {
				t.Errorf("%s = %s, %v; want an error with %q", c[0], show(value), err, message)
			}
		} else if err != nil || show(value) != c[1] {
			t.Errorf("%s = %s, %v; want %s", c[0], show(value), err, c[1])
		}
	}
	if len(b.fatalErrors) > 0 {
		t.Errorf("refused: %v", b.fatalErrors)
	}
}

func TestEveryFunctionHasACase(t *testing.T) {
	called := func(calls []string) map[string]bool {
		names := map[string]bool{}
		for _, call := range calls {
			_ = hclsyntax.VisitAll(parse(t, call), func(node hclsyntax.Node) hcl.Diagnostics {
				if call, is := node.(*hclsyntax.FunctionCallExpr); is {
					names[call.Name] = true
				}
				return nil
			})
		}
		return names
	}
	compared, tested := called(sharedCalls(t, "tofu")), called(everyCall(t))
	// These are unknown or differ on purpose, or are newer than the OpenTofu that the tests run.
	notCompared := []string{
		"abspath", "bcrypt", "convert", "plantimestamp", "rsadecrypt", "tfpolicy::unknown", "timestamp", "uuid",
	}
	for name := range tffunc.Builtins() {
		excused := slices.Contains(notCompared, name) || strings.HasPrefix(name, "assume")
		if !tested[name] || !compared[name] && !excused {
			t.Errorf("%s has no case", name)
		}
	}
}

func TestOpenTofuFunctionsAreUnknownInTerraform(t *testing.T) {
	value, err := newBench("", tffunc.Terraform, limits.Set{}).eval(parse(t, `try(urldecode("a"), "b")`), nil)
	if want := "?<function `urldecode` exists only in OpenTofu>"; err != nil || show(value) != want {
		t.Errorf("got %s, %v; want %s", show(value), err, want)
	}
}

func TestConvert(t *testing.T) {
	b := newBench("", tffunc.Both, limits.Set{})
	optional := cty.ObjectWithOptionalAttrs(map[string]cty.Type{"a": cty.String, "b": cty.Number}, []string{"b"})
	for _, c := range []struct {
		source string
		ty     cty.Type
		want   string
	}{
		{`[{a = 1}, {a = u, b = "2"}]`, cty.List(optional), `list(object(a="1", b=null), object(a=?string<u>, b=2))`},
		{`{x = {a = 1}, y = u}`, cty.Map(optional), `map(x=object(a="1", b=null), y=?object<u>)`},
		{`{x = [1], y = u}`, cty.Map(anyType), `object(x=tuple(1), y=?<u>)`},
		{`{x = "a"}`, cty.Map(cty.Number), `element "x": a number is required`},
		{`sensitive({x = "a"})`, cty.Map(cty.Number), `map of number is required, and the value is sensitive`},
	} {
		value, err := b.eval(parse(t, c.source), scope())
		must(t, err)
		value, err = b.Convert(value, c.ty)
		if err != nil && err.Error() != c.want || err == nil && show(value) != c.want {
			t.Errorf("%s gives %#v, %v; want %s", c.source, value, err, c.want)
		}
	}
}

// countedFiles counts reads, which shows how often an expression is evaluated.
type countedFiles struct {
	tffunc.Files
	reads int
}

func (f *countedFiles) ReadFile(name string) ([]byte, error) {
	f.reads++
	return f.Files.ReadFile(name)
}

func TestWorkIsDoneOnce(t *testing.T) {
	for _, source := range []string{
		`try(try(try(try([][0], file("hello.txt")))))`,
		`[for x in range(5) : templatefile("value.tftpl", {x = x})]`,
	} {
		b := newBench(moduleFiles(t), tffunc.Both, limits.Set{})
		files := &countedFiles{Files: b.Options().Files}
		b.Options().Files = files
		if _, err := b.eval(parse(t, source), nil); err != nil || files.reads != 1 {
			t.Errorf("%s: %d reads, %v", source, files.reads, err)
		}
	}
}

func TestFilesThatCannotBeSeenAreUnknown(t *testing.T) {
	dir := moduleFiles(t)
	must(t, os.Symlink(t.TempDir(), filepath.Join(dir, "dir", "away")))
	b := newBench(dir, tffunc.Both, limits.Set{}.With(limits.FileSize, 4))
	for source, want := range map[string]string{
		`fileset("dir", "**")`: "outside the source root",
		`filemd5("hello.txt")`: "larger than the limit file_size",
	} {
		if value, err := b.eval(parse(t, source), nil); err != nil || value.IsKnown() || !strings.Contains(show(value), want) {
			t.Errorf("%s = %s, %v; want an unknown that says %q", source, show(value), err, want)
		}
	}
}
