package tfeval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// call is the state of one module block in one module instance.
type call struct {
	// load is nil if there is no module to wait for.
	load *load
	// absent says why the instances have no module.
	absent   string
	children map[*Block]*Module
	// values holds the value of a reference to the call, by the output that it takes, or by "" if it takes all.
	values map[string]*cell
}

// Modules returns every module instance: the root, and then each level of calls in order.
func (e *Evaluator) Modules() []*Module {
	if e.modules != nil {
		return e.modules
	}
	modules := []*Module{e.root}
	for level := modules; len(level) > 0 && e.ctx.Err() == nil; {
		// All downloads of a level start before any is waited for.
		for _, m := range level {
			for _, block := range m.Config.Blocks(tfconfig.Call, tfconfig.AnyType) {
				m.startCall(block)
			}
		}
		next := len(modules)
		for _, m := range level {
			for _, block := range m.Config.Blocks(tfconfig.Call, tfconfig.AnyType) {
				children := m.finishCall(block).children
				for _, instance := range m.expand(block).instances {
					if child := children[instance]; child != nil {
						modules = append(modules, child)
					}
				}
			}
		}
		level = modules[next:]
	}
	e.modules = slices.Clip(modules)
	e.findPassedSecrets(modules[1:])
	e.checkPlan()
	return e.modules
}

// startCall loads nothing for a call that has no instance.
func (m *Module) startCall(block *tfconfig.Block) *call {
	state := m.declaration(block)
	if state.call != nil {
		return state.call
	}
	started := &call{absent: "it could not be loaded", values: map[string]*cell{}}
	if instances := m.expand(block).instances; len(instances) > 0 && !m.e.modulesRefused {
		var err error
		switch started.load, err = m.startLoad(block); {
		case errors.Is(err, errSkipped):
			started.absent = "remote modules are skipped"
			m.skip(instances, started.absent)
		case err != nil:
			m.failCall(block, err)
		}
	}
	if state.call == nil { // A cycle may have led back here.
		state.call = started
	}
	return state.call
}

func (m *Module) finishCall(block *tfconfig.Block) *call {
	c := m.startCall(block)
	if c.load == nil {
		return c
	}
	from, err := m.finishLoad(c.load)
	c.load = nil
	instances := m.expand(block).instances
	if err == nil {
		err = m.admitModules(from.config, len(instances))
	}
	if err == nil && len(from.config.Files) == 0 {
		// Terraform accepts an empty module unless it is given arguments.
		if m.skip(instances, "its folder has no Terraform files"); block.UnusedArguments(from.config.Folder) != nil {
			err = fmt.Errorf("its folder %s has no Terraform files; if it is a git submodule, check that out", from.config.FileName("."))
		}
	}
	if err != nil {
		m.failCall(block, err)
		return c
	}
	if !from.config.Incomplete {
		m.noteOnce(noteKey{from.config, block}, func() hcl.Diagnostics { return block.UnusedArguments(from.config.Folder) })
	}
	if from.mount != "" {
		m.e.mounts[from.mount] = from.config.Tree
	}
	shared := m.callScope(block, from)
	c.children = make(map[*Block]*Module, len(instances))
	for _, instance := range instances {
		child := m.e.newModule(from, instance)
		c.children[instance], child.scope = child, shared.Inner(child)
	}
	return c
}

func (m *Module) skip(calls []*Block, cause string) {
	for _, instance := range calls {
		at := m.Config.Place(instance.config.Body.Attribute("source").Expr.Range())
		m.e.skip(instance.unknown(SkippedModule, "source", cause, at))
	}
}

func (m *Module) failCall(block *tfconfig.Block, err error) {
	if m.e.options.Mock || m.e.ctx.Err() != nil {
		return
	}
	at := block.DefRange
	if source := block.Body.Attribute("source"); source != nil {
		at = source.Expr.Range()
	}
	m.report(m.Address, tfconfig.Errorf(at, "cannot check %s: %w", block.Address, err))
}

func (m *Module) admitModules(config *tfconfig.Module, instances int) error {
	depth := int64(1)
	for caller := m; ; caller, depth = caller.call.module, depth+1 {
		if caller.Config == config {
			return errors.New("the module calls itself, directly or through others")
		}
		if caller.call == nil {
			break
		}
	}
	bounds := m.e.options.Loader.Limits
	if err := bounds.Check(limits.ModuleDepth, depth, "this call"); err != nil {
		return err
	}
	if err := bounds.Check(limits.ModuleInstances, m.e.moduleCount+int64(instances), "this call"); err != nil {
		m.e.modulesRefused = true
		return err
	}
	m.e.moduleCount += int64(instances)
	return nil
}

// callValue evaluates only the output that the rest of a reference takes: taking all would invent cycles.
func (m *Module) callValue(block *tfconfig.Block, rest hcl.Traversal) cty.Value {
	c, expanded := m.finishCall(block), m.expand(block)
	if (expanded.repetition == count || expanded.repetition == forEach) && len(rest) > 0 {
		rest = rest[1:]
	}
	name := ""
	if steps := pathOf(rest); len(steps) > 0 && isText(steps[0]) {
		name = steps[0].AsString()
	}
	if c.values[name] == nil {
		c.values[name] = &cell{}
	}
	return m.written(block).fill(c.values[name], &block.DefRange, func() cty.Value {
		return expanded.collect(func(instance *Block) cty.Value {
			child, reason := c.children[instance], c.absent
			if instance.assumed != nil {
				reason = "its instances are not known"
			} else if child != nil && !child.Config.Incomplete {
				return child.outputs(name)
			}
			return tfvalue.Unknown(cty.DynamicPseudoType, tfvalue.Source{
				Address: instance.Address,
				Reason:  fmt.Sprintf("the outputs of `%s` are unknown, as %s", instance.Address, reason),
			})
		})
	})
}

// outputs returns an object of the named output if the module declares it, or of all for no name.
func (m *Module) outputs(name string) cty.Value {
	values := map[string]cty.Value{}
	if name == "" {
		for _, block := range m.Config.Blocks(tfconfig.Output, tfconfig.AnyType) {
			values[block.Labels[0]] = m.output(block)
		}
	} else if block := m.Config.Lookup(addr.Declaration{Kind: tfconfig.Output, Name: name}); block != nil {
		values[name] = m.output(block)
	}
	return cty.ObjectVal(values)
}

// pathOf returns the attribute names and the indexes that some steps of a reference take.
func pathOf(steps hcl.Traversal) []cty.Value {
	path := make([]cty.Value, 0, len(steps))
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			path = append(path, cty.StringVal(step.Name))
		case hcl.TraverseIndex:
			path = append(path, step.Key)
		}
	}
	return path
}
