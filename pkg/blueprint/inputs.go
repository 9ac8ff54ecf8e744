package blueprint

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// inputReader reads the arguments of -i as cfy does. Values may be secret, so no message quotes one. Nor does it quote
// a name that may be the tail of a value, which a ";" or a "," has cut off.
type inputReader struct {
	*definitions
	workDir string
	limits  limits.Set
	// given holds the inputs so far. The last argument to give one wins.
	given document.Mapping
	hints hints
	errs  diag.List
}

func (d *definitions) readInputs(arguments []string, workDir string, set limits.Set) (document.Mapping, error) {
	r := inputReader{definitions: d, workDir: workDir, limits: set, given: document.Mapping{}}
	for i, argument := range arguments {
		r.read(argument, fmt.Sprintf("-i number %d", i+1))
	}
	return r.given, r.errs.Err()
}

func (r *inputReader) read(argument, name string) {
	options := document.Options{Dialect: document.Cloudify, Limits: r.limits, Inline: true}
	options.JSON = strings.HasPrefix(strings.TrimSpace(argument), "{") && json.Valid([]byte(argument))
	if !options.JSON {
		if r.readPairs(argument, name) || r.readFiles(argument) {
			return
		}
		if !strings.ContainsAny(argument, ":{") {
			r.reject(argument, name)
			return
		}
	}
	inputs, err := document.ParseMapping(name+", which names no file,", []byte(argument), options)
	r.addAll(name, inputs, err)
}

// readPairs reads "a=1;b=2", in which every value is a string, and reports whether the argument has that form.
func (r *inputReader) readPairs(argument, name string) bool {
	pairs := slices.DeleteFunc(strings.Split(argument, ";"), func(pair string) bool { return strings.TrimSpace(pair) == "" })
	if slices.ContainsFunc(pairs, func(pair string) bool { return !strings.Contains(pair, "=") }) {
		return false
	}
	for i, pair := range pairs {
		key, text, _ := strings.Cut(pair, "=")
		key = strings.TrimSpace(key)
		// Either reading would check something else than the author means or than cfy deploys.
		if strings.Contains(text, "=") {
			if _, declared := r.inputs[key]; !declared {
				key = "NAME"
			}
			r.failf(`%s: cfy drops all from a value's own "=" on; give it as JSON, -i '{%q: "..."}', or in a file`, name, key)
			continue
		}
		r.add(name, key, document.Entry{Value: document.FromPlain(strings.TrimSpace(text))}, i == 0)
	}
	return true
}

// readFiles reports whether the argument names any files.
func (r *inputReader) readFiles(argument string) bool {
	files := inputFiles(argument, r.workDir)
	for _, name := range files {
		inputs, err := document.ReadFile(r.workDir, name, document.Options{Dialect: document.Cloudify, Limits: r.limits})
		r.addAll(name, inputs, err)
	}
	return files != nil
}

// reject explains an argument that has none of the forms.
func (r *inputReader) reject(argument, name string) {
	switch extension := strings.ToLower(filepath.Ext(argument)); {
	case strings.Contains(argument, "="):
		r.failf(`%s has a part after a ";" that is not KEY=VALUE; give a value that contains ";" as JSON or in a file`, name)
	case slices.Contains([]string{".yaml", ".yml", ".json"}, extension):
		r.failf("-i %s: there is no such file", argument)
	default:
		r.failf("%s names no file, and is neither KEY=VALUE nor a YAML mapping", name)
	}
}

func (r *inputReader) addAll(from string, inputs *document.Value, err error) {
	r.errs = append(r.errs, diag.From(diag.Blueprint, err)...)
	for _, key := range inputs.Entries().Keys() {
		r.add(from, key, inputs.Get(key), !inputs.Get(key).IsNull())
	}
}

// add refuses an input that the blueprint does not declare, since a misspelt one would leave its default to be checked.
func (r *inputReader) add(from, name string, given document.Entry, mayQuote bool) {
	r.given[name] = given
	if _, declared := r.inputs[name]; declared {
		return
	}
	switch hint := r.hints.of(name, r.inputs); {
	case hint == "" && len(r.unread) > 0: // An import that is not read may declare it.
	case isName(name) && (hint != "" || mayQuote):
		r.errs = append(r.errs, errorAt(given.Key, "the blueprint has no input %q%s", name, hint))
	default:
		r.errs = append(r.errs, errorAt(given.Key, "%s gives an input that the blueprint does not declare; "+
			`its name is not shown, as it may be part of a value that contains ";" or ","`, from))
	}
}

func (r *inputReader) failf(format string, args ...any) {
	r.errs = append(r.errs, errorAt(document.Place{}, format, args...))
}

// isName is false for text such as "password: abc", which ends up as a key if its value contains "=".
func isName(key string) bool {
	return !strings.ContainsAny(key, ":={")
}

// inputFiles returns the files that a path, a folder or a wildcard names, and nil if it names nothing.
func inputFiles(argument, workDir string) []string {
	path := hostfs.PathFrom(workDir, argument)
	if listed, err := os.ReadDir(path); err == nil {
		files := make([]string, len(listed))
		for i, item := range listed {
			files[i] = filepath.Join(argument, item.Name())
		}
		return files
	}
	if _, err := os.Stat(path); err == nil {
		return []string{argument}
	}
	if filepath.IsAbs(argument) {
		files, _ := filepath.Glob(argument)
		return files
	}
	files, _ := filepath.Glob(filepath.Join(escapeGlob(workDir), argument))
	for i, match := range files {
		if relative, err := filepath.Rel(workDir, match); err == nil {
			files[i] = relative
		}
	}
	return files
}

func escapeGlob(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(path)
}
