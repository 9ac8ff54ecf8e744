package datasource

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
)

type object = map[string]any

// generator makes the configurations of data sources, in Terraform's JSON syntax.
type generator struct{ *rand.Rand }

func generatedCases() (cases []recordedCase) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	add := func(typeName, region string, config object) {
		cases = append(cases, recordedCase{Type: typeName, Region: region, Config: json.RawMessage(toJSON(config))})
	}
	for range 400 {
		add("aws_iam_policy_document", "eu-west-1", g.policyDocument())
	}
	for range 150 {
		add("google_iam_policy", "", g.googlePolicy())
	}
	for range 100 {
		add("template_file", "", g.templateFile())
	}
	add("null_data_source", "", object{"inputs": object{"a": 1, "b": true, "c": "x"}})
	for _, region := range []string{
		"eu-west-1", "mx-central-1", "us-gov-west-1", "cn-north-1", "us-iso-east-1", "us-isob-east-1", "eu-isoe-west-1",
		"us-isof-south-1", "eusc-de-east-1",
	} {
		for _, typeName := range []string{
			"aws_region", "aws_partition", "aws_billing_service_account", "aws_cloudfront_log_delivery_canonical_user_id",
		} {
			add(typeName, region, object{})
		}
	}
	add("aws_default_tags", "eu-west-1", object{})
	add("aws_region", "eu-west-1", object{"name": "us-east-2"})
	add("aws_region", "eu-west-1", object{"region": "us-east-2"})
	add("aws_cloudfront_log_delivery_canonical_user_id", "eu-west-1", object{"region": "cn-north-1"})
	for _, service := range []string{"logs", "ec2", "delivery.logs"} {
		add("aws_service_principal", "eu-west-1", object{"service_name": service})
		add("aws_service_principal", "us-gov-west-1", object{"service_name": service})
		add("aws_service_principal", "eu-west-1", object{"service_name": service, "region": "us-east-2"})
	}
	for _, arn := range []string{"arn:aws:s3:::bucket/key", "arn:aws-cn:rds:cn-north-1:123456789012:db:main"} {
		add("aws_arn", "eu-west-1", object{"arn": arn})
	}
	return cases
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func (g generator) one(choices ...any) any { return choices[g.IntN(len(choices))] }

// some returns between least and most of the choices, perhaps with repeats.
func (g generator) some(least, most int, choices ...any) []any {
	return g.repeat(least, most, func() any { return g.one(choices...) })
}

func (g generator) repeat(least, most int, element func() any) []any {
	elements := []any{}
	for range least + g.IntN(most-least+1) {
		elements = append(elements, element())
	}
	return elements
}

// maybe sets a member once in so many times.
func (g generator) maybe(times int, into object, name string, value any) {
	if g.IntN(times) == 0 {
		into[name] = value
	}
}

func (g generator) actions() []any {
	return g.some(0, 4, "*", "s3:*", "s3:GetObject", "S3:put*", "ec2:Describe*", "kms:&{x}", "iam:PassRole", "")
}

func (g generator) resources() []any {
	return g.some(0, 4, "*", "arn:aws:s3:::a", "arn:aws:s3:::a/*", "arn:aws:s3:::a/&{aws:username}", "arn:aws:s3:::a/${aws:userid}",
		"arn:aws:s3:::a/%", `é<&>"\`, "")
}

func (g generator) identifiers(least int) []any {
	return g.some(least, 3, "*", "*", "ec2.amazonaws.com", "arn:aws:iam::1:root", "arn:aws:iam::2:root", "&{aws:userid}", "${z}", "%")
}

func (g generator) sids(choices ...string) func() string {
	g.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
	return func() (sid string) {
		if len(choices) > 0 && g.IntN(3) > 0 {
			sid, choices = choices[0], choices[1:]
		}
		return sid
	}
}

func (g generator) policyDocument() object {
	config := object{}
	if g.IntN(20) == 0 {
		// This version has no policy variables, so the statement is a plain one.
		config["version"], config["statement"] = "2008-10-17", []any{object{"actions": g.actions()}}
	} else {
		sid := g.sids("A", "B", "C", "Dd")
		config["statement"] = g.repeat(0, 3, func() any { return g.statement(sid()) })
	}
	g.maybe(5, config, "policy_id", g.one("own", ""))
	sourceSid := g.sids("A", "B", "C", "E")
	g.maybe(2, config, "source_policy_documents", g.repeat(0, 2, func() any { return g.writtenPolicy(sourceSid) }))
	overrideSid := func() string { return g.one("", "A", "B", "E", "F").(string) }
	g.maybe(2, config, "override_policy_documents", g.repeat(0, 2, func() any { return g.writtenPolicy(overrideSid) }))
	return config
}

func (g generator) statement(sid string) object {
	principal := func() any {
		return object{"type": g.one("AWS", "AWS", "Service", "*"), "identifiers": g.identifiers(0)}
	}
	condition := func() any {
		return object{
			"test": g.one("StringEquals", "Bool"), "variable": g.one("aws:a", "aws:&{b}"),
			"values": g.some(0, 3, "x", "y", "", true, 1.5, "&{aws:username}"),
		}
	}
	s := object{"sid": sid}
	g.maybe(2, s, "effect", g.one("Allow", "Deny", nil))
	g.maybe(1, s, "actions", g.actions())
	g.maybe(5, s, "not_actions", g.actions())
	g.maybe(2, s, "resources", g.resources())
	g.maybe(5, s, "not_resources", g.resources())
	g.maybe(2, s, "principals", g.repeat(0, 3, principal))
	g.maybe(5, s, "not_principals", g.repeat(0, 2, principal))
	g.maybe(2, s, "condition", g.repeat(0, 4, condition))
	return s
}

// writtenPolicy returns a policy as a user writes it in JSON.
func (g generator) writtenPolicy(sid func() string) string {
	if g.IntN(20) == 0 {
		return g.one("", "{}").(string)
	}
	principal := func() any {
		byKind := object{}
		g.maybe(2, byKind, "AWS", g.one("*", g.identifiers(0)))
		g.maybe(3, byKind, "Service", g.identifiers(1))
		g.maybe(4, byKind, "*", g.one("*", g.identifiers(1)))
		return g.one("*", byKind, byKind, byKind)
	}
	policy := object{"Statement": g.repeat(0, 3, func() any {
		s, byVariable := object{"Sid": sid()}, object{}
		g.maybe(1, s, g.one("Effect", "effect").(string), g.one("Allow", "Deny"))
		g.maybe(1, s, g.one("Action", "Action", "NotAction").(string), g.one("*", g.actions()))
		g.maybe(2, s, g.one("Resource", "Resource", "NotResource").(string), g.one("*", g.resources(), nil))
		g.maybe(2, s, g.one("Principal", "Principal", "NotPrincipal").(string), principal())
		g.maybe(2, byVariable, "aws:a", g.one("x", true, 3600, 1.5, g.some(0, 3, "y", "x", "&{v}")))
		g.maybe(2, byVariable, "aws:b", g.one("z", []any{"z"}, nil))
		g.maybe(2, s, "Condition", object{g.one("StringLike", "Bool").(string): byVariable})
		g.maybe(10, s, "Comment", "is dropped")
		return s
	})}
	g.maybe(2, policy, "Version", g.one("2012-10-17", "2008-10-17"))
	g.maybe(4, policy, "Id", g.one("first", "second"))
	return toJSON(policy)
}

func (g generator) googlePolicy() object {
	members := func() []any {
		return g.some(0, 4, "allUsers", "user:a@example.com", "user:B@example.com", "group:g@example.com", "serviceAccount:s@example.com")
	}
	return object{
		"binding": g.repeat(0, 5, func() any {
			b := object{"role": g.one("roles/owner", "roles/viewer", "roles/storage.admin"), "members": members()}
			condition := object{"title": g.one("a", "b"), "expression": g.one("x < 1", `y == "z"`)}
			g.maybe(2, condition, "description", g.one("one", "two"))
			g.maybe(2, b, "condition", []any{condition})
			return b
		}),
		"audit_config": g.repeat(0, 3, func() any {
			return object{"service": g.one("allServices", "storage.googleapis.com"), "audit_log_configs": g.repeat(1, 3, func() any {
				log := object{"log_type": g.one("DATA_READ", "DATA_WRITE", "ADMIN_READ")}
				g.maybe(2, log, "exempted_members", members())
				return log
			})}
		}),
	}
}

func (g generator) templateFile() object {
	pieces := g.some(1, 5, "text ", "é\n", "\r\n", "${a}", "${b}", "${n + 1}", "$${a}", "%%{a}", "${upper(a)}", `${b == "true"}`, " ${~ a ~} ",
		"%{ if b }yes%{ else }no%{ endif }", `%{ for x in split(",", a) }<${x}>%{ endfor }`, "${jsonencode(n)}")
	return object{
		"template": fmt.Sprint(pieces...),
		"vars":     object{"a": g.one("x", "x,y", "", "${b}"), "b": g.one(true, "false"), "n": g.one(1, 2.5, "7")},
	}
}
