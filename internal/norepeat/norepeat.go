// Package norepeat keeps lists free of repeated items, in the order in which they first came.
package norepeat

import "slices"

// Of returns the first of each set of equal items.
func Of[T comparable](items []T) (kept []T) {
	seen := map[T]bool{}
	for _, item := range items {
		if !seen[item] {
			seen[item], kept = true, append(kept, item)
		}
	}
	return kept
}

// Append adds the items that a short list does not have yet.
func Append[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
