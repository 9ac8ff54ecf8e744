package baseline.aws.databases_test

import data.baseline.cases

test_deny_aws_public_snapshot if {
	table := {
		"aws_db_snapshot": {
			"violating": [`shared_accounts = ["all"]`],
			"compliant": [`shared_accounts = ["123456789012"]`],
			"unknown": [`shared_accounts = var.x`],
			"absent, safe": ["", `shared_accounts = null`],
		},
		"aws_db_snapshot_copy": {"violating": [`shared_accounts = ["all"]`]},
		"aws_rds_cluster_snapshot_copy": {"violating": [`shared_accounts = ["all"]`]},
	}
	cases.misjudged("deny_aws_public_snapshot", table) == set()
}

test_warn_aws_database_public if {
	table := {
		"aws_db_instance": {
			"violating": [`publicly_accessible = true`],
			"compliant": [`publicly_accessible = false`],
			"unknown": [`publicly_accessible = var.x`],
			"absent, safe": ["", `publicly_accessible = null`],
		},
		"aws_redshift_cluster": {"violating": [`publicly_accessible = "true"`]},
		"aws_redshiftserverless_workgroup": {"violating": [`publicly_accessible = true`]},
		"aws_dms_replication_instance": {"violating": [`publicly_accessible = true`], "absent, safe": [""]},
		"aws_rds_shard_group": {"compliant": [`publicly_accessible = false`], "absent, unsafe": [""]},
		`resource "aws_redshift_cluster" "x" {}; terraform {; required_providers { aws = { version = "%s" } }; }`: {
			"violating": [`~> 5.0`, `>= 4, < 6.0.0`],
			"compliant": [`>= 5.0`, `~> 6.1`],
		},
	}
	cases.misjudged("warn_aws_database_public", table) == set()
}

test_warn_aws_database_unencrypted if {
	table := {
		"aws_db_instance": {
			"violating": [`storage_encrypted = false`],
			"compliant": [`storage_encrypted = true`],
			"unknown": [`storage_encrypted = var.x`],
			"absent, unsafe": ["", `storage_encrypted = null`, `snapshot_identifier = ""`],
		},
		"aws_rds_cluster": {
			"compliant": [`engine_mode = "serverless"`, `snapshot_identifier = var.x`, `restore_to_point_in_time {}`],
			"absent, unsafe": [""],
		},
		"aws_redshift_cluster": {
			"violating": [`encrypted = false`],
			"compliant": [`encrypted = true`],
			"unknown": [`encrypted = var.x`],
			"absent, safe": ["", `encrypted = null`, `encrypted = ""`],
		},
		"aws_rds_global_cluster": {
			"violating": [""],
			"compliant": [`source_db_cluster_identifier = "main"`],
		},
		`resource "aws_redshift_cluster" "x" {}; terraform {; required_providers { aws = { version = "%s" } }; }`: {"violating": [`~> 5.0`]},
	}
	cases.misjudged("warn_aws_database_unencrypted", table) == set()
}

test_warn_aws_database_no_backups if {
	table := {
		"aws_db_instance": {
			"violating": [`backup_retention_period = 0`],
			"compliant": [`backup_retention_period = 7`, `replicate_source_db = "main"`],
			"unknown": [`backup_retention_period = var.x`],
			"absent, unsafe": [""],
		},
		"aws_rds_cluster": {"violating": ["", `backup_retention_period = 1`]},
	}
	cases.misjudged("warn_aws_database_no_backups", table) == set()
}

test_warn_aws_database_no_iam_login if {
	table := {"aws_db_instance": {"compliant": [`engine = "sqlserver-se"`]}}
	cases.misjudged("warn_aws_database_no_iam_login", table) == set()
}

test_warn_aws_database_no_audit_logs if {
	table := {"aws_docdb_cluster": {"violating": [`enabled_cloudwatch_logs_exports = ["profiler"]`]}}
	cases.misjudged("warn_aws_database_no_audit_logs", table) == set()
}

test_dms_takes_no_upgrades_by_default if {
	table := {
		"aws_dms_replication_instance": {"compliant": ["auto_minor_version_upgrade = true"], "absent, unsafe": [""]},
		"aws_db_instance": {"absent, safe": [""]},
	}
	cases.misjudged("warn_aws_database_not_patched", table) == set()
}
