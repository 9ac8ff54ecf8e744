package gate

import (
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/modulefolder"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/secret"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplan"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplugin"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// job is the check of one module under each of a side's policy sets.
type job struct {
	*session
	target *target
	module *module
	parsed *tfplugin.Module
	sets   []policySet
	// requests are those of the sets, and folder holds the files of a Module.
	requests []scan.Request
	folder   string
	// errors keep every check of the job from running.
	errors diag.List
}

// scan returns a report on a module for each of a side's policy sets.
func (s *session) scan(t *target, m *module, of *side, k kind) []*report.Report {
	host := s.hosts[of.model.Blueprint]
	j := &job{session: s, target: t, module: m, parsed: m.config().Parse(host), sets: s.policySets(of, k, host), folder: m.folder}
	for _, set := range j.sets {
		j.requests = append(j.requests, s.request(t, j.parsed, set))
	}
	if j.errors = slices.Concat(of.errors, j.parsed.Errors); len(j.errors) == 0 && m.download && !m.ofPolicy {
		folder, err := modulefolder.Overlay(s.ctx, j.requests[0], m.folder)
		// At preconfigure the download is only a refresh, and postconfigure looks again.
		if err == nil || s.Stage != stagePreconfigure || m.folder == "" {
			j.folder, j.errors = folder, diag.From(diag.Fetch, err)
		}
	}
	return j.withBestPlan(k)
}

// withBestPlan runs the job with a plan that it makes, else with one that is kept, else with none.
func (j *job) withBestPlan(k kind) []*report.Report {
	t, m := j.target, j.module
	makesPlans := slices.ContainsFunc(j.sets, func(set policySet) bool { return set.MakePlan })
	follows := j.planFollows(t, m, makesPlans)
	if m.ofPolicy || len(j.errors) > 0 {
		return j.run(nil, follows)
	}
	makes, isChange := makesPlans && !follows, m == t.proposed && !t.records
	if plan := j.findPlan(t, m, j.folder); plan != nil && (!makes || !isChange) {
		reports := j.run(plan, false)
		// Nobody asked for the Module's own plan to be used, so one that does not fit, as after terratag, is no error.
		if plan.Name != ownPlanName || !slices.ContainsFunc(reports[0].Diagnostics, func(d diag.Diagnostic) bool { return d.Code == diag.Plan }) {
			return reports
		}
	}
	static := j.run(nil, follows || makes)
	for i, result := range static {
		// What the code alone condemns is not worth a plan, which runs the module's providers and data sources.
		if !makes || result.Status == report.StatusError || result.Status == report.StatusFailed && isChange && !j.isOld(i, result, k) {
			return static
		}
	}
	plan, err := j.makePlan(t, m, j.folder, j.requests[0])
	if err != nil {
		j.errors = diag.From(diag.Plan, err)
		return j.run(nil, false)
	}
	// If the plan cannot be kept, the next check makes it again.
	switch {
	case m == t.proposed && k != kindTrial:
		_ = j.keepPlan(t, m, j.folder, t.recordFolder(j.Policy), plan)
	case m != t.proposed && j.appliesInInstall(t) && !tfplan.ChangesNothing(plan.JSON):
		for _, result := range static {
			if result.Status == report.StatusPassed {
				addDiagnostic(result, "the gate cannot tell what is running: it has no plan of the last apply, and a new plan "+
					"of the same values has changes; apply them with "+j.reloadCommand(t, j.declared(j.present, t.instance)))
			}
		}
		return static
	case m != t.proposed && !m.record.unsaved:
		_ = j.keepPlan(t, m, j.folder, m.record.Files, plan)
	}
	return j.run(plan, false)
}

// isOld reports whether a policy set has enforce: new, and its report on a change adds no issue to what is running.
func (j *job) isOld(set int, change *report.Report, k kind) bool {
	t := j.target
	before := t.applied.before(j.Execution)
	return j.sets[set].EnforceNew && before != nil && before.Basis == basisRecord &&
		!addsIssue(j.scan(t, t.ofRecord(before), j.coming, k)[set], change)
}

func (j *job) run(plan *scan.Plan, planFollows bool) []*report.Report {
	t, m := j.target, j.module
	reports := make([]*report.Report, len(j.sets))
	for i, request := range j.requests {
		if causes := slices.Concat(j.errors, j.sets[i].errors); len(causes) > 0 {
			reports[i] = j.failure(t, m, causes, request.Module.SensitiveVariables...)
			continue
		}
		request.Module.Plan, request.Policies.PlanFollows = plan, planFollows
		if m.ofPolicy {
			reports[i] = j.parsed.Check(j.ctx, j.checker.Check, request)
			continue
		}
		// The plan may know what the code does not.
		request.Gate.FailOnUnknown = request.Gate.FailOnUnknown && !planFollows
		request.Module.Source, request.Module.Root = fetch.Source{Location: j.folder}, j.folder
		// The dotfiles that are left are the Module's own, with the modules that init has installed and will keep.
		request.Module.DropTopDotfiles = false
		if !m.download && j.Stage != stagePreconfigure {
			// No init is to come, so the installed modules are the deployed ones.
			request.Module.UpgradeModules = false
		}
		reports[i] = j.parsed.Check(j.ctx, j.checker.Check, request)
		j.nameSource(reports[i], t, m, j.folder)
	}
	return reports
}

func (s *session) request(t *target, parsed *tfplugin.Module, set policySet) scan.Request {
	request := parsed.Request(s.nameOf(t.instance), set.Settings)
	request.Policies.Deployment = s.deploymentInput(t.instance)
	request.Secrets, request.SecretKeys = slices.Concat(s.secrets.texts, request.Secrets), s.secrets.keys
	// A blueprint's proxy or CA could swap the policies that the tenant requires, so those are fetched without them.
	if !set.required {
		request.Host.Environment = slices.Concat(request.Host.Environment, fetch.NetworkSettings(parsed.Environment))
	}
	return request
}

// nameSource makes a report name the source by its address, and not by the folder that held the copy.
func (g *gate) nameSource(result *report.Report, t *target, m *module, folder string) {
	digest, plan := result.Source.Digest, result.Source.Plan
	result.Source = g.sourceOf(t, m)
	result.Source.Digest, result.Source.Plan = digest, plan
	for i := range result.Diagnostics {
		message := &result.Diagnostics[i].Message
		*message = strings.ReplaceAll(*message, folder, result.Source.Location)
	}
}

func (g *gate) sourceOf(t *target, m *module) report.Source {
	source := report.Source{Node: g.nameOf(t.instance)}
	if m != nil {
		address, sourcePath := m.config().Location()
		mask := g.mask(m)
		source.Location, source.SourcePath = mask.Hide(fetch.Redact(address.Location)), mask.Hide(sourcePath)
	}
	return source
}

// failure returns the report of a check that could not begin. The module may be nil.
func (g *gate) failure(t *target, m *module, causes []report.Diagnostic, sensitiveVariables ...string) *report.Report {
	result := &report.Report{Diagnostics: slices.Clone(causes), Source: g.sourceOf(t, m)}
	result.Judge(report.Gate{})
	mask := g.mask(m, sensitiveVariables...)
	mask.AddKeys(g.secrets.keys...)
	mask.HideReport(result)
	return result
}

// mask returns the secrets of the deployment and of a module, which may be nil.
func (g *gate) mask(m *module, sensitiveVariables ...string) *secret.Set {
	request := scan.Request{Secrets: g.secrets.texts}
	if m != nil {
		parsed := m.config().Parse(scan.Host{})
		request.Module, request.Secrets = parsed.Module, slices.Concat(request.Secrets, parsed.Secrets)
	}
	request.Module.SensitiveVariables = sensitiveVariables
	return request.KnownSecrets()
}
