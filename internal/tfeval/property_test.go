package tfeval

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// forms holds, for each type of expression, ways to write one. $S, $N, $B, $L and $M stand for
// a string, a number, a bool, a list of strings and a map of strings. The first of each needs no other.
var forms = map[string][]string{
	"$S": {
		"var.s", "var.t", `"k"`, `"${$S}-${$N}"`, "upper($S)", "($B ? $S : $S)", `try($M[$S], $S)`,
		`try($L[$N], "none")`, `lookup($M, $S, "none")`,
		`join(",", $L)`, `coalesce($S, $S, "none")`, "jsonencode($M)", `"%{ for x in $L }${x};%{ endfor }"`,
		`format("%s/%v", $S, $N)`,
		`try(element($L, $N), "none")`, `replace($S, "k", $S)`,
		"terraform_data.s.output", `try(terraform_data.m[$S].input, "none")`, "trimspace($S)", "jsonencode({ a = $L, b = $S })",
		`try(jsondecode(jsonencode($M)).k, "none")`, `try($M.k, "none")`, `"${$S}:${$S}"`, `try(one($L), "none")`,
	},
	"$N": {"var.n", "1", "length($L)", "length($M)", "($N + $N)", "($B ? $N : $N)", "min($N, 3)", "try(index($L, $S), 0)"},
	"$B": {
		"var.b", "true", "($S == $S)", "($B && $B)", "($B || $B)", "($N > $N)", "contains($L, $S)",
		"can($M.k)", "anytrue([$B, $B])", "startswith($S, $S)",
	},
	"$L": {
		"var.l", "[$S, $S]", "concat($L, $L)", "[for x in $L : upper(x) if x != $S]", "keys($M)",
		"values($M)", "distinct($L)", "compact($L)",
		"tolist(toset($L))", "flatten([$L, $S])", "($B ? $L : $L)", `split("-", $S)`, "[for x in $L : { v = x }][*].v",
		"sort($L)", "reverse($L)", "terraform_data.n[*].input", "[for r in terraform_data.m : r.input]", "tolist(setunion($L, $L))",
		`formatlist("%s/*", $L)`, "jsondecode(jsonencode($L))", "[for x in toset($L) : x]", `coalescelist($L, ["none"])`,
		"jsondecode(jsonencode(toset([for x in $L : { v = x }])))[*].v", "compact(sort($L))",
		"tolist(concat($L, [$N]))", "$M[*].k", "[for x in distinct(concat($L, [1])) : x == 1 ? \"n\" : \"s\"]",
		"try(terraform_data.l.input, [])", "[for i, x in $L : \"${i}${x}\"]",
	},
	"$M": {
		"var.m", "{ k = $S, j = $S }", "merge($M, $M)", "{ for k, v in $M : k => lower(v) }",
		"{ ($S) = $S }", "tomap($M)", "($B ? $M : $M)",
		"{ for k, r in terraform_data.m : k => r.output }", "{ for k, v in $M : k => v if v != $S }",
		"{ for x in toset($L) : x => upper(x) }", "{ k = $S, ($S) = $S }", `{ for k, v in { for x in $L : x => x... } : k => join("", v) }`,
	},
}

func drawExpression(t *rapid.T, text string, depth int) string {
	kinds := slices.Sorted(maps.Keys(forms))
	var written strings.Builder
	for ; text != ""; text = text[1:] {
		i := slices.IndexFunc(kinds, func(kind string) bool { return strings.HasPrefix(text, kind) })
		if i < 0 {
			written.WriteByte(text[0])
			continue
		}
		choices := forms[kinds[i]]
		if depth == 0 {
			choices = choices[:1]
		}
		written.WriteString(drawExpression(t, rapid.SampledFrom(choices).Draw(t, "form"), depth-1))
		text = text[1:]
	}
	return written.String()
}

func drawModule(t *rapid.T) string {
	const variables = `
variable "s" { type = string }
variable "t" {}
variable "n" { type = number }
variable "b" { type = bool }
variable "l" { type = list(string) }
variable "m" { type = map(string) }
resource "terraform_data" "s" { input = "${var.s}-k" }
resource "terraform_data" "l" { input = concat(["k"], var.l) }
resource "terraform_data" "n" {
  count = var.n
  input = "${var.t}${count.index}"
}
resource "terraform_data" "m" {
  for_each = merge(var.m, { j = "j" })
  input    = each.value
}
`
	return variables + drawExpression(t, `
locals { shared = [$S, $N, $B, $L, $M] }
resource "x" "plain" { input = local.shared }
resource "x" "counted" {
  count = $B ? 2 : 1
  input = [count.index, $S]
}
resource "x" "keyed" {
  for_each = { a = $S, b = $L }
  input    = each.value
  dynamic "rule" {
    for_each = [$S, $S]
    content { input = rule.value }
  }
}
resource "x" "mapped" {
  for_each = $M
  input    = [each.key, each.value]
}
resource "x" "set" {
  for_each = toset($L)
  input    = each.value
}
resource "x" "blocks" {
  dynamic "rule" {
    for_each = $L
    content { input = rule.value }
  }
}
module "m" {
  source = "./m"
  s      = $S
  t      = $S
  n      = $N
  b      = $B
  l      = $L
  m      = $M
}
resource "x" "output" { input = module.m.out }
resource "x" "through" { input = [x.mapped, module.m.whole][1].input }
-- m/main.tf --`+variables+`output "out" { value = { s = $S, l = $L } }
output "whole" { value = terraform_data.l }`, 2)
}

func drawVariables(t *rapid.T, strings ...string) map[string]cty.Value {
	text := func() cty.Value { return cty.StringVal(rapid.SampledFrom(strings).Draw(t, "string")) }
	return map[string]cty.Value{
		"s": text(), "t": text(),
		"n": cty.NumberIntVal(rapid.Int64Range(0, 2).Draw(t, "n")),
		"b": cty.BoolVal(rapid.Bool().Draw(t, "b")),
		"l": cty.TupleVal([]cty.Value{text(), text()}),
		"m": cty.ObjectVal(map[string]cty.Value{"k": text(), "other": text()}),
	}
}

// changed returns the variables with one, or the first element of one, replaced.
func changed(variables map[string]cty.Value, name string, element bool, change func(cty.Value) cty.Value) map[string]cty.Value {
	variables = maps.Clone(variables)
	switch value := variables[name]; {
	case element && name == "l":
		variables[name] = cty.TupleVal([]cty.Value{change(value.Index(cty.Zero)), value.AsValueSlice()[1]})
	case element && name == "m":
		variables[name] = cty.ObjectVal(map[string]cty.Value{"k": change(value.GetAttr("k")), "other": value.GetAttr("other")})
	default:
		variables[name] = change(value)
	}
	return variables
}

// admits reports whether all that is claimed of a partly known value is so in the real one, which has no marks.
func admits(partial, actual cty.Value) bool {
	if text, partlyKnown := tfvalue.Shown(partial); partlyKnown {
		return isText(actual) && admitsText(regexp.MustCompile(`\$\{[^}]*\}`).ReplaceAllLiteralString(text, "${unknown}"), actual.AsString())
	}
	members, all := tfvalue.Members(partial)
	bare, _ := partial.Unmark()
	switch {
	case !all && len(members) == 0:
		return true
	case bare.IsNull() || bare.Type().IsPrimitiveType() || actual.IsNull() || actual.Type().IsPrimitiveType():
		return jsonOf(bare) == jsonOf(actual)
	}
	if sure := tfvalue.Sure(partial); sure != cty.NilVal && sure.Type().IsTupleType() || bare.Type().IsSetType() {
		return !slices.ContainsFunc(tfvalue.SureMembers(partial), func(member cty.Value) bool {
			return !slices.ContainsFunc(actual.AsValueSlice(), func(other cty.Value) bool { return admits(member, other) })
		})
	}
	return (!all || len(members) == actual.LengthInt()) && !slices.ContainsFunc(members, func(member tfvalue.Member) bool {
		other, diagnostics := hcl.Index(actual, member.Key, nil)
		return diagnostics.HasErrors() || !admits(member.Value, other)
	})
}

// admitsText compares JSON by its structure, since a placeholder there may stand for any value or for more members.
func admitsText(partial, actual string) bool {
	var claimed, truth any
	if json.Unmarshal([]byte(partial), &claimed) == nil && json.Unmarshal([]byte(actual), &truth) == nil && admitsJSON(claimed, truth) {
		return true
	}
	// Within a longer text, a JSON document is not compared.
	pattern := regexp.MustCompile(`(?s)\\[[{[].*\\\$\\\{unknown.*[]}]|\\\$\\\{[^}]*\}`).ReplaceAllString(regexp.QuoteMeta(partial), ".*")
	return regexp.MustCompile("(?s)^" + pattern + "$").MatchString(actual)
}

func admitsJSON(claimed, truth any) bool {
	switch claimed := claimed.(type) {
	case string:
		text, isString := truth.(string)
		return claimed == "${unknown}" || isString && admitsText(claimed, text)
	case []any:
		list, _ := truth.([]any)
		return list != nil && !slices.ContainsFunc(claimed, func(member any) bool {
			return member != "${unknown}" && !slices.ContainsFunc(list, func(other any) bool { return admitsJSON(member, other) })
		})
	case map[string]any:
		object, _ := truth.(map[string]any)
		for key, member := range claimed {
			if other, found := object[key]; key != "${unknown}" && (!found || !admitsJSON(member, other)) {
				return false
			}
		}
		return object != nil
	}
	return claimed == truth
}

func checkSeeded(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// standsFor reports whether the address of an assumed instance or block covers a real one.
func standsFor(assumed, actual string) bool {
	before, after, isAssumed := strings.Cut(assumed, string(addr.AnyKey))
	return assumed == actual || isAssumed && strings.HasPrefix(actual, before+"[") && strings.HasSuffix(actual, "]"+after)
}

// Hiding an input may make values unknown and instances assumed. It never changes a value, or adds or drops an instance.
func TestHidingAnInputChangesNoKnownResult(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		module, variables := drawModule(t), drawVariables(t, "", "k", "K", "a-k")
		whole, truth := evaluatorOf(t, module, limits.Set{}, variables), map[string]cty.Value{}
		for address, block := range inputBlocks(whole) {
			truth[address], _ = block.valueOf("input").UnmarkDeep()
		}
		if len(whole.Diagnostics()) > 0 {
			t.Skip(fmt.Sprint("Terraform would refuse it: ", whole.Diagnostics()))
		}
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			hidden := changed(variables, name, rapid.Bool().Draw(t, "element"), func(cty.Value) cty.Value {
				return unknown("hidden")
			})
			e := evaluatorOf(t, module, limits.Set{}, hidden)
			if wrong := compare(e, truth); wrong != "" {
				t.Fatalf("with %s = %#v, %s in\n%s", name, hidden[name], wrong, module)
			}
			if len(e.Diagnostics()) > 0 {
				t.Fatalf("with %#v there are errors: %v in\n%s", hidden[name], e.Diagnostics(), module)
			}
		}
	})
}

// compare says what is wrong with the blocks that are seen, or returns "".
func compare(e *Evaluator, truth map[string]cty.Value) string {
	// The blocks of a dynamic block have no addresses, so each is matched with any of the same resource.
	resourceOf := func(address string) string { return strings.TrimRight(address, "0123456789") }
	found := map[string]bool{}
	for address, block := range inputBlocks(e) {
		exists := false
		for actual, value := range truth {
			if standsFor(resourceOf(address), resourceOf(actual)) && admits(block.valueOf("input"), value) {
				exists, found[actual] = true, true
			}
		}
		if !exists && !block.uncertain {
			return fmt.Sprintf("%s is %s and not %#v", address, jsonOf(block.Read("input").Value.Partial), truth[address])
		}
	}
	for actual := range truth {
		if !found[actual] {
			return actual + " is dropped"
		}
	}
	return ""
}

// The secret holds a character that no function here removes or makes, so it can be recognised in any result.
func TestEachSensitiveValueThatCanBeSeenIsToldOf(t *testing.T) {
	checkSeeded(t, func(t *rapid.T) {
		module, variables := drawModule(t), drawVariables(t, "", "k", "a-k")
		for _, name := range []string{"s", "t", "l", "m"} {
			secret := changed(variables, name, true, func(cty.Value) cty.Value {
				return cty.StringVal("#").Mark(tfvalue.Sensitive)
			})
			if other := rapid.SampledFrom([]string{"s", "t", "l", "m", "b"}).Draw(t, "hidden"); other != name {
				secret[other] = unknown("hidden")
			}
			told := map[string]bool{}
			e := evaluatorOf(t, module, limits.Set{}, secret, func(options *Options) {
				options.Secret = func(value cty.Value) { maps.Copy(told, textsIn(value)) }
			})
			_, seen := resourceInputs(e)
			for address, value := range seen {
				texts := textsIn(cty.TupleVal([]cty.Value{cty.StringVal(address), value.Partial}))
				if value.Texts != cty.NilVal {
					maps.Copy(texts, textsIn(value.Texts))
				}
				for text := range texts {
					if strings.Contains(text, "#") && (!told[text] || !value.Sensitive) {
						t.Fatalf("with a secret in %s, %s shows %q in\n%s", name, address, text, module)
					}
				}
			}
			if errors := e.Diagnostics(); strings.Contains(errors.Error(), "#") {
				t.Fatalf("with a secret in %s, an error shows it: %v in\n%s", name, errors, module)
			}
		}
	})
}

// textsIn returns the strings and keys in a value.
func textsIn(value cty.Value) map[string]bool {
	texts := map[string]bool{}
	for _, part := range cty.DeepValues(value) {
		if isText(part) {
			texts[part.AsString()] = true
		} else if part.Type().IsObjectType() {
			for name := range part.Type().AttributeTypes() {
				texts[name] = true
			}
		}
	}
	return texts
}
