package tffunc

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// compile remembers patterns, because modules apply the same few to many values.
func (l *Library) compile(pattern string) (*regexp.Regexp, error) {
	const remembered = 256
	if re, ok := l.patterns[pattern]; ok {
		return re, nil
	}
	re, err := regexp.Compile(pattern)
	if err == nil && len(l.patterns) < remembered {
		l.patterns[pattern] = re
	}
	return re, err
}

// matcher gives each match of a pattern as a string, or as a tuple or an object of its groups.
type matcher struct {
	*regexp.Regexp
	groups []string
	named  bool
}

func (c *call) matcher() (matcher, error) {
	re, err := c.lib.compile(c.text(0))
	if err != nil {
		return matcher{}, argError(0, err)
	}
	groups := re.SubexpNames()[1:]
	named := slices.ContainsFunc(groups, func(name string) bool { return name != "" })
	if named && slices.Contains(groups, "") {
		return matcher{}, argError(0, errors.New("a pattern cannot have both named and unnamed groups"))
	}
	return matcher{re, groups, named}, nil
}

func (m matcher) value(input string, bounds []int) cty.Value {
	if len(m.groups) == 0 {
		return cty.StringVal(input[bounds[0]:bounds[1]])
	}
	captured := make([]cty.Value, len(m.groups))
	for i := range captured {
		captured[i] = cty.NullVal(cty.String)
		if start, end := bounds[2*i+2], bounds[2*i+3]; start >= 0 {
			captured[i] = cty.StringVal(input[start:end])
		}
	}
	if m.named {
		return cty.ObjectVal(tfvalue.ByName(m.groups, captured))
	}
	return cty.TupleVal(captured)
}

func regex(c *call) (cty.Value, error) {
	m, err := c.matcher()
	if err != nil {
		return cty.NilVal, err
	}
	bounds := m.FindStringSubmatchIndex(c.text(1))
	if bounds == nil {
		return cty.NilVal, errors.New("the pattern does not match any part of the string")
	}
	return m.value(c.text(1), bounds), nil
}

func regexAll(c *call) (cty.Value, error) {
	m, err := c.matcher()
	if err != nil {
		return cty.NilVal, err
	}
	input := c.text(1)
	if err := c.affordMatches(m.Regexp, input, c.size, (len(m.groups)+2)*valueSize); err != nil {
		return cty.NilVal, err
	}
	var matches []cty.Value
	for _, bounds := range m.FindAllStringSubmatchIndex(input, -1) {
		matches = append(matches, m.value(input, bounds))
	}
	if len(matches) == 0 {
		return cty.ListValEmpty(m.value("", make([]int, 2*len(m.groups)+2)).Type()), nil
	}
	return cty.ListVal(matches), nil
}

func (c *call) replacePattern(input, pattern, replacement string) (cty.Value, error) {
	re, err := c.lib.compile(pattern)
	if err != nil {
		return cty.NilVal, argError(1, err)
	}
	// Matches do not overlap, so each reference to a group copies the input at most once.
	copied := product(strings.Count(replacement, "$"), len(input))
	if err := c.affordMatches(re, input, c.size+copied, len(replacement)); err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(re.ReplaceAllString(input, replacement)), nil
}

// affordMatches counts the matches only if a match at every position would be too much.
func (c *call) affordMatches(re *regexp.Regexp, input string, fixed float64, each int) error {
	if c.afford(fixed+product(len(input)+1, each)) == nil {
		return nil
	}
	count := 0
	re.ReplaceAllStringFunc(input, func(string) string {
		count++
		return ""
	})
	return c.afford(fixed + product(count, each))
}
