package scan

import (
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplan"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// loadModules finds every module instance, and leaves none if the check ends first.
func (c *check) loadModules() {
	var instances modules
	finished := c.readModule(func() {
		if err := c.loadRoot(false); err != nil {
			c.fail(diag.Configuration, err)
			return
		}
		evaluator := c.evaluator.Load()
		evaluator.CheckVariables()
		instances = evaluator.Modules()
		c.learnConfiguration(instances)
		c.noteOtherEngine(instances)
	})
	if finished {
		c.modules = instances
	}
}

// noteOtherEngine serves an operator whose terraform is OpenTofu under another name.
func (c *check) noteOtherEngine(instances modules) {
	for _, m := range tfeval.OnePerConfig(instances) {
		if len(m.Config.OtherEngine) > 0 {
			c.note(report.Diagnostic{Message: fmt.Sprintf("the .tofu files such as %s are not checked, as the engine is "+
				"terraform; if OpenTofu deploys the module, set it to opentofu", m.Config.FileName(m.Config.OtherEngine[0]))})
		}
	}
}

// countResources expands the resources that no rule has.
func (c *check) countResources() {
	if len(c.modules) == 0 || c.ctx.Err() != nil {
		return
	}
	c.readModule(func() {
		resources := 0
		for _, module := range c.modules {
			resources += module.CountResources()
		}
		c.update(func(r *report.Report) { r.Summary.Modules, r.Summary.Resources = len(c.modules), resources })
	})
}

// loadRoot parses the root module and prepares its evaluation.
func (c *check) loadRoot(mayBeEmpty bool) error {
	module := c.request.Module
	from, err := c.openSource()
	if err != nil {
		return err
	}
	name := c.sourceName()
	root, err := c.loader.Load(c.ctx, from.Location)
	if err != nil {
		return fmt.Errorf("cannot load %s: %w", name, err)
	}
	if !mayBeEmpty && len(c.ownFiles(root)) == 0 {
		return fmt.Errorf("there are no Terraform files in %s%s", name, hintAtModule(root.Location))
	}
	options := tfeval.Options{
		Loader: c.loader, Dialect: dialect(module.Engine), RootPath: from.path,
		Variables: c.readVariables(root), Workspace: c.workspace(from),
		Secret: c.secrets.AddSensitive, Watches: c.secrets.Watches, Passed: c.secrets.AddPassed,
	}
	if module.Plan != nil {
		if options.Plan, err = tfplan.Read(module.Plan.Name, module.Plan.JSON); err != nil {
			return err
		}
		c.plan = options.Plan
		c.secrets.Add(options.Plan.Secrets()...)
		c.secrets.AddKeys(options.Plan.SecretKeys()...)
	}
	if !module.SkipRemoteModules {
		options.Remote = (&remoteModules{check: c, root: from, trees: map[string]*sourcefs.Tree{}}).locate
	}
	c.evaluator.Store(tfeval.New(c.ctx, root, options))
	return nil
}

// ownFiles leaves out the generated files, so that a provider.tf does not make a wrong source_path look like a module.
func (c *check) ownFiles(root *tfconfig.Module) []string {
	return slices.DeleteFunc(slices.Clone(root.Files), func(name string) bool { _, is := c.request.Module.Generated[name]; return is })
}

// hintAtModule names the nearest folder below that has Terraform files, such as the top folder of an archive.
func hintAtModule(at tfconfig.Location) string {
	below, err := fs.Sub(at.Tree, at.Dir)
	if err != nil {
		return ""
	}
	for _, pattern := range []string{"[^.]*/*.tf", "[^.]*/[^.]*/*.tf"} {
		if found, _ := fs.Glob(below, pattern); len(found) > 0 {
			return fmt.Sprintf("; there are some in its folder %q, which the source_path can name", path.Dir(found[0]))
		}
	}
	return ""
}

func dialect(engine Engine) tffunc.Dialect {
	switch engine {
	case Terraform:
		return tffunc.Terraform
	case OpenTofu:
		return tffunc.OpenTofu
	default:
		return tffunc.Both
	}
}
