package format

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// HoldsVerdict reports whether the content of a file is a report, in any format that gives a verdict.
func HoldsVerdict(content []byte) bool {
	content = bytes.TrimSpace(content)
	starts := func(text []byte, openings ...string) bool {
		return slices.ContainsFunc(openings, func(opening string) bool { return bytes.HasPrefix(text, []byte(opening)) })
	}
	isStatus := func(matches func(report.Status) bool) bool {
		return slices.ContainsFunc([]report.Status{report.StatusPassed, report.StatusFailed, report.StatusError}, matches)
	}
	switch {
	case starts(content, fmt.Sprintf(`{"format_version":%d,"status":`, report.FormatVersion), `{"$schema":"`+sarifSchema),
		isStatus(func(status report.Status) bool { return starts(content, markdownHeading(status)) }):
		return true
	case starts(content, "{"): // Another tool may have indented it or picked out some fields.
		var fields struct {
			Status report.Status
			Runs   []struct{ Tool *struct{} }
		}
		return json.Unmarshal(content, &fields) == nil && (len(fields.Runs) > 0 && fields.Runs[0].Tool != nil ||
			isStatus(func(status report.Status) bool { return status == fields.Status }))
	case starts(content, "<"):
		return bytes.Contains(content, []byte("<testsuite")) || bytes.Contains(content, []byte(": policy check</title>"))
	default:
		verdict, _, _ := bytes.Cut(content[bytes.LastIndexByte(content, '\n')+1:], []byte(": "))
		return isStatus(func(status report.Status) bool { return headlineOf(status) == string(verdict) })
	}
}
