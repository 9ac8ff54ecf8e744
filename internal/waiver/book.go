// Package waiver sets aside the issues that an operator has accepted.
package waiver

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/secret"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// Book holds the waivers of one run, and remembers which of them its checks have used. It is safe for concurrent use.
type Book struct {
	entries []*entry
	// ignorable holds the patterns of the rules that an ignore comment may waive.
	ignorable     []glob
	byAddress     map[ruleInRoot]*addressIndex
	byFingerprint map[instance][]*entry
	// byRoot holds each entry under its rootKey.
	byRoot map[string][]*entry

	// mu guards the shownAddress of the entries.
	mu sync.Mutex
}

type ruleInRoot struct{ rule, root string }

type instance struct{ fingerprint, address string }

type entry struct {
	report.Waiver
	position                   int
	address, root, environment glob
	invalid                    error
	expired                    bool
	// inScope is true once a check of the waiver's root and environment has run.
	inScope, used atomic.Bool
	// shownAddress is the address without the secrets of those checks.
	shownAddress string
}

// NewBook returns the book of a gate's waivers and ignore comments, as they stand at a time.
func NewBook(gate report.Gate, now time.Time) *Book {
	b := &Book{byAddress: map[ruleInRoot]*addressIndex{}, byFingerprint: map[instance][]*entry{}, byRoot: map[string][]*entry{}}
	for _, pattern := range gate.IgnorableRules {
		b.ignorable = append(b.ignorable, strings.Split(strings.TrimPrefix(pattern, tflintRulePrefix), "*"))
	}
	if gate.AllowIgnoreComments && len(b.ignorable) == 0 {
		b.ignorable = []glob{globOf("*")}
	}
	today, byRule := now.UTC().Format(time.DateOnly), map[ruleInRoot][]*entry{}
	for position, waiver := range gate.Waivers {
		waiver.Address = norm.NFC.String(waiver.Address) // Terraform normalises instance keys.
		e := &entry{
			Waiver: waiver, position: position, shownAddress: waiver.Address,
			address: globOf(waiver.Address), root: globOf(waiver.Root), environment: globOf(waiver.Environment),
			invalid: validate(waiver), expired: waiver.Expires != "" && waiver.Expires < today,
		}
		b.entries, b.byRoot[e.rootKey()] = append(b.entries, e), append(b.byRoot[e.rootKey()], e)
		switch {
		case e.invalid != nil || e.expired:
		case e.Fingerprint != "":
			key := instance{strings.ToLower(e.Fingerprint), e.Address}
			b.byFingerprint[key] = append(b.byFingerprint[key], e)
		default:
			key := ruleInRoot{e.Rule, e.rootKey()}
			byRule[key] = append(byRule[key], e)
		}
	}
	for key, entries := range byRule {
		b.byAddress[key] = newAddressIndex(entries)
	}
	return b
}

// rootKey is the one root that the waiver names, or "" if it may cover several.
func (e *entry) rootKey() string {
	if len(e.root) > 1 {
		return ""
	}
	return e.Root
}

// Apply moves the waived issues of one judged check to Waived, and masks the report. The two go together because an
// address is matched as Terraform knows it, and a fingerprint as the masked report shows it.
func (b *Book) Apply(r *report.Report, secrets *secret.Set) {
	c := &check{Book: b, root: cmp.Or(r.Source.Root, r.Source.Folder, "."), environment: r.Source.Environment}
	if len(b.byAddress) > 0 || len(b.ignorable) > 0 {
		comments := newComments(r, b.ignorable)
		setAside(r, func(issue *report.Issue, address string) *report.Waiver {
			if waiver := c.byAddress(issue, address); waiver != nil {
				return waiver
			}
			return comments.waiverFor(issue, address)
		})
		r.Fingerprint()
	}
	secrets.HideReport(r)
	if len(b.byFingerprint) > 0 {
		c.spent = map[*entry]bool{}
		masked := len(r.Waived)
		setAside(r, c.byFingerprint)
		for i := masked; i < len(r.Waived); i++ {
			shown := *r.Waived[i].Waiver
			shown.Reason, r.Waived[i].Waiver = secrets.Hide(shown.Reason), &shown
		}
		r.Sort()
	}
	c.noteScope(secrets)
	r.Settle()
}

// check is the book as it applies to one root and environment.
type check struct {
	*Book
	root, environment string
	spent             map[*entry]bool
}

func (c *check) inScope(e *entry) bool {
	return e.root.matches(c.root) && e.environment.matches(c.environment)
}

// byAddress returns the first waiver that covers an instance, and marks all that do as used.
func (c *check) byAddress(issue *report.Issue, address string) *report.Waiver {
	var first *entry
	for _, root := range [...]string{"", c.root} {
		if index := c.Book.byAddress[ruleInRoot{issue.Rule, root}]; index != nil {
			index.covering(cmp.Or(address, issue.Module), func(e *entry) {
				if c.inScope(e) {
					e.used.Store(true)
					if first == nil || e.position < first.position {
						first = e
					}
				}
			})
		}
	}
	if first == nil {
		return nil
	}
	return &first.Waiver
}

func (c *check) byFingerprint(issue *report.Issue, address string) *report.Waiver {
	for _, key := range [...]instance{{issue.Fingerprint, address}, {issue.Fingerprint, ""}} {
		for _, e := range c.Book.byFingerprint[key] {
			if !c.spent[e] && c.inScope(e) && (e.Rule == "" || e.Rule == issue.Rule) {
				// Masking can give a new instance the address of an accepted one, so each waiver serves only one.
				c.spent[e] = e.Address != ""
				e.used.Store(true)
				return &e.Waiver
			}
		}
	}
	return nil
}

func (c *check) noteScope(secrets *secret.Set) {
	for _, e := range slices.Concat(c.byRoot[""], c.byRoot[c.root]) {
		if e.used.Load() || !c.inScope(e) {
			continue
		}
		e.inScope.Store(true)
		if e.Fingerprint == "" && strings.ContainsAny(e.Address, `"*`) { // Only a key can be secret.
			c.mu.Lock()
			e.shownAddress = secrets.Hide(e.shownAddress)
			c.mu.Unlock()
		}
	}
}

// setAside divides each issue by the waiver of each instance, and moves the parts that have one to Waived.
// The part that stands keeps the issue's fingerprint, or else the first part does.
func setAside(r *report.Report, find func(issue *report.Issue, address string) *report.Waiver) {
	standing := r.Issues[:0] // At most one part of each issue stands.
	var parts []report.Issue
	for i := range r.Issues {
		parts = appendParts(parts[:0], &r.Issues[i], find)
		for n, part := range parts {
			if n > 0 {
				part.Fingerprint = derivedFingerprint(part.Fingerprint, n)
			}
			if part.Waiver == nil {
				standing = append(standing, part)
			} else {
				part.Blocking = false
				r.Waived = append(r.Waived, part)
			}
		}
	}
	r.Issues = standing
}

// appendParts divides an issue by waiver. The part that no waiver covers comes first.
func appendParts(parts []report.Issue, issue *report.Issue, find func(*report.Issue, string) *report.Waiver) []report.Issue {
	if len(issue.Addresses) <= 1 {
		whole := *issue
		whole.Waiver = find(issue, strings.Join(issue.Addresses, ""))
		return append(parts, whole)
	}
	order, addresses := []*report.Waiver{nil}, map[*report.Waiver][]string{}
	for _, address := range issue.Addresses {
		waiver := find(issue, address)
		if waiver != nil && addresses[waiver] == nil {
			order = append(order, waiver)
		}
		addresses[waiver] = append(addresses[waiver], address)
	}
	for _, waiver := range order {
		if part := *issue; addresses[waiver] != nil {
			part.Waiver, part.Addresses, part.Origins = waiver, addresses[waiver], issue.OriginsOf(addresses[waiver]...)
			parts = append(parts, part)
		}
	}
	return parts
}

// derivedFingerprint keeps the parts of an issue apart without renumbering other issues, whose waivers name their fingerprints.
func derivedFingerprint(fingerprint string, part int) string {
	sum := sha256.Sum256(fmt.Appendln(nil, fingerprint, part))
	return hex.EncodeToString(sum[:report.FingerprintBytes])
}
