package fetch

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// environment is a list of KEY=VALUE in which the last value of a key counts.
type environment []string

// get returns the value of the first of names that has one.
func (e environment) get(names ...string) string {
	for _, name := range names {
		if found := e.only(name + "="); len(found) > 0 && found[len(found)-1] != name+"=" {
			return strings.TrimPrefix(found[len(found)-1], name+"=")
		}
	}
	return ""
}

// only returns the variables whose entries start with one of prefixes.
func (e environment) only(prefixes ...string) environment {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
}

// machine returns the machine's variables, for settings that are not credentials.
func (f *Fetcher) machine() environment { return f.options.Environment }

// own returns the machine's variables if its credentials may be used, and else none.
func (f *Fetcher) own() environment {
	if f.options.Shared {
		return nil
	}
	return f.options.Environment
}

// credentials returns the variables that tokens and keys may come from.
func (f *Fetcher) credentials() environment {
	return slices.Concat(f.own(), f.options.Credentials)
}

// ownFile returns the path of a credentials file of the machine: the one that variable names, else the usual one
// below the home folder, if it exists. It returns "" where there is none, or none may be used.
func (f *Fetcher) ownFile(variable, belowHome string) string {
	if named := f.own().get(variable); named != "" {
		return f.absolute(named)
	}
	return firstExisting(below(f.own().get("HOME"), belowHome))
}

// below returns "" if either part is missing, where a join would give a path in the working directory.
func below(folder, name string) string {
	if folder == "" || name == "" {
		return ""
	}
	return filepath.Join(folder, name)
}

func firstExisting(paths ...string) string {
	for _, name := range paths {
		if _, err := os.Stat(name); err == nil {
			return name
		}
	}
	return ""
}

// NetworkSettings returns the proxies and certificate authorities among a module's variables, for Options.Environment.
func NetworkSettings(environment map[string]any) (settings []string) {
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		value, known := environment[name].(string)
		isCA := slices.Contains(certificateVariables(), name)
		isProxy := slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}, strings.ToUpper(name))
		switch {
		case known && isCA:
			settings = append(settings, name+"="+value)
		case known && isProxy:
			// The machine may have set the other spelling, which must not outrank the module's.
			settings = append(settings, strings.ToUpper(name)+"="+value, strings.ToLower(name)+"="+value)
		}
	}
	return settings
}
