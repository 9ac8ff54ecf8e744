package baseline.azure.network_test

import data.baseline.cases

test_deny_azure_open_admin_port if {
	table := {
		`resource "azurerm_network_security_rule" "x" {; access = "Allow"; direction = "Inbound"; protocol = "Tcp"; %s; }`: {
			"violating": [
				`source_address_prefix = "*"; destination_port_range = 22`,
				`source_address_prefix = "Internet"; destination_port_range = "*"`,
				`source_address_prefixes = [var.x, "0.0.0.0/0"]; destination_port_ranges = ["80", "3380-3390"]`,
			],
			"compliant": [
				`source_address_prefix = "*"; destination_port_range = "443"`,
				`source_address_prefix = "VirtualNetwork"; destination_port_range = "22"`,
			],
			"unknown": [
				`source_address_prefix = var.x; destination_port_range = "22"`,
				`source_address_prefix = "*"; destination_port_range = var.x`,
			],
			"absent, safe": [`destination_port_range = "22"`, `source_address_prefix = "*"`],
		},
		`resource "azurerm_network_security_group" "x" {; security_rule {; source_address_prefix = "*"; destination_port_range = "22"; %s; }; }`: {
			"violating": [`access = "Allow"; direction = "Inbound"; protocol = "*"`],
			"compliant": [
				`access = "Deny"; direction = "Inbound"; protocol = "*"`,
				`access = "Allow"; direction = "Outbound"; protocol = "*"`,
				`access = "Allow"; direction = "Inbound"; protocol = "Udp"`,
			],
			"unknown": [`access = var.x; direction = "Inbound"; protocol = "*"`],
		},
		`resource "azurerm_network_security_group" "x" {; security_rule = [{access = "Allow", direction = "Inbound", protocol = "*", source_address_prefix = "*", %s}]; }`: {
			"violating": [`destination_port_range = 22`],
			"compliant": [`destination_port_range = 443`],
		},
	}
	cases.misjudged("deny_azure_open_admin_port", table) == set()
}

test_warn_azure_interface_public_ip if {
	table := {"azurerm_network_interface.ip_configuration": {
		"violating": [`public_ip_address_id = "/subscriptions/a"`],
		"unknown": [`public_ip_address_id = var.x`],
	}}
	cases.misjudged("warn_azure_interface_public_ip", table) == set()
}

test_warn_azure_flow_log_off if {
	table := {"azurerm_network_watcher_flow_log": {"violating": [`enabled = false`]}}
	cases.misjudged("warn_azure_flow_log_off", table) == set()
}
