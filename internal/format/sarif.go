package format

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// What GitHub's code scanning takes of one file.
const (
	sarifResults     = 25_000
	sarifGzipBytes   = 10_000_000
	sarifLocationsOf = 100
	sarifTags        = 20
	sarifTextBytes   = 1024 - len(ellipsis)
)

func writeSARIF(out *bytes.Buffer, v *view) error {
	for room := min(sarifResults, len(v.Issues)+len(v.Waived)+len(v.Unknowns)+len(v.Diagnostics)+len(v.Notes)); ; room /= 2 {
		out.Reset()
		if err := EncodeJSON(out, sarifLog{sarifSchema, "2.1.0", []sarifRun{v.sarifRun(room)}}); err != nil {
			return err
		}
		if room == 0 || out.Len() <= sarifGzipBytes || gzipSize(out.Bytes()) <= sarifGzipBytes {
			return nil
		}
	}
}

// gzipSize compresses less than an upload does, and so leaves a margin.
func gzipSize(content []byte) int {
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is valid, and a buffer takes anything.
	_, _ = packer.Write(content)
	_ = packer.Close()
	return packed.Len()
}

// sarifRun holds at most room results, the worst first, and as many notifications.
func (v *view) sarifRun(room int) sarifRun {
	run := sarifRun{
		Properties: sarifRunProperties{v.Policies, v.Revisions, v.Settings, v.plans()},
		ColumnKind: "unicodeCodePoints", Results: []sarifResult{},
	}
	run.Automation.ID = sarifCategory(v.Source) + "/"
	driver := sarifDriver{Name: toolName, Version: v.Version, Rules: []sarifRule{}}
	indexes := map[string]int{}
	indexOf := func(rule report.Rule) int {
		if _, listed := indexes[rule.Name]; !listed {
			indexes[rule.Name], driver.Rules = len(driver.Rules), append(driver.Rules, newSARIFRule(rule))
		}
		return indexes[rule.Name]
	}
	for _, rule := range v.Rules {
		indexOf(rule)
	}
	issues := slices.Concat(worstFirst(v.Issues), worstFirst(v.Waived))
	for _, issue := range first(issues, room) {
		run.Results = append(run.Results, v.sarifResult(issue, indexOf(report.Rule{Name: issue.Rule, Severity: issue.Severity})))
	}
	notifications := first(v.sarifNotifications(), room)
	if omitted := leftOut(len(issues), room, "issue"); omitted != "" {
		notifications = append(notifications, sarifNotification{
			Level: "warning", Message: sarifMessage(omitted + ", since GitHub takes no more; --format json lists all"),
		})
	}
	run.Tool.Driver, run.Invocations = driver, []sarifInvocation{{v.Status != report.StatusError, notifications}}
	return run
}

// sarifCategory names what was checked, the same way in every run: an upload replaces the alerts of its category.
func sarifCategory(source report.Source) string {
	what := cmp.Or(source.Folder, source.Root)
	if what == "" {
		location, _, _ := strings.Cut(source.Location, "?") // The query holds the version.
		what = path.Join(location, source.SourcePath)
	}
	return path.Join(toolName, path.Clean("/"+what), source.Node, source.Environment)
}

func sarifLevel(s report.Severity) string { return [...]string{"error", "warning", "note"}[s.Rank()] }

// sarifMessage escapes what SARIF would read as a placeholder or, where the text has the shape of one, as a link.
func sarifMessage(text string) sarifText {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "{", "{{"), "}", "}}")
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{Text: text}
}

func newSARIFRule(rule report.Rule) sarifRule {
	title := cmp.Or(rule.Title, rule.Name)
	description := cmp.Or(rule.Description, title)
	help := cmp.Or(rule.Remedy, description)
	described := sarifRule{
		ID:               rule.Name,
		ShortDescription: sarifText{Text: shorten(sarifMessage(Printable(title)).Text, sarifTextBytes)},
		FullDescription:  sarifText{Text: shorten(sarifMessage(printableText(description)).Text, sarifTextBytes)},
		Help:             sarifMessage(printableText(help)),
	}
	if strings.Contains(help, "`") {
		described.Help.Markdown = (&markdownWriter{escaper: markdownEscaper()}).text(unwrapped(help))
	}
	described.DefaultConfiguration.Level = sarifLevel(rule.Severity)
	// GitHub reads these scores as high, medium and low.
	described.Properties.SecuritySeverity = [...]string{"8.0", "5.0", "2.0"}[rule.Severity.Rank()]
	described.Properties.Tags = first(distinct([][]string{{"security"}, rule.Controls}, slices.Clip), sarifTags)
	if links := webLinks(rule); len(links) > 0 {
		described.HelpURI = links[0]
	}
	return described
}

func (v *view) sarifResult(issue *report.Issue, ruleIndex int) sarifResult {
	at, moved := v.annotated(issue)
	result := sarifResult{
		RuleID: issue.Rule, RuleIndex: ruleIndex, Level: sarifLevel(issue.Severity),
		Message:      sarifMessage(cmp.Or(v.explanation(issue, moved, report.Rule{}), issue.Rule)),
		Locations:    sarifLocations(at, first(issue.Addresses, sarifLocationsOf)),
		Suppressions: []sarifSuppression{}, // SARIF wants the list on every result or on none.
	}
	result.Fingerprints.Issue, result.Fingerprints.Line = issue.Fingerprint, issue.Fingerprint+":1"
	result.Properties.Node, result.Properties.Root, result.Properties.Environment = issue.Node, issue.Root, issue.Environment
	for _, each := range first(v.origins(issue), sarifLocationsOf-1) {
		for _, related := range sarifLocations(each.hosted(), nil) {
			related.ID, related.Message = len(result.Related)+1, sarifMessage(Printable(each.description))
			result.Related = append(result.Related, related)
		}
	}
	if issue.Waiver != nil {
		kind := "external"
		if issue.Waiver.InSource {
			kind = "inSource"
		}
		result.Suppressions = []sarifSuppression{{kind, "accepted", printableText(justification(issue))}}
	}
	return result
}

func sarifLocations(at report.Range, addresses []string) []sarifLocation {
	if at.Filename == "" {
		return nil
	}
	var location sarifLocation
	location.Physical.Artifact.URI, location.Physical.Artifact.Base = (&url.URL{Path: at.Filename}).String(), "%SRCROOT%"
	location.Physical.Region = sarifRegion{at.Start.Line, at.Start.Column, at.End.Line, at.End.Column}
	for i, address := range addresses {
		if i == 0 || address != addresses[i-1] { // Masking can make two addresses equal, which the schema forbids.
			location.Logical = append(location.Logical, sarifLogicalLocation{address})
		}
	}
	return []sarifLocation{location}
}

func (v *view) sarifNotifications() (notifications []sarifNotification) {
	add := func(level report.Severity, line string, at place) {
		notifications = append(notifications, sarifNotification{sarifLevel(level), sarifMessage(line), sarifLocations(at.hosted(), nil)})
	}
	for _, each := range v.remarks(v.Diagnostics) {
		add(report.SeverityError, Printable(each.line()), each.at)
	}
	for _, each := range v.remarks(v.Notes) {
		add(report.SeverityWarning, Printable(each.line()), each.at)
	}
	for _, unknown := range report.PointersTo(v.Unknowns) {
		level := report.SeverityNotice
		if unknown.Blocking {
			level = report.SeverityError
		}
		add(level, v.unknownLine(unknown), v.place(unknown.Scope(), unknown.Range))
	}
	return notifications
}
