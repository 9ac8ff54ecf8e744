package report

// Scope says which check an entry belongs to, in a report of several. It is zero in the check of a lone module.
type Scope struct{ Node, Root, Environment string }

// RootName is "envs/prod", or "stacks/app (staging)" for a root with environments.
func (s Scope) RootName() string {
	if s.Root == "" || s.Environment == "" {
		return s.Root + s.Environment
	}
	return s.Root + " (" + s.Environment + ")"
}

// Scope returns the check that found the issue.
func (i *Issue) Scope() Scope { return Scope{i.Node, i.Root, i.Environment} }

// Scope returns the check that met the unknown.
func (u *Unknown) Scope() Scope { return Scope{u.Node, u.Root, u.Environment} }

// Scope returns the check of the source.
func (s *Source) Scope() Scope { return Scope{s.Node, s.Root, s.Environment} }

// ScopeOf returns the check that a diagnostic or a note belongs to.
func ScopeOf(d *Diagnostic) Scope { return Scope{d.Node, d.Root, d.Environment} }

// assignScope gives the scope of the report's source to each entry that lacks it, and reports whether an issue did.
func (r *Report) assignScope() (issuesChanged bool) {
	fill := func(node, root, environment *string) (changed bool) {
		if *node == "" && r.Source.Node != "" {
			*node, changed = r.Source.Node, true
		}
		if *root == "" && *environment == "" && r.Source.Root+r.Source.Environment != "" {
			*root, *environment, changed = r.Source.Root, r.Source.Environment, true
		}
		return changed
	}
	for _, issue := range PointersTo(r.Issues, r.Waived) {
		issuesChanged = fill(&issue.Node, &issue.Root, &issue.Environment) || issuesChanged
	}
	for _, unknown := range PointersTo(r.Unknowns) {
		fill(&unknown.Node, &unknown.Root, &unknown.Environment)
	}
	for _, diagnostic := range PointersTo(r.Diagnostics, r.Notes) {
		fill(&diagnostic.Node, &diagnostic.Root, &diagnostic.Environment)
	}
	return issuesChanged
}

// FilesOf returns the files that the ranges of a check point into.
func (r *Report) FilesOf(scope Scope) map[string]File {
	if files, found := r.ScopeFiles[scope]; found {
		return files
	}
	return r.Files
}

// AttachFiles fills Files with each file that a range of the report names and that find knows.
func (r *Report) AttachFiles(find func(filename string) (File, bool)) {
	r.Files = map[string]File{}
	asked := map[string]bool{"": true}
	attach := func(at Range) {
		if !asked[at.Filename] {
			asked[at.Filename] = true
			if file, found := find(at.Filename); found {
				r.Files[at.Filename] = file
			}
		}
	}
	for _, issue := range PointersTo(r.Issues, r.Waived) {
		attach(issue.Range)
		for _, origin := range issue.Origins {
			attach(origin.Range)
		}
	}
	for _, unknown := range PointersTo(r.Unknowns) {
		attach(unknown.Range)
	}
	for _, diagnostic := range PointersTo(r.Diagnostics, r.Notes) {
		attach(diagnostic.Range)
	}
}
