package addr

import (
	"strconv"
	"strings"
	"unicode"
)

// Reports and waivers hold addresses as text, which may be masked or be a pattern, and so need not parse.

// Steps splits the text of an address at the dots that are not inside a quoted key.
func Steps(address string) []string {
	var steps []string
	start, quoted := 0, false
	for i := 0; i < len(address); i++ {
		switch c := address[i]; {
		case c == '\\' && quoted:
			i++
		case c == '"':
			quoted = !quoted
		case c == '.' && !quoted:
			steps, start = append(steps, address[start:i]), i+1
		}
	}
	return append(steps, address[start:])
}

// WithoutKey returns the address of the block that an instance belongs to.
func WithoutKey(address string) string {
	if !strings.HasSuffix(address, "]") {
		return address
	}
	steps := Steps(address)
	_, key, found := strings.Cut(steps[len(steps)-1], "[")
	if !found {
		return address
	}
	return address[:len(address)-len(key)-1]
}

// EnclosingModules returns the module instances and module calls that an address lies in, the outermost first.
func EnclosingModules(address string) []string {
	var modules []string
	steps, end := Steps(address), -1
	for i := 0; i+2 < len(steps) && steps[i] == "module"; i += 2 {
		end += len(steps[i]) + len(steps[i+1]) + 2
		modules = append(modules, address[:end], WithoutKey(address[:end]))
	}
	return modules
}

// FindAll returns each stretch of a text that looks like an address: names with dots between them, and keys in brackets.
func FindAll(text string) (addresses []string) {
	isName := func(r rune) bool { return r == '_' || r == '-' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for {
		start := strings.IndexFunc(text, func(r rune) bool { return r == '_' || unicode.IsLetter(r) })
		if start < 0 {
			return addresses
		}
		rest := text[start:]
		for {
			rest = strings.TrimLeftFunc(rest, isName)
			rest = rest[keyLength(rest):]
			if !strings.HasPrefix(rest, ".") {
				break
			}
			rest = rest[1:]
		}
		if address := strings.TrimRight(text[start:len(text)-len(rest)], "."); strings.Contains(address, ".") {
			addresses = append(addresses, address)
		}
		text = rest
	}
}

// keyLength is the length of the [0] or ["a"] that a text starts with, or 0.
func keyLength(text string) int {
	inside, isKey := strings.CutPrefix(text, "[")
	if !isKey {
		return 0
	}
	rest := strings.TrimLeft(inside, "0123456789")
	if quoted, err := strconv.QuotedPrefix(inside); err == nil {
		rest = inside[len(quoted):]
	}
	if rest == inside || !strings.HasPrefix(rest, "]") {
		return 0
	}
	return len(text) - len(rest) + 1
}

// ReplaceKeys returns an address in which the text between the quotes of each key has been replaced.
func ReplaceKeys(address string, replace func(key string) string) string {
	before, rest, found := strings.Cut(address, `["`)
	if !found {
		return address
	}
	end := 0
	for ; end < len(rest) && rest[end] != '"'; end++ {
		if rest[end] == '\\' {
			end++
		}
	}
	end = min(end, len(rest))
	return before + `["` + replace(rest[:end]) + ReplaceKeys(rest[end:], replace)
}
