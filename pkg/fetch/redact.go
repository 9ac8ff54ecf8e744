package fetch

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	getter "github.com/hashicorp/go-getter/v2"
)

// Hiding a shorter value would only garble a message. Most short parameters are plain words.
const (
	minSecret          = 4
	minSecretParameter = 8
)

// Redact returns location without its credentials: the user and password, and every parameter not known to be harmless.
// It takes any text, since a mistyped address holds the same secrets as a valid one.
func Redact(location string) string {
	forced, rest := cutForced(location)
	if forced != "" {
		forced += "::"
	}
	if scheme, after, found := strings.Cut(rest, "://"); found && !strings.Contains(scheme, "?") {
		rest = scheme + "://" + withoutUser(scheme, after)
		if start, fragment, _ := strings.Cut(rest, "#"); !isNumber(fragment) {
			rest = start
		}
	} else if user, after, found := strings.Cut(rest, "@"); found && strings.Contains(user, ":") && !strings.Contains(user, "/") {
		rest = after
	}
	rest, query, found := strings.Cut(rest, "?")
	if found && forced == "" && IsLocal(rest) && !strings.Contains(query, "=") {
		return rest + "?" + query
	}
	if query = filterQuery(strings.ReplaceAll(query, "?", "&"), isPublicParameter); query != "" {
		rest += "?" + query
	}
	return forced + rest
}

func withoutUser(scheme, rest string) string {
	authority := rest
	// In an invalid URL the password may hold a slash, so only the last @ surely ends it.
	if _, err := url.Parse("x://" + rest); err == nil && !hasRawPassword("x://"+rest) {
		if end := strings.IndexAny(rest, "/?#"); end >= 0 {
			authority = rest[:end]
		}
	}
	at := strings.LastIndex(authority, "@")
	if at < 0 || scheme == "ssh" && !strings.Contains(authority[:at], ":") {
		return rest
	}
	return rest[at+1:]
}

var rawPassword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\w+://[^/?#]*:(\d*|[^/?#]*@[^/?#.]*)[/?#][^?]*@[\w.-]+\.[A-Za-z]+(:\d+)?/`)
})

// hasRawPassword spots a valid URL such as https://me:12/ab@example.com/, in which an unescaped password
// passes for a host and a path.
func hasRawPassword(location string) bool {
	return strings.Contains(location, "@") && rawPassword().MatchString(location)
}

func isPublicParameter(name string) bool {
	public := []string{"ref", "depth", "archive", "checksum", "version", "region", "aws_profile", "tag", "digest"}
	return slices.Contains(public, name)
}

func isSecretParameter(name, value string) bool {
	return !isPublicParameter(name) && len(value) >= minSecretParameter
}

// packageName names the whole download that location is part of.
func packageName(location string) string {
	name, _ := getter.SourceDirSubdir(Redact(strings.TrimSpace(location)))
	return name
}

// Secrets returns the credentials in the source of a module block, both as written and decoded. Like Redact it takes
// any text, since a rule may quote a source that cannot be fetched.
func Secrets(source string) (secrets []string) {
	add := func(written string) {
		decoded, _ := url.PathUnescape(written) // With a wrong escape there is only the written form.
		secrets = append(secrets, written, decoded)
	}
	if scheme, rest, found := strings.Cut(source, "://"); found && strings.Contains(rest, "@") {
		_, scheme = cutForced(scheme)
		user := strings.TrimSuffix(strings.TrimSuffix(rest, withoutUser(scheme, rest)), "@")
		name, password, _ := strings.Cut(user, ":")
		add(cmp.Or(password, name))
	}
	_, query, _ := strings.Cut(source, "?")
	for pair := range strings.SplitSeq(strings.ReplaceAll(query, "?", "&"), "&") {
		if name, value, _ := strings.Cut(pair, "="); isSecretParameter(name, value) {
			add(value)
		}
	}
	return slices.Compact(slices.DeleteFunc(secrets, func(secret string) bool { return secret == "" }))
}

// secrets lists what the address carries that no message may repeat.
func (a address) secrets() []string {
	given := a.login
	secrets := []string{cmp.Or(given.password, given.username), given.token, given.aws.id, given.aws.secret, given.aws.token}
	for name, values := range a.url.Query() {
		if isSecretParameter(name, values[0]) {
			secrets = append(secrets, values[0])
		}
	}
	return secrets
}

var urlPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[a-z]+://[^\s'"]*[^\s'":,;]`) })

// scrub makes one safe line of a message that may quote git or a server.
func scrub(message string, secrets []string) string {
	secrets = slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) >= minSecret {
			message = strings.NewReplacer(secret, "***", url.QueryEscape(secret), "***").Replace(message)
		}
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, urlPattern().ReplaceAllStringFunc(message, Redact))
}
