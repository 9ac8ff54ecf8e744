package secret

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// hintsAtSecret rules out most text at a fraction of the cost of lexing or matching it.
func hintsAtSecret(text string) bool {
	hints := []string{"sensitive", "ephemeral", "securestring", "conn", "authorization", "sig=", "signature="}
	return strings.Contains(text, "@") && strings.Contains(text, ":") ||
		containsAny(lowerASCII(text), slices.Concat(secretStems(), secretWords(), hints))
}

// Each group of embeddedPattern is a secret, but for the one called name.
var embeddedPattern = sync.OnceValue(func() *regexp.Regexp {
	// In a comment or a JSON file, an interpolation is part of the text, and may hold spaces and quotes.
	const interpolation = `\$\{[^}\n]*\}|`
	return regexp.MustCompile(
		// The password of a URL. A long user name with no password is a token.
		`://(?:(?:` + interpolation + `[^\s/:])*:((?:` + interpolation + `[^\s/])+)|([\w-]{16,}))@|` +
			// A password with a slash that is not escaped. A port, and a path with an @ in it, would look the same.
			`://[^\s/:]*:\d{2,5}/|://[^\s/:["']*:((?:` + interpolation + `[^\s"'@])+(?:@[^\s"'/]*)?)@|` +
			// The login of a MySQL or Oracle connection string, and the signature of a signed URL.
			`\w:([^\s:]+)@(?:tcp|unix)\(|jdbc:oracle:\w+:\w+/([^\s@]+)@|(?i:[?&;][\w-]*sig(?:nature)?=)([^\s"'\\;&]+)|` +
			// NAME=VALUE and NAME: VALUE. A value runs up to a semicolon, if it has one, since connection strings allow spaces.
			`(?P<name>(?i:[\w-]*(?:` + strings.Join(slices.Concat(secretStems(), secretWords()), "|") + `)[\w-]*))` +
			`(?:\\?["']\s*:|\s*=|:\s)\s*(?:\\?"([^"]*[^"\\])|'([^']+)|\{([^\s"{}][^"{}]*)\}|([^\s"'\\;&][^\n"'\\;=]*);|([^\s"'\\;&]+))`)
})

// embedded is a secret within a longer text.
type embedded struct {
	start, end int
	// named is true if only its name suggests that it is one.
	named bool
}

// embeddedIn finds the passwords of URLs, and the values that a script, a document or a connection string gives to secret names.
func embeddedIn(text string) (found []embedded) {
	if !strings.ContainsAny(text, ":=") || !hintsAtSecret(text) {
		return nil
	}
	pattern := embeddedPattern()
	name := 2 * pattern.SubexpIndex("name")
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		named := match[name] >= 0
		if named && !IsName(text[match[name]:match[name+1]]) {
			continue
		}
		for group := 2; group < len(match); group += 2 {
			if group != name && match[group] >= 0 {
				found = append(found, embedded{match[group], match[group+1], named})
			}
		}
	}
	return found
}

// stringsInJSON returns the strings of a secret that is a JSON document, which a module is likely to decode.
func stringsInJSON(secret string) (texts []string) {
	var document any
	if strings.Contains(secret, `"`) && json.Unmarshal([]byte(secret), &document) == nil {
		texts, _ = TextsIn(document)
	}
	return texts
}

// TextsIn returns each string and json.Number in decoded JSON, and the keys of its objects.
func TextsIn(data any) (texts, keys []string) {
	var collect func(data any)
	collect = func(data any) {
		switch data := data.(type) {
		case string:
			texts = append(texts, data)
		case json.Number:
			texts = append(texts, data.String())
		case []any:
			for _, item := range data {
				collect(item)
			}
		case map[string]any:
			for key, item := range data {
				keys = append(keys, key)
				collect(item)
			}
		}
	}
	collect(data)
	return texts, keys
}
