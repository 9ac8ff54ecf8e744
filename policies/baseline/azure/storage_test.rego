package baseline.azure.storage_test

import data.baseline.cases

test_warn_azure_storage_public if {
	table := {"azurerm_storage_container": {
		"violating": [`container_access_type = "blob"`],
		"compliant": [`container_access_type = "private"`],
		"unknown": [`container_access_type = var.x`],
		"absent, safe": ["", `container_access_type = null`],
	}}
	cases.misjudged("warn_azure_storage_public", table) == set()
}

test_warn_azure_storage_open_network if {
	table := {
		"azurerm_storage_account": {
			"violating": [`network_rules { default_action = "Allow" }`],
			"compliant": [`network_rules { default_action = "Deny" }`, `public_network_access_enabled = false`],
			"unknown": [`network_rules { default_action = var.x }`, `public_network_access_enabled = var.x`],
			"absent, unsafe": [""],
		},
		`resource "azurerm_storage_account" "a" {}; resource "azurerm_storage_account_network_rules" "x" {; %s; }`: {
			"violating": [`storage_account_id = azurerm_storage_account.a.id; default_action = "Allow"`],
			"compliant": [
				`storage_account_id = azurerm_storage_account.a.id; default_action = "Deny"`,
				`storage_account_name = azurerm_storage_account.a.name; default_action = "Deny"`,
			],
		},
	}
	cases.misjudged("warn_azure_storage_open_network", table) == set()
}

test_warn_azure_storage_no_logs if {
	table := {"azurerm_storage_account.queue_properties": {"compliant": [`logging { read = true }`]}}
	cases.misjudged("warn_azure_storage_no_logs", table) == set()
}

test_warn_azure_blobs_not_recoverable if {
	table := {"azurerm_storage_account": {
		"compliant": [`blob_properties { versioning_enabled = true }`, `account_kind = "FileStorage"`],
		"unknown": [`blob_properties { versioning_enabled = var.x }`],
		"absent, unsafe": ["", `blob_properties {}`],
	}}
	cases.misjudged("warn_azure_blobs_not_recoverable", table) == set()
}
