package tflint

import data.tfpolicy as tf

# METADATA
# title: CloudFront distributions keep access logs
# description: Without them there is no record of requests to investigate an incident with.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/cloudfront-controls.html#cloudfront-5
# custom:
#   remedy: Set `bucket` in `logging_config`, or add an aws_cloudwatch_log_delivery_source for the distribution.
#   controls: [trivy:AWS-0010, fsbp:CloudFront.5]
warn_aws_cloudfront_no_logs contains tflint.issue("The distribution keeps no access logs", distribution.decl_range) if {
	some distribution in tf.resources(["aws_cloudfront_distribution"], {"logging_config": {"bucket": "string"}})
	tf.unset(distribution, "logging_config.bucket")
	tf.referrers(distribution, ["aws_cloudwatch_log_delivery_source"], "resource_arn", {}) == []
}

# METADATA
# title: CloudFront distributions of buckets have a root object
# description: Without one, a request for `/` goes to the bucket, which may answer with a list of its objects.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/cloudfront-controls.html#cloudfront-1
# custom:
#   remedy: Set `default_root_object`.
#   controls: [fsbp:CloudFront.1]
warn_aws_cloudfront_no_root_object contains tflint.issue(
	"The distribution has no default root object",
	distribution.decl_range,
) if {
	some distribution in tf.resources(
		["aws_cloudfront_distribution"],
		{
			"default_root_object": "string", "default_cache_behavior": {"target_origin_id": "string"},
			"origin": {"origin_id": "string", "custom_origin_config": {}, "vpc_origin_config": {}},
		},
	)
	tf.unset(distribution, "default_root_object")
	some origin in distribution.config.origin
	object.keys(origin.config) == {"origin_id"}
	tf.setting(distribution, "default_cache_behavior.target_origin_id", "").value == origin.config.origin_id.value
}
