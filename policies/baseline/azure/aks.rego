package tflint

import data.baseline.network
import data.tfpolicy as tf

# METADATA
# title: AKS clusters use role-based access control
# description: Without it, every user and pod of the cluster is an administrator.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/kubernetes_cluster
# custom:
#   remedy: Set `role_based_access_control_enabled = true`.
#   controls: [trivy:AZU-0042]
warn_azure_aks_no_rbac contains tflint.issue("The cluster has no role-based access control", rbac.range) if {
	some cluster in tf.resources(
		["azurerm_kubernetes_cluster"],
		{"role_based_access_control_enabled": "bool", "role_based_access_control": {"enabled": "bool"}},
	)

	# Version 2.99 of the provider brought the attribute, and turned access control on by default.
	some rbac in [
		tf.setting(cluster, "role_based_access_control_enabled", true),
		tf.setting(cluster, "role_based_access_control.enabled", tf.provider_below(cluster, "2.99") == false),
	]
	rbac.value == false
}

# METADATA
# title: The AKS API is not open to the internet
# description: By default the endpoint is public and admits every address.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/kubernetes_cluster
# custom:
#   remedy: Make the cluster private, or set `authorized_ip_ranges` in `api_server_access_profile`.
#   controls: [trivy:AZU-0041, trivy:AZU-0065]
warn_azure_aks_public_api contains tflint.issue("The cluster's API is open to the internet", cluster.decl_range) if {
	some cluster in tf.resources(
		["azurerm_kubernetes_cluster"],
		{
			"private_cluster_enabled": "bool", "api_server_authorized_ip_ranges": "list(string)",
			"api_server_access_profile": {"authorized_ip_ranges": "list(string)"},
		},
	)
	tf.setting(cluster, "private_cluster_enabled", false).value == false
	network.unrestricted(cluster, "api_server_authorized_ip_ranges")
	some profile in object.get(cluster.config, "api_server_access_profile", [cluster])
	network.unrestricted(profile, "authorized_ip_ranges")
}

# METADATA
# title: AKS clusters enforce network policies
# description: Without an engine for them, every pod can reach every other.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/kubernetes_cluster
# custom:
#   remedy: Set `network_policy` in `network_profile`.
#   controls: [trivy:AZU-0043]
warn_azure_aks_no_network_policy contains tflint.issue(
	"The cluster enforces no network policies",
	cluster.decl_range,
) if {
	some cluster in tf.resources(
		["azurerm_kubernetes_cluster"],
		{"network_profile": {"network_data_plane": "string", "network_policy": "string"}},
	)
	tf.unset(cluster, "network_profile.network_policy")
	tf.setting(cluster, "network_profile.network_data_plane", "azure").value != "cilium"
}

# METADATA
# title: AKS clusters send their logs to Azure Monitor
# description: Without them there is no record to investigate an incident with.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/kubernetes_cluster
# custom:
#   remedy: Add `oms_agent`, or a diagnostic setting for the cluster.
#   controls: [trivy:AZU-0040]
warn_azure_aks_no_logs contains tflint.issue("The cluster sends no logs to Azure Monitor", cluster.decl_range) if {
	some cluster in tf.resources(
		["azurerm_kubernetes_cluster"],
		{"oms_agent": {}, "addon_profile": {"oms_agent": {"enabled": "bool"}}},
	)
	tf.unset(cluster, "oms_agent")
	tf.setting(cluster, "addon_profile.oms_agent.enabled", false).value == false
	tf.referrers(cluster, ["azurerm_monitor_diagnostic_setting"], "target_resource_id", {}) == []
}
