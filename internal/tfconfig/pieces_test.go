package tfconfig

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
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

func requireSameAsWhole(t *testing.T, src []byte) (valid bool) {
	t.Helper()
	statements, err := skim(src, "x.tf", nativeSyntax, limits.Set{})
	if err != nil {
		return false
	}
	whole, diagnostics := hclsyntax.ParseConfig(src, "x.tf", hcl.InitialPos)
	pieces := parsePieces(src, "x.tf", statements)
	if (pieces == nil) != diagnostics.HasErrors() {
		t.Fatalf("%q: in pieces it gives %v, and as a whole %v", src, pieces, diagnostics)
	}
	if pieces == nil {
		return false
	}
	if got, want := outline(pieces.Body.(*hclsyntax.Body)), outline(whole.Body.(*hclsyntax.Body)); got != want {
		t.Fatalf("%q gives\n%s\nin pieces, and as a whole\n%s", src, got, want)
	}
	return true
}

func TestAFileInPiecesIsTheSameAsInOne(t *testing.T) {
	long := strings.Repeat("é-", 60)
	sound := []string{
		"\n", "  \t\n", "# " + long + "\n", "// caf\xe9 " + long + "\n", "/*\n" + long + "\n*/\n", "/* a */ # " + long + "\n",
		"/* é\n */ a@ = 1\n", "/* a */ /* b */\n", "  b@ = [\n1,\n# " + long + "\n2]\n", "c@ = (\n1 +\n2) # \"\n", "é@ = 1\n",
		"d@ = <<-E\n  # " + long + "\n\n  ${x}\n  E\n", "e \"f\" {\n  g = \"# ${h}\"\n\n  i {}\n}\n",
		"j@ = [" + strings.Repeat("1, ", 250) + "]\n", "q@ = [" + strings.Repeat("1, ", wholeTokens/2) + "]\n",
	}
	wrong := []string{"\r", "\ufeff", "/* " + long + "\n", "k = 1\n", "k = 1\n", "l {\n", "}\n", "m =\n", "n = \"\n", "o = <<E\n", "# p"}
	random, valid := rand.New(rand.NewPCG(1, 2)), 0
	const files = 400
	for range files {
		var text strings.Builder
		for i := range random.IntN(12) {
			from := sound
			if random.IntN(12) == 0 {
				from = wrong
			}
			text.WriteString(strings.ReplaceAll(from[random.IntN(len(from))], "@", fmt.Sprint(i)))
		}
		src := text.String()
		switch random.IntN(5) {
		case 0:
			src = strings.ReplaceAll(src, "\n", "\r\n")
		case 1:
			src = "\ufeff" + src
		case 2:
			src = strings.TrimSuffix(src, "\n")
		}
		if requireSameAsWhole(t, []byte(src)) {
			valid++
		}
	}
	if valid < files/2 || valid == files {
		t.Errorf("%d of %d files were valid", valid, files)
	}
}

func FuzzParsePieces(f *testing.F) {
	f.Add("/* " + strings.Repeat("-", 100) + " */\na \"b\" {\n  c = <<E\n\nE\n}\n# " + strings.Repeat("-", 100) + "\nd = 1\n")
	f.Add("a = [" + strings.Repeat("1,", wholeTokens/2) + "]\n// b\nc {\n}\n/* d */\ne = <<F\nF\n")
	f.Fuzz(func(t *testing.T, text string) { requireSameAsWhole(t, []byte(text)) })
}
