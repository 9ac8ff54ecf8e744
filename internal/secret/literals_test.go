package secret

import (
	"strings"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
)

// In each source, every "hunter" must be hidden and every "shown" must not.
func literalSources() map[string]string {
	return map[string]string{
		"attributes.tf": `resource "aws_db_instance" "shown" {
  username           = "shown"
  password           = "hunter2 é" # shown, but once password = "hunter1"
  adminPassword      = var.on ? "hunter3" : lower("hunter4${var.shown}hunter5")
  http_tokens        = "shown"
  key                = "shown"
  key_name           = "shown"
  kms                = aws_kms_key.shown["shown"].arn
  mode               = var.password == null ? "shown" : "shown"
  actions            = ["secretsmanager:shown", "shown"]
  size               = sensitive(lower("hunter"))
  pin_token          = 123456789
  url                = "postgres://shown:hunter6@shown/shown"
  escaped            = "postgres://shown:hunter%40hunter$hunter@shown/shown"
  origins            = ["https://ghp_hunter0000000000@shown/shown", "ssh://shown@shown"]
  settings           = { "api-key" : "hunter7", region = "shown" }
  environment        = [{ value = "hunter8", name = "DB_PASSWORD" }, { name = "shown", value = "shown" }]
  tokens = [
    "hunter9",
  ]
  private_key = <<-PEM
    hunter
    hunter
  PEM
  user_data = <<EOT
export DB_PASSWORD=hunter; echo shown
token: 'hunter hunter'
psql postgres://shown:hunter%23hunter@shown
export API_TOKEN=hunter$hunter%hunter
{"secret": "hunter", "shown": "shown"}
EOT
  secret {
    owner = "shown"
    value = "hunter"
  }
}
provider "aws" { secret_key = "hunter" }
`,
		"urls.tf": `locals {
  a = "https://shown:hunter${var.shown}@shown"
  b = "${var.shown}://${lookup(var.shown, "shown")}:${var.shown}hunter@${var.shown}/shown"
  c = "https://shown:${var.shown ? "hunter" : "hunter"}%{if var.shown}hunter%{endif}@shown"
  d = "shown ${var.shown ? "https://shown:hunter${var.shown}@shown" : "shown"}"
  e = "https://shown:hunter/hunter@shown/shown@shown"
  f = "https://shown:/hunter${var.shown}/hunter@hunter@shown"
  g = ["https://shown:8443/shown@shown", "http://[::1]:80/shown@shown", "https://shown:${var.shown}", "shown@shown"]
  h = <<EOT
DB_PASSWORD=${var.shown}hunter shown
shown:hunter${var.shown}@tcp(shown)
EOT
  # i = "https://shown:hunter${lookup(var.a, "b")}@shown"
  j = "https://shown:hunter${var.shown}@shown`,
		"urls.tf.json": `{"locals": {"a": "https://shown:hunter${lookup(var.a, \"b\")}/hunter@shown"}}`,
		"settings.tf": `resource "x" "y" {
  master_key_spec   = "shown"
  key_opts          = ["shown"]
  key_vault_id      = "shown"
  credentialSource  = "shown"
  token_ttl         = "shown"
  password_policy   = { mode = "shown", initial_password = "hunter" }
  headers           = { Authorization = "Bearer hunter" }
  password_prod     = "hunter"
  stripe_key_live   = "hunter"
  private_key_pem   = "hunter"
  secret_key_base   = "hunter"
  AWS_ACCESS_KEY_ID = "hunter"
  approle_secret_id = "hunter"
}
variable "key_usage" { default = "shown" }
variable "key" { default = "hunter" }
`,
		"variables.tf": "\ufeff" + strings.ReplaceAll(`variable "db_password" {
  description = "shown"
  default     = "hunter"
}
variable "shown" {
  default = {
    a = "hunter"
  }
  type      = object({ shown = string, password = optional(string, "hunter") })
  sensitive = true
}
variable "size" { default = "shown" }
resource "aws_ssm_parameter" "shown" {
  type  = "SecureString"
  value = "hunter"
}
`, "\n", "\r\n"),
		"mistyped.tf": `locals {
  password = 'hunter hunter'
  password = hunter!hunter
  password = “hunter”
  password "hunter"
  password =
    "hunter"
  plain    = 'shown'
  password = "hunter
}
`,
		"main.tf.json": `{"resource": {"aws_kms_key": [{"shown": {
  "policy": "${lookup(var.shown, \"shown\")}",
  "password":
    "hunter", "engine": "shown"}}]},
"variable": {"token": {"default": "hunter", "description": "shown"},
  "a": {"default": ["hunter"], "sensitive": true}, "b": {"default": "shown"}},
"locals": {"passwords": {"a": "hunter"}, "plain": "shown"}}
`,
	}
}

func TestLiteralSecretsAreStarred(t *testing.T) {
	// A supplied secret may be the very word that tells a literal one.
	set := setOf("password")
	for name, source := range literalSources() {
		hidden := HideLiterals(name, source)
		testkit.Same(t, name, strings.Count(hidden, "shown"), strings.Count(source, "shown"))
		set.withMask(func(m *mask) { hidden += HideLiterals(name, string(m.file(name, []byte(source)))) })
		lacks(t, hidden, "hunter", "123456789")
	}
}

func TestAConstantIsShownOnlyAsAKindOfAuthorization(t *testing.T) {
	testkit.Same(t, "source", HideLiterals("main.tf", `x = { authorization = "AWS_IAM", Authorization = "A1B2", password = "NONE" }`),
		`x = { authorization = "AWS_IAM", Authorization = "****", password = "****" }`)
}

func FuzzHidingLiteralsOnlyWritesStars(f *testing.F) {
	for name, source := range literalSources() {
		f.Add(name, source)
	}
	f.Fuzz(func(t *testing.T, name, source string) {
		hidden := HideLiterals(name, source)
		testkit.Same(t, "length", len(hidden), len(source))
		for i := range len(source) {
			if hidden[i] != source[i] && (hidden[i] != '*' || source[i] == '\n') {
				t.Fatalf("%q became %q", source, hidden)
			}
		}
	})
}
