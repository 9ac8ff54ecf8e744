# Recognises secrets by their names and their shapes.
package baseline.secret

names := concat("|", [
	`(?i:(^|_)(password|passwd|client_secret|(access|api|private|secret)_key|(access|api|auth)_token)$)`,
	`^(AWS_ACCESS_KEY_ID|ECS_ENGINE_AUTH_DATA)$`,
])

named(name) if regex.match(names, name)

# The text could be a secret itself. It is not empty, a switch, or the path, ARN or address of a secret.
plausible(text) if {
	is_string(text)
	not text in {"", "true", "false"}
	not regex.match(`^(arn:|https?://|[~.]*/[\w.@/-]+$|[a-z][\w.-]*(/[a-z][\w.-]*)+$)|\.(pem|key|json|pub)$`, text)
}

# A script sets a variable with a secret's name to a constant.
assigned(script) if {
	some match in regex.find_all_string_submatch_n(`(\w+)=["']?([^\s"'$\x60]+)`, script, -1)
	named(match[1])
	plausible(match[2])
}

# Real keys are long and mixed; the stand-ins that emulators take are not.
credential(name, text) if {
	name != "credentials"
	regex.match(`^[^\s$]{32,}$`, text)
	regex.match(`[a-z].*[A-Z]|[A-Z].*[a-z]`, text)
	regex.match(`\d`, text)
}

# Google's `credentials` holds the path of a key file, or its content.
credential("credentials", text) if regex.match(`PRIVATE KEY-----(\\+n|\s)*[\w+/]{32}`, text)

# What is known of an attribute, as text, decoded if it is base64.
text(attribute) := base64.decode(known) if {
	known := terraform.known_part(attribute)
	base64.is_valid(known)
} else := sprintf("%v", [terraform.known_part(attribute)])
