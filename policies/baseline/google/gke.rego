package tflint

import data.baseline.google
import data.tfpolicy as tf

# METADATA
# title: GKE clusters do not use legacy authorization
# description: ABAC grants broad rights that RBAC cannot take away.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/container_cluster
# custom:
#   remedy: Remove `enable_legacy_abac`.
#   controls: [trivy:GCP-0062]
deny_google_gke_legacy_abac contains tflint.issue("The cluster uses legacy ABAC", abac.range) if {
	some abac in tf.settings(["google_container_cluster"], "enable_legacy_abac", false)
	abac.value == true
}

# METADATA
# scope: document
# title: GKE clusters issue no passwords or client certificates
# description: Neither can be revoked without rotating the cluster's credentials.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/container_cluster
# custom:
#   remedy: Remove `username` and `password`, and set `issue_client_certificate = false`.
#   controls: [trivy:GCP-0064]
warn_google_gke_legacy_login contains tflint.issue("The cluster issues a client certificate", issued.range) if {
	some issued in tf.settings(
		["google_container_cluster"],
		"master_auth.client_certificate_config.issue_client_certificate",
		false,
	)
	issued.value == true
}

warn_google_gke_legacy_login contains tflint.issue("The cluster accepts a password", user.range) if {
	some user in tf.settings(["google_container_cluster"], "master_auth.username", "")
	user.value != ""
}

# METADATA
# title: The GKE API is not open to the internet
# description: By default the endpoint is public and admits every address.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/container_cluster
# custom:
#   remedy: List known ranges in `master_authorized_networks_config`, or use a private endpoint.
#   controls: [trivy:GCP-0053, trivy:GCP-0061]
warn_google_gke_public_api contains tflint.issue("The cluster's API is open to the internet", cluster.decl_range) if {
	some cluster in tf.resources(
		["google_container_cluster"],
		{
			"control_plane_endpoints_config": {"ip_endpoints_config": {"enabled": "bool"}},
			"master_authorized_networks_config": {"cidr_blocks": {"cidr_block": "string"}},
			"private_cluster_config": {"enable_private_endpoint": "bool"},
		},
	)
	tf.setting(cluster, "private_cluster_config.enable_private_endpoint", false).value == false
	tf.setting(cluster, "control_plane_endpoints_config.ip_endpoints_config.enabled", true).value == true
	_baseline_gke_admits_everyone(cluster)
}

_baseline_gke_admits_everyone(cluster) if tf.unset(cluster, "master_authorized_networks_config")

_baseline_gke_admits_everyone(cluster) if {
	some networks in cluster.config.master_authorized_networks_config
	some block in networks.config.cidr_blocks
	tf.public(tf.values(block, ["cidr_block"]))
}

# METADATA
# title: GKE nodes have no public address
# description: Only the firewall then stands between the nodes and the internet.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/container_cluster
# custom:
#   remedy: Set `enable_private_nodes = true` in `private_cluster_config`.
#   controls: [trivy:GCP-0059]
warn_google_gke_public_nodes contains tflint.issue("The cluster's nodes have public addresses", private.range) if {
	some cluster in tf.resources(
		["google_container_cluster"],
		{"private_cluster_config": {"enable_private_nodes": "bool"}},
	)
	private := tf.setting(cluster, "private_cluster_config.enable_private_nodes", false)
	private.value == false
	every pool in tf.referrers(
		cluster,
		["google_container_node_pool"],
		"cluster",
		{"network_config": {"enable_private_nodes": "bool"}},
	) {
		tf.setting(pool, "network_config.enable_private_nodes", false).value == false
	}
}

# METADATA
# title: GKE clusters enforce network policies
# description: Without an engine for them, every pod can reach every other.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/container_cluster
# custom:
#   remedy: Set `datapath_provider = "ADVANCED_DATAPATH"`, or enable `network_policy`.
#   controls: [trivy:GCP-0056]
warn_google_gke_no_network_policy contains tflint.issue("The cluster enforces no network policies", enabled.range) if {
	some cluster in tf.resources(
		["google_container_cluster"],
		{"datapath_provider": "string", "enable_autopilot": "bool", "network_policy": {"enabled": "bool"}},
	)
	enabled := tf.setting(cluster, "network_policy.enabled", false)
	enabled.value == false
	tf.setting(cluster, "datapath_provider", "").value != "ADVANCED_DATAPATH"
	tf.setting(cluster, "enable_autopilot", false).value == false
}

# METADATA
# title: GKE clusters are VPC-native
# description: In a routes-based cluster, firewall rules cannot tell pods from nodes.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/container_cluster
# custom:
#   remedy: Set `networking_mode = "VPC_NATIVE"`.
#   controls: [trivy:GCP-0049]
warn_google_gke_routes_based contains tflint.issue("The cluster is routes-based", mode.range) if {
	some cluster in tf.resources(
		["google_container_cluster"],
		{
			"cluster_ipv4_cidr": "string", "enable_autopilot": "bool", "ip_allocation_policy": {},
			"networking_mode": "string",
		},
	)
	tf.unset(cluster, "ip_allocation_policy")
	mode := tf.setting(cluster, "networking_mode", _baseline_gke_default_mode(cluster))
	mode.value == "ROUTES"
	tf.setting(cluster, "enable_autopilot", false).value == false
}

# Since version 5 of the provider a cluster is VPC-native by default, unless it sets `cluster_ipv4_cidr`.
_baseline_gke_default_mode(cluster) := "ROUTES" if {
	tf.provider_below(cluster, "5")
} else := "ROUTES" if {
	tf.unset(cluster, "networking_mode")
	tf.setting(cluster, "cluster_ipv4_cidr", "").value != ""
} else := "VPC_NATIVE"

# METADATA
# scope: document
# title: GKE clusters keep logs and metrics
# description: Without them there is no record to investigate an incident with.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/container_cluster
# custom:
#   remedy: Remove the setting.
#   controls: [trivy:GCP-0052, trivy:GCP-0060]
warn_google_gke_unobserved contains tflint.issue(sprintf("`%s` is off", [name]), service.range) if {
	some name in ["logging_service", "monitoring_service"]
	some service in tf.settings(["google_container_cluster"], name, "")
	service.value == "none"
}

warn_google_gke_unobserved contains tflint.issue(sprintf("`%s` is off", [name]), components.range) if {
	some name in ["logging_config", "monitoring_config"]
	some config in tf.blocks(["google_container_cluster"], name, {"enable_components": "list(string)"})
	components := config.config.enable_components
	components.value == []
}

# METADATA
# scope: document
# title: GKE nodes are shielded and run Container-Optimized OS
# description: Otherwise a pod that escapes can pose as a node, and finds more on the node to use.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/container_cluster
# custom:
#   remedy: Leave `enable_shielded_nodes` on, and set `image_type = "COS_CONTAINERD"`.
#   controls: [trivy:GCP-0054, trivy:GCP-0055]
warn_google_gke_unshielded contains tflint.issue("The cluster's nodes are not shielded", shielded.range) if {
	some cluster in tf.resources(
		["google_container_cluster"],
		{"enable_autopilot": "bool", "enable_shielded_nodes": "bool"},
	)
	shielded := tf.setting(cluster, "enable_shielded_nodes", tf.provider_below(cluster, "4") == false)
	shielded.value == false
	tf.setting(cluster, "enable_autopilot", false).value == false
}

warn_google_gke_unshielded contains tflint.issue("The nodes do not run Container-Optimized OS", image.range) if {
	some image in tf.settings(["google_container_cluster", "google_container_node_pool"], "node_config.image_type", "")
	image.value != ""
	startswith(upper(image.value), "UBUNTU")
}

# METADATA
# scope: document
# title: Pods cannot read their node's metadata
# description: The node's metadata holds the token of its service account and the kubelet's credentials.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/container_cluster
# custom:
#   remedy: Add `workload_identity_config` to the cluster, and leave the nodes' metadata settings at their defaults.
#   controls: [trivy:GCP-0048, trivy:GCP-0057]
warn_google_gke_metadata_exposed contains tflint.issue("Pods can read the node's metadata", mode.range) if {
	some name in ["mode", "node_metadata"]
	path := concat(".", ["node_config.workload_metadata_config", name])
	some mode in tf.settings(["google_container_cluster", "google_container_node_pool"], path, "")
	mode.value in {"EXPOSE", "GCE_METADATA"}
}

warn_google_gke_metadata_exposed contains tflint.issue("Pods can read the node's metadata", pool.decl_range) if {
	some pool in tf.resources(
		["google_container_node_pool"],
		{"cluster": "string", "node_config": {"workload_metadata_config": {}}},
	)
	tf.unset(pool, "node_config.workload_metadata_config")
	[cluster] := tf.targets(pool, "cluster", ["google_container_cluster"], {"workload_identity_config": {}})
	tf.unset(cluster, "workload_identity_config")
}

warn_google_gke_metadata_exposed contains tflint.issue("Pods can read the node's metadata", cluster.decl_range) if {
	some cluster in tf.resources(
		["google_container_cluster"],
		{
			"enable_autopilot": "bool", "remove_default_node_pool": "bool", "workload_identity_config": {},
			"node_config": {"workload_metadata_config": {}},
		},
	)
	tf.unset(cluster, "workload_identity_config")
	tf.unset(cluster, "node_config.workload_metadata_config")
	tf.setting(cluster, "remove_default_node_pool", false).value == false
	tf.setting(cluster, "enable_autopilot", false).value == false
}

warn_google_gke_metadata_exposed contains tflint.issue("The legacy metadata endpoints are on", metadata.range) if {
	some nodes in tf.blocks(
		["google_container_cluster", "google_container_node_pool"],
		"node_config",
		{"metadata": "map(string)"},
	)
	metadata := nodes.config.metadata
	some part in ["value", "partial"]
	metadata[part]["disable-legacy-endpoints"] == "false"
}

# METADATA
# scope: document
# title: GKE nodes do not use the default service account
# description: That account is shared by every instance, and is often an Editor of the project.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/container_node_pool
# custom:
#   remedy: >-
#     Set `service_account` in `node_config` to an account that has only the node roles. For Autopilot, set it in
#     `cluster_autoscaling.auto_provisioning_defaults`.
#   controls: [trivy:GCP-0050]
warn_google_gke_default_account contains tflint.issue(
	"The nodes use the default service account",
	owner.decl_range,
) if {
	some owner in tf.resources(
		["google_container_cluster", "google_container_node_pool"],
		{
			"enable_autopilot": "bool", "remove_default_node_pool": "bool",
			"node_config": {"service_account": "string"}, "node_pool": {"node_config": {"service_account": "string"}},
		},
	)
	some pool in object.get(owner.config, "node_pool", [owner])
	some nodes in object.get(pool.config, "node_config", [pool])
	not google.own_account(nodes, "service_account")
	tf.setting(owner, "remove_default_node_pool", false).value == false
	tf.setting(owner, "enable_autopilot", false).value == false
}

warn_google_gke_default_account contains tflint.issue(
	"The nodes use the default service account",
	cluster.decl_range,
) if {
	some cluster in tf.resources(
		["google_container_cluster"],
		{"enable_autopilot": "bool", "cluster_autoscaling": {"auto_provisioning_defaults": {"service_account": "string"}}},
	)
	cluster.config.enable_autopilot.value == true
	some scaling in object.get(cluster.config, "cluster_autoscaling", [cluster])
	some nodes in object.get(scaling.config, "auto_provisioning_defaults", [scaling])
	not google.own_account(nodes, "service_account")
}

# METADATA
# title: GKE upgrades and repairs its nodes
# description: Nodes that are not upgraded get no security patches.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/google/latest/docs/resources/container_node_pool
# custom:
#   remedy: Set `auto_upgrade` and `auto_repair` to true in `management`.
#   controls: [trivy:GCP-0058, trivy:GCP-0063]
warn_google_gke_unmanaged_nodes contains tflint.issue(sprintf("`%s` is off", [name]), enabled.range) if {
	some pool in tf.resources(
		["google_container_node_pool"],
		{"management": {"auto_repair": "bool", "auto_upgrade": "bool"}},
	)

	# GKE turns both on where the block is absent. Within it, they were off until version 5 of the provider.
	some management in pool.config.management
	fallback := tf.provider_below(pool, "5") == false
	some name in ["auto_repair", "auto_upgrade"]
	enabled := tf.setting(management, name, fallback)
	enabled.value == false
}
