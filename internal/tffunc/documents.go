package tffunc

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"gopkg.in/yaml.v3"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

func affordCSV(c *call) error {
	cells := strings.Count(c.text(0), ",") + strings.Count(c.text(0), "\n")
	return c.afford(c.size + product(cells, 2*valueSize))
}

func decodeJSON(c *call) (cty.Value, error) {
	if err := c.affordExtent(jsonExtent(c.text(0))); err != nil {
		return cty.NilVal, err
	}
	return c.affordable(delegate(stdlib.JSONDecodeFunc, c.args[0]))
}

func jsonExtent(src string) extent {
	e := extent{size: float64(len(src))}
	depth, digits, quoted := 0, 0, false
	for i := 0; i < len(src); i++ {
		switch char := src[i]; {
		case char == '"':
			quoted = !quoted
		case quoted && char == '\\':
			i++
		case quoted:
		case char == '[' || char == '{':
			depth++
			e.depth = max(e.depth, depth)
			e.size += valueSize
		case char == ']' || char == '}':
			depth--
		case char == ',':
			e.size += valueSize + digitsSize(digits)
			digits = 0
		case '0' <= char && char <= '9':
			digits++
		}
	}
	e.size += digitsSize(digits)
	return e
}

func decodeYAML(c *call) (cty.Value, error) {
	if err := c.affordYAML(c.text(0)); err != nil {
		return cty.NilVal, err
	}
	// Asking for any type spares the pass in which the library's own function works out the type.
	value, err := ctyyaml.Standard.Unmarshal([]byte(c.text(0)), anyType)
	if err != nil {
		return cty.NilVal, argError(0, err)
	}
	found, _ := c.survey(value)
	return value, c.affordExtent(found.extent)
}

// affordYAML measures a document that could be costly to decode. The decoder that the engines use has no bounds,
// so yaml.v3 reads it first, without expanding aliases.
func (c *call) affordYAML(src string) error {
	const smallSize, fewBrackets = 128 << 10, 2000
	mayHaveAliases := strings.Contains(src, "&") && strings.Contains(src, "*")
	if !mayHaveAliases && len(src) < smallSize && strings.Count(src, "[")+strings.Count(src, "{") < fewBrackets {
		return nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(src), &document); err != nil && strings.Contains(err.Error(), "exceeded max depth") {
		return c.exceeded(limits.Nesting)
	}
	return c.affordExtent(yamlExtent(&document, map[*yaml.Node]extent{}))
}

func yamlExtent(node *yaml.Node, anchors map[*yaml.Node]extent) extent {
	if node.Alias != nil {
		return anchors[node.Alias]
	}
	e := extent{size: float64(valueSize + len(node.Value))}
	for _, child := range node.Content {
		inner := yamlExtent(child, anchors)
		e.size += inner.size
		e.depth = max(e.depth, inner.depth)
	}
	if node.Kind == yaml.MappingNode || node.Kind == yaml.SequenceNode {
		e.depth++
	}
	if node.Anchor != "" {
		anchors[node] = e
	}
	return e
}

func encodeExpr(c *call) (cty.Value, error) {
	return cty.StringVal(string(hclwrite.TokensForValue(c.args[0]).Bytes())), nil
}

func encodeTFVars(c *call) (cty.Value, error) {
	if !tfvalue.IsMapping(c.args[0].Type()) {
		return c.wrongKind(0, aMapping)
	}
	if c.args[0].Type().IsMapType() && c.lib.options.Dialect == OpenTofu {
		return c.wrongKind(0, "an object")
	}
	file := hclwrite.NewEmptyFile()
	for name, value := range c.args[0].Elements() {
		if !hclsyntax.ValidIdentifier(name.AsString()) {
			return badArgument(0, "%q is not a valid variable name", name.AsString())
		}
		file.Body().SetAttributeValue(name.AsString(), value)
	}
	return cty.StringVal(string(file.Bytes())), nil
}

func decodeTFVars(c *call) (cty.Value, error) {
	file, err := c.lib.options.ParseNative([]byte(c.text(0)), "<decode_tfvars argument>")
	if err != nil {
		return cty.NilVal, argError(0, err)
	}
	attributes, diags := file.Body.JustAttributes()
	variables := make(map[string]cty.Value, len(attributes))
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		value, more := attributes[name].Expr.Value(nil)
		variables[name], diags = value, append(diags, more...)
	}
	if diags.HasErrors() {
		return cty.NilVal, argError(0, errors.New(describe(diags)))
	}
	return c.affordable(cty.ObjectVal(variables), nil)
}
