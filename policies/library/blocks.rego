# Package tfpolicy is the library that every policy may import. docs/library.md describes it.
package tfpolicy

# The resources of some types, in the root module and all its children.
resources(types, schema) := [resource |
	some type in types
	some resource in terraform.resources(type, schema, {"modules": "all"})
]

# The declared resource types that match one of some globs.
types_like(patterns) := {type |
	some type in _declared_types
	some pattern in patterns
	glob.match(pattern, null, type)
}

_declared_types contains resource.type if {
	some resource in terraform.resources("*", {}, {"expand_mode": "none", "modules": "all"})
	resource.address
}

# The nested blocks of one name, in every resource of some types.
blocks(types, name, schema) := [block |
	some resource in resources(types, {name: schema})
	some block in resource.config[name]
]

# An attribute, or the fallback at the block's header where it is unset.
# An unknown attribute has no value, so a comparison with it is undefined, and `not` before one is true.
setting(block, path, fallback) := {"value": fallback, "range": block.decl_range} if {
	object.get(block, _keys(path), {"value": null}).value in {null, ""}
} else := object.get(block, _keys(path), null)

# One setting of every resource of some types. The fallback gives the attribute's type.
settings(types, path, fallback) := [setting(resource, path, fallback) |
	some resource in resources(types, _schema(path, type_name(fallback)))
]

# The path "a.b" gives {"a": {"b": type}}.
_schema(path, kind) := json.unmarshal(sprintf(`{"%s": "%s"%s`, [concat(`": {"`, steps), type, closing])) if {
	type := {"boolean": "bool", "number": "number", "string": "string"}[kind]
	steps := split(path, ".")
	closing := concat("", ["}" | some _ in steps])
}

# The attribute or nested block is absent. Providers take null and an empty string to mean the same.
unset(block, path) if {
	attribute := object.get(block, _keys(path), {"value": null})
	is_object(attribute)
	_empty(attribute)
}

# What a provider computes is never empty, so only a variable with no value is read, and thus listed as an unknown.
_empty(attribute) if {
	terraform.known_part(attribute) in {null, ""}
} else if {
	every address in object.get(attribute, "references", []) { startswith(address, "var.") }
	attribute.value == null
}

# The path "a.b" leads to block.config.a[0].config.b.
_keys(path) := ["config", path] if {
	not contains(path, ".")
} else := json.unmarshal(sprintf(`["config", "%s"]`, [concat(`", 0, "config", "`, split(path, "."))]))

# The known values of some attributes, each of which holds a string or a list.
values(block, names) := {value |
	some name in names
	some value in _elements(block.config[name])
	value != null
}

_elements(attribute) := [attribute.value] if {
	is_string(attribute.value)
} else := attribute.value if {
	is_array(attribute.value)
} else := attribute.partial if {
	is_array(attribute.partial)
}
