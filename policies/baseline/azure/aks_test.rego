package baseline.azure.aks_test

import data.baseline.cases

test_warn_azure_aks_no_rbac if {
	table := {
		"azurerm_kubernetes_cluster": {
			"violating": [`role_based_access_control_enabled = false`],
			"compliant": [`role_based_access_control_enabled = true`],
			"unknown": [`role_based_access_control_enabled = var.x`],
			"absent, safe": ["", `role_based_access_control_enabled = null`],
		},
		"azurerm_kubernetes_cluster.role_based_access_control": {"violating": [`enabled = false`]},
		`resource "azurerm_kubernetes_cluster" "x" {}; terraform {; required_providers { azurerm = { version = "%s" } }; }`: {
			"absent, safe": [`~> 2.46`, `~> 3.0`],
			"absent, unsafe": [`2.46.0`, `~> 2.98.0`],
		},
	}
	cases.misjudged("warn_azure_aks_no_rbac", table) == set()
}

test_warn_azure_aks_public_api if {
	table := {"azurerm_kubernetes_cluster": {
		"violating": [
			`api_server_access_profile { authorized_ip_ranges = ["0.0.0.0/0"] }`,
			`api_server_authorized_ip_ranges = []`,
		],
		"compliant": [
			`private_cluster_enabled = true`,
			`api_server_authorized_ip_ranges = ["192.0.2.0/24"]`,
			`api_server_access_profile { authorized_ip_ranges = ["192.0.2.0/24"] }`,
		],
		"unknown": [
			`private_cluster_enabled = var.x`,
			`api_server_access_profile { authorized_ip_ranges = var.x }`,
		],
		"absent, unsafe": [""],
	}}
	cases.misjudged("warn_azure_aks_public_api", table) == set()
}

test_warn_azure_aks_no_network_policy if {
	table := {"azurerm_kubernetes_cluster.network_profile": {"compliant": [`network_data_plane = "cilium"`]}}
	cases.misjudged("warn_azure_aks_no_network_policy", table) == set()
}

test_warn_azure_aks_no_logs if {
	table := {
		"azurerm_kubernetes_cluster.addon_profile.oms_agent": {"compliant": [`enabled = true`]},
		`resource "azurerm_kubernetes_cluster" "k" {}; resource "azurerm_monitor_diagnostic_setting" "x" { %s }`: {"compliant": [`target_resource_id = azurerm_kubernetes_cluster.k.id`]},
	}
	cases.misjudged("warn_azure_aks_no_logs", table) == set()
}
