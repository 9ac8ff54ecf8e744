# Reads AWS policies by their meaning. A policy is an attribute that holds its JSON.
# A computed part is listed as an unknown only where it could change the answer. Reading `value` is what lists it,
# so the comparisons with `value` below are never true.
package baseline.iam

import data.baseline.partial
import data.tfpolicy as tf

# Each policy of a user, group, role or permission set, after the resource that holds it.
identity_policies contains [owner, policy] if {
	some name, types in {
		"inline_policy": ["aws_ssoadmin_permission_set_inline_policy"],
		"policy": ["aws_iam_group_policy", "aws_iam_policy", "aws_iam_role_policy", "aws_iam_user_policy"],
	}
	some owner in tf.resources(types, {name: "string"})
	policy := owner.config[name]
}

identity_policies contains [role, inline.config.policy] if {
	some role in tf.resources(["aws_iam_role"], {"inline_policy": {"policy": "string"}})
	some inline in role.config.inline_policy
}

# The attributes that attach managed policies by their ARNs.
_attachments contains arns if {
	some attachment in tf.resources(
		[
			"aws_iam_group_policy_attachment", "aws_iam_group_policy_attachments_exclusive", "aws_iam_policy_attachment",
			"aws_iam_role", "aws_iam_role_policy_attachment", "aws_iam_role_policy_attachments_exclusive",
			"aws_iam_user_policy_attachment", "aws_iam_user_policy_attachments_exclusive",
			"aws_ssoadmin_managed_policy_attachment", "aws_ssoadmin_managed_policy_attachments_exclusive",
		],
		{"managed_policy_arn": "string", "managed_policy_arns": "any", "policy_arn": "string", "policy_arns": "any"},
	)
	some arns in attachment.config
}

# With more references than ARNs, an unknown condition chooses among them.
_no_choice(arns) if count(arns.references) <= max([1, count([arn | some arn in terraform.known_part(arns)])])

# The policies that are surely attached.
attached contains address if {
	some arns in _attachments
	_no_choice(arns)
	some address in arns.references
}

attached contains address if {
	types := [
		"aws_ssoadmin_customer_managed_policy_attachment",
		"aws_ssoadmin_customer_managed_policy_attachments_exclusive",
	]
	some policy in tf.blocks(types, "customer_managed_policy_reference", {"name": "string"})
	[address] := policy.config.name.references
}

# The attributes that attach one of AWS's managed policies.
attachments_of(name) := {arns |
	some arns in _attachments
	some arn in partial.texts(arns)
	_names(arns, _resolved(arns, arn), name)
}

_resolved(arns, arn) := _looked_up[arn] if {
	_no_choice(arns)
} else := arn

# A partly computed ARN may be the policy, unless it is one that the configuration creates or the account owns.
_names(arns, arn, name) if {
	endswith(arn, concat("", [":aws:policy/", name]))
} else if {
	pattern := regex.replace(arn, `\$\{[^}]*\}`, "*")
	regex.match(`^[\w:/*-]+$`, pattern)
	some partition in ["aws", "aws-cn", "aws-us-gov"]
	glob.match(pattern, null, sprintf("arn:%s:iam::aws:policy/%s", [partition, name]))
	not endswith(pattern, "::*:policy/*")
	not regex.match(`^\$\{(module\.[^}]*\.)?aws_iam_policy\.`, replace(arn, "data.", "data"))
	arns.value == name
}

_looked_up[sprintf("${%s}", [policy.address])] := concat("", [":aws:policy/", name]) if {
	some policy in terraform.data_sources("aws_iam_policy", {"name": "string"}, {"modules": "all"})
	name := terraform.known_part(policy.config.name)
	is_string(name)
}

# Where a statement, its effect, one of its actions or a whole key is computed, any answer could change.
_statements(policy) := found if {
	text := terraform.known_part(policy)
	is_string(text)
	not regex.match(`"\$\{[^}]*\}"\s*:`, text)
	found := tf.statements({"value": text})
	not contains(sprintf("%v", [[[each.effect, each.actions, each.not_actions] | some each in found]]), "${")
} else := tf.statements(policy)

grants(policy) := [statement | some statement in _statements(policy); statement.effect == "Allow"]

# The statements that deny everyone something, or may. A Deny with a condition that any caller can meet stops nobody.
denials(policy) := [statement |
	some statement in _statements(policy)
	statement.effect != "Allow"
	_for_everyone(statement)
	every condition in statement.conditions { not _about_the_request(condition) }
]

# An identity's policy names no principals.
_for_everyone(statement) if statement.principals == set()

_for_everyone(statement) if "*" in statement.principals

# A Deny of a resource's policy keeps strangers from an action that `grant` allows, or may.
denied(policy, grant, action) if {
	some denial in denials(policy)
	_may_cover(denial, action)
	every condition in denial.conditions { not _stranger_can_avoid(condition) }
	not _leaves_objects(denial, grant)
}

_stranger_can_avoid(condition) if _chosen_by_caller(condition)

# A list of blocked addresses.
_stranger_can_avoid(condition) if {
	condition.test == "IpAddress"
	not tf.public(condition.values)
}

# The grant is for "bucket/*", and the Deny only for a part of it, such as "bucket/private/*".
_leaves_objects(denial, grant) if {
	denial.resources != set()
	some granted in grant.resources
	endswith(granted, "/*")
	prefix := trim_suffix(granted, "*")
	every resource in denial.resources {
		startswith(resource, prefix)
		regex.match(`^[^*$]|^\*[^*$]`, trim_prefix(resource, prefix))
	}
}

_may_cover(statement, action) if tf.covers(statement, action)

_may_cover(statement, _) if {
	contains(sprintf("%v", [[statement.effect, statement.actions, statement.not_actions]]), "${")
}

# The key says how a request is made, and not who makes it.
_about_the_request(condition) if regex.match(
	`^aws:securetransport$|^s3:(tlsversion|signature|authtype|x-amz-)`,
	condition.key,
)

# None of the conditions narrows who is allowed. One whose key or value is computed may or may not.
unconditional(policy, conditions) if {
	every condition in conditions { _narrows_nobody(condition) }
} else if {
	every condition in conditions { _may_narrow_nobody(condition) }
	policy.value == conditions
}

_may_narrow_nobody(condition) if {
	_narrows_nobody(condition)
} else if {
	regex.match(`^(\$\{[^}]*\})+$`, condition.key)
} else if {
	regex.match(`IpAddress|Like|ArnEquals`, condition.test)
	some value in condition.values
	_may_be_anything(value)
}

# A wholly computed text may be anything, unless it is the ARN or ID of something in AWS.
_may_be_anything(text) if {
	regex.match(`^\$\{[^}]*\}$`, text)
	not regex.match(`[{.]aws_`, regex.replace(text, `aws_(ssm_parameter|secretsmanager_secret_version)\.`, ""))
}

_narrows_nobody(condition) if _about_the_request(condition)

_narrows_nobody(condition) if {
	condition.test in {"IpAddress", "IpAddressIfExists"}
	tf.public(condition.values)
}

_narrows_nobody(condition) if {
	_takes_wildcards(condition)

	# A `*` on a tag still requires the tag.
	not contains(condition.key, "tag/")
	some value in condition.values
	regex.match(`^\*$|^(repo|project_path|organization):\*(/|:|$)`, value)
}

_takes_wildcards(condition) if regex.match(`^(For\w+:)?(ArnEquals|ArnLike|StringLike)(IfExists)?$`, condition.test)

# Someone outside the account can meet all the conditions.
open_to_strangers(policy, conditions) if {
	unconditional(policy, [condition | some condition in conditions; not _stranger_can_meet(condition)])
}

_stranger_can_meet(condition) if _chosen_by_caller(condition)

# A negated condition admits whoever it does not list.
_stranger_can_meet(condition) if regex.match(`Not(Equals|Like|IpAddress)`, condition.test)

# These operators are true where the key is missing, and a stranger's own request has none of these keys.
_stranger_can_meet(condition) if {
	regex.match(`^ForAllValues:|IfExists$`, condition.test)
	regex.match(`^aws:(principalorg|source(account|arn|org|owner|vpc))`, condition.key)
}

# Anyone can create a role of some name in an account of their own.
_stranger_can_meet(condition) if {
	_takes_wildcards(condition)
	condition.key == "aws:principalarn"
	some value in condition.values
	regex.match(`^arn:[^:]*:(iam|\*):\*?:\*(:|$)`, value)
}

_chosen_by_caller(condition) if regex.match(
	`^aws:(multifactorauth|principaltag/|requestedregion$)|^sts:rolesessionname$`,
	condition.key,
)

admits_everyone(policy, statement) if {
	open_to_strangers(policy, statement.conditions)
	wildcard(policy, statement.principals | {"*" | statement.not_principals != set(); not "*" in statement.not_principals})
}

everywhere(policy, statement) if {
	wildcard(policy, statement.resources | {"*" | statement.not_resources != set(); not "*" in statement.not_resources})
}

# One of the principals or resources is `*`, or may be.
wildcard(policy, texts) if {
	some text in texts
	regex.match(`^\*$|^arn:(aws:)?\*(:\*)*$`, text)
} else if {
	some text in texts
	_may_be_anything(text)
	policy.value == text
}

# Where to report a statement: at its block in an aws_iam_policy_document, or else at the policy.
place(policy, statement) := places[0] if {
	places := [block.decl_range |
		some address in policy.references
		some block in _documents[address].config.statement
		_describes(block, statement)
	]
} else := policy.range

# A comprehension is built once, where an object rule would run again for each use.
# regal ignore:prefer-set-or-object-rule
_documents := {document.address: document |
	schema := {"statement": {"actions": "list(string)", "effect": "string", "sid": "string"}}
	some document in terraform.data_sources("aws_iam_policy_document", schema, {"modules": "all"})
}

_describes(block, statement) if {
	written := {name: terraform.known_part(attribute) |
		some name, attribute in block.config
		terraform.known_part(attribute) != null
	}
	object.get(written, "effect", "Allow") == statement.effect
	object.get(written, "sid", "") == statement.sid
	{action | some action in object.get(written, "actions", [])} == statement.actions
}
