package tfeval

import (
	gocmp "cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// resourcesOf describes each resource instance of a module tree on a line.
func resourcesOf(e *Evaluator, describe func(*Block) string) (lines []string) {
	for _, module := range e.Modules() {
		for _, block := range module.Blocks(tfconfig.Resource, tfconfig.AnyType, true) {
			lines = append(lines, strings.TrimSpace(block.Address+" "+describe(block)))
		}
	}
	return lines
}

func wantLines(t *testing.T, want string, got []string) {
	t.Helper()
	if diff := cmp.Diff(strings.Split(strings.TrimSpace(want), "\n"), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestAResourceNamesItsProvider(t *testing.T) {
	e := evaluatorOf(t, `
provider "aws" {}
provider "aws" { alias = "west" }
provider "aws" {
  alias    = "each"
  for_each = toset(["a", "b"])
}
resource "aws_vpc" "default" {}
resource "aws_vpc" "west" { provider = aws.west }
resource "aws_vpc" "keyed" {
  for_each = toset(["b"])
  provider = aws.each[each.key]
}
resource "google_project" "none" {}
module "renamed" { source = "./renamed" }
module "passed" {
  source    = "./m"
  for_each  = toset(["a"])
  providers = { aws = aws.each[each.key], aws.old = aws.west }
}
-- more.tf.json --
{"resource": {"aws_vpc": {"json": {"provider": "aws.west"}}}}
-- renamed/main.tf --
terraform {
  required_providers { amazon = { source = "hashicorp/aws" } }
}
provider "google" { project = "own" }
resource "aws_vpc" "inherited" { provider = amazon }
resource "google_project" "own" {}
-- m/main.tf --
provider "aws" { alias = "old" }
resource "aws_vpc" "default" {}
resource "aws_vpc" "proxy" { provider = aws.old }`, limits.Set{}, nil)
	wantLines(t, `
aws_vpc.default provider.aws
aws_vpc.west provider.aws.west
aws_vpc.keyed["b"] provider.aws.each["b"]
google_project.none
aws_vpc.json provider.aws.west
module.renamed.aws_vpc.inherited provider.aws
module.renamed.google_project.own module.renamed.provider.google
module.passed["a"].aws_vpc.default provider.aws.each["a"]
module.passed["a"].aws_vpc.proxy provider.aws.west`, resourcesOf(e, (*Block).Provider))
}

func TestDefaultTagsJoinAResourcesOwn(t *testing.T) {
	e := evaluatorOf(t, `
variable "hidden" {}
provider "aws" {
  default_tags { tags = { Owner = "net", Cost = 1, "k8s/x" = "a" } }
  ignore_tags { key_prefixes = ["k8s/"] }
}
provider "aws" {
  alias = "hidden"
  default_tags { tags = var.hidden }
}
provider "google" { default_labels = { team = "a" } }
resource "aws_vpc" "own" { tags = { Owner = "db", Cost = null } }
resource "aws_vpc" "unknown_own" { tags = var.hidden }
resource "aws_vpc" "unknown_defaults" {
  provider = aws.hidden
  tags     = { Name = "a" }
}
resource "aws_route" "untaggable" {}
resource "aws_s3_object" "overriding" {
  override_provider {
    default_tags { tags = {} }
  }
}
resource "google_storage_bucket" "b" { labels = { env = "prod" } }`, limits.Set{}, nil)
	wantLines(t, `
aws_vpc.own {"Cost":"1","Owner":"db"} true
aws_vpc.unknown_own {"Cost":null,"Owner":null} false
aws_vpc.unknown_defaults {"Name":"a"} false
aws_route.untaggable
aws_s3_object.overriding {} true
google_storage_bucket.b {"env":"prod","team":"a"} true`, resourcesOf(e, func(b *Block) string {
		if value := gocmp.Or(b.Read("tags_all").Value, b.Read("effective_labels").Value); value != nil {
			return fmt.Sprint(jsonOf(value.Partial), " ", value.Known)
		}
		return ""
	}))
}

func TestAProvidersVersionComesFromTheLockFileAndAllModules(t *testing.T) {
	e := evaluatorOf(t, `
terraform {
  required_providers {
    aws    = { source = "registry.terraform.io/hashicorp/aws", version = "~> 5.0" }
    google = ">= 4"
  }
}
module "m" { source = "./m" }
resource "aws_vpc" "a" {}
resource "google_project" "a" {}
resource "random_id" "a" {}
-- m/main.tf --
terraform {
  required_providers { aws = { version = ">= 5.10" } }
}
-- .terraform.lock.hcl --
provider "registry.opentofu.org/hashicorp/aws" { version = "5.31.0" }`, limits.Set{}, nil)
	e.Modules()
	before := e.root.Config.Tree.Digest(".", ".terraform")
	wantLines(t, `
aws_vpc.a {hashicorp/aws 5.31.0 >= 5.10, ~> 5.0}
google_project.a {hashicorp/google  >= 4}
random_id.a {hashicorp/random  }`, resourcesOf(e, func(b *Block) string { return fmt.Sprint(b.Requirement()) }))
	if before != e.root.Config.Tree.Digest(".", ".terraform") {
		t.Error("the lock file, which init writes, has changed the digest")
	}
}
