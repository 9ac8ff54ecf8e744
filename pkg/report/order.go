package report

import (
	"cmp"
	"slices"
	"strings"
)

// Sort restores the order in which Judge leaves the issues, the unknowns and their addresses.
func (r *Report) Sort() {
	for _, issue := range PointersTo(r.Issues, r.Waived) {
		slices.SortFunc(issue.Addresses, compareNatural)
	}
	for _, unknown := range PointersTo(r.Unknowns) {
		slices.SortFunc(unknown.Addresses, compareNatural)
	}
	sortStable(r.Issues, compareIssues)
	sortStable(r.Waived, compareIssues)
	sortStable(r.Unknowns, compareUnknowns)
}

// compareNatural orders text with runs of digits as numbers, so that web[2] comes before web[10].
// Only equal strings compare as equal.
func compareNatural(a, b string) int {
	if a == b {
		return 0
	}
	at := 0
	for at < len(a) && at < len(b) && a[at] == b[at] {
		at++
	}
	digitsA, digitsB := leadingDigits(a[at:]), leadingDigits(b[at:])
	inNumber := at > 0 && isDigit(a[at-1]) || digitsA > 0 && digitsB > 0
	if inNumber && digitsA != digitsB {
		return cmp.Compare(digitsA, digitsB)
	}
	return strings.Compare(a[at:], b[at:])
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func leadingDigits(text string) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

func comparePositions(a, b Pos) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Byte, b.Byte))
}

// comparePlaces orders by scope, file and start, and puts the longer of two ranges first.
func comparePlaces(in Scope, a Range, other Scope, b Range) int {
	if in != other {
		return cmp.Or(compareNatural(in.Node, other.Node), compareNatural(in.Root, other.Root),
			compareNatural(in.Environment, other.Environment))
	}
	if a.Filename != b.Filename {
		return compareNatural(a.Filename, b.Filename)
	}
	return cmp.Or(comparePositions(a.Start, b.Start), comparePositions(b.End, a.End))
}

func compareIssues(a, b *Issue) int {
	if order := comparePlaces(a.Scope(), a.Range, b.Scope(), b.Range); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.Rule, b.Rule), compareNatural(a.Message, b.Message), compareNatural(a.Module, b.Module))
}

func compareUnknowns(a, b *Unknown) int {
	if order := comparePlaces(a.Scope(), a.Range, b.Scope(), b.Range); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Attribute, b.Attribute),
		compareNatural(a.Cause, b.Cause), compareNatural(a.Module, b.Module))
}

func compareDiagnostics(a, b *Diagnostic) int {
	return cmp.Or(comparePlaces(ScopeOf(a), a.Range, ScopeOf(b), b.Range), compareNatural(a.Message, b.Message),
		strings.Compare(a.Detail, b.Detail), cmp.Compare(a.Code, b.Code))
}

func compareRules(a, b *Rule) int {
	return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Source, b.Source), cmp.Compare(a.Severity, b.Severity))
}

// PointersTo lets a report's entries, which are large, be sorted and grouped without moving them.
func PointersTo[T any](lists ...[]T) []*T {
	var pointers []*T
	for _, list := range lists {
		pointers = slices.Grow(pointers, len(list))
		for i := range list {
			pointers = append(pointers, &list[i])
		}
	}
	return pointers
}

// unite returns the items in order, with each run of equal ones joined into one. The result is never nil.
func unite[T any](items []*T, compare func(a, b *T) int, join func(equal []*T) T) []T {
	slices.SortStableFunc(items, compare)
	var ends []int
	for i := range items {
		if i+1 == len(items) || compare(items[i], items[i+1]) != 0 {
			ends = append(ends, i+1)
		}
	}
	united, start := make([]T, len(ends)), 0
	for i, end := range ends {
		united[i], start = join(items[start:end]), end
	}
	return united
}

func sortStable[T any](items []T, compare func(a, b *T) int) {
	order := PointersTo(items)
	if slices.IsSortedFunc(order, compare) {
		return
	}
	order = PointersTo(slices.Clone(items))
	slices.SortStableFunc(order, compare)
	for i, item := range order {
		items[i] = *item
	}
}
