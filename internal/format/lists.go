package format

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
	seen := map[string]bool{"": true}
	for _, item := range items {
		for _, text := range textsOf(item) {
			if !seen[text] {
				seen[text], texts = true, append(texts, text)
			}
		}
	}
	return texts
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
