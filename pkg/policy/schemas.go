package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// OPA's JSON schema functions follow a file: reference to any file of the host, and no capability forbids it.
// A query cannot bind a name that OPA has, so their calls are renamed to twins that look at the schema first.
const confinedSuffix = "_confined"

// confineSchemas renames the calls in a module or query.
func (s *Set) confineSchemas(code any) {
	for _, function := range []*ast.Builtin{ast.JSONMatchSchema, ast.JSONSchemaVerify} {
		if !s.mentions.MayCall(function) {
			continue
		}
		twin := *function
		twin.Name += confinedSuffix
		s.twins[twin.Name] = &topdown.Builtin{Decl: &twin, Func: confined(function)}
		original := function.Ref()
		ast.WalkTerms(code, func(term *ast.Term) bool {
			if original.Equal(term.Value) {
				term.Value = twin.Ref()
			}
			return false
		})
	}
}

func confined(function *ast.Builtin) topdown.BuiltinFunc {
	return func(call topdown.BuiltinContext, operands []*ast.Term, yield func(*ast.Term) error) error {
		schema, err := ast.JSON(operands[function.Decl.Arity()-1].Value)
		if text, isText := schema.(string); isText {
			// Text that is not JSON names no file, and the function has its own answer to it.
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			_ = decoder.Decode(&schema)
		}
		if err != nil || namesFile(schema) {
			message := fmt.Sprintf("%s: a schema may not refer to a file; put it in a data document", function.Name)
			return &topdown.Error{Code: topdown.BuiltinErr, Message: message, Location: call.Location}
		}
		return topdown.GetBuiltin(function.Name)(call, operands, yield)
	}
}

// namesFile also looks at identifiers, since they are the base of relative references.
func namesFile(schema any) bool {
	switch schema := schema.(type) {
	case []any:
		return slices.ContainsFunc(schema, namesFile)
	case map[string]any:
		for key, value := range schema {
			address, _ := value.(string)
			isAddress := key == "$ref" || key == "$id" || key == "id" || key == "$schema"
			if isAddress && strings.HasPrefix(strings.ToLower(address), "file:") || namesFile(value) {
				return true
			}
		}
	}
	return false
}
