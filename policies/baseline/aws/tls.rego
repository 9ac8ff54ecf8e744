package tflint

import data.baseline.optional
import data.tfpolicy as tf

# METADATA
# scope: document
# title: Endpoints refuse plain HTTP
# description: Requests and their credentials can be read and changed on the way.
# related_resources:
# - https://docs.aws.amazon.com/wellarchitected/latest/security-pillar/protecting-data-in-transit.html
# custom:
#   remedy: Use HTTPS, and let HTTP only redirect to it.
#   controls: [trivy:AWS-0012, trivy:AWS-0046, trivy:AWS-0054, fsbp:ELB.1, fsbp:CloudFront.3]
warn_aws_plain_http contains tflint.issue("The listener serves plain HTTP", protocol.range) if {
	some listener in tf.resources(
		["aws_alb_listener", "aws_lb_listener"],
		{"certificate_arn": "string", "port": "number", "protocol": "string", "default_action": {"type": "string"}},
	)
	protocol := _baseline_listener_protocol(listener)
	upper(protocol.value) == "HTTP"
	some action in listener.config.default_action
	action.config.type.value == "forward"
}

warn_aws_plain_http contains tflint.issue("The listener serves plain HTTP", protocol.range) if {
	some listener in tf.blocks(["aws_elb"], "listener", {"lb_protocol": "string"})
	protocol := tf.setting(listener, "lb_protocol", "")
	upper(protocol.value) == "HTTP"
}

warn_aws_plain_http contains tflint.issue("The distribution serves plain HTTP", policy.range) if {
	types := ["aws_cloudfront_distribution", "aws_cloudfront_multitenant_distribution"]
	some name in ["cache_behavior", "default_cache_behavior", "ordered_cache_behavior"]
	some behavior in tf.blocks(types, name, {"viewer_protocol_policy": "string"})
	policy := tf.setting(behavior, "viewer_protocol_policy", "")
	policy.value == "allow-all"
}

warn_aws_plain_http contains tflint.issue("The search domain serves plain HTTP", https.range) if {
	some domain in tf.resources(
		["aws_elasticsearch_domain", "aws_opensearch_domain"],
		{"domain_endpoint_options": {"enforce_https": "bool"}},
	)

	# The provider's default is true, but only within the block. Without it, AWS's default applies.
	https := tf.setting(domain, "domain_endpoint_options.enforce_https", domain.config != {})
	https.value == false
}

# Where an application listener leaves out its protocol, the provider chooses HTTPS if there is a certificate.
# A gateway's listener has neither a protocol nor a port.
_baseline_listener_protocol(listener) := listener.config.protocol if {
	not tf.unset(listener, "protocol")
} else := {"value": "HTTP", "range": listener.decl_range} if {
	tf.unset(listener, "certificate_arn")
	not tf.unset(listener, "port")
} else := {"value": "HTTPS", "range": listener.decl_range} if {
	optional.given(listener, "certificate_arn")
}

# METADATA
# scope: document
# title: Endpoints require TLS 1.2
# description: The default policies of load balancers and CloudFront still accept TLS 1.0.
# related_resources:
# - https://docs.aws.amazon.com/wellarchitected/latest/security-pillar/protecting-data-in-transit.html
# custom:
#   remedy: Choose a policy such as ELBSecurityPolicy-TLS13-1-2-2021-06 or TLSv1.2_2021.
#   controls: [trivy:AWS-0005, trivy:AWS-0013, trivy:AWS-0047, trivy:AWS-0126]
warn_aws_weak_tls contains tflint.issue(sprintf("%s accepts TLS below 1.2", [policy.value]), policy.range) if {
	some listener in tf.resources(
		["aws_alb_listener", "aws_lb_listener"],
		{"certificate_arn": "string", "port": "number", "protocol": "string", "ssl_policy": "string"},
	)
	upper(_baseline_listener_protocol(listener).value) in {"HTTPS", "TLS"}
	policy := tf.setting(listener, "ssl_policy", "ELBSecurityPolicy-2016-08")
	regex.match(`^ELBSecurityPolicy-(201|FS-2018|(TLS|TLS13|FS)-1-[01]-)`, policy.value)
}

warn_aws_weak_tls contains tflint.issue(sprintf("%s accepts TLS below 1.2", [policy.value]), policy.range) if {
	types := ["aws_cloudfront_distribution", "aws_cloudfront_multitenant_distribution"]
	schema := {"cloudfront_default_certificate": "bool", "minimum_protocol_version": "string"}
	some certificate in tf.blocks(types, "viewer_certificate", schema)
	policy := tf.setting(certificate, "minimum_protocol_version", "TLSv1")
	policy.value in {"SSLv3", "TLSv1", "TLSv1_2016", "TLSv1.1_2016"}
	tf.setting(certificate, "cloudfront_default_certificate", false).value == false
}

warn_aws_weak_tls contains tflint.issue(sprintf("%s accepts TLS below 1.2", [policy.value]), policy.range) if {
	some [types, path] in [
		[["aws_api_gateway_domain_name"], "security_policy"],
		[["aws_cloudsearch_domain"], "endpoint_options.tls_security_policy"],
		[["aws_elasticsearch_domain", "aws_opensearch_domain"], "domain_endpoint_options.tls_security_policy"],
	]
	some policy in tf.settings(types, path, "")
	policy.value in {"Policy-Min-TLS-1-0-2019-07", "TLS_1_0"}
}
