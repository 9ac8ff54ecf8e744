package tfconfig

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// outline lists each node of a body with its type and its range.
func outline(body *hclsyntax.Body) string {
	var lines []string
	add := func(node hclsyntax.Node) hcl.Diagnostics {
		if _, isMap := node.(hclsyntax.Attributes); !isMap && node != hclsyntax.Node(body) {
			lines = append(lines, fmt.Sprintf("%T %#v", node, node.Range()))
		}
		return nil
	}
	_ = hclsyntax.VisitAll(body, add)
	slices.Sort(lines)
	return fmt.Sprintf("%s\nends at %#v", strings.Join(lines, "\n"), body.EndRange)
}

func TestSkippingTheHeaderChangesNoNodeAndNoError(t *testing.T) {
	lines := []string{
		"\n", "  \t\n", "# é\n", "// caf\xe9\n", "/*\n * é\n */\n", "/* a */ # b\n", "/* a */# b\n", "/* é\n */ a@ = 1\n", "/* a *//* b */\n",
		"/*/\n", "*/\n", "  b@ = [\n# c\n2]\n", "e \"f\" {\n  g = \"# ${h}\"\n}\n", "\r", "\ufeff", "k {\n", "# p",
	}
	random, valid := rand.New(rand.NewPCG(1, 2)), 0
	const files = 5000
	for range files {
		var text strings.Builder
		for i := range random.IntN(6) {
			text.WriteString(strings.ReplaceAll(lines[random.IntN(len(lines))], "@", strconv.Itoa(i)))
		}
		src := []byte(strings.ReplaceAll(text.String(), "\n", []string{"\n", "\r\n"}[random.IntN(2)]))
		got, gotErrors := parseAfterHeader(src, "x.tf", hcl.InitialPos)
		want, wantErrors := hclsyntax.ParseConfig(src, "x.tf", hcl.InitialPos)
		if gotErrors.Error() != wantErrors.Error() || outline(got.Body.(*hclsyntax.Body)) != outline(want.Body.(*hclsyntax.Body)) {
			t.Fatalf("%q gives %v and\n%s\nwant %v and\n%s", src,
				gotErrors, outline(got.Body.(*hclsyntax.Body)), wantErrors, outline(want.Body.(*hclsyntax.Body)))
		}
		if !wantErrors.HasErrors() {
			valid++
		}
	}
	if valid < files/4 || valid == files {
		t.Errorf("%d of %d files were valid", valid, files)
	}
}
