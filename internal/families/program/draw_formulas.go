package program

// The formulas that optimizers replace by one op. Each is drawn as people write it, or nearly so,
// since a rewrite goes wrong on what only looks like its pattern.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// formulas are in prefix form. x and y are values, p is a positive one, and c is any constant.
// A reduction goes along the last axis.
var formulas = []string{
	"Log AddV2 1 p",
	"Sub Exp x 1",
	"Log Softmax x",
	"Log Exp x",
	"Exp Log p",
	"Mul Exp x Exp y",
	"RealDiv x Sqrt p",
	"RealDiv 1 Sqrt p",
	"RealDiv x RealDiv y p",
	"Reciprocal Reciprocal p",
	"Sqrt Square x",
	"Square Sqrt p",
	"Square Sub x y",
	"Pow x 2",
	"Pow x 3",
	"Pow p 0.5",
	"Pow p -0.5",
	"Pow Pow p 2 0.5",
	"Mul x x",
	"AddV2 AddV2 x x x",
	"AddV2 AddV2 x c AddV2 y c",
	"AddV2 Mul x y Mul x c",
	"AddV2 RealDiv x p RealDiv y p",
	"Sub AddV2 x y y",
	"Sub c Sub c x",
	"Sub x Neg y",
	"AddV2 Neg x y",
	"Mul Mul x c c",
	"Mul AddV2 x c c",
	"RealDiv c Mul p 2",
	"FloorDiv Mul x 2 2",
	"Mul FloorDiv x 2 2",
	"FloorMod FloorMod x 4 3",
	"FloorMod x 4",
	"FloorDiv x -4",
	"Mul x Sigmoid x",
	"Mul x Tanh Softplus x",
	"Mul Mul 0.5 x AddV2 1 Erf Mul x 0.70710678",
	"Mul Mul x Relu6 AddV2 x 3 0.16666667",
	"RealDiv 1 AddV2 1 Exp Neg x",
	"Log AddV2 1 Exp x",
	"Maximum x Mul x 0.25",
	"Maximum x 0",
	"Minimum Maximum x 0 6",
	"Minimum Relu x 6",
	"Maximum Minimum x 1 -1",
	"Maximum x Neg x",
	"Sub Relu x Mul c Relu Neg x",
	"SelectV2 Greater x 0 x Mul x 0.25",
	"SelectV2 Less x y x y",
	"LogicalNot Less x y",
	"Less AddV2 x c c",
	"Less Neg x Neg y",
	"Less Mul x c c",
	"RealDiv Exp x Sum Exp x",
	"Sub x Max x",
	"Mul x Rsqrt Maximum Sum Square x 0.25",
	"Mul Sub x Mean x Rsqrt AddV2 Mean SquaredDifference x Mean x 0.25",
	"Sum Mul x c",
	"Mean AddV2 x c",
	"Max Mul x c",
}

// A writer adds the steps of one formula.
type writer struct {
	*drawer
	words  []string
	of     Type
	values map[string]Operand
}

func (d *drawer) formula() {
	x := d.tensor(0, 3)
	w := &writer{d, strings.Fields(dice.Pick(d.Dice, formulas...)), x.Type, map[string]Operand{"x": x}}
	isLacked := func(word string) bool {
		return optable.Of(word).Name != "" && word != "LogicalNot" && !suits(optable.Of(word), x.Type)
	}
	if slices.ContainsFunc(w.words, isLacked) {
		w.of = x.Type.withDType(spec.Float32)
		w.values["x"] = d.fedData(d.literal(w.of))
	}
	w.next()
}

func (w *writer) next() Operand {
	word := w.words[0]
	w.words = w.words[1:]
	row := optable.Of(word)
	if row.Name == "" {
		return w.leaf(word)
	}
	if row.Family == optable.Reduction {
		axis := dice.Pick(w.Dice, -1, -1, w.of.Rank()-1, 0)
		return w.op(word, pb.Attrs{"keep_dims": pb.BoolAttr(!w.OneIn(4))}, w.next(), intLiteral(axis))
	}
	var args []Operand
	for range ops.Lookup(word).Inputs {
		args = append(args, w.next())
	}
	if len(args) == 2 && w.OneIn(6) {
		slices.Reverse(args)
	}
	return w.op(word, nil, args...)
}

func (w *writer) leaf(word string) Operand {
	if number, err := strconv.ParseFloat(word, 64); err == nil {
		if w.OneIn(8) {
			number = dice.Pick(w.Dice, -number, number+1, 2*number)
		}
		return Constant(filled(w.broadcasting(), func() float64 { return number }))
	}
	if word == "c" {
		return Constant(w.literal(w.broadcasting()))
	}
	if _, isKnown := w.values[word]; !isKnown || w.OneIn(10) {
		value := w.literal(dice.Pick(w.Dice, w.of, w.of, w.broadcasting()))
		if word == "p" {
			value = filled(w.of, func() float64 { return float64(w.Between(1, 9)) })
		}
		w.values[word] = w.fedData(value)
	}
	return w.values[word]
}

// broadcasting returns a type that goes with the formula's: mostly a scalar, and now and then a larger one.
func (w *writer) broadcasting() Type {
	shape := w.of.shape()
	switch w.Below(6) {
	case 0:
	case 1:
		shape = shape[w.Below(len(shape)+1):]
	case 2:
		shape = append([]int{w.Between(1, 2)}, slices.Repeat([]int{1}, len(shape))...)
	default:
		shape = nil
	}
	return newType(w.of.DType, shape...)
}
