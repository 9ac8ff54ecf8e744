package tflint

import data.baseline.network
import data.baseline.optional
import data.tfpolicy as tf

# METADATA
# title: Network security groups keep administrative ports off the internet
# description: Open SSH, RDP and database ports are found and attacked within minutes.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/network_security_rule
# custom:
#   remedy: Admit only known ranges, or connect through Azure Bastion.
#   controls: [trivy:AZU-0047, trivy:AZU-0048, trivy:AZU-0050, trivy:AZU-0074]
deny_azure_open_admin_port contains tflint.issue(message, rule.decl_range) if {
	some rule in _baseline_inbound_rules
	network.may_be_public(rule, _baseline_inbound_sources)
	ports := tf.values(rule, ["destination_port_range", "destination_port_ranges"])
	message := network.admin_exposure(tf.setting(rule, "protocol", "").value, ports)
	tf.public(tf.values(rule, _baseline_inbound_sources))
}

# METADATA
# title: Network security groups open only web ports to the internet
# description: Every port that the internet can reach is scanned, and what listens there is attacked.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/network_security_rule
# custom:
#   remedy: Admit only known ranges, or put a gateway in front.
#   controls: [trivy:AZU-0047, trivy:AZU-0074]
warn_azure_open_port contains tflint.issue(message, rule.decl_range) if {
	some rule in _baseline_inbound_rules
	network.may_be_public(rule, _baseline_inbound_sources)

	# Application Gateway requires these ranges to be open for its own management.
	ports := tf.values(rule, ["destination_port_range", "destination_port_ranges"]) - {"65200-65535", "65503-65534"}
	message := network.other_exposure(tf.setting(rule, "protocol", "").value, ports)
	tf.public(tf.values(rule, _baseline_inbound_sources))
}

_baseline_inbound_rules contains rule if {
	schema := {
		"access": "string", "direction": "string", "protocol": "string", "source_address_prefix": "string",
		"source_address_prefixes": "list(string)", "destination_port_range": "string",
		"destination_port_ranges": "list(string)",
	}
	some rule in array.concat(
		tf.blocks(["azurerm_network_security_group"], "security_rule", schema),
		tf.resources(["azurerm_network_security_rule"], schema),
	)
	lower(tf.setting(rule, "access", "").value) == "allow"
	lower(tf.setting(rule, "direction", "").value) == "inbound"
}

_baseline_inbound_sources := ["source_address_prefix", "source_address_prefixes"]

# METADATA
# title: Network interfaces have no public address
# description: Only a security group then stands between the machine and the internet.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/public_ip
# custom:
#   remedy: Remove `public_ip_address_id`, and use a load balancer, a NAT gateway or Azure Bastion.
#   controls: [trivy:AZU-0076]
warn_azure_interface_public_ip contains tflint.issue("The interface has a public address", address.range) if {
	some addressing in tf.blocks(["azurerm_network_interface"], "ip_configuration", {"public_ip_address_id": "string"})
	optional.given(addressing, "public_ip_address_id")
	address := addressing.config.public_ip_address_id
}

# METADATA
# title: Network interfaces do not forward traffic
# description: A machine that forwards can carry traffic past the network's controls. Only an appliance needs that.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/network_interface
# custom:
#   remedy: Remove `ip_forwarding_enabled`.
#   controls: [trivy:AZU-0075]
warn_azure_ip_forwarding contains tflint.issue("The interface forwards traffic", forwarding.range) if {
	some name in ["enable_ip_forwarding", "ip_forwarding_enabled"]
	some forwarding in tf.settings(["azurerm_network_interface"], name, false)
	forwarding.value == true
}

# METADATA
# scope: document
# title: Flow logs are on, and kept for 90 days
# description: Without them there is no record of traffic to investigate an incident with.
# related_resources:
# - https://registry.terraform.io/providers/hashicorp/azurerm/latest/docs/resources/network_watcher_flow_log
# custom:
#   remedy: Set `enabled = true`, and `days` to 0 or at least 90.
#   controls: [trivy:AZU-0049, trivy:AZU-0073]
warn_azure_flow_log_off contains tflint.issue("The flow log is off", enabled.range) if {
	some enabled in tf.settings(["azurerm_network_watcher_flow_log"], "enabled", true)
	enabled.value == false
}

warn_azure_flow_log_off contains tflint.issue("The flow log is kept for less than 90 days", days.range) if {
	some log in tf.resources(
		["azurerm_network_watcher_flow_log"],
		{"retention_policy": {"days": "number", "enabled": "bool"}},
	)
	days := tf.setting(log, "retention_policy.days", 0)
	days.value > 0
	days.value < 90
	tf.setting(log, "retention_policy.enabled", true).value == true
}
