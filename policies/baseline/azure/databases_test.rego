package baseline.azure.databases_test

import data.baseline.cases

test_deny_azure_database_open_to_internet if {
	table := {
		"azurerm_cosmosdb_account": {
			"violating": [`ip_range_filter = ["0.0.0.0/0"]`, `ip_range_filter = "192.0.2.1,0.0.0.0/0"`],
			"compliant": [`ip_range_filter = ["0.0.0.0"]`],
		},
		`resource "azurerm_mssql_firewall_rule" "x" {; start_ip_address = "0.0.0.0"; %s; }`: {
			"violating": [`end_ip_address = "255.255.255.255"`],
			"compliant": [`end_ip_address = "0.0.0.0"`],
			"unknown": [`end_ip_address = var.x`],
			"absent, safe": ["", `end_ip_address = null`],
		},
		"azurerm_redis_firewall_rule": {"violating": [`start_ip = "0.0.0.0"; end_ip = "255.255.255.255"`]},
		"azurerm_mysql_flexible_server_firewall_rule": {
			"violating": [
				`start_ip_address = "0.0.0.1"; end_ip_address = "255.255.255.254"`,
				`start_ip_address = "1.0.0.0"; end_ip_address = "223.255.255.255"`,
			],
			"compliant": [
				`start_ip_address = "223.1.1.0"; end_ip_address = "223.1.1.255"`,
				`start_ip_address = "1.0.0.0"; end_ip_address = "1.0.0.255"`,
			],
		},
	}
	cases.misjudged("deny_azure_database_open_to_internet", table) == set()
}

test_warn_azure_database_open_to_azure if {
	table := {
		"azurerm_cosmosdb_account": {"violating": [`ip_range_filter = ["0.0.0.0"]`]},
		"azurerm_postgresql_flexible_server_firewall_rule": {
			"violating": [`end_ip_address = "0.0.0.0"`],
			"compliant": [`end_ip_address = "192.0.2.9"`],
			"unknown": [`end_ip_address = var.x`],
			"absent, safe": ["", `end_ip_address = null`],
		},
	}
	cases.misjudged("warn_azure_database_open_to_azure", table) == set()
}

test_warn_azure_database_public if {
	table := {
		"azurerm_mssql_server": {
			"violating": [`public_network_access_enabled = true`],
			"compliant": [`public_network_access_enabled = false`],
			"unknown": [`public_network_access_enabled = var.x`],
			"absent, unsafe": ["", `public_network_access_enabled = null`],
		},
		"azurerm_postgresql_flexible_server": {
			"compliant": [`public_network_access_enabled = false`, `delegated_subnet_id = var.x`],
			"absent, unsafe": [""],
		},
		"azurerm_mysql_flexible_server": {
			"violating": [""],
			"compliant": [`public_network_access = "Disabled"`, `delegated_subnet_id = var.x`],
		},
		"azurerm_mssql_managed_instance": {"violating": [`public_data_endpoint_enabled = true`]},
	}
	cases.misjudged("warn_azure_database_public", table) == set()
}

test_warn_azure_sql_not_audited if {
	table := {
		"azurerm_mssql_server_extended_auditing_policy": {"violating": [`retention_in_days = 6`]},
		`resource "azurerm_mssql_server" "s" {}; resource "azurerm_mssql_server_extended_auditing_policy" "x" {; server_id = azurerm_mssql_server.s.id; %s; }`: {"violating": [`enabled = false`]},
	}
	cases.misjudged("warn_azure_sql_not_audited", table) == set()
}

test_warn_azure_sql_alerts_off if {
	table := {"azurerm_mssql_server_security_alert_policy": {
		"violating": ["", `email_account_admins = true; state = "Disabled"`],
		"compliant": [`email_account_admins = true`, `email_account_admins = true; state = "Enabled"`],
	}}
	cases.misjudged("warn_azure_sql_alerts_off", table) == set()
}

test_a_range_that_spans_the_public_addresses if {
	table := {`resource "azurerm_mssql_firewall_rule" "x" {; end_ip_address = "255.255.255.255"; start_ip_address = "%s"; }`: {
		"violating": ["1.1.1.1"],
		"compliant": ["255.255.255.255"],
	}}
	cases.misjudged("deny_azure_database_open_to_internet", table) == set()
}

test_a_managed_instance_has_no_alerts_by_default if {
	table := {`resource "azurerm_mssql_managed_instance_security_alert_policy" "x" {; email_account_admins_enabled = true; %s; }`: {
		"violating": [`enabled = false`],
		"compliant": [`enabled = true`],
		"unknown": [`enabled = var.x`],
		"absent, unsafe": ["", `enabled = null`],
	}}
	cases.misjudged("warn_azure_sql_alerts_off", table) == set()
}
