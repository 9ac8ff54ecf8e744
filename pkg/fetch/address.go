package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	getter "github.com/hashicorp/go-getter/v2"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

// protocol is how an address is fetched, spelt as the prefix that forces it.
type protocol string

const (
	protocolGit  protocol = "git"
	protocolHTTP protocol = "http"
	protocolS3   protocol = "s3"
	protocolGCS  protocol = "gcs"
	protocolOCI  protocol = "oci"
)

const letters = "abcdefghijklmnopqrstuvwxyz"

var errHostFiles = errors.New("a module cannot name this machine's files; " +
	"call a module of the same source by a path that starts with ./ or ../")

// address is a remote source, taken apart.
type address struct {
	protocol protocol
	// url has none of the parameters below, and no user but that of SSH.
	url *url.URL
	// subdir is the folder after //, or ".".
	subdir string
	login  login
	// operator is true if the operator wrote the address, and not a module or a server.
	operator bool
	// policies is true for a source of policies, which no other tool will unpack.
	policies bool

	archive  string
	checksum string

	// ref is git's branch, tag or commit, or an OCI tag or digest.
	ref string
	// branchFirst is true where a branch outranks a tag of the same name, as with `git clone --branch`.
	branchFirst bool
	// fromHome is true where the path of an SSH address starts at the user's home.
	fromHome bool
}

// IsLocal reports whether an operator's location is a path, and not an address.
func IsLocal(location string) bool {
	forced, rest := cutForced(strings.TrimSpace(location))
	if forced != "" || hasScheme(rest) || isSCP(rest) {
		return false
	}
	host, _, found := strings.Cut(rest, "/")
	return !found || shorthandProtocol(host) == ""
}

// parseAddress reads a go-getter address. An operator's may also have the forms that Cloudify reads.
func parseAddress(location string, operator bool) (address, error) {
	location, subdir := getter.SourceDirSubdir(strings.TrimSpace(location))
	// The detectors would take a slash in a parameter, as in ?ref=feature/x, for a part of the path.
	location, query, _ := strings.Cut(location, "?")
	forced, written := cutForced(location)
	detected, location, err := expand(location, operator && forced == "git")
	if err != nil {
		return address{}, err
	}
	location, outer := getter.SourceDirSubdir(location + strings.TrimSuffix("?"+query, "?"))
	addr := address{protocol: detected, subdir: path.Join(".", outer, subdir), operator: operator}
	if addr.fromHome = operator && isHomeSCP(written); !filepath.IsLocal(addr.subdir) {
		return address{}, errors.New("the folder after // leads outside the download")
	}
	if addr.url, err = url.Parse(location); err != nil || hasRawPassword(location) {
		// The library's message quotes the address, password and all.
		return address{}, errors.New("it is not a valid URL; percent-encode any special character in a password")
	}
	cloned := strings.HasSuffix(strings.TrimSuffix(addr.url.Path, "/"), ".git") || addr.url.User.String() == "git"
	if operator && forced == "" && detected == protocolHTTP && cloned {
		addr.protocol = protocolGit
	}
	if err := addr.checkURL(cmp.Or(forced, addr.url.Scheme)); err != nil {
		return address{}, err
	}
	addr.takeUser()
	err = addr.takeParameters()
	return addr, err
}

// cutForced splits "git::URL".
func cutForced(location string) (forced, rest string) {
	if forced, rest, found := strings.Cut(location, "::"); found && isWord(forced) {
		return forced, rest
	}
	return "", location
}

func hasScheme(location string) bool {
	scheme, _, found := strings.Cut(location, "://")
	return found && isWord(scheme)
}

// consistsOf reports whether text is not empty, and has only digits and, in either case, the other characters given.
func consistsOf(text, others string) bool {
	return text != "" && strings.Trim(strings.ToLower(text), "0123456789"+others) == ""
}

func isWord(text string) bool   { return consistsOf(text, letters+"+") }
func isNumber(text string) bool { return consistsOf(text, "") }
func isHex(text string) bool    { return consistsOf(text, "abcdef") }

// isSCP reports whether location has git's form USER@HOST:PATH.
func isSCP(location string) bool {
	authority, _, found := strings.Cut(location, ":")
	return found && strings.Index(authority, "@") > 0 && !strings.Contains(authority, "/")
}

func isHomeSCP(location string) bool {
	_, repository, _ := strings.Cut(location, ":")
	return isSCP(location) && !strings.HasPrefix(repository, "/")
}

func shorthandProtocol(host string) protocol {
	switch {
	case host == "github.com" || host == "gitlab.com" || host == "bitbucket.org":
		return protocolGit
	case strings.HasSuffix(host, ".amazonaws.com") || strings.HasSuffix(host, ".amazonaws.com.cn"):
		return protocolS3
	case strings.HasSuffix(host, ".googleapis.com"):
		return protocolGCS
	}
	return ""
}

// expand turns a shorthand into a URL, without asking the network.
func expand(location string, allowPath bool) (protocol, string, error) {
	detected, expanded, err := detect(location)
	_, written := cutForced(location)
	switch host, _, _ := strings.Cut(written, "/"); {
	case err == nil && hasScheme(expanded):
		return detected, expanded, nil
	case shorthandProtocol(host) == protocolGit:
		return "", "", fmt.Errorf("write it as %s/OWNER/REPOSITORY", host)
	case allowPath:
		return protocolGit, "file:" + written, nil
	case path.IsAbs(written) || host == "." || host == ".." || host == "~":
		return "", "", errHostFiles
	}
	return "", "", errors.New("it is neither a registry address (NAMESPACE/NAME/SYSTEM) nor a URL; " +
		"a path must start with ./ or ../")
}

// checkURL refuses an address that no getter takes, or that is not safe to hand to one. named is its prefix or scheme.
func (a *address) checkURL(named string) error {
	schemes := []string{"https", "http"}
	switch a.protocol {
	case protocolGit:
		schemes = append(schemes, "ssh", "git")
	case protocolS3:
		schemes = append(schemes, "s3")
	case protocolGCS:
		schemes = []string{"https", "gs"}
	case protocolOCI:
		schemes = []string{"oci"}
	}
	switch {
	case a.url.Scheme == "file" && a.operator && a.protocol == protocolGit:
		return nil
	case a.url.Scheme == "file":
		return errHostFiles
	case a.protocol == "":
		return suggest.Choice("protocol", named, []string{"git", "ssh", "https", "http", "s3", "gcs", "oci"})
	case !slices.Contains(schemes, a.url.Scheme):
		return suggest.Choice("scheme", a.url.Scheme, schemes)
	case a.url.Hostname() == "":
		return errors.New("it names no host")
	case strings.HasPrefix(a.url.Host, "-") || a.url.Scheme == "ssh" && !isPlain(a.url.User.Username()+a.url.Hostname()):
		return errors.New("its host or user is not a valid name")
	}
	return nil
}

// isPlain reports whether a name means nothing special as an argument of ssh, or in the commands that ssh puts it in.
func isPlain(name string) bool {
	return !strings.HasPrefix(name, "-") && consistsOf(name, letters+"._-:@+")
}

// isFile reports whether the address names an archive or, as only an operator's may, one file of source.
func (a address) isFile() bool {
	return a.archive != "" || a.operator && a.protocol != protocolGit && a.protocol != protocolOCI &&
		slices.Contains([]string{".tf", ".tofu", ".rego", ".json", ".yaml", ".yml"}, path.Ext(a.url.Path))
}

// identity is equal for addresses that name the same download, whoever asks for it.
func (a address) identity() string {
	u := *a.url
	if a.protocol == protocolS3 {
		store, key := locateS3(a.url)
		u = *store.objectURL(key, "")
		u.RawQuery = a.url.RawQuery
	}
	return fmt.Sprintf("%q", []string{
		string(a.protocol), u.String(), a.archive, a.checksum, a.ref, fmt.Sprint(a.branchFirst, a.fromHome),
	})
}

// key is equal for addresses that one download may serve.
func (a address) key() string {
	return fmt.Sprintf("%s %q %t %t", a.identity(), a.login, a.operator, a.policies)
}

// IsDiskAddress reports whether an address such as file:///p or git::/p is read from the machine's disk.
func IsDiskAddress(location string) bool {
	forced, rest, _ := strings.Cut(location, "::")
	hasFileScheme := func(text string) bool { return strings.HasPrefix(strings.ToLower(text), "file:") }
	if hasFileScheme(location) || hasFileScheme(rest) {
		return true
	}
	// Git takes for a path whatever does not begin as an address.
	start, _, _ := strings.Cut(rest, "/")
	start, _, _ = strings.Cut(start, "@")
	isPath := IsLocal(rest) || strings.Contains(start, "::") || rest != strings.TrimSpace(rest)
	return strings.EqualFold(forced, "git") && isPath
}
