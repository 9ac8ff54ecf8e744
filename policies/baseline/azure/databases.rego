package tflint

import data.tfpolicy as tf

# METADATA
# scope: document
# title: Database firewalls do not admit every address
# description: Only a password then stands between the data and the internet.
# related_resources:
# - https://learn.microsoft.com/en-us/azure/security/fundamentals/network-best-practices
# custom:
#   remedy: Narrow the range, or use a private endpoint.
#   controls: [trivy:AZU-0029]
deny_azure_database_open_to_internet contains tflint.issue("The rule admits every address", rule.decl_range) if {
	some rule in _baseline_database_firewall_rules
	some [first, last] in [["start_ip_address", "end_ip_address"], ["start_ip", "end_ip"]]

	# Public addresses run from 1.0.0.0 to 223.255.255.255.
	regex.match(`^2(2[3-9]|[3-5]\d)\.`, tf.setting(rule, last, "").value)
	regex.match(`^[01]\.`, tf.setting(rule, first, "").value)
}

deny_azure_database_open_to_internet contains tflint.issue("The rule admits every address", ranges.range) if {
	some [ranges, admitted] in _baseline_cosmos_filters
	tf.public(admitted)
}

# METADATA
# scope: document
# title: Database firewalls do not admit all of Azure
# description: The range 0.0.0.0 to 0.0.0.0 admits every Azure customer's services.
# related_resources:
# - https://learn.microsoft.com/en-us/azure/security/fundamentals/network-best-practices
# custom:
#   remedy: Use a virtual network rule or a private endpoint.
warn_azure_database_open_to_azure contains tflint.issue("The firewall rule admits all of Azure", rule.decl_range) if {
	some rule in _baseline_database_firewall_rules
	rule.config.end_ip_address.value == "0.0.0.0"
}

warn_azure_database_open_to_azure contains tflint.issue("The firewall rule admits all of Azure", ranges.range) if {
	some [ranges, admitted] in _baseline_cosmos_filters
	"0.0.0.0" in admitted
}

# Before version 4 of the provider, the filter is one string with commas.
_baseline_cosmos_filters contains [account.config.ip_range_filter, admitted] if {
	some account in tf.resources(["azurerm_cosmosdb_account"], {"ip_range_filter": "any"})
	admitted := {source | some text in tf.values(account, ["ip_range_filter"]); some source in split(text, ",")}
}

_baseline_database_firewall_rules := tf.resources(
	[
		"azurerm_cosmosdb_postgresql_firewall_rule", "azurerm_data_lake_analytics_firewall_rule",
		"azurerm_data_lake_store_firewall_rule", "azurerm_mariadb_firewall_rule", "azurerm_mongo_cluster_firewall_rule",
		"azurerm_mssql_firewall_rule", "azurerm_mysql_firewall_rule", "azurerm_mysql_flexible_server_firewall_rule",
		"azurerm_postgresql_firewall_rule", "azurerm_postgresql_flexible_server_firewall_rule",
		"azurerm_redis_firewall_rule", "azurerm_sql_firewall_rule", "azurerm_synapse_firewall_rule",
	],
	{"start_ip_address": "string", "end_ip_address": "string", "start_ip": "string", "end_ip": "string"},
)

# METADATA
# scope: document
# title: Database servers have no public endpoint
# description: By default only firewall rules stand between the server and the internet.
# related_resources:
# - https://learn.microsoft.com/en-us/azure/security/fundamentals/network-best-practices
# custom:
#   remedy: Set `public_network_access_enabled = false` and use a private endpoint.
#   controls: [trivy:AZU-0022]
warn_azure_database_public contains tflint.issue("The server has a public endpoint", public.range) if {
	some server in tf.resources(
		[
			"azurerm_cosmosdb_account", "azurerm_mariadb_server", "azurerm_mssql_server", "azurerm_mysql_server",
			"azurerm_postgresql_flexible_server", "azurerm_postgresql_server", "azurerm_sql_server",
			"azurerm_synapse_workspace",
		],
		{"delegated_subnet_id": "string", "public_network_access_enabled": "bool"},
	)
	public := tf.setting(server, "public_network_access_enabled", true)
	public.value == true
	tf.unset(server, "delegated_subnet_id")
}

warn_azure_database_public contains tflint.issue("The server has a public endpoint", public.range) if {
	some server in tf.resources(
		["azurerm_mongo_cluster", "azurerm_mysql_flexible_server"],
		{"delegated_subnet_id": "string", "public_network_access": "string"},
	)
	public := tf.setting(server, "public_network_access", "Enabled")
	public.value == "Enabled"
	tf.unset(server, "delegated_subnet_id")
}

warn_azure_database_public contains tflint.issue("The server has a public endpoint", public.range) if {
	some public in tf.settings(
		["azurerm_mssql_managed_instance", "azurerm_sql_managed_instance"],
		"public_data_endpoint_enabled",
		false,
	)
	public.value == true
}

# METADATA
# scope: document
# title: SQL servers keep audit logs for 90 days
# description: Without them there is no record of who read or changed the data.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/mssql_server
# custom:
#   remedy: Add an azurerm_mssql_server_extended_auditing_policy, with `retention_in_days` of 0 or at least 90.
#   controls: [trivy:AZU-0025, trivy:AZU-0027]
warn_azure_sql_not_audited contains tflint.issue("The server is not audited", server.decl_range) if {
	some server in tf.resources(["azurerm_mssql_server", "azurerm_sql_server"], {"extended_auditing_policy": {}})
	tf.unset(server, "extended_auditing_policy")
	every policy in tf.referrers(
		server,
		["azurerm_mssql_server_extended_auditing_policy"],
		"server_id",
		{"enabled": "bool"},
	) {
		tf.setting(policy, "enabled", true).value == false
	}
}

warn_azure_sql_not_audited contains tflint.issue("The audit logs are kept for less than 90 days", days.range) if {
	# 0 keeps them for ever.
	some days in tf.settings(
		["azurerm_mssql_database_extended_auditing_policy", "azurerm_mssql_server_extended_auditing_policy"],
		"retention_in_days",
		0,
	)
	days.value > 0
	days.value < 90
}

# METADATA
# scope: document
# title: SQL threat alerts are on, and reach someone
# description: An alert that is disabled or sent to nobody stops no attack.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/mssql_server_security_alert_policy
# custom:
#   remedy: Remove `disabled_alerts`, and set `email_addresses`.
#   controls: [trivy:AZU-0018, trivy:AZU-0028]
warn_azure_sql_alerts_off contains tflint.issue(
	"Some threat alerts are disabled",
	policy.config.disabled_alerts.range,
) if {
	some policy in _baseline_sql_alert_policies
	tf.values(policy, ["disabled_alerts"]) != set()
}

warn_azure_sql_alerts_off contains tflint.issue("The threat alerts are off", state.range) if {
	some policy in _baseline_sql_alert_policies

	# A managed instance's policy is off unless it is `enabled`. The other types require a state.
	fallback := policy.type != "azurerm_mssql_managed_instance_security_alert_policy"
	some name, absent in {"enabled": fallback, "policy_state": "", "state": ""}
	state := tf.setting(policy, name, absent)
	state.value in {false, "Disabled"}
}

warn_azure_sql_alerts_off contains tflint.issue("The alerts are sent to nobody", policy.decl_range) if {
	some policy in _baseline_sql_alert_policies
	tf.setting(policy, "email_addresses", []).value == []
	tf.setting(policy, "email_account_admins", false).value == false
	tf.setting(policy, "email_account_admins_enabled", false).value == false
}

_baseline_sql_alert_policies := tf.resources(
	[
		"azurerm_mssql_managed_instance_security_alert_policy", "azurerm_mssql_server_security_alert_policy",
		"azurerm_synapse_sql_pool_security_alert_policy", "azurerm_synapse_workspace_security_alert_policy",
	],
	{
		"disabled_alerts": "list(string)", "email_account_admins": "bool", "email_account_admins_enabled": "bool",
		"email_addresses": "list(string)", "enabled": "bool", "policy_state": "string", "state": "string",
	},
)

# METADATA
# title: PostgreSQL servers log and throttle connections
# description: These parameters record who connects, and slow down the guessing of passwords.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/postgresql_flexible_server_configuration
# custom:
#   remedy: Remove the configuration, or set its value to "on".
#   controls: [trivy:AZU-0019, trivy:AZU-0021, trivy:AZU-0024]
warn_azure_postgres_logs_off contains tflint.issue(sprintf("`%s` is off", [name.value]), value.range) if {
	some parameter in tf.resources(
		["azurerm_postgresql_configuration", "azurerm_postgresql_flexible_server_configuration"],
		{"name": "string", "value": "string"},
	)
	name := tf.setting(parameter, "name", "")
	name.value in {"connection_throttle.enable", "connection_throttling", "log_checkpoints", "log_connections"}
	value := tf.setting(parameter, "value", "")
	lower(value.value) in {"off", "false"}
}

# METADATA
# title: Synapse workspaces have a managed virtual network
# description: Without one, nothing limits where their jobs send data. It cannot be added later.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/synapse_workspace
# custom:
#   remedy: Set `managed_virtual_network_enabled = true`.
#   controls: [trivy:AZU-0034]
warn_azure_synapse_no_network contains tflint.issue("The workspace has no managed virtual network", managed.range) if {
	some managed in tf.settings(["azurerm_synapse_workspace"], "managed_virtual_network_enabled", false)
	managed.value == false
}
