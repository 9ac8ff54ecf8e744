package diag

import (
	"strings"

	"github.com/dustin/go-humanize"
)

// SomeOf lists names in a message. Past the first few that are shown it counts the rest, as in "a, b and 7 more".
func SomeOf(names []string, shown int) string {
	return AndMore(strings.Join(names[:min(shown, len(names))], ", "), len(names)-shown)
}

// AndMore ends a list with the number of the names that it leaves out, if there are any.
func AndMore(list string, more int) string {
	if more <= 0 || list == "" {
		return list
	}
	return list + " and " + humanize.Comma(int64(more)) + " more"
}
