package policies_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

func TestAPartlyKnownValueIsListedOnlyIfItCouldHideADenial(t *testing.T) {
	ingress := func(port int, sources string) string {
		return fmt.Sprintf(`resource "aws_security_group_rule" "x" {
  type        = "ingress"
  protocol    = "tcp"
  from_port   = %[1]d
  to_port     = %[1]d
  cidr_blocks = %s
}`, port, sources)
	}
	prefixList := func(port int) string {
		return strings.Replace(ingress(port, "[aws_ec2_managed_prefix_list.l.id]"), "cidr_blocks", "prefix_list_ids", 1) + `
resource "aws_ec2_managed_prefix_list" "l" {
  entry { cidr = var.x }
}`
	}
	policy := func(document string) string {
		return `resource "aws_iam_role_policy" "x" { policy = jsonencode(` + document + `) }`
	}
	attachment := func(arn string) string {
		return `resource "aws_iam_role_policy_attachment" "x" { policy_arn = "` + arn + `" }`
	}
	trustUnder := func(condition string) string {
		return `resource "aws_iam_role" "x" { assume_role_policy = jsonencode({
  Statement = {Effect = "Allow", Action = "sts:AssumeRole", Principal = "*", Condition = ` + condition + `}
}) }
resource "aws_iam_user" "u" {}`
	}
	for module, listed := range map[string]bool{
		ingress(22, `["${var.x.ip}/32"]`):                        false,
		ingress(22, `["${var.x.ip}/32", var.x.office]`):          true,
		ingress(22, `concat(["${var.x.ip}/32"], var.x.offices)`): true,
		ingress(443, `["${var.x.ip}/32", var.x.office]`):         false,
		prefixList(22):  true,
		prefixList(443): false,
		policy(`merge(var.x, {Version = "2012-10-17"})`):                                 true,
		policy(`{Statement = [merge(var.x, {Effect = "Allow"})]}`):                       true,
		policy(`{Statement = {Effect = "Allow", Action = "s3:Get*", Resource = var.x}}`): false,
		trustUnder(`{IpAddress = {"aws:SourceIp" = var.x}}`):                             true,
		trustUnder(`{ArnLike = {"aws:PrincipalArn" = var.x}}`):                           true,
		trustUnder(`{ArnLike = {"aws:PrincipalArn" = aws_iam_user.u.arn}}`):              false,
		trustUnder(`{StringEquals = {"aws:PrincipalOrgID" = var.x}}`):                    false,
		attachment(`${var.x}/AdministratorAccess`):                                       true,
		attachment(`arn:aws:iam::aws:policy/${var.x}Access`):                             true,
		attachment(`${var.x}/ReadOnlyAccess`):                                            false,
		attachment(`arn:aws:iam::${var.x.account}:policy/${var.x.name}`):                 false,
	} {
		r := request(t, map[string]string{"main.tf": "variable \"x\" {}\n" + module})
		r.Policies.Only = []string{"deny_*"}
		got := complete(t, scan.Run(t.Context(), r))
		if len(got.Issues) > 0 || (len(got.Unknowns) > 0) != listed {
			t.Errorf("%s\nissues: %+v\nunknowns: %+v, want some: %t", module, got.Issues, got.Unknowns, listed)
		}
	}
}
