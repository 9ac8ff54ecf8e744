package format

import (
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// groupBy keeps the order of the items, and orders the groups by their first ones.
func groupBy[K comparable, T any](items []T, keyOf func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		at, seen := index[key]
		if !seen {
			at, index[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

// distinct returns the different texts that the items give, in their order, without the empty one.
func distinct[T any](items []T, textsOf func(T) []string) (texts []string) {
	for _, item := range items {
		texts = append(texts, textsOf(item)...)
	}
	return slices.DeleteFunc(norepeat.Of(texts), func(text string) bool { return text == "" })
}

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// byRoot sorts the entries of a report by the names of their root modules.
func byRoot[T any](entries []T, scopeOf func(*T) report.Scope) map[string][]T {
	found := map[string][]T{}
	for _, entry := range report.PointersTo(entries) {
		name := scopeOf(entry).RootName()
		found[name] = append(found[name], *entry)
	}
	return found
}
