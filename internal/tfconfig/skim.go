package tfconfig

import (
	"bytes"
	"fmt"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// grammar is one of the forms that HCL comes in.
type grammar int

const (
	nativeSyntax grammar = iota
	templateSyntax
	jsonSyntax
)

// skim refuses text that nests too deeply to be parsed: hcl's parsers recurse without a bound,
// and Go cannot recover from a stack overflow. It skims bytes because hcl's lexer costs half as much as a parse.
// Of a native file it also finds the statements.
func skim(src []byte, filename string, syntax grammar, bounds limits.Set) ([]statement, error) {
	s := skimmer{src: src, maxNesting: int(bounds.Get(limits.Nesting)), maxDepth: int(bounds.Get(limits.SyntaxDepth))}
	outermost := inBraces
	if syntax == templateSyntax {
		outermost = inBareTemplate
	}
	s.frames = append(make([]frame, 0, 16), frame{within: outermost})
	for s.at < len(src) {
		s.current.tokens++
		switch within := s.top().within; {
		case syntax == jsonSyntax:
			s.skimJSON()
		case within >= inQuotes:
			s.skimText(within)
		default:
			s.skimCode()
		}
		limit := limits.Nesting
		if nesting := len(s.frames) - 1; nesting <= s.maxNesting {
			if limit = limits.SyntaxDepth; nesting+s.operators <= s.maxDepth {
				continue
			}
		}
		line := 1 + bytes.Count(src[:min(s.at, len(src))], []byte("\n"))
		return nil, bounds.Exceeded(limit, fmt.Sprintf("%s:%d", filename, line))
	}
	s.endStatement()
	return s.statements, nil
}

type enclosure uint8

const (
	inBraces   enclosure = iota // a newline ends an expression
	inBrackets                  // it does not
	inQuotes
	inHeredoc
	inBareTemplate
)

type frame struct {
	within enclosure
	closer byte
	// operators counts those of the current expression, or the open directives of a template.
	operators int
	marker    []byte
	// directive is true for %{ }, and started once the frame's first word has been seen.
	directive, started bool
}

type skimmer struct {
	src                  []byte
	at                   int
	frames               []frame
	operators            int
	maxNesting, maxDepth int
	statements           []statement
	current              statement
}

func (s *skimmer) endStatement() {
	s.current.end = min(s.at, len(s.src))
	s.statements, s.current = append(s.statements, s.current), statement{start: s.at}
}

func (s *skimmer) top() *frame { return &s.frames[len(s.frames)-1] }

func (s *skimmer) push(f frame) { s.frames = append(s.frames, f) }

func (s *skimmer) pop() {
	s.endExpression()
	s.frames = s.frames[:len(s.frames)-1]
}

func (s *skimmer) count(f *frame, operators int) {
	f.operators += operators
	s.operators += operators
}

func (s *skimmer) endExpression() { s.count(s.top(), -s.top().operators) }

func (s *skimmer) take(prefix string) bool {
	found := len(s.src)-s.at >= len(prefix) && string(s.src[s.at:s.at+len(prefix)]) == prefix
	if found {
		s.at += len(prefix)
	}
	return found
}

func (s *skimmer) word() []byte {
	start := s.at
	for s.at < len(s.src) && isWordByte(s.src[s.at]) {
		s.at++
	}
	return s.src[start:s.at]
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

func isWordByte(c byte) bool { return isLetter(c) || c >= '0' && c <= '9' || c == '-' }

func (s *skimmer) skimCode() {
	for s.at < len(s.src)-1 && s.src[s.at] == ' ' {
		s.at++
	}
	c, top := s.src[s.at], s.top()
	if isLetter(c) && (s.at == 0 || s.src[s.at-1] < '0' || s.src[s.at-1] > '9') {
		s.sawWord(s.word())
		return
	}
	s.at++
	switch c {
	case '#':
		s.skipComment()
	case '\n':
		if top.within == inBraces {
			s.endExpression()
		}
		if len(s.frames) == 1 {
			s.endStatement()
		}
	case ',':
		s.endExpression()
	case '"':
		s.current.tokens++ // The text and the closing quote are skimmed in one step.
		s.push(frame{within: inQuotes})
	case '{':
		s.push(frame{within: inBraces, closer: '}'})
	case '(':
		s.push(frame{within: inBrackets, closer: ')'})
	case '[':
		s.count(top, 1) // a[b][c] nests as a+b+c does.
		s.push(frame{within: inBrackets, closer: ']'})
	case '}', ')', ']':
		if top.closer == c {
			s.pop()
		}
	case '/':
		s.skimSlash()
	case '<':
		if !s.openHeredoc() {
			s.take("=")
			s.count(top, 1)
		}
	case '=':
		if s.take("=") {
			s.count(top, 1)
		}
	case '&', '|':
		s.take(string(c))
		s.count(top, 1)
	case '+', '-', '*', '%', '!', '?', '>':
		s.count(top, 1)
	}
}

// sawWord notes the keywords that change how what follows nests.
func (s *skimmer) sawWord(word []byte) {
	top := s.top()
	if top.started || len(s.frames) == 1 {
		return
	}
	top.started = true
	template := &s.frames[len(s.frames)-2]
	switch keyword := string(word); {
	case !top.directive && keyword == "for":
		top.within = inBrackets
	case top.directive && (keyword == "if" || keyword == "for"):
		s.count(template, 1)
	case top.directive && (keyword == "endif" || keyword == "endfor") && template.operators > 0:
		s.count(template, -1)
	}
}

func (s *skimmer) skipComment() {
	if length := bytes.IndexByte(s.src[s.at:], '\n'); length >= 0 {
		s.at += length
	} else {
		s.at = len(s.src)
	}
}

func (s *skimmer) skimSlash() {
	switch {
	case s.take("/"):
		s.skipComment()
	case s.take("*"):
		if length := bytes.Index(s.src[s.at:], []byte("*/")); length >= 0 {
			s.at += length + 2
		} else {
			s.count(s.top(), 2) // With no end it is two operators, and the search for one is soon refused.
		}
	default:
		s.count(s.top(), 1)
	}
}

// openHeredoc is called after a "<".
func (s *skimmer) openHeredoc() bool {
	start := s.at
	if s.take("<") {
		s.take("-")
		if marker := s.word(); len(marker) > 0 && isLetter(marker[0]) && (s.take("\n") || s.take("\r\n")) {
			s.push(frame{within: inHeredoc, marker: marker})
			s.closeHeredoc()
			return true
		}
	}
	s.at = start
	return false
}

// closeHeredoc is called at the start of a line.
func (s *skimmer) closeHeredoc() {
	line, _, _ := bytes.Cut(s.src[s.at:], []byte("\n"))
	if bytes.Equal(bytes.TrimSpace(line), s.top().marker) {
		s.at += len(line)
		s.pop()
	}
}

func (s *skimmer) skimText(within enclosure) {
	for s.at < len(s.src) {
		c := s.src[s.at]
		s.at++
		switch {
		case c == '$' && s.take("${"), c == '%' && s.take("%{"):
		case (c == '$' || c == '%') && s.take("{"):
			s.push(frame{within: inBrackets, closer: '}', directive: c == '%'})
			return
		case c == '\\' && within == inQuotes:
			s.at++
		case c == '"' && within == inQuotes:
			s.pop()
			return
		case c == '\n' && within == inHeredoc:
			s.closeHeredoc()
			return
		}
	}
}

// skimJSON leaves the templates within strings to be checked when they are parsed.
func (s *skimmer) skimJSON() {
	c := s.src[s.at]
	s.at++
	switch c {
	case '{', '[':
		s.push(frame{closer: c + 2})
	case '}', ']':
		if s.top().closer == c {
			s.pop()
		}
	case '"':
		for ; s.at < len(s.src) && s.src[s.at] != '"' && s.src[s.at] >= ' '; s.at++ {
			if s.src[s.at] == '\\' {
				s.at++
			}
		}
		s.at++
	}
}
