package tfplan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
)

// Mismatches compares one module with the plan's copy of its configuration, and returns an error for each declaration
// that differs. The module is the one that the named calls lead to from the root.
//
// The copy has the resources, data sources, module calls and variables, and of each argument either its literal value
// or its references. It lacks locals, dynamic blocks, operators and function names, so only a planned value can show a change to those.
func (p *Plan) Mismatches(calls []string, config *tfconfig.Module) (diagnostics hcl.Diagnostics) {
	planned, prefix := &p.doc.Config.RootModule, ""
	for _, name := range calls {
		call := planned.ModuleCalls[name]
		if call == nil {
			return nil // The calling module reports it.
		}
		planned, prefix = &call.Module, prefix+"module."+name+"."
	}
	report := func(at hcl.Range, address, difference string) {
		diagnostics = append(diagnostics, tfconfig.Failure(at, diag.Errorf(diag.Plan, diag.Range{},
			"%s was made from other code: %s%s %s; %s", p.Name, prefix, address, difference, howToMake)))
	}
	blocks := planned.blocks()
	for _, kind := range []string{tfconfig.Resource, tfconfig.Data, tfconfig.Call} {
		for _, block := range config.Blocks(kind, tfconfig.AnyType) {
			if copied := blocks[block.Address]; copied == nil {
				report(block.DefRange, block.Address, "is not in the plan")
			} else if name, at := copied.difference(block); name != "" {
				report(at, block.Address, "has another "+name+" in the plan")
			}
			delete(blocks, block.Address)
		}
	}
	for _, block := range config.Blocks(tfconfig.Variable, tfconfig.AnyType) {
		if copied, found := planned.Variables[block.Labels[0]]; found && !sameDefault(copied.Default, block) {
			report(block.DefRange, block.Address, "has another default in the plan")
		}
	}
	if !config.Incomplete {
		for _, address := range slices.Sorted(maps.Keys(blocks)) {
			report(hcl.Range{}, address, "is only in the plan")
		}
	}
	return diagnostics
}

// blocks returns the module's resources, data sources and calls by address.
func (m *configModule) blocks() map[string]*configBlock {
	blocks := make(map[string]*configBlock, len(m.Resources)+len(m.ModuleCalls))
	for i, r := range m.Resources {
		if kindOf(r.Mode) != "" {
			blocks[r.Address] = &m.Resources[i].configBlock
		}
	}
	for name, call := range m.ModuleCalls {
		if call != nil {
			blocks["module."+name] = &call.configBlock
		}
	}
	return blocks
}

// difference returns the name and place of the first argument or nested block that differs, or "".
func (b *configBlock) difference(block *tfconfig.Block) (string, hcl.Range) {
	repetitions := []string{"count", "for_each"}
	for i, copied := range []expressions{b.Count, b.ForEach} {
		// A plan leaves out a count or for_each that has neither a literal value nor references.
		written := block.Body.Attribute(repetitions[i])
		if written == nil && copied != nil || written != nil && !sameExpression(copied, written) {
			return repetitions[i], block.DefRange
		}
	}
	copied, _ := decoded(b.Expressions).(expressions)
	return bodyDifference(copied, block)
}

func bodyDifference(copied expressions, block *tfconfig.Block) (string, hcl.Range) {
	for _, name := range block.Body.NativeAttributeNames() {
		if copied[name] == nil && !block.IsMetaArgument(name) {
			return name, block.Body.Attribute(name).SrcRange
		}
	}
	for _, name := range slices.Sorted(maps.Keys(copied)) {
		body := block.Body.Holding(name)
		members, isObject := copied[name].(expressions)
		nested, _ := copied[name].([]any)
		if isObject && !isExpression(members) {
			nested = []any{members}
		}
		if written := body.Attribute(name); written != nil && nested == nil {
			if !sameExpression(members, written) {
				return name, written.SrcRange
			}
			continue
		}
		if _, asBlocks := body.NativeBlock(name); asBlocks && isObject && isExpression(members) {
			continue // An attribute that is written as blocks, such as a security group's ingress, is copied as one expression.
		}
		written, diagnostics := body.Blocks(name, 0, false)
		if diagnostics.HasErrors() {
			continue // These blocks have labels, which is too rare to compare.
		}
		if len(written) != len(nested) || nested == nil {
			return name, block.DefRange
		}
		for i, child := range written {
			members, _ := nested[i].(expressions)
			if inner, at := bodyDifference(members, child); inner != "" {
				return name + "." + inner, at
			}
		}
	}
	return "", hcl.Range{}
}

func isExpression(object expressions) bool {
	_, constant := object["constant_value"]
	_, references := object["references"].([]any)
	return constant || references || len(object) == 0
}

func sameExpression(copied expressions, written *hclsyntax.Attribute) bool {
	references, _ := copied["references"].([]any)
	if !sameReferences(references, written.Expr.Variables()) {
		return false
	}
	if len(references) > 0 {
		return true
	}
	constant, isConstant := copied["constant_value"]
	value, diagnostics := written.Expr.Value(nil)
	isLiteral := !diagnostics.HasErrors() && value.IsWhollyKnown()
	if strings.HasSuffix(written.SrcRange.Filename, ".json") && (hasTemplate(constant) || len(copied) == 0) {
		return true // A plan gives a template of the JSON syntax as it is written, and an empty block as {}.
	}
	if !isLiteral {
		// Some releases of Terraform give what is left of an expression whose function calls they could not make.
		return !isConstant || constant == nil || !valueOf(constant, nil, nil, cty.DynamicPseudoType).Type().IsPrimitiveType()
	}
	return value.IsNull() && constant == nil || isConstant && sameLiteral(constant, value)
}

func hasTemplate(constant any) bool {
	text, _ := json.Marshal(constant)
	return strings.Contains(string(text), "${") || strings.Contains(string(text), "%{")
}

// sameReferences compares the first two names of each reference, as in var.region. Releases of Terraform differ in
// how much of the rest they list.
func sameReferences(copied []any, written []hcl.Traversal) bool {
	inPlan, inCode := map[string]bool{}, map[string]bool{}
	for _, reference := range copied {
		text, _ := reference.(string)
		text, _, _ = strings.Cut(text, "[")
		names := strings.SplitN(text, ".", 3)
		inPlan[strings.Join(names[:min(2, len(names))], ".")] = true
	}
	for _, traversal := range written {
		if len(traversal) < 2 {
			return true // It is not a reference that a plan lists, and may make Terraform leave out the others.
		}
		name, named := traversal[1].(hcl.TraverseAttr)
		if !named {
			return true
		}
		start := traversal.RootName() + "." + name.Name
		if traversal.RootName() == tfconfig.Resource && len(traversal) > 2 {
			// A plan spells resource.aws_vpc.main as aws_vpc.main.
			label, _ := traversal[2].(hcl.TraverseAttr)
			start = name.Name + "." + label.Name
		}
		inCode[start] = true
	}
	return maps.Equal(inPlan, inCode)
}

// sameLiteral ignores line ends, which a checkout on another system may have changed within a heredoc. It also ignores
// descriptions. They are prose, as are those of variables and outputs, and rules read them from the code in any case.
func sameLiteral(copied any, written cty.Value) bool {
	canonical := func(value cty.Value) string {
		value, _ = cty.Transform(value, func(_ cty.Path, part cty.Value) (cty.Value, error) {
			if part.Type().IsObjectType() && part.Type().HasAttribute("description") && !part.IsNull() {
				members := part.AsValueMap()
				delete(members, "description")
				return cty.ObjectVal(members), nil
			}
			return part, nil
		})
		text, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		return strings.ReplaceAll(string(text), `\r\n`, `\n`)
	}
	return canonical(valueOf(copied, nil, nil, cty.DynamicPseudoType)) == canonical(written)
}

// sameDefault compares only strings, numbers and bools. The plan's copy has been converted to the variable's type,
// which fills in the optional attributes of anything larger.
func sameDefault(copied any, variable *tfconfig.Block) bool {
	planned := valueOf(copied, nil, nil, cty.DynamicPseudoType)
	written := variable.Body.Constant("default", cty.DynamicPseudoType)
	if planned.IsNull() || written.IsNull() || !planned.Type().IsPrimitiveType() {
		return true
	}
	written, err := convert.Convert(written, planned.Type())
	return err == nil && sameLiteral(copied, written)
}
