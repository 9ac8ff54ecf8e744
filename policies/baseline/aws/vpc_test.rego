package baseline.aws.vpc_test

import data.baseline.cases

test_deny_aws_open_admin_port if {
	table := {
		`resource "aws_security_group" "x" {; ingress {; cidr_blocks = ["0.0.0.0/0"]; %s; }; }`: {
			"violating": [
				`protocol = "tcp"; from_port = 22; to_port = 22`,
				`protocol = "6"; from_port = "3000"; to_port = 4000`,
				`protocol = -1; from_port = 0; to_port = 0`,
			],
			"compliant": [
				`protocol = "tcp"; from_port = 443; to_port = 443`,
				`protocol = "icmp"; from_port = -1; to_port = -1`,
				`protocol = "udp"; from_port = 22; to_port = 22`,
			],
			"unknown": [
				`protocol = var.x; from_port = 22; to_port = 22`,
				`protocol = "tcp"; from_port = 0; to_port = var.x`,
			],
			"absent, safe": [""],
		},
		`resource "aws_security_group_rule" "x" {; protocol = "tcp"; from_port = 22; to_port = 22; %s; }`: {
			"violating": [
				`type = "ingress"; ipv6_cidr_blocks = ["::/0"]`,
				`type = "ingress"; cidr_blocks = [var.x, "0.0.0.0/0"]`,
			],
			"compliant": [
				`type = "egress"; cidr_blocks = ["0.0.0.0/0"]`,
				`type = "ingress"; cidr_blocks = ["10.0.0.0/10"]`,
			],
			"unknown": [`type = "ingress"; cidr_blocks = var.x`, `type = var.x; cidr_blocks = ["0.0.0.0/0"]`],
			"absent, safe": [`type = "ingress"`],
		},
		"aws_security_group": {
			"violating": [`ingress = [{protocol = "-1", cidr_blocks = ["0.0.0.0/0"], self = var.x}]`],
			"compliant": [`ingress = []`],
			"unknown": [
				`ingress = [{protocol = "tcp", from_port = var.x, to_port = 22, cidr_blocks = ["0.0.0.0/0"]}]`,
				`dynamic "ingress" {; for_each = var.x; content {; protocol = "-1"; cidr_blocks = [ingress.value]; }; }`,
			],
		},
		"aws_vpc_security_group_ingress_rule": {"violating": [`ip_protocol = "-1"; cidr_ipv4 = "0.0.0.0/0"`]},
		"aws_lightsail_instance_public_ports.port_info": {"violating": [`protocol = "tcp"; from_port = 22; to_port = 22; cidrs = ["0.0.0.0/0"]`]},
	}
	cases.misjudged("deny_aws_open_admin_port", table) == set()
}

test_warn_aws_open_port if {
	table := {`resource "aws_security_group_rule" "x" {; cidr_blocks = ["0.0.0.0/0"]; %s; }`: {
		"violating": [
			`protocol = "udp"; from_port = 0; to_port = 65535`,
			`protocol = "tcp"; from_port = 80; to_port = 443`,
		],
		"compliant": [
			`protocol = "tcp"; from_port = 22; to_port = 22`,
			`protocol = "icmp"; from_port = 8; to_port = 0`,
			`protocol = "-1"`,
		],
	}}
	cases.misjudged("warn_aws_open_port", table) == set()
}

test_warn_aws_network_acl_open if {
	table := {
		"aws_network_acl.ingress": {"violating": [`action = "allow"; protocol = "tcp"; from_port = 22; to_port = 22; cidr_block = "0.0.0.0/0"`]},
		`resource "aws_network_acl_rule" "x" {; cidr_block = "0.0.0.0/0"; %s; }`: {"compliant": [
			`rule_action = "deny"; protocol = "-1"`,
			`rule_action = "allow"; protocol = "-1"; egress = true`,
			`rule_action = "allow"; protocol = "tcp"; from_port = 1024; to_port = 65535`,
		]},
	}
	cases.misjudged("warn_aws_network_acl_open", table) == set()
}

test_warn_aws_default_vpc if {
	table := {
		"aws_default_vpc": {"violating": [""]},
		"aws_elasticache_replication_group": {"violating": [`replication_group_id = "sessions"`]},
		"aws_elasticache_cluster": {"compliant": [`replication_group_id = "sessions"`]},
	}
	cases.misjudged("warn_aws_default_vpc", table) == set()
}

test_warn_aws_subnet_public_ip if {
	table := {
		"aws_subnet": {
			"violating": [`map_public_ip_on_launch = true`],
			"compliant": [`map_public_ip_on_launch = false`],
			"unknown": [`map_public_ip_on_launch = var.x`],
			"absent, safe": ["", `map_public_ip_on_launch = null`],
		},
		"aws_default_subnet": {"violating": [""]},
	}
	cases.misjudged("warn_aws_subnet_public_ip", table) == set()
}

test_warn_aws_vpc_no_flow_logs if {
	table := {`resource "aws_vpc" "v" {}; resource "aws_flow_log" "x" {; %s; }`: {
		"violating": [`vpc_id = "vpc-1"`],
		"compliant": [`vpc_id = aws_vpc.v.id`],
		"unknown": [`count = var.x; vpc_id = aws_vpc.v.id`],
		"absent, unsafe": [""],
	}}
	cases.misjudged("warn_aws_vpc_no_flow_logs", table) == set()
}

test_open_ports_are_named if {
	module := `resource "aws_security_group_rule" "x" {
		protocol = "tcp"; from_port = 20; to_port = 25; cidr_blocks = ["0.0.0.0/0"]
	}`
	cases.messages("deny_aws_open_admin_port", module) == {"The internet can reach SSH, Telnet"}
}

test_a_json_rule_is_reported_once if {
	rule := {"protocol": "-1", "cidr_blocks": ["0.0.0.0/0"]}
	module := json.marshal({"resource": {"aws_security_group": {"x": {"ingress": [rule]}}}})
	count(cases.issues_in("deny_aws_open_admin_port", {"main.tf.json": module})) == 1
}

test_other_spellings_of_the_internet if {
	table := {
		`resource "aws_lightsail_instance_public_ports" "x" {; port_info {; protocol = "tcp"; from_port = 22; to_port = 22; %s; }; }`: {
			"compliant": [`cidrs = ["192.0.2.0/24"]`, `cidr_list_aliases = ["lightsail-connect"]`],
			"unknown": ["cidrs = var.x"],
			"absent, unsafe": ["", "cidrs = []"],
		},
		"aws_security_group.ingress": {"violating": [`protocol = "tcp"; from_port = 22; to_port = 22; ipv6_cidr_blocks = ["2000::/3"]`]},
	}
	cases.misjudged("deny_aws_open_admin_port", table) == set()
}

test_a_prefix_list_admits_its_entries if {
	lists := `resource "aws_ec2_managed_prefix_list" "l" {
		for_each = {open = "0.0.0.0/0", office = "192.0.2.0/24", hidden = var.x}
		entry {; cidr = "10.0.0.0/8"; }; entry {; cidr = each.value; }
	}
	resource "aws_ec2_managed_prefix_list" "apart" {}; data "aws_ec2_managed_prefix_list" "theirs" {}
	resource "aws_ec2_managed_prefix_list_entry" "e" {
		for_each = {a = aws_ec2_managed_prefix_list.apart.id, b = data.aws_ec2_managed_prefix_list.theirs.id, c = "pl-1"}
		prefix_list_id = each.value; cidr = "::/0"
	}`
	table := {
		concat(";", [lists, `resource "aws_vpc_security_group_ingress_rule" "x" {; ip_protocol = "-1"; prefix_list_id = %s; }`]): {
			"violating": [
				`aws_ec2_managed_prefix_list.l["open"].id`, "aws_ec2_managed_prefix_list.apart.id",
				"data.aws_ec2_managed_prefix_list.theirs.id", `"pl-1"`,
				`aws_ec2_managed_prefix_list_entry.e["a"].prefix_list_id`,
			],
			"compliant": [`aws_ec2_managed_prefix_list.l["office"].id`, `"pl-2"`],
			"unknown": [`aws_ec2_managed_prefix_list.l["hidden"].id`, "var.x"],
		},
		concat(";", [lists, `resource "aws_security_group" "x" {; %s {; protocol = "-1"; prefix_list_ids = ["pl-2", aws_ec2_managed_prefix_list.apart.id]; }; }`]): {
			"violating": ["ingress"],
			"compliant": ["egress"],
		},
	}
	cases.misjudged("deny_aws_open_admin_port", table) == set()
}

test_a_lightsail_instance_opens_ssh_by_default if {
	module := `resource "aws_lightsail_instance" "a" {; name = "a"; }
	resource "aws_lightsail_instance_public_ports" "x" {; %s; }`
	table := {
		"aws_lightsail_instance": {"absent, unsafe": [""]},
		module: {
			"violating": [`instance_name = "b"`],
			"compliant": [`instance_name = "a"`, "instance_name = aws_lightsail_instance.a.id"],
			"unknown": ["instance_name = var.x"],
		},
	}
	cases.misjudged("deny_aws_open_admin_port", table) == set()
}
