package policy

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// Capabilities lists what policies may use: OPA's functions but those that reach the network, and the given ones.
func Capabilities(builtins []*ast.Builtin) *ast.Capabilities {
	capabilities := ast.CapabilitiesForThisVersion()
	capabilities.Builtins = slices.DeleteFunc(capabilities.Builtins, func(b *ast.Builtin) bool { return isWithheld(b.Name) })
	capabilities.Builtins = append(capabilities.Builtins, builtins...)
	slices.SortFunc(capabilities.Builtins, func(a, b *ast.Builtin) int { return strings.Compare(a.Name, b.Name) })
	capabilities.AllowNet = []string{} // nil would let a JSON schema fetch from any host
	return capabilities
}

func isWithheld(function string) bool {
	return function == ast.HTTPSend.Name || function == ast.NetLookupIPAddr.Name
}

// capabilities leaves out the functions that the code does not name, which spares the compiler their types.
func (s *Set) capabilities() *ast.Capabilities {
	capabilities := Capabilities(s.options.Builtins)
	capabilities.Builtins = slices.DeleteFunc(capabilities.Builtins, func(b *ast.Builtin) bool {
		if s.twins[b.Name+confinedSuffix] != nil {
			return true
		}
		// The compiler writes calls of its own, to operators and internal functions.
		return b.Infix == "" && !strings.HasPrefix(b.Name, "internal.") && !s.mentions.MayCall(b)
	})
	for _, twin := range s.twins {
		capabilities.Builtins = append(capabilities.Builtins, twin.Decl)
	}
	return capabilities
}

func drawsRandom(n regocode.Names) bool {
	return n.MayCall(ast.RandIntn) || n.MayCall(ast.UUIDRFC4122)
}
