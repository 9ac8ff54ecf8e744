// Package limits holds every bound on the work of one check, with its default and the setting that changes it.
package limits

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest"
)

// Limit names one bound.
type Limit int

// The limits. Sizes are in bytes and times in nanoseconds.
const (
	FileSize Limit = iota
	PlanSize
	TreeSize
	TreeFiles
	Nesting
	SyntaxDepth
	ModuleDepth
	ModuleInstances
	Blocks
	DownloadSize
	DownloadFiles
	FetchTime
	PlanTime
	EvalTime
	Memory
	Issues
	IssuesSize
	numLimits
)

type unit int

const (
	count unit = iota
	size
	duration
)

type definition struct {
	setting  string
	bounds   string
	unit     unit
	standard int64
}

var definitions = [numLimits]definition{
	FileSize:        {"file_size", "the size of one file", size, 8 << 20},
	PlanSize:        {"plan_size", "the size of a plan", size, 256 << 20},
	TreeSize:        {"tree_size", "the size of the configuration in one tree", size, 64 << 20},
	TreeFiles:       {"tree_files", "the configuration files in one tree", count, 20_000},
	Nesting:         {"nesting", "the nesting of brackets and blocks", count, 256},
	SyntaxDepth:     {"syntax_depth", "the nesting of syntax, operator chains included", count, 1_000},
	ModuleDepth:     {"module_depth", "the depth of module calls", count, 32},
	ModuleInstances: {"module_instances", "module instances", count, 10_000},
	Blocks:          {"blocks", "expanded blocks", count, 250_000},
	DownloadSize:    {"download_size", "the unpacked size of one download", size, 1 << 30},
	DownloadFiles:   {"download_files", "the files in one download", count, 100_000},
	FetchTime:       {"fetch_time", "the time to fetch", duration, int64(5 * time.Minute)},
	PlanTime:        {"plan_time", "the time to make a plan", duration, int64(15 * time.Minute)},
	EvalTime:        {"eval_time", "the time to evaluate", duration, int64(2 * time.Minute)},
	Memory:          {"memory", "memory", size, 2 << 30},
	Issues:          {"issues", "the issues published or printed as text", count, 1_000},
	IssuesSize:      {"issues_size", "the size of the issues published or printed as text", size, 1_000_000},
}

// Set holds a value for each limit. The zero Set holds the defaults.
type Set struct {
	changed [numLimits]int64
}

// Get returns the value of a limit.
func (s Set) Get(limit Limit) int64 {
	if value := s.changed[limit]; value != 0 {
		return value
	}
	return definitions[limit].standard
}

// Duration returns the value of a limit on time.
func (s Set) Duration(limit Limit) time.Duration {
	return time.Duration(s.Get(limit))
}

// With returns a copy of the set with one limit changed.
func (s Set) With(limit Limit, value int64) Set {
	s.changed[limit] = value
	return s
}

// Over returns the set with the values of below for the limits that it has not changed.
func (s Set) Over(below Set) Set {
	for limit, value := range s.changed {
		s.changed[limit] = cmp.Or(value, below.changed[limit])
	}
	return s
}

// Parse changes the limit named by setting to a value such as "5000", "16MiB" or "90s".
func (s *Set) Parse(setting, text string) error {
	for limit, definition := range definitions {
		if definition.setting != setting {
			continue
		}
		value, err := definition.unit.parse(strings.TrimSpace(text))
		if err != nil || value <= 0 {
			return fmt.Errorf("the limit %s must be a positive value such as %s, not %q",
				setting, definition.unit.format(definition.standard), text)
		}
		s.changed[limit] = value
		return nil
	}
	return suggest.Choice("limit", setting, Settings())
}

// Settings lists the names that Parse takes.
func Settings() []string {
	names := make([]string, len(definitions))
	for i, definition := range definitions {
		names[i] = definition.setting
	}
	return names
}

// Check returns the error of Exceeded if amount is past the limit, and nil otherwise.
func (s Set) Check(limit Limit, amount int64, subject string) error {
	if amount <= s.Get(limit) {
		return nil
	}
	return s.Exceeded(limit, subject)
}

// Exceeded returns the error for work that went past a limit. The subject of its sentence is a file, rule or address.
func (s Set) Exceeded(limit Limit, subject string) error {
	return &ExceededError{Limit: limit, Value: s.Get(limit), Subject: subject}
}

// ExceededError says that its Subject, such as a file, went past a limit. The message names the setting that raises it.
type ExceededError struct {
	Limit   Limit
	Value   int64
	Subject string
}

func (e *ExceededError) Error() string {
	definition := definitions[e.Limit]
	return fmt.Sprintf("%s exceeds the limit of %s on %s; to raise it, use --limit %s=VALUE or the node's limits.%[4]s",
		e.Subject, definition.unit.format(e.Value), definition.bounds, definition.setting)
}

// IsExceeded reports whether err is, or wraps, an ExceededError.
func IsExceeded(err error) bool {
	_, is := errors.AsType[*ExceededError](err)
	return is
}

func (u unit) parse(text string) (int64, error) {
	switch u {
	case size:
		bytes, err := humanize.ParseBytes(text)
		return int64(min(bytes, math.MaxInt64/4)), err
	case duration:
		length, err := time.ParseDuration(text)
		return int64(length), err
	default:
		return strconv.ParseInt(text, 10, 64)
	}
}

func (u unit) format(value int64) string {
	switch u {
	case size:
		return strings.Replace(humanize.IBytes(uint64(value)), ".0 ", " ", 1)
	case duration:
		return time.Duration(value).String()
	default:
		return strconv.FormatInt(value, 10)
	}
}
