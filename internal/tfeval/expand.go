package tfeval

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tffunc"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfvalue"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// repetition is the meta-argument that decides a declaration's instances.
type repetition string

const (
	single  repetition = ""
	count   repetition = "count"
	forEach repetition = "for_each"
	enabled repetition = "enabled" // OpenTofu's, in the lifecycle block
)

// expansion is the instances of one declaration.
type expansion struct {
	cell
	repetition repetition
	instances  []*Block
	// uncertain is true if these may not be the instances that Terraform makes.
	uncertain bool
	byKey     map[addr.Key]*Block
}

func (m *Module) metaArgument(block *tfconfig.Block) (repetition, *hclsyntax.Attribute) {
	var allowed []repetition
	switch block.Type {
	case tfconfig.Resource, tfconfig.Data, tfconfig.Ephemeral, tfconfig.Action, tfconfig.Call:
		allowed = []repetition{count, forEach}
	case tfconfig.Import, tfconfig.Provider:
		allowed = []repetition{forEach}
	default:
		return single, nil
	}
	for _, repetition := range allowed {
		if attribute := block.Body.Attribute(string(repetition)); attribute != nil {
			return repetition, attribute
		}
	}
	if m.e.options.Dialect != tffunc.Terraform {
		lifecycles, _ := block.Body.Blocks("lifecycle", 0, false) // A rule that asks for it hears of its errors.
		for _, lifecycle := range lifecycles {
			// OpenTofu 1.11 ignores it in an override file. Should a later one not, the block is still checked.
			attribute := lifecycle.Body.Attribute(string(enabled))
			if attribute != nil && attribute.SrcRange.Filename == block.DefRange.Filename {
				return enabled, attribute
			}
		}
	}
	return single, nil
}

func (m *Module) expand(block *tfconfig.Block) *expansion {
	state := m.declaration(block)
	if state.expansion == nil {
		state.expansion = &expansion{}
	} else if x := state.expansion; x.progress == computed {
		m.e.raise(x.failures...)
		return x
	}
	x := expander{expansion: state.expansion, base: m.newBlock(block)}
	x.base.fill(&x.cell, &block.DefRange, func() cty.Value {
		x.run()
		return cty.NilVal
	})
	if x.progress == computing { // A cycle has led back here.
		return &expansion{uncertain: true}
	}
	return x.expansion
}

// find returns the instance that has a key, or nil.
func (x *expansion) find(key addr.Key) *Block {
	if x.byKey == nil {
		x.byKey = make(map[addr.Key]*Block, len(x.instances))
		for _, instance := range x.instances {
			x.byKey[instance.key] = instance
		}
	}
	return x.byKey[key]
}

// readRepetition returns the value of a count or for_each.
func (b *Block) readRepetition(attribute *hclsyntax.Attribute) cty.Value {
	b.module.e.repeating++
	value, _ := b.evaluate(attribute)
	b.module.e.repeating--
	return value
}

type expander struct {
	*expansion
	base      *Block
	attribute *hclsyntax.Attribute
}

func (x *expander) run() {
	if x.repetition, x.attribute = x.base.module.metaArgument(x.base.declared); x.repetition == single {
		_ = x.byFlag(cty.True) // Only a value that is no bool can fail.
		return
	}
	// Where an override file brings the two together, OpenTofu takes the count.
	if other := x.base.config.Body.Attribute(string(forEach)); x.repetition == count && other != nil &&
		other.SrcRange.Filename == x.attribute.SrcRange.Filename {
		x.base.fail(tfconfig.Errorf(x.attribute.NameRange, "count and for_each cannot be used together"))
	}
	var err error
	switch value := x.base.readRepetition(x.attribute); {
	case !hasKnownKeys(value) && x.byPlan(value):
	case value.IsNull():
		err = errors.New("it is null")
	case x.repetition == forEach:
		err = x.byMember(value)
	case !value.IsKnown():
		x.assume(value)
	case x.repetition == count:
		err = x.byCount(value)
	default:
		err = x.byFlag(value)
	}
	if err != nil {
		standIn := x.base.invalid(tfconfig.Errorf(x.attribute.Expr.Range(), "invalid %s: %w", x.repetition, err))
		if len(x.instances) == 0 {
			x.assume(standIn)
		}
	}
}

func hasKnownKeys(value cty.Value) bool {
	return value.IsKnown() && (!value.Type().IsSetType() || value.IsWhollyKnown())
}

func (x *expander) byCount(value cty.Value) error {
	plain, _ := value.Unmark()
	number, err := convert.Convert(plain, cty.Number)
	if err != nil {
		return err
	}
	n, accuracy := number.AsBigFloat().Int64()
	if n < 0 || accuracy != big.Exact && !number.AsBigFloat().IsInt() {
		return errors.New("it must be a whole number that is not negative")
	}
	if x.admit(n) {
		for i := range n {
			x.add(addr.Index(i), tfvalue.Member{Key: cty.NumberIntVal(i)})
		}
	}
	return nil
}

func (x *expander) byFlag(value cty.Value) error {
	plain, _ := value.Unmark()
	flag, err := convert.Convert(plain, cty.Bool)
	if err == nil && flag.True() && x.admit(1) {
		x.instances = []*Block{x.base}
	}
	return err
}

// byMember still makes the instances of a list, so that they are checked while its error is reported.
func (x *expander) byMember(collection cty.Value) (err error) {
	e := x.base.module.e
	if x.base.declared.Type != tfconfig.Import && e.mayBeKeys(collection) {
		if keys, err := e.functions.Convert(collection, cty.Set(cty.String)); err == nil {
			collection = keys
		}
	}
	wrongKind := fmt.Errorf("it must be a map or a set of strings, not a %s", collection.Type().FriendlyName())
	members, all := tfvalue.Elements(collection)
	switch {
	case !all && (tfvalue.IsSecret(collection) || len(x.instances) > 0):
		members = nil
	case tfvalue.IsSecret(collection):
		return errors.New("a sensitive or ephemeral value cannot give instance keys")
	case all && collection.Type().IsPrimitiveType():
		return wrongKind
	case !x.admit(int64(len(members))):
		return nil
	}
	for _, member := range members {
		switch key, _ := member.Key.Unmark(); {
		case !key.IsWhollyKnown():
			x.assumeOne(member, member.Key)
		case key.IsNull():
			err = errors.New("its set holds null")
		default:
			x.add(addr.KeyOf(key), member)
			if key.Type() != cty.String && x.base.declared.Type != tfconfig.Import && !e.options.Mock {
				err = wrongKind
			}
		}
	}
	if !all {
		x.assume(collection)
	}
	return err
}

// mayBeKeys reports whether a sequence has a type that is not known, and so may be the set of strings that for_each needs.
func (e *Evaluator) mayBeKeys(collection cty.Value) bool {
	if sure := tfvalue.Sure(collection); sure != cty.NilVal && !collection.IsKnown() {
		return sure.Type().IsTupleType()
	}
	// JSON has no sets, so a tuple that comes from a plan may have been one.
	return tfvalue.MayBeSet(collection) || e.options.Plan != nil && collection.Type().IsTupleType()
}

func (x *expander) admit(n int64) bool {
	admitted := x.base.admit(n)
	x.uncertain = x.uncertain || !admitted
	return admitted
}

// assume makes one instance stand for however many an unknown value gives.
func (x *expander) assume(value cty.Value) {
	member := anyMember(value)
	if x.repetition == count {
		member = tfvalue.Member{Key: cty.UnknownVal(cty.Number).WithSameMarks(member.Key)}
	}
	if x.admit(1) {
		x.assumeOne(member, value)
	}
}

func (x *expander) assumeOne(member tfvalue.Member, because cty.Value) {
	m, instance := x.base.module, x.add(addr.AnyKey, member)
	instance.uncertain, x.uncertain = true, true
	instance.assumed = instance.unknown(AssumedInstance, string(x.repetition), m.e.describe(because).Cause,
		m.Config.Place(x.attribute.Expr.Range()))
}

func (x *expander) add(key addr.Key, member tfvalue.Member) *Block {
	instance := *x.base
	instance.values = nil
	if x.repetition != enabled {
		name := "each"
		if x.repetition == count {
			name = "count"
		}
		instance.key, instance.Address, instance.Repeated = key, instance.Address+string(key), true
		instance.iterator = x.base.iterate(name, x.attribute, member)
	}
	x.instances = append(x.instances, &instance)
	return &instance
}

// collect gives the value of a reference to the declaration, from that of each instance.
func (x *expansion) collect(valueOf func(*Block) cty.Value) cty.Value {
	var sure []cty.Value
	named, causes := map[string]cty.Value{}, cty.ValueMarks{}
	for _, instance := range x.instances {
		switch value := valueOf(instance); {
		case instance.assumed != nil:
			_, causes = tfvalue.Open(value)
		case x.repetition != forEach:
			sure = append(sure, value)
		default:
			key, _ := instance.iterator.Key.Unmark()
			if key.Type() != cty.String {
				return failed()
			}
			named[key.AsString()] = value
		}
	}
	switch {
	case x.uncertain && len(causes) == 0:
		return tfvalue.Partly(unknown("not all of its instances are known"), cty.ObjectVal(named))
	case x.uncertain:
		return tfvalue.Partly(cty.DynamicVal.WithMarks(causes), cty.ObjectVal(named))
	case x.repetition == count:
		return cty.TupleVal(sure)
	case x.repetition == forEach:
		return cty.ObjectVal(named)
	case len(sure) == 0:
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return sure[0]
}

// admit counts n more instances of the block, unless that passes the limit.
func (b *Block) admit(n int64) bool {
	e := b.module.e
	bounds := e.options.Loader.Limits
	if n <= bounds.Get(limits.Blocks)-e.blockCount {
		e.blockCount += n
		return true
	}
	if !e.blocksRefused {
		e.blocksRefused = true
		e.add(b.module.Address, tfconfig.Failure(b.DeclRange, bounds.Exceeded(limits.Blocks, "expanding "+b.Address)))
	}
	return false
}
