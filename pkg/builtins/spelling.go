package builtins

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
)

// Misspelling compares the types and attributes that a rule asks for with the providers' embedded schemas.
// It is policy.Options.Misspelling.
func Misspelling(function string, types, path []string) string {
	var kind provider.Kind
	var noun string
	switch function {
	case "terraform.resources":
		kind, noun = provider.Resource, "resource"
	case "terraform.data_sources":
		kind, noun = provider.Data, "data source"
	case "terraform.ephemeral_resources":
		kind, noun = provider.Ephemeral, "ephemeral resource"
	default:
		return ""
	}
	if len(path) == 0 {
		return misspeltType(kind, noun, types[0])
	}
	// Related types often share one schema, so a name is right if any of them has it.
	var known []string
	for _, name := range types {
		block := provider.Schema(kind, name)
		for depth, step := range path {
			if block == nil || isMetaArgument(step, depth) || depth == len(path)-1 && block.Has(step) {
				return ""
			}
			if !block.Has(step) {
				known = append(known, block.Names()...)
				break
			}
			block = block.Nested(step)
		}
	}
	lacking := types[0] + " does not have"
	if len(types) > 1 {
		lacking = "none of its types has"
	}
	return fmt.Sprintf("%s, which %s%s", strings.Join(path, "."), lacking, suggest.Hint(path[len(path)-1], known))
}

func misspeltType(kind provider.Kind, noun, name string) string {
	if name == "*" || provider.Schema(kind, name) != nil {
		return ""
	}
	owner, _, _ := strings.Cut(name, "_")
	if strings.Contains(name, "*") {
		return fmt.Sprintf("the type %s, but a type is an exact name or *; tfpolicy.types_like takes globs", name)
	}
	known := provider.Types(kind, name)
	if known == nil {
		return misspeltProvider(kind, noun, name)
	}
	hint := suggest.Hint(name, known)
	if kind == provider.Resource && provider.Schema(provider.Data, name) != nil {
		hint = "; it is a data source"
	}
	return fmt.Sprintf("the %s type %s, which version %s of the provider %s does not have%s", noun, name, provider.Version(owner), owner, hint)
}

// misspeltProvider knows such names as asw_instance and azure_storage_account. Real providers have similar names too, as
// awscc and azuread do, so it takes only shuffled letters and the start of the name.
func misspeltProvider(kind provider.Kind, noun, name string) string {
	owner, rest, _ := strings.Cut(strings.ToLower(name), "_")
	for _, meant := range []string{"aws", "azurerm", "google"} {
		isNear := strings.HasPrefix(meant, owner) || suggest.SameLetters(owner, meant)
		if isNear && provider.Schema(kind, meant+"_"+rest) != nil {
			return fmt.Sprintf("the %s type %s; did you mean %q?", noun, name, meant+"_"+rest)
		}
	}
	return ""
}

// isMetaArgument knows the names that the language gives a meaning, and that no provider's schema lists.
func isMetaArgument(name string, depth int) bool {
	return name == tfconfig.Dynamic || name == labelsKey ||
		depth == 0 && slices.Contains(tfconfig.MetaArguments(tfconfig.Resource), name)
}
