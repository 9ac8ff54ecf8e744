package tfvars

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
)

// Prefix starts the name of an environment variable that sets a variable.
const Prefix = "TF_VAR_"

// Sources are all that supplies values to one root module.
type Sources struct {
	Root   *tfconfig.Module
	Parser tfconfig.Parser
	// Terragrunt says whether a terragrunt.hcl in the root module's folder counts.
	Terragrunt bool
	// Environment holds a string or an Unknown for each name.
	Environment map[string]any
	Inputs      []Input
	// ReadGiven reads the File of an input.
	ReadGiven func(name string) ([]byte, error)
}

// Variables are the values that were supplied.
type Variables struct {
	// Values holds the assignment that wins, by variable.
	Values map[string]tfconfig.Assignment
	// Supplied holds every assignment, since one that is overridden may still be a secret.
	Supplied []tfconfig.Assignment
	// Undeclared holds an error for each name that -var sets and the module does not declare.
	Undeclared         map[string]diag.Diagnostic
	Diagnostics, Notes diag.List
}

type reader struct {
	Sources
	Variables
	// malformed holds the errors of the texts in Values. Terraform does not parse one that a later source replaces.
	malformed map[string]error
	// overriding holds the blocks of terragrunt.hcl that may add variables to the command line.
	overriding []hcl.Range
}

// Read gathers the values. Each source overrides those that are read before it.
func Read(sources Sources) Variables {
	r := &reader{Sources: sources, malformed: map[string]error{}}
	r.Values, r.Undeclared = map[string]tfconfig.Assignment{}, map[string]diag.Diagnostic{}
	if r.Terragrunt {
		r.readTerragrunt()
	}
	r.readEnvironment()
	for _, name := range r.Root.VariableFiles {
		r.readAutomaticFile(name)
	}
	inputs, err := FromEnvironment(r.Environment)
	r.fail(err)
	for _, input := range inputs {
		r.read(input)
	}
	for _, at := range r.overriding {
		r.hideTerragrunt(at)
	}
	for _, input := range r.Inputs {
		r.read(input)
	}
	for _, name := range slices.Sorted(maps.Keys(r.malformed)) {
		r.fail(r.malformed[name])
	}
	r.noteMisspelt()
	return r.Variables
}

func (r *reader) readEnvironment() {
	for _, key := range slices.Sorted(maps.Keys(r.Environment)) {
		if name, is := strings.CutPrefix(key, Prefix); is && r.Root.Variable(name) != nil {
			if text, known := r.Environment[key].(string); known {
				r.assignText(name, text, key, hcl.Range{})
			} else {
				r.assignValue(name, r.Environment[key])
			}
		}
	}
}

// readAutomaticFile passes over a terraform.tfvars that links to nothing, as Terraform does. It refuses such a
// *.auto.tfvars, which it finds by listing the folder.
func (r *reader) readAutomaticFile(name string) {
	content, err := r.Root.Tree.ReadFrom(r.Root.Dir, name)
	if errors.Is(err, fs.ErrNotExist) && strings.TrimSuffix(name, ".json") == "terraform.tfvars" {
		r.note(hcl.Range{}, "%s links to a file that does not exist, so it sets no variable", name)
		return
	}
	r.assignFile(name, content, err, true)
}

func (r *reader) read(input Input) {
	switch {
	case input.File != "":
		content, err := r.ReadGiven(input.File)
		r.assignFile(input.File, content, err, false)
	case input.ModuleFile != "":
		content, err := r.Root.Tree.ReadFrom(r.Root.Dir, input.ModuleFile)
		r.assignFile(input.ModuleFile, content, err, false)
	case input.Assignment != "":
		r.readAssignment(input.Assignment)
	case input.Unknown != nil:
		r.hideAll(*input.Unknown)
	default:
		for _, name := range slices.Sorted(maps.Keys(input.Values)) {
			r.assignValue(name, input.Values[name])
		}
	}
}

func (r *reader) assignFile(name string, content []byte, err error, automatic bool) {
	if err != nil {
		r.failFile(name, err)
		return
	}
	assignments, diagnostics := r.Parser.VariableFile(content, name)
	if diagnostics.HasErrors() {
		r.fail(diagnostics)
		r.hideUnread(name)
	}
	for _, assignment := range assignments {
		assignment.Automatic = automatic
		r.assign(assignment)
	}
}

func (r *reader) failFile(name string, err error) {
	r.fail(fmt.Errorf("cannot read the variable file %s: %w", name, err))
	r.hideUnread(name)
}

// hideUnread keeps the defaults that an unreadable file may have replaced from passing for the truth.
func (r *reader) hideUnread(name string) {
	r.hideAll(Unknown{Cause: "the variable file " + name + " could not be read"})
}

func (r *reader) readAssignment(assignment string) {
	name, text, valid := strings.Cut(assignment, "=")
	switch {
	case !valid:
		r.fail(errors.New("a variable is given as NAME=VALUE, and one has no equals sign"))
	case r.Root.Variable(name) != nil:
		r.assignText(name, text, "--var "+name, hcl.Range{})
	case !r.Root.Incomplete:
		r.Undeclared[name] = diag.Errorf(diag.Variable, diag.Range{},
			"--var sets the variable %q, which the root module does not declare%s", name, suggest.Hint(name, Declared(r.Root)))
	}
}

func (r *reader) assignText(name, text, source string, at hcl.Range) {
	spec, _ := tfconfig.DecodeVariable(r.Root.Variable(name)) // The evaluator reports the declaration's errors.
	value, diagnostics := r.Parser.VariableText(spec, text)
	r.assign(tfconfig.Assignment{Name: name, Value: value, Range: at})
	if diagnostics.HasErrors() {
		r.malformed[name] = fmt.Errorf("the value of %s is not an expression of the variable's type: %s",
			source, diagnostics[0].Summary)
	}
}

func (r *reader) assignValue(name string, given any) {
	value, err := ValueOf(given)
	if err != nil {
		r.fail(fmt.Errorf("invalid value for the variable %s: %w", name, err))
	}
	r.assign(tfconfig.Assignment{Name: name, Value: value})
}

func (r *reader) assign(assignment tfconfig.Assignment) {
	r.Values[assignment.Name], r.Supplied = assignment, append(r.Supplied, assignment)
	delete(r.malformed, assignment.Name)
}

// noteMisspelt names the values that Terraform ignores, where a variable of a similar name is given none.
func (r *reader) noteMisspelt() {
	const most = 20 // More are not misspellings, but a file that serves several modules.
	undeclared := slices.DeleteFunc(slices.Collect(maps.Keys(r.Values)), func(name string) bool {
		return r.Root.Variable(name) != nil
	})
	if len(undeclared) == 0 || len(undeclared) > most || r.Root.Incomplete {
		return
	}
	unset := slices.DeleteFunc(Declared(r.Root), func(name string) bool { _, set := r.Values[name]; return set })
	for _, name := range undeclared {
		if hint := suggest.Hint(name, unset); hint != "" {
			r.note(r.Values[name].Range, "the value of %q is ignored, as the root module declares no such variable%s", name, hint)
		}
	}
}

func (r *reader) hideAll(unknown Unknown) {
	for _, name := range Declared(r.Root) {
		r.assignValue(name, unknown)
	}
}

func (r *reader) fail(err error) {
	r.Diagnostics = append(r.Diagnostics, diag.From(diag.Variable, err)...)
}

func (r *reader) note(at hcl.Range, format string, args ...any) {
	r.Notes = append(r.Notes, diag.Errorf(diag.Variable, diag.RangeOf(at), format, args...))
}

// Declared names the variables of a module.
func Declared(module *tfconfig.Module) (names []string) {
	for _, block := range module.Blocks(tfconfig.Variable, tfconfig.AnyType) {
		names = append(names, block.Labels[0])
	}
	return names
}
