package format

import (
	"encoding/json"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// Shares of limits.IssuesSize, as divisors. They keep one long message or list from crowding out the rest.
const (
	fieldShare = 20
	listShare  = 8
)

// Capped returns a copy for publishing or printing, with the worst issues first. No list is longer than
// limits.Issues, and together they take at most limits.IssuesSize as JSON. Summary keeps the exact totals.
func Capped(r *report.Report, set limits.Set) *report.Report {
	size := int(set.Get(limits.IssuesSize))
	room := &room{items: int(set.Get(limits.Issues)), bytes: size, field: size / fieldShare}
	capped := *r
	capped.Diagnostics = fit(room, size/listShare, report.PointersTo(r.Diagnostics), room.trimDiagnostic)
	capped.Notes = fit(room, size/listShare, report.PointersTo(r.Notes), room.trimDiagnostic)
	unknowns, unknownsFirst := report.PointersTo(r.Unknowns), blockingUnknowns(r) > 0
	if unknownsFirst {
		slices.SortStableFunc(unknowns, func(a, b *report.Unknown) int { return trueFirst(a.Blocking, b.Blocking) })
		capped.Unknowns = fit(room, size/2, unknowns, room.trimUnknown)
	}
	capped.Issues = fit(room, size, worstFirst(r.Issues), room.trimIssue)
	capped.Waived = fit(room, size, worstFirst(r.Waived), room.trimIssue)
	if !unknownsFirst {
		capped.Unknowns = fit(room, size, unknowns, room.trimUnknown)
	}
	return &capped
}

// room is what the lists of a capped report may still take.
type room struct {
	items, bytes int
	// field bounds one message or one list of addresses.
	field int
}

// fit returns trimmed copies of the first items that fit in the room and in the given bytes.
// The first item is always kept, so that a failed check never shows no cause.
func fit[T any](room *room, bytes int, items []*T, trim func(*T)) []T {
	kept := make([]T, 0, min(len(items), room.items))
	for _, original := range items[:cap(kept)] {
		item := *original
		trim(&item)
		encoded, _ := json.Marshal(&item) // Strings and numbers always encode.
		size := len(encoded) + len(",")
		if size > min(bytes, room.bytes) && len(kept) > 0 {
			break
		}
		kept, bytes, room.bytes = append(kept, item), bytes-size, room.bytes-size
	}
	return kept
}

func (r *room) trimDiagnostic(diagnostic *report.Diagnostic) {
	diagnostic.Message, diagnostic.Detail = shorten(diagnostic.Message, r.field), shorten(diagnostic.Detail, r.field)
}

func (r *room) trimIssue(issue *report.Issue) {
	issue.Message, issue.Range.Filename = shorten(issue.Message, r.field), shorten(issue.Range.Filename, r.field)
	if len(issue.Origins) > shownOrigins { // The last ones supply the value.
		issue.Origins = issue.Origins[len(issue.Origins)-shownOrigins:]
	}
	r.trimAddresses(&issue.Addresses, &issue.MoreAddresses)
}

func (r *room) trimUnknown(unknown *report.Unknown) {
	unknown.Cause = shorten(unknown.Cause, r.field)
	r.trimAddresses(&unknown.Addresses, &unknown.MoreAddresses)
}

func (r *room) trimAddresses(addresses *[]string, more *int) {
	left := r.field
	for i, address := range *addresses {
		if left -= len(address) + len(`"",`); left < 0 {
			*more += len(*addresses) - i
			*addresses = (*addresses)[:i:i]
			return
		}
	}
}
