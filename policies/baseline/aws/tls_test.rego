package baseline.aws.tls_test

import data.baseline.cases

test_warn_aws_plain_http if {
	table := {
		"aws_lb_listener": {
			"violating": [`protocol = "HTTP"; default_action { type = "forward" }`],
			"compliant": [
				`protocol = "HTTP"; default_action { type = "redirect" }`,
				`protocol = "HTTPS"; default_action { type = "forward" }`,
			],
			"unknown": [`protocol = var.x; default_action { type = "forward" }`],
		},
		"aws_cloudfront_distribution.ordered_cache_behavior": {
			"violating": [`viewer_protocol_policy = "allow-all"`],
			"compliant": [`viewer_protocol_policy = "https-only"`],
			"unknown": [`viewer_protocol_policy = var.x`],
			"absent, safe": ["", `viewer_protocol_policy = null`],
		},
		"aws_opensearch_domain.domain_endpoint_options": {
			"violating": [`enforce_https = false`],
			"compliant": [`enforce_https = true`],
			"unknown": [`enforce_https = var.x`],
			"absent, safe": ["", `enforce_https = null`],
		},
		"aws_elasticsearch_domain": {"absent, unsafe": [""]},
		`resource "aws_lb_listener" "x" {; default_action { type = "forward" }; %s; }`: {
			"absent, unsafe": [`port = 80`, `port = 443; ssl_policy = "ELBSecurityPolicy-TLS13-1-2-2021-06"`],
			"absent, safe": ["", `port = 443; certificate_arn = "arn:aws:acm:eu-west-1:123456789012:certificate/a"`],
			"unknown": [`port = 443; certificate_arn = var.x`],
		},
		"aws_elb.listener": {"violating": [`lb_protocol = "http"`]},
	}
	cases.misjudged("warn_aws_plain_http", table) == set()
}

test_warn_aws_weak_tls if {
	table := {
		`resource "aws_lb_listener" "x" {; protocol = "HTTPS"; %s; }`: {
			"violating": [
				`ssl_policy = "ELBSecurityPolicy-TLS-1-1-2017-01"`,
				`ssl_policy = "ELBSecurityPolicy-TLS13-1-0-2021-06"`,
			],
			"compliant": [
				`ssl_policy = "ELBSecurityPolicy-TLS13-1-2-2021-06"`,
				`ssl_policy = "ELBSecurityPolicy-FS-1-2-2019-08"`,
			],
			"unknown": [`ssl_policy = var.x`],
			"absent, unsafe": [""],
		},
		`resource "aws_acm_certificate" "c" {}; variable "c" { default = "arn" }; resource "aws_lb_listener" "x" {; port = 443; %s; }`: {
			"compliant": [`certificate_arn = var.c; ssl_policy = "ELBSecurityPolicy-TLS13-1-2-2021-06"`],
			"unknown": [`certificate_arn = var.x`],
			"absent, safe": ["", `certificate_arn = null`],
			"absent, unsafe": [
				`certificate_arn = aws_acm_certificate.c.arn`,
				`certificate_arn = var.c`,
				`certificate_arn = sensitive(var.c)`,
			],
		},
		"aws_cloudfront_distribution.viewer_certificate": {
			"violating": [`minimum_protocol_version = "TLSv1.1_2016"`],
			"compliant": [`minimum_protocol_version = "TLSv1.2_2021"`, `cloudfront_default_certificate = true`],
			"absent, unsafe": [""],
		},
		"aws_opensearch_domain.domain_endpoint_options": {
			"violating": [`tls_security_policy = "Policy-Min-TLS-1-0-2019-07"`],
			"compliant": [`tls_security_policy = "Policy-Min-TLS-1-2-2019-07"`],
			"unknown": [`tls_security_policy = var.x`],
			"absent, safe": ["", `tls_security_policy = null`],
		},
		"aws_api_gateway_domain_name": {"violating": [`security_policy = "TLS_1_0"`]},
	}
	cases.misjudged("warn_aws_weak_tls", table) == set()
}
