package tflint

import data.tfpolicy as tf

# METADATA
# title: Database snapshots are not public
# description: Any AWS account can restore a snapshot that is shared with all.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/rds-controls.html#rds-1
# custom:
#   remedy: List account IDs in `shared_accounts`.
#   controls: [fsbp:RDS.1]
deny_aws_public_snapshot contains tflint.issue("Any AWS account can restore the snapshot", snapshot.decl_range) if {
	some snapshot in tf.resources(
		["aws_db_cluster_snapshot", "aws_db_snapshot", "aws_db_snapshot_copy", "aws_rds_cluster_snapshot_copy"],
		{"shared_accounts": "list(string)"},
	)
	"all" in tf.values(snapshot, ["shared_accounts"])
}

# METADATA
# scope: document
# title: Databases have no public address
# description: Only a security group then stands between the data and the internet.
# related_resources:
# - https://docs.aws.amazon.com/wellarchitected/latest/security-pillar/protecting-networks.html
# custom:
#   remedy: Set `publicly_accessible = false` and connect from within the VPC.
#   controls: [trivy:AWS-0180, fsbp:RDS.2, fsbp:DMS.1, fsbp:Redshift.1, fsbp:RedshiftServerless.3]
warn_aws_database_public contains tflint.issue("The database has a public address", public.range) if {
	some database in tf.resources(
		[
			"aws_db_instance", "aws_dms_replication_instance", "aws_lightsail_database", "aws_neptune_cluster_instance",
			"aws_rds_cluster_instance", "aws_redshiftserverless_workgroup", "aws_timestreaminfluxdb_db_cluster",
			"aws_timestreaminfluxdb_db_instance",
		],
		{"publicly_accessible": "bool"},
	)
	public := tf.setting(database, "publicly_accessible", false)
	public.value == true
}

warn_aws_database_public contains tflint.issue("The database has a public address", public.range) if {
	some cluster in tf.resources(["aws_redshift_cluster"], {"publicly_accessible": "bool"})
	public := tf.setting(cluster, "publicly_accessible", tf.provider_below(cluster, "6"))
	public.value == true
}

warn_aws_database_public contains tflint.issue(
	"The shard group is public if its VPC has an internet gateway",
	public.range,
) if {
	# The provider sends no default for this type, so that of AWS applies.
	some public in tf.settings(["aws_rds_shard_group"], "publicly_accessible", true)
	public.value == true
}

# METADATA
# title: Databases stay out of public subnets
# description: In a subnet with a route to an internet gateway, one changed setting puts the database on the internet.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/rds-controls.html#rds-46
# custom:
#   remedy: Give the subnet group only subnets that have no route to an internet gateway.
#   controls: [fsbp:RDS.46]
warn_aws_database_public_subnet contains tflint.issue(
	"The database is in a subnet with a route to the internet",
	database.config.db_subnet_group_name.range,
) if {
	some database in tf.resources(["aws_db_instance", "aws_rds_cluster"], {"db_subnet_group_name": "string"})
	some group in tf.targets(database, "db_subnet_group_name", ["aws_db_subnet_group"], {"subnet_ids": "list(string)"})
	subnets := tf.targets(group, "subnet_ids", ["aws_subnet"], {})

	# A list that was filtered or chosen refers to subnets that it does not hold.
	count(subnets) == count(terraform.known_part(group.config.subnet_ids))
	some subnet in subnets
	some association in tf.referrers(subnet, ["aws_route_table_association"], "subnet_id", {"route_table_id": "string"})
	[table] := tf.targets(association, "route_table_id", ["aws_route_table"], {"route": {"gateway_id": "string"}})
	routes := tf.referrers(table, ["aws_route"], "route_table_id", {"gateway_id": "string"})
	some route in array.concat(routes, object.get(table.config, "route", []))
	tf.targets(route, "gateway_id", ["aws_internet_gateway"], {}) != []
}

# METADATA
# scope: document
# title: Databases are encrypted at rest
# description: >-
#   Encryption can be added later only by restoring a copy. AWS now encrypts new Aurora and Redshift clusters by itself,
#   but an older cluster with the same configuration stays unencrypted.
# related_resources:
# - https://docs.aws.amazon.com/wellarchitected/latest/security-pillar/protecting-data-at-rest.html
# custom:
#   remedy: "Set `storage_encrypted = true` (Redshift: `encrypted`)."
#   controls: [
#     trivy:AWS-0021, trivy:AWS-0076, trivy:AWS-0079, trivy:AWS-0080, trivy:AWS-0084, fsbp:RDS.3, fsbp:RDS.27,
#     fsbp:DocumentDB.1, fsbp:Neptune.1, fsbp:Redshift.10
#   ]
warn_aws_database_unencrypted contains tflint.issue("The database is not encrypted at rest", encrypted.range) if {
	types := [
		"aws_db_instance", "aws_docdb_cluster", "aws_docdb_global_cluster", "aws_neptune_cluster",
		"aws_neptune_global_cluster", "aws_rds_cluster", "aws_rds_global_cluster",
	]
	some database in tf.resources(
		types,
		object.union(_baseline_database_sources, {"engine_mode": "string", "storage_encrypted": "bool"}),
	)
	encrypted := tf.setting(database, "storage_encrypted", false)
	encrypted.value == false
	tf.setting(database, "engine_mode", "").value != "serverless"
	_baseline_original_database(database)
}

warn_aws_database_unencrypted contains tflint.issue("The database is not encrypted at rest", encrypted.range) if {
	# Since version 6 of the provider this is a string, and may be empty.
	some cluster in tf.resources(["aws_redshift_cluster"], {"encrypted": "string"})
	encrypted := tf.setting(cluster, "encrypted", {true: "false", false: "true"}[tf.provider_below(cluster, "6")])
	encrypted.value == "false"
}

# METADATA
# title: RDS databases keep backups for more than a day
# description: A loss that is noticed after the retention period cannot be undone.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/rds-controls.html#rds-11
# custom:
#   remedy: Set `backup_retention_period` to 7 or more.
#   controls: [trivy:AWS-0077, fsbp:RDS.11, fsbp:RDS.50]
warn_aws_database_no_backups contains tflint.issue(message, days.range) if {
	some database in tf.resources(
		["aws_db_instance", "aws_rds_cluster"],
		object.union(_baseline_database_sources, {"backup_retention_period": "number"}),
	)
	days := tf.setting(database, "backup_retention_period", {"aws_db_instance": 0, "aws_rds_cluster": 1}[database.type])
	message := {0: "The database keeps no backups", 1: "The database keeps backups for one day"}[days.value]
	_baseline_original_database(database)
}

# A replica or a restored copy takes its settings from its source.
_baseline_original_database(database) if {
	every name, _ in _baseline_database_sources { _baseline_not_from(database, name) }
}

# A global cluster's identifier is its own name.
_baseline_not_from(database, "global_cluster_identifier") if endswith(database.type, "global_cluster")

_baseline_not_from(database, name) if tf.unset(database, name)

_baseline_database_sources := {
	"global_cluster_identifier": "string", "replicate_source_db": "string", "replication_source_identifier": "string",
	"restore_to_point_in_time": {}, "snapshot_identifier": "string", "source_db_cluster_identifier": "string",
}

# METADATA
# title: RDS databases are protected from deletion
# description: One mistaken apply or API call deletes an unprotected database.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/rds-controls.html#rds-7
# custom:
#   remedy: Set `deletion_protection = true`.
#   controls: [trivy:AWS-0177, trivy:AWS-0343, fsbp:RDS.7, fsbp:RDS.8]
warn_aws_database_deletable contains tflint.issue("The database has no deletion protection", protection.range) if {
	some protection in tf.settings(["aws_db_instance", "aws_rds_cluster"], "deletion_protection", false)
	protection.value == false
}

# METADATA
# title: RDS instances accept IAM logins
# description: IAM gives each client a short-lived token in place of a shared password.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/rds-controls.html#rds-10
# custom:
#   remedy: Set `iam_database_authentication_enabled = true`.
#   controls: [trivy:AWS-0176, fsbp:RDS.10]
warn_aws_database_no_iam_login contains tflint.issue("The database takes only passwords", enabled.range) if {
	some database in tf.resources(
		["aws_db_instance"],
		{"engine": "string", "iam_database_authentication_enabled": "bool"},
	)
	enabled := tf.setting(database, "iam_database_authentication_enabled", false)
	enabled.value == false
	tf.setting(database, "engine", "").value in {"mariadb", "mysql", "postgres"}
}

# METADATA
# scope: document
# title: Databases and caches take minor upgrades
# description: Minor versions carry the engine's security patches.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/fsbp-standard.html
# custom:
#   remedy: Set `auto_minor_version_upgrade = true`.
#   controls: [fsbp:RDS.13, fsbp:DMS.6, fsbp:ElastiCache.2]
warn_aws_database_not_patched contains tflint.issue("Minor versions are not installed", upgrade.range) if {
	some upgrade in tf.settings(
		[
			"aws_db_instance", "aws_docdb_cluster_instance", "aws_elasticache_cluster",
			"aws_elasticache_replication_group", "aws_memorydb_cluster", "aws_neptune_cluster_instance",
			"aws_rds_cluster_instance",
		],
		"auto_minor_version_upgrade",
		"true",
	)
	upgrade.value == "false"
}

warn_aws_database_not_patched contains tflint.issue("Minor versions are not installed", upgrade.range) if {
	some upgrade in tf.settings(["aws_dms_replication_instance"], "auto_minor_version_upgrade", false)
	upgrade.value == false
}

# METADATA
# title: DocumentDB and Neptune export their audit logs
# description: Without them there is no record of who read or changed the data.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/fsbp-standard.html
# custom:
#   remedy: Add "audit" to the cluster's CloudWatch log exports.
#   controls: [trivy:AWS-0020, trivy:AWS-0075, fsbp:DocumentDB.4, fsbp:Neptune.2]
warn_aws_database_no_audit_logs contains tflint.issue("The cluster exports no audit log", exports.range) if {
	some type, name in {
		"aws_docdb_cluster": "enabled_cloudwatch_logs_exports",
		"aws_neptune_cluster": "enable_cloudwatch_logs_exports",
	}
	some cluster in tf.resources([type], {name: "list(string)"})
	exports := tf.setting(cluster, name, [])
	every log in exports.value { log != "audit" }
}

# METADATA
# title: Redshift Serverless routes its traffic through the VPC
# description: Otherwise COPY and UNLOAD bypass security groups, endpoint policies and flow logs.
# related_resources:
# - https://docs.aws.amazon.com/securityhub/latest/userguide/redshiftserverless-controls.html#redshiftserverless-1
# custom:
#   remedy: Set `enhanced_vpc_routing = true`.
#   controls: [fsbp:RedshiftServerless.1]
warn_aws_redshift_bypasses_vpc contains tflint.issue("The workgroup's traffic bypasses the VPC", routing.range) if {
	some routing in tf.settings(["aws_redshiftserverless_workgroup"], "enhanced_vpc_routing", false)
	routing.value == false
}
