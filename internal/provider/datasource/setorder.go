package datasource

import (
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Providers that are built on the plugin SDK visit a set in the order of its elements' checksums. That order shows in
// the documents that they write, so the same text needs the same order. An element's key is the text that is summed.

// inSetOrder returns the distinct elements in that order. Where a key is not wholly known neither is the order, and
// the elements stay as written.
func inSetOrder[T any](r *reader, elements []T, key func(T) string) []T {
	if len(elements) < 2 {
		return elements
	}
	bySum := make(map[string]T, len(elements))
	for _, element := range elements {
		text := key(element)
		if r.hasPlaceholder(text) {
			return elements
		}
		bySum[strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(text))), 10)] = element
	}
	ordered := make([]T, 0, len(bySum))
	for _, sum := range slices.Sorted(maps.Keys(bySum)) {
		ordered = append(ordered, bySum[sum])
	}
	return ordered
}

func stringKey(text string) string { return text + ";" }

func listKey(texts []string) string { return "(" + joinKeys(texts, stringKey) + ");" }

func setKey[T any](r *reader, elements []T, key func(T) string) string {
	return "{" + joinKeys(inSetOrder(r, elements, key), key) + "};"
}

func joinKeys[T any](elements []T, key func(T) string) string {
	var joined strings.Builder
	for _, element := range elements {
		joined.WriteString(key(element))
	}
	return joined.String()
}
