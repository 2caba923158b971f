package gradient

import (
	"slices"
	"strconv"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A forward is the node that a rule differentiates.
type forward struct {
	op      string
	attrs   pb.Attrs // with the defaults
	in, out []tensor
	dy      []tensor // the gradient of each output
}

// only returns some of n's attrs.
func (n forward) only(names ...string) pb.Attrs {
	attrs := make(pb.Attrs, len(names))
	for _, name := range names {
		attrs[name] = n.attrs[name]
	}
	return attrs
}

// A derived is a forward to which its rule has been applied.
type derived struct {
	forward
	dx []tensor
}

func (n derived) gradient(input int) tensor {
	if input < len(n.dx) {
		return n.dx[input]
	}
	return none
}

func (b *builder) derive(differentiate rule, n forward) (derived, error) {
	if slices.ContainsFunc(n.in, func(t tensor) bool {
		return t.dtype == pb.DataType_DT_COMPLEX64 || t.dtype == pb.DataType_DT_COMPLEX128
	}) {
		return derived{}, spec.Unsupportedf("the gradient of %s on complex numbers", n.op)
	}
	return derived{n, differentiate(b, n)}, nil
}

const forwardName = "forward"

// applyRule begins the gradient function of one op, without arguments or results.
func applyRule(op *pb.NameAttrList) (*builder, derived, error) {
	signature := ops.Lookup(op.Name)
	n, values := forward{op: op.Name, attrs: pb.Attrs{}}, attrValues(signature, op.Attr)
	for i, value := range values {
		attr := &signature.Attrs[i]
		if value == nil {
			return nil, derived{}, spec.Errorf(spec.NotFound, "attr %q of op %s has no value", attr.Def.Name, op.Name)
		}
		if err := attr.CheckKind(value); err != nil {
			return nil, derived{}, err
		}
		if err := attr.CheckBounds(value); err != nil {
			return nil, derived{}, err
		}
		n.attrs[attr.Def.Name] = value
	}
	var err error
	if n.in, err = tensorsOf("", signature.Inputs, values); err != nil {
		return nil, derived{}, err
	}
	if n.out, err = tensorsOf(forwardName, signature.Outputs, values); err != nil {
		return nil, derived{}, err
	}
	for i := range n.in {
		n.in[i].name = "x" + strconv.Itoa(i)
	}
	b := newBuilder(op.Name+"Gradient", "")
	n.dy = b.upstreamOf(n.out)
	result, err := b.derive(rules[op.Name], n)
	return b, result, err
}
