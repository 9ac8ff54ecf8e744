package policy

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/cover"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/regocode"
)

// Coverage counts the lines, outside tests, on which every expression was tried and every rule matched.
type Coverage struct {
	LineCount
	Files []FileCoverage `json:"files"`
}

// LineCount is how many lines with code the tests covered.
type LineCount struct {
	Covered int     `json:"covered_lines"`
	Lines   int     `json:"lines"`
	Percent float64 `json:"percent"`
}

// FileCoverage is the coverage of one file.
type FileCoverage struct {
	File string `json:"file"`
	LineCount
	NotCovered []int `json:"not_covered"`
}

func (c *LineCount) add(covered, lines int) {
	c.Covered += covered
	c.Lines += lines
	c.Percent = float64(1000*c.Covered/c.Lines) / 10
}

// coverageOf counts a line as covered only if all the code on it ran, and leaves out the tests themselves.
func coverageOf(tracer *cover.Cover, modules map[string]*ast.Module) *Coverage {
	coverage, report := &Coverage{Files: []FileCoverage{}}, tracer.Report(modules)
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		if regocode.IsTestFile(name) || regocode.IsBuiltin(name) {
			continue
		}
		file, covered := FileCoverage{File: name, NotCovered: []int{}}, 0
		for _, rule := range modules[name].Rules {
			last := regocode.LastRow(rule)
			for row := rule.Location.Row; row <= last && regocode.TestPath(rule) == nil; row++ {
				if report.Files[name].IsNotCovered(row) {
					file.NotCovered = append(file.NotCovered, row)
				} else if report.IsCovered(name, row) {
					covered++
				}
			}
		}
		if lines := covered + len(file.NotCovered); lines > 0 {
			file.add(covered, lines)
			coverage.add(covered, lines)
			coverage.Files = append(coverage.Files, file)
		}
	}
	return coverage
}
