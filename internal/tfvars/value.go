package tfvars

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
)

// ValueOf types a value as Terraform would if it stood in a JSON variable file. With an error it is unknown.
func ValueOf(given any) (value cty.Value, err error) {
	switch given := given.(type) {
	case nil:
		return cty.NullVal(cty.DynamicPseudoType), nil
	case Unknown:
		return tfvalue.Unknown(cty.DynamicPseudoType, tfvalue.Source{Reason: given.Cause}), nil
	case bool:
		return cty.BoolVal(given), nil
	case string:
		return cty.StringVal(given), nil
	case json.Number, int, int64, float64:
		// A float goes by its decimal form, as it would through a file.
		if value, err = cty.ParseNumberVal(fmt.Sprint(given)); err != nil || value.AsBigFloat().IsInf() {
			return cty.DynamicVal, errors.New("a number must be finite")
		}
		return value, nil
	case []any:
		members := make([]cty.Value, len(given))
		for i, member := range given {
			if members[i], err = ValueOf(member); err != nil {
				return cty.DynamicVal, err
			}
		}
		return cty.TupleVal(members), nil
	case map[string]any:
		members := make(map[string]cty.Value, len(given))
		for key, member := range given {
			if members[key], err = ValueOf(member); err != nil {
				return cty.DynamicVal, err
			}
		}
		return cty.ObjectVal(members), nil
	default:
		return cty.DynamicVal, fmt.Errorf("a %T is not a JSON value", given)
	}
}
