package tflint

import data.baseline.network
import data.tfpolicy as tf

# METADATA
# scope: document
# title: Security groups keep administrative ports off the internet
# description: Open SSH, RDP and database ports are found and attacked within minutes.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/ec2-controls.html#ec2-19
# custom:
#   remedy: Admit only known ranges, or connect through Session Manager or a VPN.
#   controls: [trivy:AWS-0107, fsbp:EC2.19, fsbp:EC2.18]
deny_aws_open_admin_port contains tflint.issue(message, rule.decl_range) if {
	some rule in _baseline_ingress
	network.may_be_public(rule, _baseline_ingress_sources)
	[protocol, ports] := _baseline_ingress_ports(rule)
	message := network.admin_exposure(protocol, ports)
	tf.public(tf.values(rule, _baseline_ingress_sources))
}

deny_aws_open_admin_port contains tflint.issue(
	"The internet can reach SSH, as no aws_lightsail_instance_public_ports replaces the default ports",
	instance.decl_range,
) if {
	some instance in tf.resources(["aws_lightsail_instance"], {"name": "string"})
	tf.referrers(instance, ["aws_lightsail_instance_public_ports"], "instance_name", {}) == []

	# A name that is not known may be that of this instance.
	every ports in tf.resources(["aws_lightsail_instance_public_ports"], {"instance_name": "string"}) {
		_baseline_names_instance(ports.config.instance_name)
	}
}

_baseline_names_instance(name) if {
	some address in name.references
	contains(address, "aws_lightsail_instance.")
} else if {
	name.value
}

# METADATA
# title: Security groups open only web ports to the internet
# description: Every port that the internet can reach is scanned, and what listens there is attacked.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/ec2-controls.html#ec2-18
# custom:
#   remedy: Admit only known ranges, or put a load balancer in front.
#   controls: [fsbp:EC2.18, fsbp:EC2.19, fsbp:Redshift.15]
warn_aws_open_port contains tflint.issue(message, rule.decl_range) if {
	some rule in _baseline_ingress
	network.may_be_public(rule, _baseline_ingress_sources)
	[protocol, ports] := _baseline_ingress_ports(rule)
	message := network.other_exposure(protocol, ports)
	tf.public(tf.values(rule, _baseline_ingress_sources))
}

_baseline_group_ingress contains rule if {
	schema := {
		"type": "string", "protocol": "string", "ip_protocol": "string", "from_port": "number", "to_port": "number",
		"cidr_blocks": "list(string)", "ipv6_cidr_blocks": "list(string)", "cidr_ipv4": "string", "cidr_ipv6": "string",
		"prefix_list_ids": "list(string)", "prefix_list_id": "string",
	}
	some rule in array.concat(
		tf.blocks(["aws_default_security_group", "aws_security_group"], "ingress", schema),
		tf.resources(["aws_security_group_rule", "aws_vpc_security_group_ingress_rule"], schema),
	)
	tf.setting(rule, "type", "ingress").value == "ingress"
}

_baseline_ingress contains rule if some rule in _baseline_group_ingress

_baseline_ingress contains _baseline_lightsail_sources(ports) if {
	some ports in tf.blocks(["aws_lightsail_instance_public_ports"], "port_info", {
		"protocol": "string", "from_port": "number", "to_port": "number",
		"cidrs": "list(string)", "ipv6_cidrs": "list(string)", "cidr_list_aliases": "list(string)",
	})
}

# A rule whose source is a prefix list counts once more for each entry that may be the internet.
_baseline_ingress contains object.union(rule, {"config": {"cidr": entry.config.cidr}}) if {
	_baseline_prefix_entries != {}
	some rule in _baseline_group_ingress
	some list in _baseline_prefix_lists(rule)
	some entry in _baseline_prefix_entries[list]
}

_baseline_prefix_entries[list.address] contains entry if {
	some list in tf.resources(["aws_ec2_managed_prefix_list"], {"entry": {"cidr": "string"}})
	some entry in list.config.entry
	network.may_be_public(entry, ["cidr"])
}

_baseline_prefix_entries[list] contains entry if {
	some entry in tf.resources(["aws_ec2_managed_prefix_list_entry"], {"cidr": "string", "prefix_list_id": "string"})
	network.may_be_public(entry, ["cidr"])
	some list in ({entry.address} | _baseline_prefix_lists(entry))
}

# The prefix lists that a block names, by their ids or by the addresses of their resources and data sources.
_baseline_prefix_lists(block) := {list |
	some name in ["prefix_list_id", "prefix_list_ids"]
	attribute := block.config[name]
	ids := [id | some id in array.flatten([terraform.known_part(attribute)])]
	some list in array.concat(ids, object.get(attribute, "references", []))
	is_string(list)
	regex.match(`^pl-\w+$|aws_ec2_managed_prefix_list`, list)
}

# Lightsail opens a port that names no source to every address.
_baseline_lightsail_sources(ports) := object.union(ports, {"config": {"cidrs": {"value": ["0.0.0.0/0"]}}}) if {
	every name in ["cidrs", "ipv6_cidrs", "cidr_list_aliases"] { tf.setting(ports, name, []).value == [] }
} else := ports

_baseline_ingress_sources := [
	"cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6",
	"cidr", "cidrs", "ipv6_cidrs",
]

_baseline_ingress_ports(rule) := ["all", {"*"}] if {
	some protocol in tf.values(rule, ["protocol", "ip_protocol"])
	lower(protocol) in {"-1", "all"}
} else := [protocol, {sprintf("%v-%v", [rule.config.from_port.value, rule.config.to_port.value])}] if {
	some protocol in tf.values(rule, ["protocol", "ip_protocol"])
}

# METADATA
# title: The default security group admits nothing
# description: Whatever is launched without a security group gets the default one, and its rules.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/ec2-controls.html#ec2-2
# custom:
#   remedy: Remove the rules, and give each workload a security group of its own.
#   controls: [fsbp:EC2.2]
warn_aws_default_group_open contains tflint.issue("The default security group has rules", group.decl_range) if {
	some group in tf.resources(["aws_default_security_group"], {"ingress": {}, "egress": {}})
	some rules in group.config
	rules != []
}

# METADATA
# title: Network ACLs do not admit the internet to every port, SSH or RDP
# description: Such an ACL catches nothing that a mistaken security group lets through.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/ec2-controls.html#ec2-21
# custom:
#   remedy: Allow only the ports that the subnet serves, and the ephemeral ones.
#   controls: [trivy:AWS-0102, trivy:AWS-0105, fsbp:EC2.21]
warn_aws_network_acl_open contains tflint.issue(message, rule.decl_range) if {
	schema := {
		"action": "string", "rule_action": "string", "egress": "bool", "protocol": "string", "from_port": "number",
		"to_port": "number", "cidr_block": "string", "ipv6_cidr_block": "string",
	}
	some rule in array.concat(
		tf.blocks(["aws_network_acl"], "ingress", schema),
		tf.resources(["aws_network_acl_rule"], schema),
	)
	tf.setting(rule, "egress", false).value == false
	some action in tf.values(rule, ["action", "rule_action"])
	lower(action) == "allow"
	[protocol, ports] := _baseline_ingress_ports(rule)

	# An ACL keeps no state, so replies to outbound connections need the ephemeral ports.
	ports != {"1024-65535"}
	ports != {"1025-65535"}
	message := network.admin_exposure(protocol, ports)
	tf.public(tf.values(rule, ["cidr_block", "ipv6_cidr_block"]))
}

# METADATA
# scope: document
# title: Workloads stay out of the default VPC
# description: Every subnet of the default VPC is public.
# related_resources:
# - https://docs.aws.amazon.com/wellarchitected/latest/security-pillar/protecting-networks.html
# custom:
#   remedy: Create a VPC, and a subnet group in its private subnets.
#   controls: [trivy:AWS-0101, trivy:AWS-0127, fsbp:ElastiCache.7]
warn_aws_default_vpc contains tflint.issue("The configuration adopts the default VPC", vpc.decl_range) if {
	some vpc in tf.resources(["aws_default_vpc"], {})
}

warn_aws_default_vpc contains tflint.issue("The cluster is in the default VPC", cluster.decl_range) if {
	placement := {"cluster_subnet_group_name": "string", "replication_group_id": "string", "subnet_group_name": "string"}
	some cluster in tf.resources(["aws_elasticache_cluster", "aws_redshift_cluster"], placement)
	every name, _ in placement { tf.setting(cluster, name, "default").value == "default" }
}

warn_aws_default_vpc contains tflint.issue("The cluster is in the default VPC", group.range) if {
	some group in tf.settings(["aws_elasticache_replication_group"], "subnet_group_name", "default")
	group.value == "default"
}

# METADATA
# title: Subnets give no public address by default
# description: Every instance that starts in such a subnet is on the internet unless it opts out.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/ec2-controls.html#ec2-15
# custom:
#   remedy: Set `map_public_ip_on_launch = false` and give addresses to the instances that need them.
#   controls: [trivy:AWS-0164, fsbp:EC2.15]
warn_aws_subnet_public_ip contains tflint.issue("The subnet gives its instances public addresses", public.range) if {
	some subnet in tf.resources(["aws_default_subnet", "aws_subnet"], {"map_public_ip_on_launch": "bool"})
	public := tf.setting(subnet, "map_public_ip_on_launch", subnet.type == "aws_default_subnet")
	public.value == true
}

# METADATA
# title: VPCs keep flow logs
# description: Without them there is no record of traffic to investigate an incident with.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/ec2-controls.html#ec2-6
# custom:
#   remedy: Add an aws_flow_log for the VPC.
#   controls: [trivy:AWS-0178, fsbp:EC2.6]
warn_aws_vpc_no_flow_logs contains tflint.issue("The VPC has no flow log", vpc.decl_range) if {
	some vpc in tf.resources(["aws_default_vpc", "aws_vpc"], {})
	tf.referrers(vpc, ["aws_flow_log"], "vpc_id", {}) == []
}

# METADATA
# title: Transit gateways do not accept attachments by themselves
# description: Any account that the gateway is shared with can then join the network.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/ec2-controls.html#ec2-23
# custom:
#   remedy: Remove `auto_accept_shared_attachments`, and accept each attachment.
#   controls: [fsbp:EC2.23]
warn_aws_gateway_accepts_all contains tflint.issue("The gateway accepts every attachment", accept.range) if {
	some accept in tf.settings(["aws_ec2_transit_gateway"], "auto_accept_shared_attachments", "disable")
	accept.value == "enable"
}
