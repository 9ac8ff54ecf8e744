package tfeval

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// workspace returns the value of terraform.workspace.
func (e *Evaluator) workspace() cty.Value {
	switch {
	case e.options.Workspace != cty.NilVal:
		return e.options.Workspace
	case e.options.Plan != nil:
		// The plan then supplies whatever depends on it.
		return unknownWorkspace("the plan does not name its workspace")
	}
	if server := e.server(); server != nil && len(server.Labels) == 0 {
		return cloudWorkspace(server)
	} else if server != nil {
		// A prefix rules out "default". With a name, a local run sees "default" and a remote run sees the name,
		// and only the server knows which kind of run it will be.
		return unknownWorkspace("the `remote` backend decides the workspace; name it with TF_WORKSPACE")
	}
	e.assumedWorkspace = true
	return cty.StringVal("default")
}

// server returns the cloud block or remote backend of the root module, or nil.
func (e *Evaluator) server() *Block {
	for _, settings := range e.root.Blocks(tfconfig.Settings, tfconfig.AnyType, false) {
		if clouds, _ := settings.Nested("cloud", 0); len(clouds) > 0 {
			return clouds[0]
		}
		if backends, _ := settings.Nested("backend", 1); len(backends) > 0 && backends[0].Labels[0] == "remote" {
			return backends[0]
		}
	}
	return nil
}

// AssumedVariables returns the variables that have been read so far, and whose value the server's workspace may replace.
// Its variables outrank defaults and the files that Terraform loads by itself, but not -var, -var-file or TF_VAR_.
func (e *Evaluator) AssumedVariables() (unknowns []Unknown) {
	var server *Block
	if e.root.quietly(func() { server = e.server() }); server == nil || e.options.Plan != nil {
		return nil
	}
	const cause = "the remote workspace may replace the variable's default or automatic value; supply its value, or a plan"
	for _, block := range e.root.Config.Blocks(tfconfig.Variable, tfconfig.AnyType) {
		given, isGiven := e.options.Variables[block.Labels[0]]
		if read := &e.root.declaration(block).value; read.progress == computed && read.value.IsKnown() && (!isGiven || given.Automatic) {
			unknowns = append(unknowns, *e.root.written(block).unknown(UnknownValue, block.Labels[0], cause, e.root.Config.Place(block.DefRange)))
		}
	}
	return unknowns
}

// cloudWorkspace returns the workspace that a cloud block names. Without a name, any of the server's may be selected.
func cloudWorkspace(cloud *Block) cty.Value {
	if workspaces, _ := cloud.Nested("workspaces", 0); len(workspaces) > 0 {
		if name := workspaces[0].valueOf("name"); !name.IsNull() {
			return name
		}
	}
	return unknownWorkspace("the `cloud` block names no workspace; select one with TF_WORKSPACE")
}

func unknownWorkspace(reason string) cty.Value {
	return tfvalue.Unknown(cty.String, tfvalue.Source{Reason: reason})
}
