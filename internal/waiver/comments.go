package waiver

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

const (
	ignoreWord = "tflint-ignore"
	// wholeFile is the line under which a tflint-ignore-file comment is kept.
	wholeFile = 0
)

// comments finds the tflint-ignore comments in the files of a report, and reads each file once.
type comments struct {
	report    *report.Report
	ignorable []glob
	files     map[string]*commentedFile
}

type commentedFile struct {
	byLine map[int][]comment
	// argumentAt gives, for each line of an argument of a module call, the line on which the argument starts.
	// It parses the file, so it is only for one that has an origin: any other may be too deep for the parser.
	argumentAt func() map[int]int
	isJSON     bool
}

type comment struct {
	rules  []string
	reason string
	// waivers holds one waiver for each rule, so that the instances which the comment covers stay together.
	waivers map[string]*report.Waiver
}

func newComments(r *report.Report, ignorable []glob) *comments {
	return &comments{report: r, ignorable: ignorable, files: map[string]*commentedFile{}}
}

// waiverFor returns the waiver that a comment amounts to, at an issue or at an argument that supplies an instance's value.
func (c *comments) waiverFor(issue *report.Issue, address string) *report.Waiver {
	if !slices.ContainsFunc(c.ignorable, func(rules glob) bool { return rules.matches(issue.Rule) }) {
		return nil
	}
	if waiver := c.in(issue.Range.Filename).waiverAt(issue.Rule, issue.Range.Start.Line); waiver != nil {
		return waiver
	}
	for _, origin := range issue.OriginsOf(address) {
		file, line := c.in(origin.Range.Filename), origin.Range.Start.Line
		if start, isArgument := file.argumentAt()[line]; isArgument || file.isJSON {
			if waiver := file.waiverAt(issue.Rule, line, start); waiver != nil {
				return waiver
			}
		}
	}
	return nil
}

// waiverAt looks on each of the lines, on the line above it, and at the top of the file.
func (f *commentedFile) waiverAt(rule string, lines ...int) *report.Waiver {
	for _, line := range lines {
		for _, found := range slices.Concat(f.byLine[line], f.byLine[line-1], f.byLine[wholeFile]) {
			if !slices.Contains(found.rules, rule) && !slices.Contains(found.rules, "all") {
				continue
			}
			if found.waivers[rule] == nil {
				found.waivers[rule] = &report.Waiver{Rule: rule, Reason: found.reason, InSource: true}
			}
			return found.waivers[rule]
		}
	}
	return nil
}

func (c *comments) in(name string) *commentedFile {
	if file := c.files[name]; file != nil {
		return file
	}
	file := &commentedFile{byLine: map[int][]comment{}, isJSON: strings.HasSuffix(name, ".json")}
	c.files[name], file.argumentAt = file, func() map[int]int { return nil }
	switch content := bytes.TrimPrefix(c.report.Files[name].Content, []byte(hostfs.ByteOrderMark)); {
	case !bytes.Contains(content, []byte(ignoreWord)):
	case file.isJSON:
		file.readJSON(name, content)
	default:
		file.argumentAt = sync.OnceValue(func() map[int]int { return findArguments(name, content) })
		for _, place := range file.readNative(name, content) {
			source := c.report.Source
			c.report.Notes = append(c.report.Notes, report.Diagnostic{
				Code: diag.Waiver, Message: "a tflint-ignore-file comment counts only at the very start of its file", Range: place,
				Node: source.Node, Root: source.Root, Environment: source.Environment,
			})
		}
	}
	return file
}

func findArguments(name string, content []byte) map[int]int {
	argumentAt := map[int]int{}
	parsed, _ := hclsyntax.ParseConfig(content, name, hcl.InitialPos) // The loader reports syntax errors.
	for _, block := range parsed.Body.(*hclsyntax.Body).Blocks {
		if block.Type != "module" {
			continue
		}
		for _, argument := range block.Body.Attributes {
			for line := argument.SrcRange.Start.Line; line <= argument.SrcRange.End.Line; line++ {
				argumentAt[line] = argument.SrcRange.Start.Line
			}
		}
	}
	return argumentAt
}

// readNative uses the lexer, so that the same words inside a string or heredoc do not count.
// It returns the place of each tflint-ignore-file comment that does not open the file.
func (f *commentedFile) readNative(name string, content []byte) (misplaced []diag.Range) {
	tokens, _ := hclsyntax.LexConfig(content, name, hcl.InitialPos) // The loader reports syntax errors.
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment {
			continue
		}
		text := strings.TrimSuffix(string(token.Bytes), "*/")
		place := diag.At(name, token.Range.Start.Line, token.Range.Start.Column)
		if parsed, found := parseComment(text, ignoreWord, place); found {
			f.byLine[place.Start.Line] = append(f.byLine[place.Start.Line], parsed)
		}
		switch parsed, found := parseComment(text, ignoreWord+"-file", place); {
		case found && token.Range.Start.Byte == 0:
			f.byLine[wholeFile] = append(f.byLine[wholeFile], parsed)
		case found:
			misplaced = append(misplaced, place)
		}
	}
	return misplaced
}

func (f *commentedFile) readJSON(name string, content []byte) {
	var root struct {
		Comment string `json:"//"`
	}
	if json.Unmarshal(content, &root) != nil {
		return
	}
	if parsed, found := parseComment(root.Comment, ignoreWord+"-file", diag.Range{Filename: name}); found {
		f.byLine[wholeFile] = append(f.byLine[wholeFile], parsed)
	}
}

// parseComment reads "directive: rule, rule # explanation".
func parseComment(text, directive string, place diag.Range) (comment, bool) {
	_, rest, found := strings.Cut(text, directive+": ")
	if !found {
		return comment{}, false
	}
	parsed := comment{reason: directive + " comment at " + place.String(), waivers: map[string]*report.Waiver{}}
	if end := strings.IndexAny(rest, "#/*\n"); end >= 0 {
		if explanation := strings.Join(strings.Fields(strings.TrimLeft(rest[end:], "#/*")), " "); explanation != "" {
			parsed.reason += ": " + explanation
		}
		rest = rest[:end]
	}
	for rule := range strings.SplitSeq(rest, ",") {
		parsed.rules = append(parsed.rules, strings.TrimPrefix(strings.TrimSpace(rule), tflintRulePrefix))
	}
	return parsed, true
}
