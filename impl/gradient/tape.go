package gradient

import (
	"slices"
	"strconv"
	"sync"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Backward is the gradient of an op for a tape, which keeps tensors instead of
// recomputing them.
type Backward struct {
	// Function takes the listed Inputs and Outputs of the op, and then a gradient for
	// each output. It returns the gradients of the inputs listed in Gradients.
	Function                   *pb.FunctionDef
	Inputs, Outputs, Gradients []int
	InputCount                 int // of the op
}

// NewBackward gives NotFound unless the op has a built-in gradient.
func NewBackward(op *pb.NameAttrList) (*Backward, error) {
	if rules[op.GetName()] == nil {
		return nil, spec.Errorf(spec.NotFound, "op %s has no built-in gradient", op.GetName())
	}
	b, n, err := applyRule(op)
	if err != nil {
		return nil, err
	}
	backward := &Backward{Function: b.def, InputCount: len(n.in)}
	for i, dx := range n.dx {
		if dx != none {
			b.result(dx)
			backward.Gradients = append(backward.Gradients, i)
		}
	}
	backward.Inputs, backward.Outputs = b.readAmong(n.in), b.readAmong(n.out)
	for _, i := range backward.Inputs {
		b.declare(n.in[i])
	}
	for _, i := range backward.Outputs {
		b.declare(b.replace(n.out[i], "y"+strconv.Itoa(i)))
	}
	b.declare(n.dy...)
	return backward, nil
}

// replace makes the nodes that read t read another name.
func (b *builder) replace(t tensor, name string) tensor {
	for _, n := range b.def.NodeDef {
		for i := range n.Input {
			if n.Input[i] == t.name {
				n.Input[i] = name
			}
		}
	}
	return tensor{name, t.dtype}
}

// UnusedInputs returns the inputs that the gradient of an op does not read. An op
// that is not built in uses all.
func UnusedInputs(op string) spec.Unused { return exclusions()[op].Inputs }

// UnusedOutputs is UnusedInputs for the outputs.
func UnusedOutputs(op string) spec.Unused { return exclusions()[op].Outputs }

var exclusions = sync.OnceValue(func() map[string]spec.Exclusions {
	table := map[string]spec.Exclusions{}
	for op, differentiate := range rules {
		signature := ops.Lookup(op)
		if differentiate == nil {
			table[op] = spec.Exclusions{Inputs: spec.AllUnused(), Outputs: spec.AllUnused()}
		} else if b, err := NewBackward(&pb.NameAttrList{Name: op, Attr: typicalAttrs(signature)}); err == nil {
			table[op] = spec.Exclusions{Inputs: unread(signature.Inputs, b.Inputs), Outputs: unread(signature.Outputs, b.Outputs)}
		}
	}
	return table
})

// unread cannot name some of the tensors where a list shifts their positions.
func unread(args []ops.Arg, read []int) spec.Unused {
	if len(read) == 0 {
		return spec.AllUnused()
	}
	var unused []int
	for i, arg := range args {
		if arg.NumberAttr != ops.None || arg.TypeListAttr != ops.None {
			return spec.Unused{}
		}
		if !slices.Contains(read, i) {
			unused = append(unused, i)
		}
	}
	return spec.UnusedAt(unused...)
}

// typicalAttrs gives a value to each attr without a default. No rule reads more
// under other values.
func typicalAttrs(signature *ops.Signature) pb.Attrs {
	attrs := pb.Attrs{}
	for _, attr := range signature.Attrs {
		dtype := spec.Float32
		if allowed := attr.Def.GetAllowedValues().GetList().GetType(); len(allowed) > 0 && !slices.Contains(allowed, dtype) {
			dtype = allowed[0]
		}
		switch name := attr.Def.Name; {
		case name == "is_training": // in inference, a batch normalisation reads its statistics too
			attrs[name] = pb.BoolAttr(false)
		case attr.Def.DefaultValue != nil:
		case attr.Kind == ops.String && attr.Def.AllowedValues != nil:
			attrs[name] = pb.StringAttr(string(attr.Def.AllowedValues.GetList().GetS()[0]))
		case attr.Kind == ops.Int && attr.IsList:
			attrs[name] = pb.ListAttr(&pb.AttrValue_ListValue{I: []int64{1, 1, 1, 1}})
		case attr.Kind == ops.Type && attr.IsList:
			attrs[name] = pb.TypesAttr(dtype, dtype)
		case attr.Kind == ops.Type:
			attrs[name] = pb.TypeAttr(dtype)
		case attr.Kind == ops.Int:
			attrs[name] = pb.IntAttr(2)
		case attr.Kind == ops.Shape:
			attrs[name] = pb.ShapeAttr(pb.NewShape())
		case attr.Kind == ops.Func:
			attrs[name] = pb.FuncAttr(&pb.NameAttrList{Name: "f"})
		}
	}
	return attrs
}
