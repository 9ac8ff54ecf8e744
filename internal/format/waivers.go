package format

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

const adoptedReason = "Present when the check was adopted."

// writeWaivers writes a YAML list with a waiver for each instance of each issue that stands.
// With no issues it writes only comments, so that its output can always be appended to such a list.
func writeWaivers(out *bytes.Buffer, v *view) error {
	comment := func(text string) { put(out, "# ", Printable(text), "\n") }
	comment("Each waiver accepts one message of one rule at one instance. Delete those that you mean to fix,")
	comment("and give the others their true reason.")
	if v.Status == report.StatusError {
		comment("The check did not finish, so some issues may be missing:")
		for _, r := range v.remarks(v.Diagnostics) {
			comment("  " + r.line())
		}
	}
	for _, issue := range report.PointersTo(v.Issues) {
		put(out, "\n")
		comment(enclosed("", issue.Node, ": ") + enclosed("", v.place(issue.Scope(), issue.Range).String(), ": ") +
			string(issue.Severity) + ": " + issue.Message)
		root, addresses := issue.Root, issue.Addresses
		if root == "." { // Without it, the waiver also serves a check of this folder alone.
			root = ""
		}
		if len(addresses) == 0 {
			addresses = []string{""}
		}
		for _, address := range addresses {
			put(out, "- rule: ", yamlText(issue.Rule), "\n", enclosed("  root: ", yamlText(root), "\n"),
				enclosed("  environment: ", yamlText(issue.Environment), "\n"), enclosed("  address: ", yamlText(address), "\n"),
				`  fingerprint: "`, issue.Fingerprint, "\"\n  reason: ", adoptedReason, "\n")
		}
	}
	return nil
}

// WaiversWritten says what the format "waivers" writes for a report. An issue gets one for each of its instances.
func WaiversWritten(r *report.Report) string {
	waivers := 0
	for i := range r.Issues {
		waivers += max(1, len(r.Issues[i].Addresses))
	}
	if waivers > len(r.Issues) { // The next check counts each of them as a waived issue.
		return counted(waivers, "waiver") + ", one for each instance of " + counted(len(r.Issues), "issue") + ","
	}
	return counted(waivers, "waiver")
}

// yamlText quotes a text, unless every YAML dialect reads it as that string. Each escape of Go's is one of YAML's too.
func yamlText(text string) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	keyword := slices.Contains(strings.Fields("y n yes no on off true false null"), strings.ToLower(text))
	if text == "" || !keyword && strings.Contains(letters, text[:1]) && strings.Trim(text, letters+`0123456789_-./[]"`) == "" {
		return text
	}
	return withoutLogCommands(strconv.Quote(text), `\x5b`)
}
