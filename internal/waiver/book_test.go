package waiver

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/secret"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

func withIssueAt(addresses ...string) *report.Report {
	return &report.Report{Rules: []report.Rule{{Name: "r"}}, Issues: []report.Issue{{Rule: "r", Addresses: addresses}}}
}

func TestTheIndexFindsWhatTryingEachPatternFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	text := func(alphabet string) (text string) {
		for range 1 + random.IntN(6) {
			text += string(alphabet[random.IntN(len(alphabet))])
		}
		return text
	}
	var entries []*entry
	for i := range 300 {
		entries = append(entries, &entry{position: i, address: globOf(text("ab.*") + text("[0]*"))})
	}
	index := newAddressIndex(entries)
	for range 300 {
		address, found := text("ab.")+"[0]", map[*entry]bool{}
		index.covering(address, func(e *entry) { found[e] = true })
		for _, e := range entries {
			if found[e] != (e.address.matches(address) || e.address.matches(addr.WithoutKey(address))) {
				t.Fatalf("%q on %q gives %v", strings.Join(e.address, "*"), address, found[e])
			}
		}
	}
}

func TestOneBookServesManyRootsAndNotesEachWaiverOnce(t *testing.T) {
	gate := report.Gate{Waivers: []report.Waiver{
		{Rule: "r", Reason: "a", Root: "stacks/a"},
		{Rule: "r", Reason: "dev", Root: "stacks/*", Environment: "dev"},
		{Rule: "r", Reason: "unused", Address: `a.b["hunter22"]`},
		{Rule: "r", Reason: "expired", Expires: "2020-01-01"},
		{Rule: "r", Reason: "elsewhere", Root: "gone"},
		{Rule: "r", Reason: "elsewhere too", Root: "gone", Address: "a.b"},
	}}
	book := NewBook(gate, today())
	var reports []*report.Report
	var group sync.WaitGroup
	for _, root := range []string{"stacks/a", "stacks/b", "other"} {
		for _, environment := range []string{"dev", "prod"} {
			r, secrets := withIssueAt("a.b"), secret.NewSet(nil)
			r.Source, reports = report.Source{Root: root, Environment: environment}, append(reports, r)
			if root == "other" {
				secrets.Add("hunter22")
			}
			group.Go(func() {
				r.Judge(gate)
				book.Apply(r, secrets)
			})
		}
	}
	group.Wait()
	merged := report.Merge(reports...)
	book.NoteUnused(merged)
	testkit.Same(t, "waived", testkit.Each(merged.Waived, func(i report.Issue) string { return i.Root + " " + i.Environment + " " + reasonOf(i) }),
		[]string{"stacks/a dev a", "stacks/a prod a", "stacks/b dev dev"})
	testkit.Same(t, "notes", messages(merged.Notes), []string{
		"some waivers are unused, since they are for a root or environment that was not checked: gone",
		"the waiver of r expired on 2020-01-01 and no longer applies",
		`the waiver of r for a.b["***"] is unused: it matches no issue`,
	})
	testkit.Same(t, "summary", merged.Summary, report.Summary{Errors: 3, Waived: 3, Notes: 3, Rules: 1})
}

func TestAFingerprintCoversOnlyItsIssueAndInstance(t *testing.T) {
	fingerprint := concluded(withIssueAt("a.b"), report.Gate{}).Issues[0].Fingerprint
	for _, c := range []struct{ waived, addresses, standing string }{
		{"", "a.b[0] a.b[1]", ""},
		{"", "a.c", "a.c"},
		{"a.b", "a.b[0]", "a.b[0]"},
		{`a.b["*"]`, `a.b["*"] a.b["x"]`, `a.b["x"]`},
		{`a.b["***"]`, `a.b["hunter1"] a.b["hunter2"]`, `a.b["***"]`},
	} {
		gate := report.Gate{Waivers: []report.Waiver{{Fingerprint: fingerprint, Address: c.waived, Reason: "ok"}}}
		r := concluded(withIssueAt(strings.Fields(c.addresses)...), gate, "hunter1", "hunter2")
		testkit.Same(t, c.addresses, strings.Join(testkit.Each(r.Issues, func(i report.Issue) string { return strings.Join(i.Addresses, " ") }), " "), c.standing)
		if len(r.Issues) > 0 && len(r.Waived) > 0 && (r.Issues[0].Fingerprint != fingerprint || r.Waived[0].Fingerprint == fingerprint) {
			t.Errorf("the part that stands must keep the fingerprint: %v, %v", r.Issues, r.Waived)
		}
	}
}

func TestTheReasonOfEitherKindOfWaiverIsMasked(t *testing.T) {
	fingerprint := concluded(withIssueAt("a.b"), report.Gate{}).Issues[0].Fingerprint
	for _, waiver := range []report.Waiver{{Rule: "r"}, {Fingerprint: fingerprint}} {
		waiver.Reason = "we keep hunter2"
		r := concluded(withIssueAt("a.b"), report.Gate{Waivers: []report.Waiver{waiver}}, "hunter2")
		testkit.Same(t, "reason", r.Waived[0].Waiver.Reason, "we keep ***")
	}
}

func TestAnInvalidWaiverFromAProgramIsAnError(t *testing.T) {
	r := concluded(withIssueAt("a.b"), report.Gate{Waivers: []report.Waiver{{Rule: "r"}}})
	testkit.Same(t, "verdict", fmt.Sprint(r.Status, len(r.Issues)), "error1")
}

func TestACommentAtAnArgumentWaivesTheInstancesThatItSupplies(t *testing.T) {
	const caller = `locals {
  # tflint-ignore: all
  size = LOCAL
}
module "m" {
  # tflint-ignore: all
  sizes = {
    a = NESTED
  }
  other = PLAIN
  last  = TRAILING # tflint-ignore: deny_big
}
`
	for gate, want := range map[*report.Gate][]string{
		{AllowIgnoreComments: true}:                                         {"NESTED", "TRAILING"},
		{IgnorableRules: []string{"opa_deny_*"}}:                            {"NESTED", "TRAILING"},
		{IgnorableRules: []string{"warn_*", ""}, AllowIgnoreComments: true}: nil,
	} {
		r := &report.Report{Files: map[string]report.File{"main.tf": {Content: []byte(caller)}}}
		for _, value := range []string{"LOCAL", "NESTED", "PLAIN", "TRAILING"} {
			r.Issues = append(r.Issues, report.Issue{
				Rule: "deny_big", Range: report.Range{Filename: "m/main.tf"}, Addresses: []string{value},
				Origins: []report.Origin{{Description: value, Range: rangeOf("main.tf", caller, value)}},
			})
		}
		concluded(r, *gate)
		testkit.Same(t, "waived", slices.Concat(testkit.Each(r.Waived, func(i report.Issue) []string { return i.Addresses })...), want)
		testkit.Same(t, "origins that stand", len(r.Issues[0].Origins), 4-len(want))
	}
}

// A rule may put an issue on a file that the loader has refused for its depth.
func TestAFileThatIsTooDeepIsNotParsedForItsComments(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(8 << 20))
	r := withIssueAt()
	r.Issues[0].Range = report.Range{Filename: "main.tf"}
	r.Files = map[string]report.File{"main.tf": {Content: []byte("# tflint-ignore-file: r\na = " + strings.Repeat("(", 20_000))}}
	testkit.Same(t, "waived", len(concluded(r, report.Gate{AllowIgnoreComments: true}).Waived), 1)
}

func BenchmarkPatterns(b *testing.B) {
	for _, n := range []int{5000, 50_000} {
		var gate report.Gate
		var addresses []string
		for i := range n {
			addresses = append(addresses, fmt.Sprintf("module.application[%d].aws_instance.a[%d]", i%10, i))
			if pattern := []string{"*.a[%d]", "module.application[*].aws_instance.a[%d]", "*[%d]*"}[i%3]; i%25 == 0 {
				gate.Waivers = append(gate.Waivers, report.Waiver{Rule: "r", Address: fmt.Sprintf(pattern, i), Reason: "r"})
			}
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				concluded(withIssueAt(addresses...), gate)
			}
		})
	}
}
