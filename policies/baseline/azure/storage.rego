package tflint

import data.tfpolicy as tf

# METADATA
# title: Storage containers are private
# description: Anyone can read the blobs of a public container.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/storage_container
# custom:
#   remedy: Set `container_access_type = "private"`.
#   controls: [trivy:AZU-0007]
warn_azure_storage_public contains tflint.issue("Anyone can read the container's blobs", access.range) if {
	some access in tf.settings(["azurerm_storage_container"], "container_access_type", "private")
	access.value in {"blob", "container"}
}

# METADATA
# scope: document
# title: Storage accounts restrict their networks
# description: By default a leaked key or token works from anywhere.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/storage_account
# custom:
#   remedy: Add network rules with `default_action = "Deny"`, or turn public network access off.
#   controls: [trivy:AZU-0012]
warn_azure_storage_open_network contains tflint.issue("The storage account admits every network", action.range) if {
	some account in tf.resources(
		["azurerm_storage_account"],
		{"name": "string", "public_network_access_enabled": "bool", "network_rules": {"default_action": "string"}},
	)
	action := tf.setting(account, "network_rules.default_action", "Allow")
	action.value == "Allow"
	tf.setting(account, "public_network_access_enabled", true).value == true
	every name in ["storage_account_id", "storage_account_name"] {
		tf.referrers(account, ["azurerm_storage_account_network_rules"], name, {}) == []
	}
}

warn_azure_storage_open_network contains tflint.issue("The storage account admits every network", action.range) if {
	some action in tf.settings(["azurerm_storage_account_network_rules"], "default_action", "")
	action.value == "Allow"
}

# METADATA
# title: Storage accounts log requests
# description: Without logs there is no record of who read or changed the data.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/storage_account
# custom:
#   remedy: Add an azurerm_monitor_diagnostic_setting for each service in use, or `logging` for queues.
#   controls: [trivy:AZU-0009, trivy:AZU-0057]
warn_azure_storage_no_logs contains tflint.issue("The storage account logs no requests", account.decl_range) if {
	some account in tf.resources(["azurerm_storage_account"], {"queue_properties": {"logging": {}}})
	tf.unset(account, "queue_properties.logging")
	tf.referrers(account, ["azurerm_monitor_diagnostic_setting"], "target_resource_id", {}) == []
	every queues in tf.referrers(
		account,
		["azurerm_storage_account_queue_properties"],
		"storage_account_id",
		{"logging": {}},
	) {
		tf.unset(queues, "logging")
	}
}

# METADATA
# title: Deleted blobs can be restored
# description: Without soft delete or versions, a deleted blob is gone.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/storage_account
# custom:
#   remedy: Add `delete_retention_policy` to `blob_properties`.
#   controls: [trivy:AZU-0056]
warn_azure_blobs_not_recoverable contains tflint.issue("Deleted blobs cannot be restored", blobs.decl_range) if {
	some account in tf.resources(
		["azurerm_storage_account"],
		{"account_kind": "string", "blob_properties": {"delete_retention_policy": {}, "versioning_enabled": "bool"}},
	)
	some blobs in object.get(account.config, "blob_properties", [account])
	tf.unset(blobs, "delete_retention_policy")
	tf.setting(blobs, "versioning_enabled", false).value == false
	tf.setting(account, "account_kind", "StorageV2").value != "FileStorage"
}
