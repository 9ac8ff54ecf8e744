package datasource

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// The parts of a Google IAM policy, with their fields in the order in which the provider writes them.
type (
	binding struct {
		Condition bindingCondition `json:"condition,omitzero"`
		Members   []string         `json:"members,omitempty"`
		Role      string           `json:"role,omitempty"`
	}
	bindingCondition struct {
		Description string `json:"description,omitempty"`
		Expression  string `json:"expression,omitempty"`
		Title       string `json:"title,omitempty"`
	}
	auditConfig struct {
		Logs    []auditLog `json:"auditLogConfigs,omitempty"`
		Service string     `json:"service,omitempty"`
	}
	auditLog struct {
		Exempted []string `json:"exemptedMembers,omitempty"`
		LogType  string   `json:"logType,omitempty"`
	}
)

func googlePolicy(r *reader) attributes {
	policy := map[string][]any{}
	bindings, unknown := r.knownBlocks(r.Config, "binding")
	for _, b := range r.bindings(bindings) {
		policy["bindings"] = append(policy["bindings"], b)
	}
	for _, placeholder := range unknown {
		policy["bindings"] = append(policy["bindings"], placeholder)
	}
	audits, unknown := r.knownBlocks(r.Config, "audit_config")
	for _, a := range r.auditConfigs(audits) {
		policy["auditConfigs"] = append(policy["auditConfigs"], a)
	}
	for _, placeholder := range unknown {
		policy["auditConfigs"] = append(policy["auditConfigs"], placeholder)
	}
	return attributes{"policy_data": r.encode(policy, "")}
}

// knownBlocks returns the nested blocks of a type that are sure to exist, and placeholders for the others.
func (r *reader) knownBlocks(parent cty.Value, name string) (known []cty.Value, placeholders []string) {
	for _, block := range r.elements(parent, name) {
		if block.IsKnown() {
			known = append(known, block)
		} else {
			placeholders = append(placeholders, r.placeholder(block))
		}
	}
	return known, placeholders
}

// bindings sorts the bindings, and joins the members of those that have the same role and condition.
func (r *reader) bindings(blocks []cty.Value) (joined []binding) {
	var all []binding
	for _, block := range blocks {
		b := binding{Role: r.field(block, "role"), Members: r.set(block, "members")}
		for _, condition := range r.elements(block, "condition") {
			b.Condition = bindingCondition{r.field(condition, "description"), r.field(condition, "expression"), r.field(condition, "title")}
		}
		all = append(all, b)
	}
	slices.SortStableFunc(all, func(a, b binding) int {
		return cmp.Or(
			cmp.Compare(a.Role, b.Role),
			cmp.Compare(a.Condition.Expression, b.Condition.Expression),
			cmp.Compare(a.Condition.Title, b.Condition.Title),
			cmp.Compare(a.Condition.Description, b.Condition.Description),
			slices.Compare(a.Members, b.Members),
		)
	})
	// Equal blocks count once, but a member that two different blocks name is listed twice.
	for _, b := range slices.CompactFunc(all, func(a, b binding) bool { return reflect.DeepEqual(a, b) }) {
		if last := len(joined) - 1; last >= 0 && joined[last].Role == b.Role && joined[last].Condition == b.Condition {
			joined[last].Members = append(joined[last].Members, b.Members...)
		} else {
			joined = append(joined, b)
		}
	}
	for i := range joined {
		slices.Sort(joined[i].Members)
	}
	return joined
}

func (r *reader) auditConfigs(blocks []cty.Value) (all []auditConfig) {
	logKey := func(log auditLog) string {
		return "exempted_members:" + setKey(r, log.Exempted, stringKey) + "log_type:" + stringKey(log.LogType)
	}
	for _, block := range blocks {
		var logs []auditLog
		for _, log := range r.elements(block, "audit_log_configs") {
			logs = append(logs, auditLog{inSetOrder(r, r.set(log, "exempted_members"), stringKey), r.field(log, "log_type")})
		}
		all = append(all, auditConfig{inSetOrder(r, logs, logKey), r.field(block, "service")})
	}
	return inSetOrder(r, all, func(a auditConfig) string {
		logs := joinKeys(a.Logs, func(log auditLog) string { return "<" + logKey(log) + ">;" })
		return "audit_log_configs:{" + logs + "};service:" + stringKey(a.Service)
	})
}
