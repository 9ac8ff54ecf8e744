package datasource

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// policyDocument is an IAM policy, with its fields in the order in which the provider writes them.
type policyDocument struct {
	Version   string      `json:",omitempty"`
	ID        string      `json:"Id,omitempty"`
	Statement []statement `json:",omitempty"`

	// unknown is a placeholder for the whole document, if it cannot be read.
	unknown string
}

type statement struct {
	Sid          string `json:",omitempty"`
	Effect       string `json:",omitempty"`
	Action       any    `json:",omitempty"`
	NotAction    any    `json:",omitempty"`
	Resource     any    `json:",omitempty"`
	NotResource  any    `json:",omitempty"`
	Principal    any    `json:",omitempty"`
	NotPrincipal any    `json:",omitempty"`
	Condition    any    `json:",omitempty"`

	// unknown is a placeholder that stands for any number of statements. If it is set, nothing else is.
	unknown string
}

// statementFields is a statement without its JSON methods.
type statementFields statement

func (s statement) MarshalJSON() ([]byte, error) {
	if s.unknown != "" {
		return json.Marshal(s.unknown)
	}
	return json.Marshal(statementFields(s))
}

func (s *statement) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &s.unknown)
	}
	return json.Unmarshal(data, (*statementFields)(s))
}

// awsPolicyDocument merges the source documents, the block's own statements and the override documents, in that order.
func awsPolicyDocument(r *reader) attributes {
	// Before version 5, the provider also took one document of each kind in an argument of its own.
	single := func(name string) []string {
		if text := r.field(r.Config, name); text != "" {
			return []string{text}
		}
		return nil
	}
	var merged policyDocument
	for _, text := range append(single("source_json"), r.list(r.Config, "source_policy_documents")...) {
		// The provider rejects a Sid that two sources share, so a source never replaces a statement.
		source := r.parsePolicy(text)
		r.mergeHeader(&merged, source)
		merged.Statement = append(merged.Statement, source.Statement...)
	}
	own := policyDocument{Version: cmp.Or(r.field(r.Config, "version"), "2012-10-17"), ID: r.field(r.Config, "policy_id")}
	for _, block := range r.elements(r.Config, "statement") {
		own.Statement = append(own.Statement, r.statement(block))
	}
	r.override(&merged, own, true)
	for _, text := range append(r.list(r.Config, "override_policy_documents"), single("override_json")...) {
		r.override(&merged, r.parsePolicy(text), false)
	}
	return attributes{"json": r.encode(merged, "  "), "minified_json": r.encode(merged, "")}
}

// mergeHeader keeps the later Id and the newer Version.
func (r *reader) mergeHeader(into *policyDocument, from policyDocument) {
	if into.ID != "" {
		into.ID = cmp.Or(from.unknown, into.ID)
	}
	into.ID = cmp.Or(from.ID, into.ID)
	if into.Version == "2012-10-17" || from.Version == "2012-10-17" {
		into.Version = "2012-10-17" // No version is newer, so an unknown one cannot win.
	} else {
		into.Version = max(into.Version, from.Version)
	}
}

// override merges a later document into an earlier one. A statement replaces the earlier one with its Sid, and is
// appended if there is none. distinctSids says that the later document's statements cannot replace each other.
func (r *reader) override(into *policyDocument, later policyDocument, distinctSids bool) {
	r.mergeHeader(into, later)
	replaceable := map[string]int{} // From a Sid to the index of its statement.
	for i, s := range into.Statement {
		if s.Sid != "" {
			replaceable[s.Sid] = i
		}
	}
	var unknownSids []string
	for sid := range replaceable {
		if r.hasPlaceholder(sid) {
			unknownSids = append(unknownSids, sid)
		}
	}
	// A statement that may have been replaced is no longer sure to be in the document.
	forget := func(sid, because string) {
		if i, found := replaceable[sid]; found {
			into.Statement[i] = statement{unknown: r.firstPlaceholder(because)}
			delete(replaceable, sid)
		}
	}
	for _, s := range later.Statement {
		if sid := cmp.Or(s.unknown, s.Sid); r.hasPlaceholder(sid) {
			for earlier := range replaceable {
				if r.mayBeEqual(sid, earlier) {
					forget(earlier, sid)
				}
			}
		} else if sid != "" {
			for _, earlier := range unknownSids {
				if r.mayBeEqual(sid, earlier) {
					forget(earlier, earlier)
				}
			}
		}
		if i, found := replaceable[s.Sid]; found {
			into.Statement[i] = s
			continue
		}
		if s.Sid != "" && !distinctSids {
			replaceable[s.Sid] = len(into.Statement)
			if r.hasPlaceholder(s.Sid) {
				unknownSids = append(unknownSids, s.Sid)
			}
		}
		into.Statement = append(into.Statement, s)
	}
}

// mayBeEqual reports whether two texts, of which one has a placeholder, agree as far as both are known.
func (r *reader) mayBeEqual(a, b string) bool {
	a, _, _ = strings.Cut(a, r.delimiter)
	b, _, _ = strings.Cut(b, r.delimiter)
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// parsePolicy reads a source or override document, and respells its principals and conditions as the provider does.
func (r *reader) parsePolicy(text string) (document policyDocument) {
	if text == "" {
		return document
	}
	// Statement is read on its own, because in a partly known document it may be a placeholder.
	var written struct {
		policyDocument
		Statement json.RawMessage
	}
	err := json.Unmarshal([]byte(text), &written)
	if document = written.policyDocument; err == nil && written.Statement != nil {
		err = json.Unmarshal(written.Statement, &document.Statement)
	}
	if err != nil || slices.ContainsFunc(document.Statement, func(s statement) bool { return s.unknown != "" && !r.hasPlaceholder(s.unknown) }) {
		if !r.hasPlaceholder(text) {
			text = r.invalid("a source or override document is not an IAM policy")
		}
		unknown := r.firstPlaceholder(text)
		return policyDocument{Version: unknown, Statement: []statement{{unknown: unknown}}, unknown: unknown}
	}
	for i := range document.Statement {
		s := &document.Statement[i]
		s.Principal, s.NotPrincipal = r.parsePrincipals(s.Principal), r.parsePrincipals(s.NotPrincipal)
		s.Condition = r.parseConditions(s.Condition)
	}
	return document
}

func (r *reader) statement(block cty.Value) statement {
	if !block.IsKnown() {
		return statement{unknown: r.placeholder(block)}
	}
	return statement{
		Sid:          r.field(block, "sid"),
		Effect:       cmp.Or(r.field(block, "effect"), "Allow"),
		Action:       oneOrMany(descending(r.set(block, "actions"))),
		NotAction:    oneOrMany(descending(r.set(block, "not_actions"))),
		Resource:     oneOrMany(withPolicyVariables(descending(r.set(block, "resources")))),
		NotResource:  oneOrMany(withPolicyVariables(descending(r.set(block, "not_resources")))),
		Principal:    r.principals(r.elements(block, "principals")),
		NotPrincipal: r.principals(r.elements(block, "not_principals")),
		Condition:    r.conditions(r.elements(block, "condition")),
	}
}

// oneOrMany writes a single value without a list around it, and none as nil.
func oneOrMany(texts []string) any {
	switch len(texts) {
	case 0:
		return nil
	case 1:
		return texts[0]
	}
	return texts
}

func descending(texts []string) []string {
	slices.SortFunc(texts, func(a, b string) int { return strings.Compare(b, a) })
	return texts
}

// withPolicyVariables turns &{aws:username} into ${aws:username}, which Terraform itself would have interpolated.
func withPolicyVariables(texts []string) []string {
	replaced := make([]string, len(texts))
	for i, text := range texts {
		replaced[i] = strings.ReplaceAll(text, "&{", "${")
	}
	return replaced
}
