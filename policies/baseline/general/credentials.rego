package tflint

import data.baseline.secret

# METADATA
# title: Providers and backends hold no cloud credentials
# description: Whoever can read the module can use the account.
# related_resources:
# - https://developer.hashicorp.com/terraform/language/providers/configuration
# custom:
#   remedy: Revoke the credential, and supply its successor from a secret or the environment.
deny_cloud_credentials contains tflint.issue(sprintf("`%s` is written in the code", [name]), block.decl_range) if {
	# A key file may be missing where the check runs, so only what can be in the code is evaluated.
	schema := {name: "any" |
		some block in _baseline_credential_holders(_baseline_credential_sources)
		some name, source in block.config
		not terraform.is_supplied(source.range)
	}
	some block in _baseline_credential_holders(schema)
	some name, attribute in block.config
	secret.credential(name, terraform.known_part(attribute))
	not terraform.is_supplied(attribute.range)
}

# A comprehension is built once, where an object rule would run again for each use.
# regal ignore:prefer-set-or-object-rule
_baseline_credential_sources := {name: "expr" |
	some name in ["access_key", "access_token", "client_secret", "credentials", "sas_token", "secret_key"]
}

_baseline_credential_holders(schema) := array.concat(terraform.providers(schema, {"modules": "all"}), [backend |
	some settings in terraform.settings({"backend": object.union(schema, {"__labels": ["type"]})}, {"modules": "all"})
	some backend in settings.config.backend
])

# METADATA
# title: Resources hold no literal passwords
# description: A password in the code stays in its history.
# related_resources:
# - https://developer.hashicorp.com/terraform/language/manage-sensitive-data
# custom:
#   remedy: Take it from a sensitive variable, a secret store or random_password.
warn_hardcoded_password contains tflint.issue(sprintf("`%s` is written in the code", [name]), block.decl_range) if {
	# A file may be missing where the check runs, so only what can be in the code is evaluated.
	some [type, nested, name] in {[type, nested, name] |
		some [wanted, nested] in _baseline_password_blocks
		some [type, block] in _baseline_password_holders(wanted, nested, _baseline_password_sources)
		some name, source in block.config
		not terraform.is_supplied(source.range)
	}
	some [_, block] in _baseline_password_holders(type, nested, {name: "any"})
	attribute := block.config[name]
	password := terraform.known_part(attribute)
	secret.plausible(password)
	not contains(password, "${")
	not terraform.is_supplied(attribute.range)
}

# A comprehension is built once, where an object rule would run again for each use.
# regal ignore:prefer-set-or-object-rule
_baseline_password_sources := {name: "expr" | some name in [
	"admin_password", "administrator_login_password", "administrator_password", "auth_token", "client_secret",
	"master_password", "password", "root_password", "administrator_login_password_wo", "administrator_password_wo",
	"master_password_wo", "password_wo", "root_password_wo", "admin_user_password",
]}

# The nested blocks that hold passwords, each after its resource type.
_baseline_password_blocks := [
	["*", "os_profile"], ["aws_mq_broker", "user"], ["google_alloydb_cluster", "initial_user"],
	["azurerm_kubernetes_cluster", "service_principal"], ["azurerm_kubernetes_cluster", "windows_profile"],
]

_baseline_password_holders(type, nested, schema) := [[resource.type, block] |
	options := {"expand_mode": "none", "modules": "all", "empty": "skip"}
	some resource in terraform.resources(type, object.union(schema, {nested: schema}), options)
	some block in object.get(resource.config, nested, [resource])
]

# METADATA
# title: Secret variables have no default
# description: A default password is in the code, and is used whenever nobody supplies another.
# related_resources:
# - https://developer.hashicorp.com/terraform/language/manage-sensitive-data
# custom:
#   remedy: Remove the default and mark the variable sensitive.
warn_secret_variable_default contains tflint.issue(
	sprintf("The variable `%s` has a secret as its default", [variable.name]),
	variable.decl_range,
) if {
	some variable in terraform.variables({"default": "any"}, {"modules": "all", "name": secret.names})
	secret.plausible(variable.config.default.value)
}
