package document

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// Dialect says whose reading of YAML applies. They differ in which unquoted words are booleans and numbers.
type Dialect int

const (
	// Data is YAML as OPA reads data files: y, yes and on are true, and 1e3 is a number.
	Data Dialect = iota
	// YAML12 is like Data, but its only booleans are true and false.
	YAML12
	// Cloudify is YAML 1.1 as PyYAML reads it, even in a file named .json: yes and on are true, and 1e3 is a string.
	// The last of two equal keys wins, because that is the one that Cloudify deploys. In the others it is an error.
	Cloudify
)

// Options say how to read a document. The zero value reads a data file under the default limits.
type Options struct {
	Dialect Dialect
	Limits  limits.Set
	// JSON reads the text as JSON, whatever its name.
	JSON bool
	// Inline marks text that is in no file, such as a flag's argument. Its values and errors have no place.
	Inline bool
}

// Parse reads one document: JSON if the name ends in .json, and otherwise YAML, where an empty document is null.
// The error is a diag.Diagnostic. It may name a key, but never shows a value, since any of them may be secret.
func Parse(name string, content []byte, options Options) (*Value, error) {
	p, documents, err := parse(name, content, options)
	if err != nil {
		return nil, err
	}
	if options.Dialect != Cloudify {
		documents = slices.DeleteFunc(documents, (*Value).IsNull)
	}
	switch len(documents) {
	case 0:
		return New(nil, p.file.Start()), nil
	case 1:
		return documents[0], nil
	default:
		return nil, documents[1].At.Errorf(diag.Document, `%s has a second YAML document; remove the "---" before it`, name)
	}
}

// ParseAll is like Parse, for a file that may hold any number of YAML documents.
func ParseAll(name string, content []byte, options Options) ([]*Value, error) {
	_, documents, err := parse(name, content, options)
	return documents, err
}

// ParseMapping is like Parse, for a document that must be a mapping or empty.
func ParseMapping(name string, content []byte, options Options) (*Value, error) {
	root, err := Parse(name, content, options)
	if err == nil && root.Entries() == nil && !root.IsNull() {
		return nil, root.At.Errorf(diag.Document, "%s must hold a mapping, not %s", name, root.Kind())
	}
	return root, err
}

// ReadFile reads the mapping in a file that the user names, by a path that is absolute or starts at dir.
func ReadFile(dir, name string, options Options) (*Value, error) {
	content, err := hostfs.ReadGiven(hostfs.PathFrom(dir, name), options.Limits)
	if err != nil {
		return nil, diag.Errorf(diag.Document, diag.Range{}, "cannot read %s: %w", name, err)
	}
	return ParseMapping(name, content, options)
}

// parser holds what the readers of JSON and YAML share.
type parser struct {
	Options
	name string
	// file is nil for inline text.
	file *File
	text []byte
}

func parse(name string, content []byte, options Options) (p *parser, documents []*Value, err error) {
	p = &parser{Options: options, name: name}
	if p.text, err = hostfs.DecodeText(content); err != nil {
		return nil, nil, diag.Errorf(diag.Document, diag.Range{}, "cannot read %s: %w", name, err)
	}
	if !options.Inline {
		// Byte offsets are those of the file as it was saved, unless it is UTF-16.
		if p.file = (&File{Name: name, content: content}); !utf8.Valid(content) {
			p.file.content = p.text
		}
	}
	if options.JSON || options.Dialect != Cloudify && strings.EqualFold(path.Ext(name), ".json") {
		documents, err = p.readJSON()
	} else {
		documents, err = p.readYAML()
	}
	return p, documents, err
}

func (p *parser) checkNesting(depth int64, at Place) error {
	if err := p.Limits.Check(limits.Nesting, depth, p.name); err != nil {
		return at.Errorf(diag.Limit, "%w", err)
	}
	return nil
}

func (p *parser) add(entries Mapping, key string, entry Entry) error {
	if first, taken := entries[key]; taken && p.Dialect != Cloudify {
		return entry.Key.Errorf(diag.Document, "the key %q is defined twice, first on line %d", key, first.Key.line)
	}
	entries[key] = entry
	return nil
}
