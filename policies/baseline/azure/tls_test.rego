package baseline.azure.tls_test

import data.baseline.cases

test_warn_azure_unencrypted_traffic if {
	table := {
		"azurerm_linux_web_app": {
			"violating": [`https_only = false`],
			"compliant": [`https_only = true`],
			"unknown": [`https_only = var.x`],
			"absent, unsafe": ["", `https_only = null`],
		},
		"azurerm_app_service": {
			"violating": [`https_only = true; site_config { ftps_state = "AllAllowed" }`],
			"compliant": [`https_only = true; site_config { ftps_state = "FtpsOnly" }`],
			"absent, unsafe": [`https_only = true`],
		},
		"azurerm_app_service_slot": {"absent, unsafe": [`https_only = true`]},
		"azurerm_function_app_slot": {"absent, unsafe": [`https_only = true`]},
		"azurerm_windows_web_app": {"violating": [`https_only = true; site_config { ftps_state = "AllAllowed" }`]},
		"azurerm_storage_account": {
			"violating": [`enable_https_traffic_only = false`, `https_traffic_only_enabled = false`],
			"absent, safe": [""],
		},
		"azurerm_redis_cache": {
			"violating": [`enable_non_ssl_port = true`, `non_ssl_port_enabled = true`],
			"absent, safe": [""],
		},
		"azurerm_mysql_server": {
			"violating": [`ssl_enforcement = "Disabled"`, `ssl_enforcement_enabled = false`],
			"compliant": [`ssl_enforcement_enabled = true`],
		},
		"azurerm_function_app": {
			"compliant": [`https_only = true; site_config { ftps_state = "Disabled" }`],
			"absent, unsafe": [`https_only = true`],
		},
		"azurerm_function_app_flex_consumption": {"absent, unsafe": [""]},
		"azurerm_linux_web_app_slot": {"absent, unsafe": [""]},
		"azurerm_mysql_flexible_server_configuration": {"violating": [`name = "require_secure_transport"; value = "OFF"`]},
		"azurerm_postgresql_flexible_server_configuration": {"compliant": [`name = "require_secure_transport"; value = "on"`, `name = "log_duration"; value = "off"`]},
		"azurerm_redis_enterprise_database": {"violating": [`client_protocol = "Plaintext"`]},
	}
	cases.misjudged("warn_azure_unencrypted_traffic", table) == set()
}

test_warn_azure_weak_tls if {
	table := {
		"azurerm_storage_account": {
			"violating": [`min_tls_version = "TLS1_0"`],
			"compliant": [`min_tls_version = "TLS1_2"`],
			"unknown": [`min_tls_version = var.x`],
			"absent, safe": ["", `min_tls_version = null`],
		},
		"azurerm_mssql_server": {
			"violating": [`minimum_tls_version = 1.0`, `minimum_tls_version = "Disabled"`],
			"compliant": [`minimum_tls_version = 1.2`],
		},
		"azurerm_postgresql_server": {"violating": [`ssl_minimal_tls_version_enforced = "TLS1_1"`]},
		"azurerm_app_service.site_config": {"violating": [`min_tls_version = "1.1"`]},
		"azurerm_windows_web_app.site_config": {"violating": [`minimum_tls_version = "1.0"`]},
		"azurerm_mssql_managed_instance": {"violating": [`minimum_tls_version = "1.1"`]},
		"azurerm_cosmosdb_account": {"violating": [`minimal_tls_version = "Tls"`]},
		"azurerm_mysql_flexible_server_configuration": {
			"violating": [`name = "tls_version"; value = "TLSv1.1,TLSv1.2"`],
			"compliant": [`name = "tls_version"; value = "TLSv1.2,TLSv1.3"`],
		},
		`resource "azurerm_storage_account" "x" {}; terraform {; required_providers { azurerm = { version = "%s" } }; }`: {
			"violating": [`=2.46.0`],
			"compliant": [`>= 2.46`, `~> 3.0`],
		},
	}
	cases.misjudged("warn_azure_weak_tls", table) == set()
}
