package tflint

import data.tfpolicy as tf

# METADATA
# scope: document
# title: Services refuse unencrypted connections
# description: Data and credentials can be read and changed on the way.
# related_resources:
# - https://learn.microsoft.com/en-us/azure/security/fundamentals/encryption-overview
# custom:
#   remedy: Change the setting so that the service requires TLS.
#   controls: [trivy:AZU-0004, trivy:AZU-0008, trivy:AZU-0020, trivy:AZU-0059, trivy:AZU-0071, trivy:AZU-0072]
warn_azure_unencrypted_traffic contains tflint.issue(
	sprintf("`%s` allows clear text", [regex.replace(path, `.*\.`, "")]),
	setting.range,
) if {
	single_servers := ["azurerm_mariadb_server", "azurerm_mysql_server", "azurerm_postgresql_server"]

	# For these the provider sends no `ftps_state`, so Azure's default applies.
	older_apps := {
		"azurerm_app_service", "azurerm_app_service_slot", "azurerm_function_app", "azurerm_function_app_slot",
		"azurerm_logic_app_standard",
	}
	newer_apps := [type | some type in _baseline_apps; not type in older_apps]

	# Each row: the types, an attribute, its default and its unsafe value.
	some [types, path, fallback, unsafe] in [
		[_baseline_apps, "https_only", false, false],
		[newer_apps, "site_config.ftps_state", "Disabled", "AllAllowed"],
		[older_apps, "site_config.ftps_state", "AllAllowed", "AllAllowed"],
		[single_servers, "ssl_enforcement", "", "Disabled"],
		[single_servers, "ssl_enforcement_enabled", true, false],
		[["azurerm_managed_redis"], "default_database.client_protocol", "", "Plaintext"],
		[["azurerm_redis_cache"], "enable_non_ssl_port", false, true],
		[["azurerm_redis_cache"], "non_ssl_port_enabled", false, true],
		[["azurerm_redis_enterprise_database"], "client_protocol", "", "Plaintext"],
		[["azurerm_storage_account"], "enable_https_traffic_only", true, false],
		[["azurerm_storage_account"], "https_traffic_only_enabled", true, false],
	]
	some setting in tf.settings(types, path, fallback)
	setting.value == unsafe
}

warn_azure_unencrypted_traffic contains tflint.issue("`require_secure_transport` allows clear text", value.range) if {
	some value in _baseline_server_parameters({"require_secure_transport"})
	lower(value.value) == "off"
}

# METADATA
# scope: document
# title: Services require TLS 1.2
# description: TLS 1.0 and 1.1 have known weaknesses.
# related_resources:
# - https://learn.microsoft.com/en-us/azure/security/fundamentals/encryption-overview
# custom:
#   remedy: Set the minimum TLS version to 1.2.
#   controls: [trivy:AZU-0006, trivy:AZU-0011, trivy:AZU-0026, trivy:AZU-0059]
warn_azure_weak_tls contains tflint.issue("The service accepts TLS below 1.2", version.range) if {
	some [types, path] in [
		[["azurerm_cosmosdb_account"], "minimal_tls_version"],
		[["azurerm_mariadb_server"], "ssl_minimal_tls_version_enforced"],
		[
			[
				"azurerm_eventhub_namespace", "azurerm_mssql_managed_instance", "azurerm_redis_enterprise_cluster",
				"azurerm_servicebus_namespace", "azurerm_sql_managed_instance",
			],
			"minimum_tls_version",
		],
		[_baseline_apps, "site_config.min_tls_version"],
		[_baseline_apps, "site_config.minimum_tls_version"],
		[_baseline_apps, "site_config.scm_minimum_tls_version"],
	]
	some version in tf.settings(types, path, "")
	version.value in _baseline_weak_tls
}

warn_azure_weak_tls contains tflint.issue("The service accepts TLS below 1.2", version.range) if {
	# These defaults became TLS 1.2 in version 3 of the provider.
	some name, types in {
		"min_tls_version": ["azurerm_storage_account"],
		"minimum_tls_version": ["azurerm_mssql_server", "azurerm_redis_cache"],
		"ssl_minimal_tls_version_enforced": ["azurerm_mysql_server", "azurerm_postgresql_server"],
	}
	some service in tf.resources(types, {name: "string"})
	version := tf.setting(service, name, {true: "1.0", false: "1.2"}[tf.provider_below(service, "3")])
	version.value in _baseline_weak_tls
}

warn_azure_weak_tls contains tflint.issue("The service accepts TLS below 1.2", versions.range) if {
	some versions in _baseline_server_parameters({"ssl_min_protocol_version", "tls_version"})
	regex.match(`(?i)TLSv1(\.1)?(,|$)`, versions.value)
}

# An unquoted 1.0 arrives as "1".
_baseline_weak_tls := {"1", "1.0", "1.1", "TLS1_0", "TLS1_1", "Tls", "Tls11", "Disabled", "TLSEnforcementDisabled"}

_baseline_apps := [
	"azurerm_app_service", "azurerm_app_service_slot", "azurerm_function_app", "azurerm_function_app_flex_consumption",
	"azurerm_function_app_slot", "azurerm_linux_function_app", "azurerm_linux_function_app_slot",
	"azurerm_linux_web_app", "azurerm_linux_web_app_slot", "azurerm_logic_app_standard", "azurerm_windows_function_app",
	"azurerm_windows_function_app_slot", "azurerm_windows_web_app", "azurerm_windows_web_app_slot",
]

# A flexible server takes its TLS settings from resources of their own.
_baseline_server_parameters(names) := [tf.setting(parameter, "value", "") |
	types := ["azurerm_mysql_flexible_server_configuration", "azurerm_postgresql_flexible_server_configuration"]
	some parameter in tf.resources(types, {"name": "string", "value": "string"})
	parameter.config.name.value in names
]
