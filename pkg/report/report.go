// Package report holds the result of a check, and decides its verdict.
package report

import (
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
)

// FormatVersion is the version of the JSON report and of the runtime properties made from it.
const FormatVersion = 1

// Status is the verdict of a check.
type Status string

// The verdicts. StatusError means that the check could not be completed, and outranks the others.
const (
	StatusPassed Status = "passed"
	StatusFailed Status = "failed"
	StatusError  Status = "error"
)

// Severity grades an issue.
type Severity string

// The severities, worst first.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityNotice  Severity = "notice"
)

// Report is all that one check found.
type Report struct {
	FormatVersion int          `json:"format_version"`
	Status        Status       `json:"status"`
	Summary       Summary      `json:"summary"`
	Issues        []Issue      `json:"issues"`
	Waived        []Issue      `json:"waived"`
	Unknowns      []Unknown    `json:"unknowns"`
	Diagnostics   []Diagnostic `json:"diagnostics"`
	// Notes are facts that do not change the verdict, such as a waiver that has expired.
	Notes    []Diagnostic `json:"notes"`
	Rules    []Rule       `json:"rules"`
	Policies []string     `json:"policies"`
	Source   Source       `json:"source"`
	// Revisions holds the revision of each bundle among Policies that states one.
	Revisions map[string]string `json:"revisions,omitempty"`
	// Settings is the settings file that was read, if any.
	Settings string `json:"settings,omitempty"`
	// Sources holds the source of each check, in a report made by Merge.
	Sources []Source `json:"sources,omitempty"`

	// Files holds the files that ranges point into, by file name.
	Files map[string]File `json:"-"`
	// ScopeFiles holds the Files of each check, in a report made by Merge.
	ScopeFiles map[Scope]map[string]File `json:"-"`
}

// File is a file that a range points into.
type File struct {
	// Content is for excerpts. It is nil for a variable file or a blueprint, since any line of one may hold a secret.
	Content []byte
	// Path starts at the top of the repository, as code hosts name files. It is empty for a file that was downloaded.
	Path string
}

// MainFile chooses, of the names of a root module's files, the one that stands for the module. It is "" if there is none.
func MainFile(names []string) string {
	switch {
	case len(names) == 0:
		return ""
	case slices.Contains(names, "main.tf"):
		return "main.tf"
	}
	return slices.Min(names)
}

// Summary holds exact totals, also where a list has been cut short.
type Summary struct {
	Errors      int `json:"errors"`
	Warnings    int `json:"warnings"`
	Notices     int `json:"notices"`
	Waived      int `json:"waived"`
	Unknowns    int `json:"unknowns"`
	Diagnostics int `json:"diagnostics"`
	Notes       int `json:"notes"`
	Rules       int `json:"rules"`
	Modules     int `json:"modules"`
	Resources   int `json:"resources"`
}

// Issue is what one rule says of one place in one module instance.
type Issue struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Range    Range    `json:"range"`
	// Module is the address of the module instance, and "" at the root.
	Module string `json:"module"`
	// Addresses are the instances that have the issue.
	Addresses []string `json:"addresses"`
	// MoreAddresses counts the addresses that a published copy of the report leaves out.
	MoreAddresses int    `json:"more_addresses,omitempty"`
	Fingerprint   string `json:"fingerprint"`
	// Blocking is true if the issue fails the check. Judge sets it.
	Blocking bool `json:"blocking"`
	// Node is the blueprint node that deploys the module.
	Node string `json:"node,omitempty"`
	// Root is the folder of the root module in a check of a repository, and Environment is its set of variables.
	Root        string `json:"root,omitempty"`
	Environment string `json:"environment,omitempty"`
	// Origins lead from the faulty value back to the line that supplies it.
	Origins []Origin `json:"origins,omitempty"`
	// OriginsByAddress is set by Judge where the instances of the issue take their values from different places.
	OriginsByAddress map[string][]Origin `json:"-"`
	// Waiver is set on the issues in Report.Waived.
	Waiver *Waiver `json:"waiver,omitempty"`
}

// Origin is a place that a faulty value comes from or passes through.
type Origin struct {
	// Description says what stands there, such as `input "region"`.
	Description string `json:"description"`
	Range       Range  `json:"range"`
}

// Waiver is an operator's decision to accept the issues of a rule.
type Waiver struct {
	// Rule may be empty only beside a Fingerprint.
	Rule string `json:"rule"`
	// Address is a glob on instance addresses or, beside a Fingerprint, exactly one instance. Empty means all.
	Address string `json:"address,omitempty"`
	// Fingerprint, if set, narrows the waiver to one issue.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Root and Environment are globs. Empty means all.
	Root        string `json:"root,omitempty"`
	Environment string `json:"environment,omitempty"`
	Reason      string `json:"reason"`
	// Expires is the last day on which the waiver holds, as YYYY-MM-DD. Empty means never.
	Expires string `json:"expires,omitempty"`
	// InSource marks a waiver that stands for a tflint-ignore comment.
	InSource bool `json:"in_source,omitempty"`
	// Range is where the waiver is written, if that is known.
	Range Range `json:"-"`
}

// UnknownKind says what could not be seen.
type UnknownKind string

// The kinds of unknown.
const (
	UnknownValue    UnknownKind = "value"
	AssumedInstance UnknownKind = "assumed_instance"
	SkippedModule   UnknownKind = "skipped_module"
)

// Unknown is something that the check could not see.
type Unknown struct {
	Kind UnknownKind `json:"kind"`
	// Attribute is the name of the value, or of the meta-argument that decides the instances.
	Attribute string   `json:"attribute"`
	Cause     string   `json:"cause"`
	Range     Range    `json:"range"`
	Module    string   `json:"module"`
	Addresses []string `json:"addresses"`
	// MoreAddresses counts the addresses that a published copy of the report leaves out.
	MoreAddresses int `json:"more_addresses,omitempty"`
	// Blocking is true if the unknown fails the check. Judge sets it.
	Blocking bool   `json:"blocking"`
	Node     string `json:"node,omitempty"`
	// Root is the folder of the root module in a check of a repository, and Environment is its set of variables.
	Root        string `json:"root,omitempty"`
	Environment string `json:"environment,omitempty"`
	// Rules names the rules that needed it. It is empty for a skipped module.
	Rules []string `json:"rules,omitempty"`
}

// Diagnostic is a reason why the check could not be completed, or a note.
type Diagnostic = diag.Diagnostic

// Rule describes a rule that was run.
type Rule struct {
	Name        string   `json:"name"`
	Severity    Severity `json:"severity"`
	Title       string   `json:"title,omitempty"`
	Description string   `json:"description,omitempty"`
	Remedy      string   `json:"remedy,omitempty"`
	Links       []string `json:"links,omitempty"`
	// Controls are the checks and standards that the rule stands for, such as fsbp:S3.8.
	Controls []string `json:"controls,omitempty"`
	// Source is the policy file and line of the rule's first definition.
	Source string `json:"source"`
}

// Source says what was checked.
type Source struct {
	Location   string `json:"location"`
	SourcePath string `json:"source_path"`
	// Digest covers every file of the source that the check read, as "sha256:...".
	Digest string `json:"digest"`
	// Node is the blueprint node that deploys the module.
	Node string `json:"node,omitempty"`
	// Root is the folder of the root module in a check of a repository, and Environment is its set of variables.
	Root        string `json:"root,omitempty"`
	Environment string `json:"environment,omitempty"`
	// Plan names the plan whose values the check used, if there was one.
	Plan string `json:"plan,omitempty"`
	// Folder is the path of what was checked from the top of its repository, or empty if that is not known.
	Folder string `json:"-"`
}

// Range is a span of a file. File names are relative to the root module.
type Range = diag.Range

// Pos is a place in a file. Lines and columns start at 1, and columns count grapheme clusters.
type Pos = diag.Pos

// Gate says what fails a check.
type Gate struct {
	// FailOn is the mildest severity that fails, or Never. Empty means SeverityError.
	FailOn Severity
	// FailOnUnknown fails on each skipped module, and on each unknown that a rule at or above FailOn needed.
	FailOnUnknown bool
	Waivers       []Waiver
	// AllowIgnoreComments lets tflint-ignore comments in the module waive issues.
	AllowIgnoreComments bool
	// IgnorableRules allows those comments for only the rules that match one of its globs.
	IgnorableRules []string
}

// Never is the Gate.FailOn under which no issue fails a check.
const Never Severity = "never"
