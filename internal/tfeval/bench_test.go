package tfeval

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// shapes are modules of var.n instances that would take quadratic time if any step were repeated for each.
var shapes = map[string]string{
	"element of a splat": `
resource "aws_subnet" "a" {
  count      = var.n
  cidr_block = "10.0.0.${count.index}"
}
resource "x" "y" {
  count = var.n
  input = [element(aws_subnet.a[*].id, count.index), element(aws_subnet.a[*].cidr_block, count.index)]
}`,
	"map chosen by a condition": `
locals { other = { for i in range(10) : "o${i}" => { size = 1 } } }
resource "x" "y" {
  for_each = local.rows
  input    = lookup(each.value.size % 2 == 0 ? local.rows : local.other, each.key, null)
}`,
	"map chosen in each child": `
module "m" {
  source   = "./m"
  for_each = local.rows
  name     = each.key
  rows     = local.rows
}
-- m/main.tf --
variable "name" {}
variable "rows" { type = map(object({ size = number, tier = optional(string, "a") })) }
resource "x" "y" { input = [(var.name != "" && var.rows != null ? var.rows : {})[var.name], contains(keys(var.rows), var.name)] }`,
	"one file in nested children": `
module "m" {
  source   = "./m"
  for_each = local.rows
  name     = each.key
  rows     = local.rows
}
-- m/main.tf --
variable "name" {}
variable "rows" { type = map(any) }
module "inner" {
  source = "./inner"
  name   = var.name
  rows   = var.rows
}
-- m/inner/main.tf --
variable "name" {}
variable "rows" { type = map(object({ size = number })) }
locals { all = { for k, v in jsondecode(file("${path.root}/rows.json")) : k => v.size } }
resource "x" "y" { input = [local.all[var.name], contains(keys(var.rows), var.name)] }`,
	"set of arguments": `
resource "aws_s3_bucket" "a" {
  for_each = local.rows
  bucket   = each.key
}
locals { names = toset([for b in aws_s3_bucket.a : b.bucket]) }
resource "x" "y" {
  for_each = local.names
  input    = [each.value, contains(local.names, each.key)]
}`,
	"sorted arguments": `
resource "aws_s3_bucket" "a" {
  for_each = local.rows
  bucket   = each.key
}
locals { names = sort(distinct(compact([for b in aws_s3_bucket.a : b.bucket]))) }
resource "x" "y" {
  count = var.n
  input = local.names[count.index]
}`,
	"search among unknowns": `
resource "aws_subnet" "a" { count = var.n }
locals { ids = concat(aws_subnet.a[*].id, keys(local.rows)) }
resource "x" "y" {
  for_each = local.rows
  input    = contains(local.ids, each.key)
}`,
	"position before an unknown": `
resource "aws_subnet" "a" {}
locals { ids = concat(keys(local.rows), [aws_subnet.a.id]) }
resource "x" "y" {
  for_each = local.rows
  input    = index(local.ids, each.key)
}`,
	"all subnets in each child": `
resource "aws_subnet" "a" { count = var.n }
module "m" {
  source  = "./m"
  count   = var.n
  subnets = aws_subnet.a[*].id
}
-- m/main.tf --
variable "subnets" { type = list(string) }
resource "x" "y" { input = var.subnets }`,
	"whole resources": `
resource "aws_subnet" "a" {
  for_each   = local.rows
  cidr_block = each.key
}
module "m" {
  source   = "./m"
  for_each = aws_subnet.a
  subnet   = each.value
}
resource "x" "y" {
  for_each = local.rows
  input    = module.m[each.key].block
}
-- m/main.tf --
variable "subnet" {}
output "block" { value = var.subnet.cidr_block }`,
	"default tags": `
provider "aws" {
  default_tags { tags = { Owner = "a" } }
}
resource "aws_subnet" "a" {
  for_each = local.rows
  tags     = { Name = each.key }
}
resource "x" "y" {
  for_each = local.rows
  input    = aws_subnet.a[each.key].tags_all
}`,
}

// BenchmarkGrowth reads each instance's input, and its origins. Ten times the size should take about ten times as long.
func BenchmarkGrowth(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, n := range []int{100, 1000} {
			rows := make([]string, n)
			for i := range rows {
				rows[i] = fmt.Sprintf(`"k%d": {"size": %d}`, i, i)
			}
			module := "variable \"n\" {}\nlocals { rows = jsondecode(file(\"rows.json\")) }" + shapes[name] +
				"\n-- rows.json --\n{" + strings.Join(rows, ",") + "}"
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					e := evaluatorOf(b, module, limits.Set{}, map[string]cty.Value{"n": cty.NumberIntVal(int64(n))})
					for _, block := range inputBlocks(e) {
						block.module.Origins(block.Address, block.Read("input").Range, nil)
					}
					if errors := e.Diagnostics(); len(errors) > 0 {
						b.Fatal(errors)
					}
				}
			})
		}
	}
}
