package settings

import (
	"path/filepath"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// ReadSource reads a location, or a mapping of location, username and password.
func ReadSource(p document.Field) fetch.Source {
	location := p
	if p.IsMapping() {
		location = p.Get("location")
	}
	source := fetch.Source{
		Location: strings.TrimSpace(location.Text()),
		Username: Credential(p.Get("username")),
		Password: Credential(p.Get("password")),
	}
	if _, isText := location.Data().(string); source.Location == "" && (isText || location.Value.IsNull()) {
		location.Failf("is empty; it must be a path or an address")
	}
	return source
}

// Credential returns a user name or a password. One that is unknown is left out, since the machine may have its own.
func Credential(p document.Field) string {
	if _, is := p.Unknown(); is {
		return ""
	}
	return p.Text()
}

// PathOf returns the file or folder that a location names, without the folder within an archive. The baseline and an address name none.
func PathOf(location string) (path string, isPath bool) {
	path, _ = fetch.SplitLocal(location)
	return path, location != scan.Baseline && fetch.IsLocal(location)
}

// Confine refuses, on a shared machine, a location that is on its disk and not in the blueprint's folder.
func Confine(p document.Field, location string, host scan.Host) (allowed bool) {
	switch archive, _ := fetch.SplitLocal(location); {
	case !host.Shared:
		return true
	case fetch.IsLocal(location):
		allowed = inFolder(host.WorkDir, location) && inFolder(host.WorkDir, archive)
	default:
		allowed = !fetch.IsDiskAddress(location)
	}
	if !allowed {
		p.Failf("names %q, which is outside the blueprint; on a manager, give a path within the blueprint or a network address",
			fetch.Redact(location))
	}
	return allowed
}

func inFolder(dir, name string) bool {
	path := hostfs.PathFrom(dir, name)
	if !hostfs.Contains(dir, path) {
		return false
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		// What cannot be followed cannot be read either.
		return true
	}
	dir, err = filepath.EvalSymlinks(dir)
	return err == nil && hostfs.Contains(dir, target)
}
