package tffunc

import "github.com/zclconf/go-cty/cty"

func listOf(memberType cty.Type, members []cty.Value) cty.Value {
	if len(members) == 0 {
		return cty.ListValEmpty(memberType)
	}
	return cty.ListVal(members)
}

func mapOf(memberType cty.Type, members map[string]cty.Value) cty.Value {
	if len(members) == 0 {
		return cty.MapValEmpty(memberType)
	}
	return cty.MapVal(members)
}

func textValues(texts []string) []cty.Value {
	result := make([]cty.Value, len(texts))
	for i, text := range texts {
		result[i] = cty.StringVal(text)
	}
	return result
}
