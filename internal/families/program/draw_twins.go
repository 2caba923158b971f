package program

// Steps that an optimizer may take for one.

import (
	"maps"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// withAttrs lists the ops that have an attr which does not follow from their operands.
var withAttrs = sync.OnceValue(func() (names []string) {
	for _, row := range optable.Rows {
		isSetting := func(attr ops.Attr) bool { return attr.Kind != ops.Type && attr.Def.Name != "N" }
		if slices.ContainsFunc(ops.Lookup(row.Name).Attrs, isSetting) {
			names = append(names, row.Name)
		}
	}
	return slices.Concat(names, layouts, reductions, products, casts)
})

// twin repeats an earlier step with at most one difference.
func (d *drawer) twin() {
	if len(d.steps) == 0 || d.OneIn(4) {
		d.anyOp()
	} else if !d.OneIn(4) {
		d.then(d.tensor(1, 4), withAttrs()...)
	}
	if d.require(len(d.steps) > 0); d.isSpoilt {
		return
	}
	s := d.steps[max(d.Below(len(d.steps)), len(d.steps)-1-d.Below(4)/3)]
	s.After = nil
	switch {
	case len(s.Blocks) > 0:
		d.emit(d.variedBlocks(s), valueTypes(s.Outs)...)
	case optable.Of(s.Op).Name != "":
		isVarying := !s.Outs[0].Type.isFixed()
		s.Outs = nil
		d.results(d.varied(s), isVarying)
	}
}

// nearly returns a value with one element changed, which is often the last.
func (d *drawer) nearly(value spec.Tensor) spec.Tensor {
	if value.Size() == 0 {
		return value
	}
	asFloats, _ := arith.New("Cast", &Step{Op: "Cast", Attrs: pb.Attrs{ // programs have no dtype that it lacks
		"SrcT": pb.TypeAttr(value.DType()), "DstT": pb.TypeAttr(spec.Float64),
	}})
	numbers, _ := asFloats.Unary(value)
	elements := numbers.Floats()
	changed, at := dice.Pick(d.Dice, value.Size()-1, d.Below(value.Size())), -1
	return filled(typeOfTensor(value), func() float64 {
		if at++; at == changed {
			return 1 - elements[at]
		}
		return elements[at]
	})
}

// varied changes one attr or one constant of a stateless step, or the order of two operands.
func (d *drawer) varied(s Step) Step {
	var edits []func()
	for i, arg := range s.Args {
		if arg.Label == 0 && slices.Contains(floats, arg.Type.DType) {
			edits = append(edits, func() { s.Args = lists.With(s.Args, i, Constant(d.nearly(arg.Literal()))) })
		}
		if other := d.Below(len(s.Args)); s.Args[other] != arg && s.Args[other].Type == arg.Type {
			edits = append(edits, func() { s.Args = lists.With(lists.With(s.Args, i, s.Args[other]), other, arg) })
		}
	}
	x := s.Args[max(0, slices.IndexFunc(s.Args, func(o Operand) bool { return suits(optable.Of(s.Op), o.Type) }))]
	if a, isDrawn := d.application(s.Op, x, true); isDrawn && len(a.Operands) == len(s.Args) {
		for i, o := range a.Operands {
			isLike := o.Value.DType() == s.Args[i].Type.DType && i != a.Given && x.Type.isFixed()
			if isLike && s.Args[i].Label == 0 && !o.Value.Equal(s.Args[i].Literal()) {
				edits = append(edits, func() { s.Args = lists.With(s.Args, i, Constant(o.Value)) })
			}
		}
		for _, name := range slices.Sorted(maps.Keys(a.Attrs)) {
			value := a.Attrs[name]
			if _, isFlag := value.Value.(*pb.AttrValue_B); isFlag {
				value = pb.BoolAttr(!s.Attr(name).GetB())
			} else if proto.Equal(value, s.Attr(name)) {
				continue
			}
			edit := func() {
				attrs := pb.Attrs{}
				maps.Copy(attrs, s.Attrs)
				s.Attrs, attrs[name] = attrs, value
			}
			edits = append(edits, edit, edit)
		}
	}
	if len(edits) > 0 && !d.OneIn(8) {
		dice.Pick(d.Dice, edits...)()
	}
	return s
}

var nearOps = map[string]string{"AddV2": "Sub", "Sub": "AddV2", "Maximum": "Minimum", "Neg": "Abs"}

// variedBlocks gives a step the same operands and nearly the same functions.
func (d *drawer) variedBlocks(s Step) Step {
	if s.usesVariable() || d.OneIn(6) {
		return s
	}
	s.Blocks = slices.Clone(s.Blocks)
	if s.Op != While && len(s.Blocks) > 1 && d.OneIn(2) {
		slices.Reverse(s.Blocks)
		return s
	}
	last := &s.Blocks[len(s.Blocks)-1]
	// The last step of a loop's body may be its counter's.
	for i, inner := range last.Steps[:max(0, len(last.Steps)-1+s.counters())] {
		if other := nearOps[inner.Op]; other != "" {
			inner.Op = other
			d.require(d.isDeclared(&inner))
			last.Steps = lists.With(last.Steps, i, inner)
			break
		}
	}
	return s
}
