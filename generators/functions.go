package generators

import (
	"iter"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A FunctionPair is a function and the edits that turn it into a second one.
type FunctionPair struct {
	Body   Block
	Extras []Extra
	Edits  []Edit
}

// An Extra gives the function something that a program's body lacks.
type Extra struct {
	Place Place
	Value *pb.AttrValue
}

// A Place is where an Extra's value goes.
type Place uint8

// The places.
const (
	InConst     Place = iota // if it is a tensor; else as OnCall
	OnCall                   // an attr of a node that calls another function
	OnFunction               // an attr of the function itself
	InSignature              // the default of a declared attr
)

// FunctionPairs draws a function and one to three edits. Most keep its meaning.
func FunctionPairs(Settings) *rapid.Generator[FunctionPair] {
	bodies := Programs(Settings{})
	var keeping, breaking []int
	for i, row := range edits {
		if row.keepsMeaning {
			keeping = append(keeping, i)
		} else {
			breaking = append(breaking, i)
		}
	}
	return rapid.Custom(func(t *rapid.T) FunctionPair {
		d := dice{t}
		p := FunctionPair{Body: bodies.Draw(t, "body").Block}
		for range d.below(6) {
			p.Extras = append(p.Extras, Extra{Place(d.below(4)), d.attr(1)})
		}
		for range pick(d, 1, 1, 2, 3) {
			p.Edits = append(p.Edits, Edit{pick(d, keeping...), d.below(256)})
		}
		if d.oneIn(3) {
			p.Edits = []Edit{{pick(d, breaking...), d.below(256)}}
		}
		return p
	})
}

// Functions returns the function and its edited copy, and describes the edits
// that changed something.
func (p FunctionPair) Functions() (a, b *pb.FunctionDef, changes []string) {
	a = renderFunction(&pb.FunctionDefLibrary{}, &p.Body, spec.Float64, (*renderer).block)
	a.Signature.Name = "f"
	for i, extra := range p.Extras {
		extra.addTo(a, "e"+strconv.Itoa(i))
	}
	b = proto.CloneOf(a)
	for _, edit := range p.Edits {
		if row := edits[edit.Kind]; row.apply(b, edit.Choice) && !slices.Contains(changes, row.what) {
			changes = append(changes, row.what)
		}
	}
	slices.Sort(changes)
	return a, b, changes
}

func (e Extra) addTo(f *pb.FunctionDef, name string) {
	switch tensor := e.Value.GetTensor(); {
	case e.Place == OnFunction:
		f.Attr = withAttr(f.Attr, "_"+name, e.Value)
	case e.Place == InSignature && e.Value.GetList() == nil:
		f.Signature.Attr = append(f.Signature.Attr, &pb.OpDef_AttrDef{Name: name, Type: ops.KindOf(e.Value).String(), DefaultValue: e.Value})
	case e.Place == InConst && tensor != nil:
		f.NodeDef = append(f.NodeDef, &pb.NodeDef{Name: name, Op: "Const", Attr: pb.Attrs{"dtype": pb.TypeAttr(tensor.Dtype), "value": e.Value}})
	default:
		f.NodeDef = append(f.NodeDef, &pb.NodeDef{Name: name, Op: "g", Attr: pb.Attrs{"v": e.Value}})
	}
}

func withAttr(attrs pb.Attrs, name string, value *pb.AttrValue) pb.Attrs {
	if attrs == nil {
		attrs = pb.Attrs{}
	}
	attrs[name] = value
	return attrs
}

// Smaller lists pairs with fewer edits, extras, parameters, results or steps.
func (p FunctionPair) Smaller() iter.Seq[FunctionPair] {
	return func(yield func(FunctionPair) bool) {
		for i := 0; len(p.Edits) > 1 && i < len(p.Edits); i++ {
			if !yield(FunctionPair{p.Body, p.Extras, without(p.Edits, i)}) {
				return
			}
		}
		for i := range p.Extras {
			if !yield(FunctionPair{p.Body, without(p.Extras, i), p.Edits}) {
				return
			}
		}
		feeds := mapSlice(p.Body.Params, func(v Value) spec.Tensor { return v.operand().Literal })
		for smaller := range (Program{p.Body, feeds}).Smaller() {
			if !yield(FunctionPair{smaller.Block, p.Extras, p.Edits}) {
				return
			}
		}
	}
}
