package program

import (
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Program is a block with a value for each parameter. The block's results are
// fetched and its effects are targeted.
type Program struct {
	Block
	Feeds []spec.Tensor
	// isTraced renders it as tf.function would.
	isTraced bool
	secrecy  secrecy
}

// A Block is a list of steps that sees only its own parameters. Operands are
// resolved by Scope, so deleting any step leaves a valid block.
type Block struct {
	Params  []Value
	Steps   []Step
	Results []Operand
	Effects []Label // steps that run whether or not a result needs them
}

// UsesVariable reports whether a step of b, or one inside that, reads or changes a variable.
func (b *Block) UsesVariable() bool {
	for i := range b.Steps {
		if b.Steps[i].usesVariable() {
			return true
		}
	}
	return false
}

// A Label names a value or a step. Zero names nothing.
type Label int32

// A Value is a parameter or an output of a step.
type Value struct {
	Label Label
	Type  Type
}

// An Operand stands for the value with its label. Failing that it stands for its own
// literal if it has one, else for the nearest earlier value of its type, else for ones.
type Operand struct {
	Label   Label
	Type    Type
	literal spec.Tensor
}

// Constant returns the operand that always stands for a value.
func Constant(value spec.Tensor) Operand { return Operand{Type: typeOfTensor(value), literal: value} }

func (v Value) operand() Operand { return Operand{Label: v.Label, Type: v.Type} }

// Literal returns what o stands for if a Scope does not resolve it. For a container, see Type.Maker.
func (o Operand) Literal() spec.Tensor {
	if o.literal.IsDead() {
		return ones(o.Type)
	}
	return o.literal
}

// The ops of steps that hold blocks. Any other op is a primitive one.
const (
	// If takes a predicate and the arguments of its two blocks, then and else.
	If = "If"
	// Case takes an int32 scalar and the arguments of its blocks.
	Case = "Case"
	// While has the blocks condition and body, and gives its variables' last
	// values. Variable 0 is an int32 counter that the loop itself counts down: the
	// body returns the others. The loop goes on while the counter is positive and
	// the condition's result, if it has one, is true. So every loop ends, and one
	// without any variable makes no trip. But see Step.OwnsHeader.
	While = "While"
	// Call takes the arguments of its one block.
	Call = "Call"
)

// CountingOps are those by which a While counts its trips.
var CountingOps = []string{"Sub", "Greater", "LogicalAnd"}

// A Step is one operation.
type Step struct {
	Label  Label
	Op     string
	Attrs  pb.Attrs // those that do not follow from the types
	Args   []Operand
	After  []Label // control inputs: earlier steps or parameters
	Outs   []Value
	Blocks []Block
	Form   Form
	// OwnsHeader says that a While has no counter but what its blocks make: the condition's one
	// result is the whole predicate, and the body returns every variable. It need not end.
	OwnsHeader bool
	// hasLoopCounter says that it begins with the two variables that tf.function adds.
	hasLoopCounter bool
	// Generic renders the blocks as functions with a type attr.
	Generic bool
	// noInline marks those functions _noinline.
	noInline bool
	// Truth, if set, is the dtype in which a While's condition gives its answer.
	Truth spec.DType
	// quirk makes a wired While one that no front end would emit.
	quirk quirk
	// padded puts an Identity between each Switch of a wired While and its Exit.
	padded bool
	// relay, if set, is an op on the step's first output, or else on its last operand after the step.
	// The next effect waits on that, and not on the step.
	relay string
	// isHeldByData has the results of the blocks wait on their effects, in the place of control returns.
	isHeldByData bool
}

// A quirk is a legal oddity of a wired loop. It applies to the last variable.
type quirk uint8

// The quirks.
const (
	noQuirk quirk = iota
	// mergeWaits gives its Merge a control input from an Enter of the counter.
	mergeWaits
	// mergeWaitsEachTime is mergeWaits with a constant Enter.
	mergeWaitsEachTime
	// firstOnly has the body read its Enter, which serves the first iteration alone.
	firstOnly
	// ownPredicate switches it on the negated condition, so it leaves at once or never.
	ownPredicate
	// backEdgeFirst lists the NextIteration before the Enter in its Merge.
	backEdgeFirst
	// exitWaits gives its Exit a control input from the body.
	exitWaits
	// exitWaitsEachTime gives its Exit a control input from a constant Enter.
	exitWaitsEachTime
	quirks
)

// A Form says how a step with blocks is rendered.
type Form uint8

// The forms. A step that has effects is stateful whatever its form.
const (
	statelessForm      Form = iota // StatelessIf, PartitionedCall and so on
	statefulForm                   // If, StatefulPartitionedCall and so on
	Direct                         // a call whose op is the function's name
	recursiveForm                  // a While as a function that calls itself through an If
	wiredForm                      // Switch, Merge, Enter, Exit and NextIteration
	wiredWithConstants             // as wiredForm, with a constant Enter for each unchanged variable
)

// IsWired reports whether s is rendered without functions. A step without
// outputs never is, for nothing could wait on it.
func (s *Step) IsWired() bool { return s.Form >= wiredForm && len(s.Outs) > 0 }

// BlockArgs returns the position of the first operand that the blocks receive.
func (s *Step) BlockArgs() int {
	if s.Op == If || s.Op == Case {
		return 1
	}
	return 0
}

// counters returns how many of a While's variables its body does not return.
func (s *Step) counters() int {
	if s.OwnsHeader {
		return 0
	}
	return 1
}

// Attr returns an attr of a primitive step, which may follow from its types or be a default.
func (s *Step) Attr(name string) (value *pb.AttrValue) {
	if value = s.Attrs[name]; value != nil {
		return value
	}
	signature := ops.Lookup(s.Op)
	find := func(args []*pb.OpDef_ArgDef, count int, typeAt func(int) Type) {
		spread(args, count, func(arg *pb.OpDef_ArgDef, first, length int) {
			switch {
			case value != nil:
			case name == arg.TypeAttr:
				value = sharedType(typeAt(first).DType)
			case name == arg.NumberAttr:
				value = sharedCount(length)
			case name == arg.TypeListAttr:
				dtypes := make([]spec.DType, length)
				for i := range dtypes {
					dtypes[i] = typeAt(first + i).DType
				}
				value = sharedTypeList(dtypes)
			}
		})
	}
	find(signature.Def.InputArg, len(s.Args), func(i int) Type { return s.Args[i].Type })
	if len(s.Outs) > 0 {
		find(signature.Def.OutputArg, len(s.Outs), func(i int) Type { return s.Outs[i].Type })
	}
	if value == nil {
		return signature.Value(nil, name)
	}
	return value
}

// A Scope holds what a block has computed so far, as a V for each value.
type Scope[V any] []binding[V]

type binding[V any] struct {
	Value
	held V
}

// NewScope returns an empty scope. Few blocks outgrow it, so it can live on the stack.
func NewScope[V any]() Scope[V] { return make(Scope[V], 0, 32) }

// With adds a value, as append does. A step is bound under its label with no type.
func (s Scope[V]) With(value Value, v V) Scope[V] { return append(s, binding[V]{value, v}) }

// Find returns what has this label.
func (s Scope[V]) Find(label Label) (v V, ok bool) {
	for i := len(s) - 1; i >= 0; i-- {
		if s[i].Label == label {
			return s[i].held, true
		}
	}
	return v, false
}

// Resolve returns what o stands for, or false if that is its literal.
func (s Scope[V]) Resolve(o Operand) (v V, ok bool) {
	if o.Label == 0 {
		return v, false
	}
	for i := len(s) - 1; i >= 0; i-- {
		switch bound := &s[i]; {
		case bound.Label == o.Label && o.Type.admits(bound.Type):
			return bound.held, true
		case !ok && bound.Type == o.Type && o.literal.IsDead() && bound.Label > 0: // not one that a tracer adds
			v, ok = bound.held, true
		}
	}
	return v, ok
}
