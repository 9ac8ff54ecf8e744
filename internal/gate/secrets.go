package gate

import (
	"reflect"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/intrinsic"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/secret"
)

// follow collects the secrets that a call gives, itself or through the inputs and properties that it refers to.
func (r *resolver) follow(self instance, c intrinsic.Call) {
	key := keyOf(self, c)
	if r.followed[key] {
		return
	}
	r.followed[key] = true
	var referred any
	switch node, path := c.Reference(self.Node); {
	case c.Function == "get_secret":
		r.addSecretResult(self, c)
	case c.Function == "get_input":
		referred = r.model.Inputs[node]
	case len(path) > 0:
		referred, _ = dig(r.model.Nodes[node].Properties, path[:1])
		if referred == nil && c.ReadsAttribute() {
			// A Module's plan, state and outputs repeat its variables in clear.
			referred = r.model.Nodes[node].Properties["resource_config"]
		}
	}
	intrinsic.Visit(referred, func(inner intrinsic.Call) { r.follow(self, inner) })
}

// rewritesSecret reports whether a call gives a part of a secret or another spelling of it, which no mask would match.
func rewritesSecret(c intrinsic.Call) (rewrites bool) {
	intrinsic.Visit(c.Arguments, func(inner intrinsic.Call) { rewrites = rewrites || inner.Function == "get_secret" })
	return rewrites && strings.HasPrefix(c.Function, "string_")
}

func (r *resolver) addSecretResult(self instance, c intrinsic.Call) {
	if value, _ := r.ask(self, c); !reflect.DeepEqual(value, c.Written) {
		r.secrets.add(value)
	}
}

// secrets are the values that the deployment's calls of get_secret have given.
type secrets struct {
	// keys are those of the secrets that are mappings.
	texts, keys []string
}

func (s *secrets) add(data any) {
	texts, keys := secret.TextsIn(data)
	s.texts, s.keys = append(s.texts, texts...), append(s.keys, keys...)
}

func (s *secrets) areIn(text string) bool {
	return slices.ContainsFunc(s.texts, func(secret string) bool { return secret != "" && strings.Contains(text, secret) })
}

// covers reports whether a named value is a secret, by its name or by what it holds.
func (s *secrets) covers(name string, value any) bool {
	text, _ := value.(string)
	return secret.IsName(name) || s.areIn(text)
}

// within returns the secrets that some values hold.
func (s *secrets) within(v values) (texts, keys []string) {
	texts, keys = secret.TextsIn([]any{v.Config, v.Inputs, v.Overrides})
	held := strings.Join(slices.Concat(texts, keys), "\x00")
	only := func(list []string) []string {
		kept := slices.DeleteFunc(slices.Clone(list), func(secret string) bool { return !strings.Contains(held, secret) })
		slices.Sort(kept)
		return slices.Compact(kept)
	}
	return only(s.texts), only(s.keys)
}

// inherit makes a secret of each value that takes the place of one with a secret in it. A workflow's parameters
// arrive with no calls in them, and the Module stores the result of a concat, which outlives a change of the secret.
func (s *secrets) inherit(declared, replacement map[string]any) {
	for _, name := range []string{"variables", "environment_variables", "provider", "backend"} {
		s.inheritValue(declared[name], replacement[name])
	}
}

func (s *secrets) inheritValue(declared, replacement any) {
	switch declared := declared.(type) {
	case string:
		if replacement != declared && s.areIn(declared) {
			s.add(replacement)
		}
	case []any:
		for i, item := range declared {
			part, _ := dig(replacement, []any{i})
			s.inheritValue(item, part)
		}
	case map[string]any:
		for key, item := range declared {
			part, _ := dig(replacement, []any{key})
			s.inheritValue(item, part)
		}
	}
}
