# Runs one rule over a table of small modules.
#
# A table maps a place to its cases, by kind. A place is a resource type, perhaps followed by nested blocks
# ("aws_eks_cluster.vpc_config"), or Terraform source with a %s. A case is the source that goes there, with ";" for a
# line break. `var.x` has no value.
package baseline.cases

_fires := {"violating": true, "compliant": false, "unknown": false, "absent, safe": false, "absent, unsafe": true}

# The modules that the rule gets wrong.
misjudged(rule, table) := {module |
	some place, kinds in table
	some kind, fragments in kinds
	some fragment in fragments
	some spelling in {fragment, _sensitive(fragment)}
	module := _module(place, spelling)
	not _judged(rule, module, kind)
}

# A sensitive value counts as `unknown`, and must be judged all the same.
_sensitive(fragment) := regex.replace(fragment, `= ("[^"{]*"|true|false|\d+|\[[^\[\]{]*\])(;|$)`, `= sensitive($1)$2`)

_judged(rule, module, kind) if {
	fired := count(issues(rule, module)) > 0
	fired == _fires[kind]
}

_module(place, fragment) := replace(place, "%s", fragment) if {
	contains(place, "%s")
} else := sprintf(`resource "%s" "x" {;%s;%s}`, [path[0], concat(" {;", nested), closing]) if {
	path := split(place, ".")
	nested := array.concat(array.slice(path, 1, count(path)), [fragment])
	closing := concat("", ["};" | some _ in array.slice(path, 1, count(path))])
}

issues(rule, module) := issues_in(rule, {"main.tf": replace(sprintf(`variable "x" {};%s;`, [module]), ";", "\n")})

issues_in(rule, files) := found if {
	found := data.tflint[rule] with input.files as files
		with terraform.resources as _resources
		with terraform.data_sources as _data_sources
		with terraform.module_calls as _module_calls
		with terraform.providers as _providers
		with terraform.settings as _settings
		with terraform.variables as _variables
}

messages(rule, module) := {issue.msg | some issue in issues(rule, module)}

_resources(type, schema, options) := terraform.mock_resources(type, schema, options, input.files)

_data_sources(type, schema, options) := terraform.mock_data_sources(type, schema, options, input.files)

_module_calls(schema, options) := terraform.mock_module_calls(schema, options, input.files)

_providers(schema, options) := terraform.mock_providers(schema, options, input.files)

_settings(schema, options) := terraform.mock_settings(schema, options, input.files)

_variables(schema, options) := terraform.mock_variables(schema, options, input.files)
