package tfplan

import (
	"encoding/json"
	"slices"
)

// ChangesNothing reports whether a plan's JSON leaves every managed resource as it is.
func ChangesNothing(plan []byte) bool {
	var decoded struct {
		Changes []struct {
			Mode   string
			Change struct{ Actions []string }
		} `json:"resource_changes"`
	}
	err := newDecoder(plan).Decode(&decoded)
	for _, resource := range decoded.Changes {
		if resource.Mode == "managed" && !slices.Equal(resource.Change.Actions, []string{"no-op"}) {
			return false
		}
	}
	return err == nil
}

// SawState reports whether a plan was made against a state that has something in it.
func SawState(plan []byte) bool {
	var decoded struct {
		Drift []struct{} `json:"resource_drift"`
		Prior struct {
			Values struct {
				Root struct {
					Resources []struct{} `json:"resources"`
					Children  []struct{} `json:"child_modules"`
				} `json:"root_module"`
			} `json:"values"`
		} `json:"prior_state"`
	}
	root := &decoded.Prior.Values.Root
	return newDecoder(plan).Decode(&decoded) != nil || len(decoded.Drift)+len(root.Resources)+len(root.Children) > 0
}

// AfterApply returns a plan as it describes the resources once it has been carried out: what was deleted is gone.
func AfterApply(plan []byte) []byte {
	return withActions(plan, func(actions []any, _ bool) []any {
		return slices.DeleteFunc(actions, func(action any) bool { return action == "delete" || action == "forget" })
	})
}

// AfterDestroy returns a plan as it would be if all that exists were destroyed first.
func AfterDestroy(plan []byte) []byte {
	return withActions(plan, func(actions []any, exists bool) []any {
		if !exists || slices.Contains(actions, "delete") {
			return actions
		}
		return []any{"delete", "create"}
	})
}

// withActions returns a plan whose managed resources have other actions. A resource that is left with none is dropped.
func withActions(plan []byte, change func(actions []any, exists bool) []any) []byte {
	var decoded map[string]any
	if newDecoder(plan).Decode(&decoded) != nil {
		return plan // The check says what is wrong with it.
	}
	changes, _ := decoded["resource_changes"].([]any)
	kept := []any{}
	for _, item := range changes {
		resource, _ := item.(map[string]any)
		if details, is := resource["change"].(map[string]any); is && resource["mode"] == "managed" {
			actions, _ := details["actions"].([]any)
			if actions = change(actions, details["before"] != nil); len(actions) == 0 {
				continue
			}
			details["actions"] = actions
		}
		kept = append(kept, item)
	}
	decoded["resource_changes"] = kept
	changed, _ := json.Marshal(decoded) // It was decoded from JSON.
	return changed
}
