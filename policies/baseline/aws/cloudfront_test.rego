package baseline.aws.cloudfront_test

import data.baseline.cases

test_warn_aws_cloudfront_no_logs if {
	table := {`resource "aws_cloudfront_distribution" "d" {}; resource "aws_cloudwatch_log_delivery_source" "x" { %s }`: {"compliant": [`resource_arn = aws_cloudfront_distribution.d.arn`]}}
	cases.misjudged("warn_aws_cloudfront_no_logs", table) == set()
}

test_warn_aws_cloudfront_no_root_object if {
	table := {`resource "aws_cloudfront_distribution" "d" {; default_cache_behavior { target_origin_id = "a" }; origin {; %s; }; }`: {"compliant": [`origin_id = "a"; custom_origin_config {}`, `origin_id = "b"`]}}
	cases.misjudged("warn_aws_cloudfront_no_root_object", table) == set()
}

test_legacy_logs_need_a_bucket if {
	table := {"aws_cloudfront_distribution.logging_config": {
		"compliant": [`bucket = "logs.s3.amazonaws.com"`],
		"unknown": [`bucket = var.x`],
		"absent, unsafe": [`include_cookies = true`],
	}}
	cases.misjudged("warn_aws_cloudfront_no_logs", table) == set()
}
