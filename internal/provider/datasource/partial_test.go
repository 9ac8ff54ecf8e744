package datasource

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

func partly(pieces ...cty.Value) cty.Value { return tfvalue.Join(pieces) }

// hidden is how show writes an unknown piece.
const hidden = "${?}"

func show(value cty.Value) (text string) {
	for _, piece := range tfvalue.Split(value) {
		if piece, _ = piece.Unmark(); piece.IsKnown() {
			text += piece.AsString()
		} else {
			text += hidden
		}
	}
	return text
}

// withUnknowns reads JSON in which "?" in a string is an unknown piece.
func withUnknowns(t *testing.T, text string) cty.Value {
	value, err := cty.Transform(fromJSON(t, text), func(_ cty.Path, value cty.Value) (cty.Value, error) {
		if value.Type() != cty.String || !strings.Contains(value.AsString(), "?") {
			return value, nil
		}
		if value.AsString() == "?" {
			return cty.DynamicVal, nil
		}
		var pieces []cty.Value
		for literal := range strings.SplitSeq(value.AsString(), "?") {
			pieces = append(pieces, cty.DynamicVal, cty.StringVal(literal))
		}
		return partly(pieces[1:]...), nil
	})
	must(t, err)
	return value
}

func TestPartlyKnownPolicyDocuments(t *testing.T) {
	for name, test := range map[string]struct{ config, statements string }{
		"a computed part of a resource": {
			`{"statement": [{"actions": ["*"], "resources": ["?/&{aws:username}\"", "*"]}]}`,
			`{"Effect":"Allow","Action":"*","Resource":["${?}/${aws:username}\"","*"]}`,
		},
		"an unknown list": {`{"statement": [{"actions": "?"}]}`, `{"Effect":"Allow","Action":"${?}"}`},
		"unknown blocks": {
			`{"statement": [{"sid": "A", "principals": ["?"], "condition": ["?"]}, "?"]}`,
			`{"Sid":"A","Effect":"Allow","Principal":"${?}","Condition":"${?}"},"${?}"`,
		},
		"an unknown source replaces nothing": {
			`{"source_policy_documents": ["?"], "statement": [{"sid": "A"}]}`, `"${?}",{"Sid":"A","Effect":"Allow"}`,
		},
		"an unknown override may replace what has a Sid": {
			`{"override_policy_documents": "?", "statement": [{"sid": "A"}, {"effect": "Deny"}]}`, `"${?}",{"Effect":"Deny"},"${?}"`,
		},
		"a Sid that starts otherwise replaces nothing": {
			`{"source_policy_documents": ["{\"Statement\":[{\"Sid\":\"A\"}]}"], "statement": [{"sid": "B?"}]}`,
			`{"Sid":"A"},{"Sid":"B${?}","Effect":"Allow"}`,
		},
		"a partly known source": {
			`{"source_policy_documents": ["{\"Statement\":[{\"Action\":\"*\",\"Resource\":\"?/*\"},\"?\"]}"]}`,
			`{"Action":"*","Resource":"${?}/*"},"${?}"`,
		},
		"a source that is no policy": {`{"source_policy_documents": ["{\"Statement\":[\"x\"]}"]}`, `"${?}"`},
	} {
		got := For(provider.Data, "aws_iam_policy_document").Compute(Input{Config: withUnknowns(t, test.config)})
		if got, want := show(got["minified_json"]), `{"Version":"2012-10-17","Statement":[`+test.statements+`]}`; got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestResultsKeepSecrecy(t *testing.T) {
	for _, secret := range []cty.Value{cty.StringVal("s"), cty.DynamicVal, partly(cty.StringVal("s"), cty.DynamicVal)} {
		block := cty.ObjectVal(attributes{"sid": secret.Mark(tfvalue.Sensitive)})
		config := cty.ObjectVal(attributes{"statement": cty.TupleVal([]cty.Value{block})})
		if got := For(provider.Data, "aws_iam_policy_document").Compute(Input{Config: config}); !got["json"].HasMark(tfvalue.Sensitive) {
			t.Errorf("a document with %#v in it is not sensitive", secret)
		}
	}
}

func TestNothingFollowsFromAnUnknownRegion(t *testing.T) {
	for _, typeName := range []string{"aws_region", "aws_partition", "aws_service_principal", "aws_default_tags"} {
		for _, region := range []cty.Value{cty.NilVal, cty.DynamicVal, cty.NullVal(cty.String), cty.StringVal("")} {
			if got := For(provider.Data, typeName).Compute(Input{Config: cty.EmptyObjectVal, Region: region}); len(got) > 0 {
				t.Errorf("%s in region %#v gives %#v", typeName, region, got)
			}
		}
	}
}

func TestTerraformDataOutputIsItsInput(t *testing.T) {
	config := withUnknowns(t, `{"input": {"range": "0.0.0.0/0", "id": "?"}}`)
	if got := For(provider.Resource, "terraform_data").Compute(Input{Config: config}); !got["output"].RawEquals(config.GetAttr("input")) {
		t.Errorf("the output is %#v", got["output"])
	}
}

// Whatever part of a recorded input is hidden, the result is valid JSON and claims nothing that the real one lacks.
func TestHidingInputsClaimsNothingFalse(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i, c := range recordedCases(t) {
		name := map[string]string{"aws_iam_policy_document": "json", "google_iam_policy": "policy_data"}[c.Type]
		if name == "" {
			continue
		}
		recorded := c.Result[name].(string)
		for range 10 {
			in := c.input(t)
			in.Config = hide(random, in.Config, true)
			got := For(provider.Data, c.Type).Compute(in)[name]
			var claimed, actual any
			must(t, json.Unmarshal([]byte(show(got)), &claimed))
			must(t, json.Unmarshal([]byte(recorded), &actual))
			if got.IsKnown() && show(got) != recorded || !holds(claimed, actual) {
				t.Fatalf("case %d: %s claims\n%s\nand the real value is\n%s", i, c.Config, toJSON(claimed), toJSON(actual))
			}
		}
	}
}

// hide makes some parts of a value unknown, or partly known.
func hide(random *rand.Rand, value cty.Value, top bool) cty.Value {
	roll := random.IntN(30)
	switch ty := value.Type(); {
	case roll == 0 && !top:
		return cty.DynamicVal
	case value.IsNull():
		return value
	case ty == cty.String && strings.HasPrefix(value.AsString(), "{") && roll < 10:
		words := regexp.MustCompile(`[:\[,]"([\w*]+)"[,\]}]`).FindAllStringSubmatchIndex(value.AsString(), -1)
		if len(words) > 0 {
			word := words[random.IntN(len(words))]
			return partly(cty.StringVal(value.AsString()[:word[2]]), cty.DynamicVal, cty.StringVal(value.AsString()[word[3]:]))
		}
	case ty == cty.String && roll == 1:
		start, _, _ := strings.Cut(value.AsString(), ":")
		return partly(cty.StringVal(start), cty.DynamicVal)
	case ty.IsObjectType():
		members := attributes{}
		for name, member := range value.Elements() {
			members[name.AsString()] = hide(random, member, false)
		}
		return cty.ObjectVal(members)
	case ty.IsTupleType():
		elements := value.AsValueSlice()
		if roll == 1 {
			return tfvalue.Partly(cty.DynamicVal, cty.TupleVal(elements[len(elements)/2:]))
		}
		for i := range elements {
			elements[i] = hide(random, elements[i], false)
		}
		return cty.TupleVal(elements)
	}
	return value
}

// holds reports whether the actual JSON has all that is claimed. A lone placeholder claims nothing. As in IAM, the
// order of a list does not count, and a single value is the same as a list of it.
func holds(claimed, actual any) bool {
	if list, is := claimed.([]any); is {
		return !slices.ContainsFunc(list, func(element any) bool { return !holds(element, actual) })
	}
	if claimed == hidden {
		return true
	}
	if list, is := actual.([]any); is {
		return slices.ContainsFunc(list, func(element any) bool { return holds(claimed, element) })
	}
	switch claimed := claimed.(type) {
	case string:
		text, is := actual.(string)
		pattern := strings.ReplaceAll(regexp.QuoteMeta(claimed), regexp.QuoteMeta(hidden), ".*")
		return text == claimed || (is || actual == nil) && strings.Contains(claimed, hidden) && regexp.MustCompile("^"+pattern+"$").MatchString(text)
	case object:
		members, _ := actual.(object)
		for key, member := range claimed {
			found := holds(member, members[key])
			for actualKey := range members {
				found = found || holds(key, actualKey) && holds(member, members[actualKey])
			}
			if !found {
				return false
			}
		}
		return true
	}
	return claimed == actual
}

func BenchmarkPolicyDocument(b *testing.B) {
	in := recordedCases(b)[1].input(b)
	for b.Loop() {
		For(provider.Data, "aws_iam_policy_document").Compute(in)
	}
}
