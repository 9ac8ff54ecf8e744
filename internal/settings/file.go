package settings

import (
	"path/filepath"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// FileName is the name of a repository's settings file.
const FileName = ".cfy-tfpolicy.yaml"

// File is a repository's settings file.
type File struct {
	// Request is that of the overrides, with the file's settings beneath them.
	// Its paths, and those of the Roots' variable files, start at its Host.WorkDir.
	Request scan.Request
	// Roots holds each folder that the file lists as a root module and does not exclude, sorted by path.
	// The paths start at the file's folder, so that waivers name a root the same way from any working directory.
	// Each root has at least one environment, which may have no name.
	Roots []scan.Root
	// Exclude holds globs on such paths.
	Exclude []string
}

// ReadFile reads a settings file, whose name is absolute or starts at the overrides' Host.WorkDir. It goes on after an
// error, so that all are reported at once and the Request's Secrets are complete.
func ReadFile(name string, o Overrides) (File, diag.List) {
	file, workDir := File{Request: o.Request}, o.Request.Host.WorkDir
	content, err := document.ReadFile(workDir, name, document.Options{Limits: o.Request.Limits})
	if err != nil {
		return file, diag.From(diag.Setting, err)
	}
	decoder := document.Decoder{Code: diag.Setting}
	top := decoder.Field("", document.Entry{Key: content.At, Value: content})
	top.AllowOnly(append(Names(), "roots", "exclude")...)

	host := o.Request.Host
	host.WorkDir = filepath.Dir(hostfs.PathFrom(workDir, name))
	r := reader{top: top, host: host, overrides: o}
	if top.Get("policies").IsEmpty() {
		// The caller's policies run, and the file's rules are meant for those.
		r.overrides.Names = slices.DeleteFunc(slices.Clone(o.Names), func(name string) bool { return name == "policies" })
		o = o.WithPolicies()
	}
	s := r.read()
	s.Policies.Sources = rebaseSources(s.Policies.Sources, host.WorkDir, workDir)
	s.Apply(&file.Request)
	o.Apply(&file.Request)

	file.Exclude = readExclude(top.Get("exclude"))
	file.Roots = layout{dir: host.WorkDir, workDir: workDir}.readRoots(top.Get("roots"), file.Exclude)
	// A root's variable files are looked for once for each folder that it matches.
	return file, slices.CompactFunc(decoder.Errors, func(a, b diag.Diagnostic) bool { return a.Error() == b.Error() })
}
