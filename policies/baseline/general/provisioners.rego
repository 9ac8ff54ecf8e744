package tflint

# METADATA
# title: Modules run no local commands
# description: A local-exec provisioner runs with Terraform's rights, on the Cloudify manager or CI runner.
# related_resources:
# - https://developer.hashicorp.com/terraform/language/provisioners
# custom:
#   remedy: Use a provider's resource, or move the command to an operation of its own.
warn_local_exec contains tflint.issue("The provisioner runs a command where Terraform runs", step.decl_range) if {
	schema := {"provisioner": {"__labels": ["type"]}}
	some resource in terraform.resources("*", schema, {"modules": "all", "empty": "skip"})
	some step in resource.config.provisioner
	step.labels == ["local-exec"]
}
