// Package provider holds the schemas of Terraform's providers.
package provider

import (
	"slices"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// Kind is the kind of top-level block that a schema describes.
type Kind string

// The kinds, spelt as the keywords of their blocks.
const (
	Resource  Kind = "resource"
	Data      Kind = "data"
	Ephemeral Kind = "ephemeral"
	// Config is a provider block. Its type name is the provider's name.
	Config Kind = "provider"
)

// Nesting says how the nested blocks of one type are collected into a value.
type Nesting byte

// The nesting modes. The values are the letters that the schema files use.
const (
	Single Nesting = 0
	List   Nesting = 'L'
	Set    Nesting = 'S'
	Map    Nesting = 'M'
)

// Attribute describes an attribute of a block.
type Attribute struct {
	Type                                    cty.Type
	Required, Optional, Computed, Sensitive bool
}

// Block describes a top-level or nested block. It is immutable. A nil Block stands for a block of which nothing is
// known, and all methods accept it.
type Block struct {
	// Nesting is Single for a top-level block.
	Nesting Nesting
	body    *body
}

// body is the members of a block or of an object type. Blocks with the same members share one.
type body struct {
	file       *schemaFile
	members    []member // Sorted by name.
	objectType func() cty.Type
}

// member is an attribute or a nested block, with its flags and type as the schema file spells them.
type member struct{ name, flags, typeCode string }

func newBody(file *schemaFile, members []member) *body {
	b := &body{file: file, members: members}
	b.objectType = sync.OnceValue(func() cty.Type {
		types := make(map[string]cty.Type, len(members))
		for _, m := range members {
			types[m.name] = file.decodeType(m.typeCode)
		}
		return cty.Object(types)
	})
	return b
}

// Schema returns the schema of a type such as aws_instance, or nil if it is not among the embedded ones.
func Schema(kind Kind, typeName string) *Block {
	if body := fileOf(typeName).body(string(kind) + "." + typeName); body != nil {
		return &Block{body: body}
	}
	return nil
}

// Types returns the sorted type names of one kind. The provider is given by its name, or by any name that starts as
// its types do, such as aws_misspelt. The result is nil if that provider's schema is not embedded.
func Types(kind Kind, provider string) []string {
	return fileOf(provider).keysAfter(string(kind) + ".")
}

// Version returns the release that an embedded schema was taken from, or "" if there is none. The provider is given
// as for Types.
func Version(provider string) string {
	version, _ := fileOf(provider).line("version")
	return version
}

func (b *Block) member(name string) (member, bool) {
	if b == nil {
		return member{}, false
	}
	i, found := slices.BinarySearchFunc(b.body.members, name, func(m member, name string) int {
		return strings.Compare(m.name, name)
	})
	if !found {
		return member{}, false
	}
	return b.body.members[i], true
}

// Has reports whether the block has an attribute or a nested block of that name.
func (b *Block) Has(name string) bool {
	_, found := b.member(name)
	return found
}

// Names returns the sorted names of the block's attributes and nested blocks.
func (b *Block) Names() []string {
	if b == nil {
		return nil
	}
	names := make([]string, len(b.body.members))
	for i, m := range b.body.members {
		names[i] = m.name
	}
	return names
}

// Attribute returns the attribute of that name, or nil if there is none or the name is that of a nested block.
func (b *Block) Attribute(name string) *Attribute {
	m, found := b.member(name)
	if !found || m.flags == blockFlag {
		return nil
	}
	return &Attribute{
		Type:      b.body.file.decodeType(m.typeCode),
		Required:  strings.Contains(m.flags, "r"),
		Optional:  strings.Contains(m.flags, "o"),
		Computed:  strings.Contains(m.flags, "c"),
		Sensitive: strings.Contains(m.flags, "s"),
	}
}

// Block returns the nested block of that name, or nil if there is none or the name is that of an attribute.
func (b *Block) Block(name string) *Block {
	if m, _ := b.member(name); m.flags != blockFlag {
		return nil
	}
	return b.Nested(name)
}

// Nested is like Block, but also describes an attribute that holds objects. Terraform lets users write many of those
// as blocks, such as the ingress of aws_security_group.
func (b *Block) Nested(name string) *Block {
	m, _ := b.member(name)
	switch strings.Index(m.typeCode, bodyPrefix) {
	case 0:
		return &Block{Nesting: Single, body: b.body.file.body(m.typeCode)}
	case 1:
		return &Block{Nesting: Nesting(m.typeCode[0]), body: b.body.file.body(m.typeCode[1:])}
	}
	return nil
}

// TypeOf returns the type of an attribute or nested block, or cty.DynamicPseudoType if there is none of that name.
// A few nested blocks, such as the rules of aws_wafv2_web_acl, have types with many thousands of parts. These are
// cheap to get, but slow to compare or convert to, so walk nested blocks with Nested where that will do.
func (b *Block) TypeOf(name string) cty.Type {
	m, found := b.member(name)
	if !found {
		return cty.DynamicPseudoType
	}
	return b.body.file.decodeType(m.typeCode)
}
