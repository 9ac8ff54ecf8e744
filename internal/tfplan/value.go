package tfplan

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// Instance is a resource or data source instance as it will be after the apply.
type Instance struct {
	kind     provider.Kind
	typeName string
	change   *change

	decode sync.Once
	// unknown and sensitive have the shape of values, with true for each part that is so.
	values, unknown, sensitive any
	before                     any
}

func (i *Instance) load() {
	i.decode.Do(func() {
		i.values, i.unknown, i.sensitive = decoded(i.change.After), decoded(i.change.AfterUnknown), decoded(i.change.AfterSensitive)
		i.before = decoded(i.change.Before)
	})
}

// Changes reports whether the plan sets an attribute to another value than it has now. It is false for a nil Instance.
func (i *Instance) Changes(name string) bool {
	if i == nil {
		return false
	}
	i.load()
	return !reflect.DeepEqual(member(i.before, name), member(i.values, name))
}

// Attribute returns an attribute, or the nested blocks of a type. It returns false if the plan has no such name, or if
// the Instance is nil. What is known only after the apply is unknown, and what is sensitive has the mark
// tfvalue.Sensitive.
//
// JSON does not tell a list from a set, or a map from an object. A collection of strings, numbers or bools has the type
// that the provider's schema gives it, if that is embedded. Every other collection is a tuple or an object.
func (i *Instance) Attribute(name string) (cty.Value, bool) {
	if i == nil {
		return cty.NilVal, false
	}
	i.load()
	values, _ := i.values.(map[string]any)
	value, found := values[name]
	unknown := member(i.unknown, name)
	if !found && unknown != true {
		return cty.NilVal, false
	}
	schema, sensitive := provider.Schema(i.kind, i.typeName), member(i.sensitive, name)
	if attribute := schema.Attribute(name); attribute != nil && attribute.Sensitive && (value != nil || unknown == true) {
		sensitive = true // Older releases of Terraform flag only what the configuration made sensitive.
	}
	return valueOf(value, unknown, sensitive, schema.TypeOf(name)), true
}

// valueOf converts decoded JSON. The type is only a hint, since the plan may come from another release of the provider.
func valueOf(value, unknown, sensitive any, ty cty.Type) cty.Value {
	if sensitive == true {
		return valueOf(value, unknown, nil, ty).Mark(tfvalue.Sensitive)
	}
	if unknown == true {
		return cty.UnknownVal(simple(ty))
	}
	switch value := value.(type) {
	case string:
		return cty.StringVal(value)
	case bool:
		return cty.BoolVal(value)
	case json.Number:
		if number, err := cty.ParseNumberVal(value.String()); err == nil {
			return number
		}
		return cty.UnknownVal(cty.Number)
	case []any:
		return sequenceOf(value, unknown, sensitive, ty)
	case map[string]any:
		return mappingOf(value, unknown, sensitive, ty)
	}
	return cty.NullVal(simple(ty))
}

// simple returns a primitive type or a collection of one as it is, and any other as the dynamic type.
func simple(ty cty.Type) cty.Type {
	if ty.IsPrimitiveType() || ty.IsCollectionType() && ty.ElementType().IsPrimitiveType() {
		return ty
	}
	return cty.DynamicPseudoType
}

func sequenceOf(values []any, unknown, sensitive any, ty cty.Type) cty.Value {
	elementType := cty.DynamicPseudoType
	if ty.IsListType() || ty.IsSetType() {
		elementType = ty.ElementType()
	}
	elements, typed := make([]cty.Value, len(values)), elementType.IsPrimitiveType()
	for i, value := range values {
		elements[i] = valueOf(value, element(unknown, i), element(sensitive, i), elementType)
		typed = typed && elements[i].Type().Equals(elementType)
	}
	switch {
	case !typed:
		return cty.TupleVal(elements)
	case ty.IsSetType() && len(elements) == 0:
		return cty.SetValEmpty(elementType)
	case ty.IsSetType():
		return cty.SetVal(elements)
	case len(elements) == 0:
		return cty.ListValEmpty(elementType)
	}
	return cty.ListVal(elements)
}

func mappingOf(values map[string]any, unknown, sensitive any, ty cty.Type) cty.Value {
	members, typed := make(map[string]cty.Value, len(values)), ty.IsMapType() && ty.ElementType().IsPrimitiveType()
	for _, name := range namesOf(values, unknown) {
		memberType := cty.DynamicPseudoType
		if ty.IsMapType() {
			memberType = ty.ElementType()
		} else if ty.IsObjectType() && ty.HasAttribute(name) {
			memberType = ty.AttributeType(name)
		}
		members[name] = valueOf(values[name], member(unknown, name), member(sensitive, name), memberType)
		typed = typed && members[name].Type().Equals(memberType)
	}
	switch {
	case !typed:
		return cty.ObjectVal(members)
	case len(members) == 0:
		return cty.MapValEmpty(ty.ElementType())
	}
	return cty.MapVal(members)
}

// namesOf returns the sorted members of an object. A plan leaves the unknown ones out of the values.
func namesOf(values, unknown any) []string {
	known, _ := values.(map[string]any)
	names := slices.Collect(maps.Keys(known))
	flags, _ := unknown.(map[string]any)
	for name, flag := range flags {
		if _, listed := known[name]; !listed && flag == true {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// member returns a member of decoded JSON, or nil. A flag on a whole object holds for each of its members.
func member(object any, name string) any {
	if object == true {
		return true
	}
	members, _ := object.(map[string]any)
	return members[name]
}

// element is like member, for an array.
func element(array any, i int) any {
	if elements, _ := array.([]any); i < len(elements) {
		return elements[i]
	}
	if array == true {
		return true
	}
	return nil
}
