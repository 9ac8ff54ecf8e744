package baseline.google.gke_test

import data.baseline.cases

test_deny_google_gke_legacy_abac if {
	table := {"google_container_cluster": {
		"violating": [`enable_legacy_abac = true`],
		"compliant": [`enable_legacy_abac = false`],
		"unknown": [`enable_legacy_abac = var.x`],
		"absent, safe": ["", `enable_legacy_abac = null`],
	}}
	cases.misjudged("deny_google_gke_legacy_abac", table) == set()
}

test_warn_google_gke_legacy_login if {
	table := {"google_container_cluster.master_auth": {"violating": [`username = "admin"`]}}
	cases.misjudged("warn_google_gke_legacy_login", table) == set()
}

test_warn_google_gke_public_api if {
	table := {
		"google_container_cluster.master_authorized_networks_config.cidr_blocks": {
			"violating": [`cidr_block = "0.0.0.0/0"`],
			"compliant": [`cidr_block = "192.0.2.0/24"`],
			"unknown": [`cidr_block = var.x`],
			"absent, safe": ["", `cidr_block = null`],
		},
		"google_container_cluster": {
			"compliant": [
				`private_cluster_config { enable_private_endpoint = true }`,
				`control_plane_endpoints_config {; ip_endpoints_config { enabled = false }; }`,
			],
			"absent, unsafe": [""],
		},
	}
	cases.misjudged("warn_google_gke_public_api", table) == set()
}

test_warn_google_gke_no_network_policy if {
	table := {"google_container_cluster": {"compliant": [`enable_autopilot = true`, `network_policy { enabled = true }`]}}
	cases.misjudged("warn_google_gke_no_network_policy", table) == set()
}

test_warn_google_gke_routes_based if {
	table := {
		"google_container_cluster": {
			"compliant": [`cluster_ipv4_cidr = "10.0.0.0/14"; networking_mode = "VPC_NATIVE"`],
			"unknown": [`cluster_ipv4_cidr = var.x`],
			"absent, safe": [""],
			"absent, unsafe": [`cluster_ipv4_cidr = "10.0.0.0/14"`],
		},
		`resource "google_container_cluster" "x" {}; terraform {; required_providers { google = { version = "%s" } }; }`: {"violating": [`~> 4.0`]},
	}
	cases.misjudged("warn_google_gke_routes_based", table) == set()
}

test_warn_google_gke_unobserved if {
	table := {
		"google_container_cluster": {
			"violating": [`logging_service = "none"`],
			"compliant": [`logging_service = "logging.googleapis.com/kubernetes"`],
			"unknown": [`logging_service = var.x`],
			"absent, safe": ["", `logging_service = null`],
		},
		"google_container_cluster.logging_config": {"violating": [`enable_components = []`]},
	}
	cases.misjudged("warn_google_gke_unobserved", table) == set()
}

test_warn_google_gke_unshielded if {
	table := {"google_container_node_pool.node_config": {
		"violating": [`image_type = "Ubuntu"`],
		"compliant": [`image_type = "COS_CONTAINERD"`, `image_type = "WINDOWS_LTSC_CONTAINERD"`],
	}}
	cases.misjudged("warn_google_gke_unshielded", table) == set()
}

test_warn_google_gke_metadata_exposed if {
	table := {
		"google_container_node_pool.node_config": {"violating": [
			`workload_metadata_config { mode = "GCE_METADATA" }`,
			`metadata = {disable-legacy-endpoints = false}`,
		]},
		`resource "google_container_node_pool" "x" { cluster = google_container_cluster.c.id }; resource "google_container_cluster" "c" {; remove_default_node_pool = true; %s; }`: {
			"violating": [""],
			"compliant": [`workload_identity_config {}`],
		},
	}
	cases.misjudged("warn_google_gke_metadata_exposed", table) == set()
}

test_warn_google_gke_default_account if {
	table := {"google_container_cluster": {
		"compliant": [`remove_default_node_pool = true`],
		"violating": [""],
	}}
	cases.misjudged("warn_google_gke_default_account", table) == set()
}

test_autopilot_takes_its_account_from_the_provisioning_defaults if {
	table := {
		`resource "google_container_cluster" "x" {; enable_autopilot = true; %s; }`: {"absent, unsafe": [
			"", `cluster_autoscaling {}`,
			`node_config { service_account = "nodes@shop.iam.gserviceaccount.com" }`,
		]},
		`resource "google_container_cluster" "x" {; enable_autopilot = true; cluster_autoscaling {; auto_provisioning_defaults {; %s; }; }; }`: {
			"violating": [`service_account = "default"`],
			"compliant": [`service_account = "nodes@shop.iam.gserviceaccount.com"`],
			"unknown": [`service_account = var.x`],
			"absent, unsafe": [""],
		},
	}
	cases.misjudged("warn_google_gke_default_account", table) == set()
}

test_warn_google_gke_unmanaged_nodes if {
	table := {
		`resource "google_container_node_pool" "x" {; management { auto_repair = true }; }; terraform {; required_providers { google = { version = "%s" } }; }`: {
			"absent, safe": [`~> 5.0`],
			"absent, unsafe": [`~> 4.0`],
		},
		`resource "google_container_node_pool" "x" {}; terraform {; required_providers { google = { version = "%s" } }; }`: {"absent, safe": [`~> 4.0`, `~> 5.0`]},
	}
	cases.misjudged("warn_google_gke_unmanaged_nodes", table) == set()
}
