package tflint

import data.baseline.google
import data.tfpolicy as tf

# METADATA
# title: The public holds no privileged role
# description: allUsers and allAuthenticatedUsers both mean anyone on the internet.
# related_resources:
# - https://cloud.google.com/iam/docs/using-iam-securely
# custom:
#   remedy: Grant the role to the groups or service accounts that need it.
#   controls: [trivy:GCP-0001, trivy:GCP-0046]
deny_google_public_privilege contains tflint.issue(sprintf("Anyone is granted %s", [role.value]), role.range) if {
	some grant in _baseline_public_grants
	_baseline_privileged(grant)
	role := grant.config.role
}

# METADATA
# title: Data is not readable by everyone
# description: allUsers and allAuthenticatedUsers both mean anyone on the internet.
# related_resources:
# - https://cloud.google.com/iam/docs/using-iam-securely
# custom:
#   remedy: Grant access to the groups or service accounts that need it.
#   controls: [trivy:GCP-0001, trivy:GCP-0046]
warn_google_public_access contains tflint.issue("Access is granted to everyone", grant.decl_range) if {
	some grant in _baseline_public_grants
	not _baseline_privileged(grant)
	not _baseline_invokes(grant)
}

_baseline_public_grants contains grant if {
	some grant in _baseline_grants
	google.members(grant) & {"allUsers", "allAuthenticatedUsers"} != set()
}

# A storage ACL is a canned name, or entries such as "READER:allUsers".
_baseline_public_grants contains {"config": {"role": role}, "decl_range": acl.decl_range} if {
	some acl in tf.resources(
		["google_storage_bucket_acl", "google_storage_default_object_acl", "google_storage_object_acl"],
		{"default_acl": "string", "predefined_acl": "string", "role_entity": "list(string)"},
	)
	some entry in tf.values(acl, ["default_acl", "predefined_acl", "role_entity"])
	regex.match(`(?i)^(public|authenticated)-?Read|:all(Authenticated)?Users$`, entry)
	role := {"value": split(entry, ":")[0], "range": acl.decl_range}
}

# The role can change things, read secrets or act as someone else.
_baseline_privileged(grant) if {
	rights := "admin|owner|editor|writer|creator|developer|(object|account|identity)User|secretAccessor|crypter"
	regex.match(
		sprintf(`(?i)^(roles/.*)?(%s)|^public.*Write$`, [rights]),
		tf.setting(grant, "role", "").value,
	)
}

# The role only calls a service, as the visitors of a public site must.
_baseline_invokes(grant) if regex.match(`(?i)invoker$`, tf.setting(grant, "role", "").value)

# Whatever gives one role to some members: IAM resources, bindings of policy documents, and entries of access lists.
_baseline_grants := array.flatten([
	tf.resources(
		tf.types_like([
			"google_*_iam_binding", "google_*_iam_member", "google_bigquery_dataset_access",
			"google_storage_*_access_control",
		]),
		google.grant,
	),
	tf.blocks(["google_bigquery_dataset"], "access", google.grant),
	[binding | some bindings in _baseline_bindings; some binding in bindings],
	_baseline_json_bindings(tf.types_like(["google_*_iam_policy"])),
])

# The bindings of policies that are written as JSON, in the shape of those of a google_iam_policy.
_baseline_json_bindings(types) := [grant |
	some policy in tf.resources(types, {"policy_data": "string"})
	text := policy.config.policy_data
	every address in object.get(text, "references", []) { not _baseline_bindings[address] }
	some part in ["value", "partial"]
	json.is_valid(text[part])
	some binding in json.unmarshal(text[part]).bindings
	config := {name: {"value": binding[name], "range": text.range} | some name in ["members", "role"]}
	grant := {"config": config, "decl_range": text.range}
]

# METADATA
# title: Nobody is granted a basic role
# description: Owner and Editor carry thousands of permissions across every service.
# related_resources:
# - https://cloud.google.com/iam/docs/using-iam-securely
# custom:
#   remedy: Grant predefined or custom roles.
#   controls: [trivy:GCP-0007]
warn_google_basic_role contains tflint.issue(sprintf("%s is granted", [role.value]), role.range) if {
	some grant in _baseline_grants
	role := grant.config.role
	role.value in {"roles/owner", "roles/editor"}
}

# METADATA
# title: Nobody may act as every service account
# description: Granted on a project, folder or organization, these roles reach each service account in it.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/project_iam_member
# custom:
#   remedy: Grant the role on the one service account, with google_service_account_iam_member.
#   controls: [trivy:GCP-0005, trivy:GCP-0009, trivy:GCP-0011]
warn_google_wide_impersonation contains tflint.issue(
	sprintf("%s is granted on every service account", [role.value]),
	role.range,
) if {
	some grant in _baseline_wide_grants
	role := tf.setting(grant, "role", "")
	role.value in {"roles/iam.serviceAccountTokenCreator", "roles/iam.serviceAccountUser"}
}

# METADATA
# title: Roles are granted to groups, not to people
# description: A role that is granted to one person, or to a private account, outlives their job.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/project_iam_member
# custom:
#   remedy: Grant the role to a group.
#   controls: [trivy:GCP-0003, trivy:GCP-0069]
warn_google_personal_grant contains tflint.issue("The role is granted to a person", grant.decl_range) if {
	some grant in _baseline_wide_grants
	strings.any_prefix_match(google.members(grant), "user:")
}

# METADATA
# title: Default service accounts are granted no roles
# description: Every workload that names no account of its own gets the role too.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/project_iam_member
# custom:
#   remedy: Create a service account for the workload, and grant the role to that.
#   controls: [trivy:GCP-0004, trivy:GCP-0006, trivy:GCP-0008]
warn_google_default_account_grant contains tflint.issue(
	"The role is granted to a default service account",
	grant.decl_range,
) if {
	some grant in _baseline_wide_grants
	some member in google.members(grant)
	regex.match(`-compute@developer\.gserviceaccount|@appspot\.gserviceaccount|_default_service_account\.`, member)
}

# The grants on a project, a folder or an organization.
_baseline_wide_grants contains grant if {
	types := [
		"google_folder_iam_binding", "google_folder_iam_member", "google_organization_iam_binding",
		"google_organization_iam_member", "google_project_iam_binding", "google_project_iam_member",
	]
	some grant in tf.resources(types, google.grant)
}

_baseline_wide_grants contains binding if {
	types := ["google_folder_iam_policy", "google_organization_iam_policy", "google_project_iam_policy"]
	from_documents := [declared |
		some policy in tf.resources(types, {"policy_data": "string"})
		some address in policy.config.policy_data.references
		some declared in _baseline_bindings[address]
	]
	some binding in array.concat(from_documents, _baseline_json_bindings(types))
}

# A comprehension is built once, where an object rule would run again for each use.
# regal ignore:prefer-set-or-object-rule
_baseline_bindings := {document.address: document.config.binding |
	some document in terraform.data_sources("google_iam_policy", {"binding": google.grant}, {"modules": "all"})
}

# METADATA
# title: Service accounts have no keys
# description: A key does not expire by default, and is kept in Terraform's state.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/service_account_key
# custom:
#   remedy: Use Workload Identity or impersonation.
warn_google_service_account_key contains tflint.issue("A service account key is created", key.decl_range) if {
	some key in tf.resources(["google_service_account_key"], {"public_key_data": "string"})
	tf.unset(key, "public_key_data")
}

# METADATA
# title: Workload identity providers have a condition
# description: Without one, every identity that the issuer knows can sign in to the pool.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/iam_workload_identity_pool_provider
# custom:
#   remedy: Set `attribute_condition`, for example on the owner of the repository.
#   controls: [trivy:GCP-0068]
warn_google_federation_unconditional contains tflint.issue(
	"The provider admits every identity of its issuer",
	provider.decl_range,
) if {
	some provider in tf.resources(["google_iam_workload_identity_pool_provider"], {"attribute_condition": "string"})
	tf.unset(provider, "attribute_condition")
}

# METADATA
# title: Audit logs exempt nobody
# description: What an exempted member reads or changes leaves no record.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/project_iam_audit_config
# custom:
#   remedy: Remove `exempted_members`.
#   controls: [trivy:GCP-0079]
warn_google_audit_exemption contains tflint.issue(
	"Some members are exempt from audit logging",
	log.config.exempted_members.range,
) if {
	some log in tf.blocks(
		["google_folder_iam_audit_config", "google_organization_iam_audit_config", "google_project_iam_audit_config"],
		"audit_log_config",
		{"exempted_members": "list(string)"},
	)
	tf.values(log, ["exempted_members"]) != set()
}
