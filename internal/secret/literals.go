package secret

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// HideLiterals stars the secrets that are written in whole blocks of a configuration file. It goes by tokens,
// since the line that a syntax error points at is quoted too.
func HideLiterals(filename, source string) string {
	if !hintsAtSecret(source) {
		return source
	}
	h := literalHider{json: strings.HasSuffix(filename, ".json"), source: source, scopes: []*scope{{}}}
	h.hidden, h.embedded = []byte(source), []byte(source)
	h.tokens = lex(filename, source)
	for i := range h.tokens {
		h.visit(i)
	}
	for len(h.scopes) > 0 {
		h.closeScope()
	}
	// The code of an interpolation stays, also where it is a part of a password.
	for _, token := range h.tokens {
		if isText(token) || token.Type == hclsyntax.TokenComment {
			for at := token.Range.Start.Byte; at < token.Range.End.Byte; at++ {
				if h.embedded[at] == '*' {
					h.hidden[at] = '*'
				}
			}
		}
	}
	return string(h.hidden)
}

func lex(filename, source string) hclsyntax.Tokens {
	if strings.HasSuffix(filename, ".json") { // JSON without its templates is also native syntax.
		source = strings.NewReplacer("${", "$(", "%{", "%(").Replace(source)
	}
	tokens, _ := hclsyntax.LexConfig([]byte(source), filename, hcl.InitialPos) // The loader reports syntax errors.
	return joinText(tokens)
}

// joinText makes one token of each line of literal text. The lexer splits it at every $ and %, which would cut a
// password such as p%40ss off from the URL around it.
func joinText(tokens hclsyntax.Tokens) hclsyntax.Tokens {
	joined := tokens[:0]
	for _, token := range tokens {
		if n := len(joined) - 1; isText(token) && n >= 0 && joined[n].Type == token.Type && !bytes.HasSuffix(joined[n].Bytes, []byte("\n")) {
			// Both are slices of the source, and one follows the other.
			joined[n].Bytes, joined[n].Range.End = joined[n].Bytes[:len(joined[n].Bytes)+len(token.Bytes)], token.Range.End
		} else {
			joined = append(joined, token)
		}
	}
	return joined
}

func isText(token hclsyntax.Token) bool {
	return token.Type == hclsyntax.TokenQuotedLit || token.Type == hclsyntax.TokenStringLit
}

type literalHider struct {
	json   bool
	source string
	tokens hclsyntax.Tokens
	// hidden is the result. embedded has stars for the secrets within longer texts, which may span interpolations.
	hidden, embedded []byte
	scopes           []*scope
	// literals are those seen so far that are not yet hidden.
	literals []hcl.Range
	// takenTo is the end of the last line whose rest was taken for a literal.
	takenTo int
}

// scope is what a pair of brackets holds.
type scope struct {
	statement
	// aboutSecret is true for a block or object whose value is a secret, by its label, its name or its sensitive flag.
	aboutSecret bool
	values      [][]hcl.Range
	// labels counts the levels of JSON keys, from this one down, that are the labels of a block.
	labels int
	// text is the current line of a string or comment, with one letter for each interpolation.
	// offsets holds the place of each of its bytes in the source.
	text    []byte
	offsets []int
}

// statement is an attribute, the header of a block, or an element of a list.
type statement struct {
	// first is the index of its first literal.
	first            int
	name             string
	assigned, secret bool
	labelledSecret   bool
}

func (h *literalHider) top() *scope { return h.scopes[len(h.scopes)-1] }

func (h *literalHider) typeAt(i int) hclsyntax.TokenType {
	if i < 0 || i >= len(h.tokens) {
		return hclsyntax.TokenNil
	}
	return h.tokens[i].Type
}

func (h *literalHider) visit(i int) {
	token, s := h.tokens[i], h.top()
	h.followText(token)
	switch token.Type {
	case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp,
		hclsyntax.TokenTemplateControl:
		h.openScope()
	case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
		if len(h.scopes) > 1 {
			h.closeScope()
		}
	case hclsyntax.TokenEqual, hclsyntax.TokenColon:
		if !s.assigned {
			s.assigned, s.first = true, len(h.literals)
		}
	case hclsyntax.TokenComma:
		h.endStatement()
	case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		// JSON, and a typing error in the native syntax, may put a value on the line after its name.
		if !h.json && bytes.HasSuffix(token.Bytes, []byte("\n")) && h.typeAt(i-1) != hclsyntax.TokenEqual {
			h.endStatement()
		}
	case hclsyntax.TokenIdent:
		h.visitWord(i)
	case hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit:
		h.visitText(string(token.Bytes), token.Range)
	case hclsyntax.TokenNumberLit:
		if len(token.Bytes) >= minLong {
			h.literals = append(h.literals, token.Range)
		}
	case hclsyntax.TokenApostrophe, hclsyntax.TokenBacktick, hclsyntax.TokenInvalid:
		h.takeRestOfLine(i)
	}
}

func (h *literalHider) visitWord(i int) {
	s, word := h.top(), string(h.tokens[i].Bytes)
	switch next := h.typeAt(i + 1); {
	case word == "sensitive" && next == hclsyntax.TokenOParen:
		s.secret = true
	case h.typeAt(i-1) == hclsyntax.TokenDot || next == hclsyntax.TokenDot || next == hclsyntax.TokenOParen:
	case !s.assigned:
		h.visitName(word)
	case word == "true":
		s.aboutSecret = s.aboutSecret || s.name == "sensitive" || s.name == "ephemeral"
	case h.typeAt(i-1) == hclsyntax.TokenEqual && !slices.Contains([]string{"false", "null", "string", "number", "bool", "any"}, word):
		h.takeRestOfLine(i)
	}
}

func (h *literalHider) visitText(text string, at hcl.Range) {
	s := h.top()
	// A header holds credentials, but a setting of that name holds a constant such as AWS_IAM.
	if s.name != "authorization" || strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
		h.literals = append(h.literals, at)
	}
	switch {
	case !s.assigned:
		h.visitName(text)
	case slices.Contains([]string{"name", "key"}, s.name):
		s.aboutSecret = s.aboutSecret || IsName(text)
	case s.name == "sensitive" && text == "true", s.name == "type" && text == "SecureString":
		s.aboutSecret = true
	}
}

// visitName sees what stands before the equals sign or the brace.
func (h *literalHider) visitName(name string) {
	s := h.top()
	if s.name == "" && s.labels == 0 {
		s.name, s.secret, s.first = strings.ToLower(name), IsName(name), len(h.literals)
		s.labelledSecret = s.secret
	} else {
		s.labelledSecret = s.labelledSecret || isVariableName(name)
	}
}

// takeRestOfLine takes a value that has the wrong quotes, or none, for a literal.
func (h *literalHider) takeRestOfLine(i int) {
	at := h.tokens[i].Range
	if at.Start.Byte < h.takenTo {
		return
	}
	line, _, _ := bytes.Cut(h.hidden[at.Start.Byte:], []byte("\n"))
	at.End.Byte = at.Start.Byte + len(line)
	h.literals, h.takenTo = append(h.literals, at), at.End.Byte
}

func (h *literalHider) openScope() {
	outer := h.top()
	inner := &scope{statement: statement{first: len(h.literals)}, aboutSecret: outer.labelledSecret}
	switch {
	case !h.json:
		outer.secret = outer.secret && outer.assigned // A nested block holds settings as well as the secret.
	case len(h.scopes) == 2:
		inner.labels = labelsOf(outer.name)
	case outer.labels > 0:
		inner.labels, inner.aboutSecret = outer.labels, inner.aboutSecret || outer.aboutSecret
		if outer.assigned { // A list of bodies takes no label.
			inner.labels--
		}
	}
	h.scopes = append(h.scopes, inner)
}

func labelsOf(blockType string) int {
	switch blockType {
	case "resource", "data", "ephemeral":
		return 2
	case "variable", "output", "module", "provider":
		return 1
	default:
		return 0
	}
}

func (h *literalHider) closeScope() {
	h.endStatement()
	if s := h.top(); s.aboutSecret {
		for _, value := range s.values {
			h.hide(value)
		}
	}
	h.scopes = h.scopes[:len(h.scopes)-1]
}

func (h *literalHider) endStatement() {
	s := h.top()
	switch own := h.literals[s.first:]; {
	case s.secret:
		h.hide(own)
		h.literals = h.literals[:s.first]
	case slices.Contains([]string{"default", "value", "data", "string_data", "plaintext", "plaintext_value"}, s.name):
		s.values = append(s.values, own)
	}
	s.statement = statement{first: len(h.literals)}
}

func (h *literalHider) hide(literals []hcl.Range) {
	for _, at := range literals {
		star(h.hidden[at.Start.Byte:at.End.Byte])
	}
}

// followText collects a line of a string or comment across its interpolations, and looks for secrets in it where it ends.
func (h *literalHider) followText(token hclsyntax.Token) {
	s, start, end := h.top(), token.Range.Start.Byte, token.Range.End.Byte
	switch {
	case token.Type == hclsyntax.TokenTemplateInterp || token.Type == hclsyntax.TokenTemplateControl:
		s.text, s.offsets = append(s.text, 'x'), append(s.offsets, start)
		return
	case isText(token) || token.Type == hclsyntax.TokenComment:
		for at := start; at < end; at++ {
			s.text, s.offsets = append(s.text, h.source[at]), append(s.offsets, at)
		}
		if isText(token) && !bytes.HasSuffix(token.Bytes, []byte("\n")) {
			return
		}
		start = end
	}
	s.offsets = append(s.offsets, start)
	for _, secret := range embeddedIn(string(s.text)) {
		star(h.embedded[s.offsets[secret.start]:s.offsets[secret.end]])
	}
	s.text, s.offsets = s.text[:0], s.offsets[:0]
}

// OpensBlock reports whether a line starts a top-level block, so that HideLiterals can begin there.
func OpensBlock(line string) bool {
	keyword, rest, _ := strings.Cut(line, " ")
	return labelsOf(keyword) > 0 && strings.HasPrefix(rest, `"`)
}

// star overwrites all but the line breaks.
func star(text []byte) {
	for i, c := range text {
		if c != '\n' && c != '\r' {
			text[i] = '*'
		}
	}
}
