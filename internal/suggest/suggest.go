// Package suggest finds what a misspelt name was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the known name nearest to given, or "" if none is near enough to be what was meant.
func Closest(given string, known []string) string {
	best, bestDistance := "", max(2, len(given)/4)+1
	for _, name := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(given), strings.ToLower(name))
		if distance < bestDistance || distance == bestDistance && name < best {
			best, bestDistance = name, distance
		}
	}
	return best
}

// Hint returns `; did you mean "x"?` to end a message with, or "" if no known name is near.
func Hint(given string, known []string) string {
	if name := Closest(given, known); name != "" {
		return fmt.Sprintf("; did you mean %q?", name)
	}
	return ""
}

// Choice returns the error for a value that must be one of a few choices.
func Choice(what, given string, choices []string) error {
	return fmt.Errorf("unknown %s %q (one of: %s)%s", what, given, strings.Join(choices, ", "), Hint(given, choices))
}

// OneOf returns the error of Choice unless a value is among the choices.
func OneOf[T ~string](what string, given T, choices ...T) error {
	names := make([]string, len(choices))
	for i, choice := range choices {
		if names[i] = string(choice); choice == given {
			return nil
		}
	}
	return Choice(what, string(given), names)
}

// SameLetters reports whether two words differ at most in the order of their letters, as dney and deny do.
func SameLetters(a, b string) bool {
	letters := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	return len(a) == len(b) && slices.Equal(letters(a), letters(b))
}
