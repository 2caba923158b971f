package dual

// The ops whose kernels, run on chosen operands, show which elements go into which.

import (
	"cmp"
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A probe runs a valid call on other floats. They are counted through all operands.
type probe struct {
	op       *pb.NameAttrList
	in       []value
	elements []number
}

func newProbe(op *pb.NameAttrList, in []value) probe {
	p := probe{op: op, in: in}
	for _, operand := range in {
		p.elements = append(p.elements, operand.elements...)
	}
	return p
}

// run returns the floats of the first output.
func (p probe) run(element func(at int) float64) []float64 {
	first := 0
	out, _ := compute(p.op, spec.Float64, each(len(p.in), func(k int) spec.Tensor {
		operand := p.in[k]
		if !operand.plain.IsDead() {
			return operand.plain
		}
		values := each(len(operand.elements), func(i int) float64 { return element(first + i) })
		first += len(values)
		return spec.NewTensor(operand.shape, values)
	})...)
	return out[0].Floats()
}

// addProduct adds the product of some elements to each sum, as often as the op gives with ones in their places.
func (p probe) addProduct(sums []number, factors ...int) {
	weights := p.run(func(at int) float64 {
		if slices.Contains(factors, at) {
			return 1
		}
		return 0
	})
	for i, weight := range weights {
		if weight != 0 {
			term := constant(weight)
			for _, at := range factors {
				term = mul(term, p.elements[at])
			}
			sums[i] = add(sums[i], term)
		}
	}
}

func (p probe) linear(count int) []number {
	sums := make([]number, count)
	for at := range p.elements {
		p.addProduct(sums, at)
	}
	return sums
}

// bilinear takes an op with one operand of floats for a linear one.
func (p probe) bilinear(count int) []number {
	operands := slices.DeleteFunc(slices.Clone(p.in), func(v value) bool { return !v.plain.IsDead() })
	if len(operands) == 1 {
		return p.linear(count)
	}
	sums, left := make([]number, count), len(operands[0].elements)
	for i := range left {
		for j := left; j < len(p.elements); j++ {
			p.addProduct(sums, i, j)
		}
	}
	return sums
}

// ranking runs the op on the ranks of the elements. A result is undefined if it depends on how a tie is broken.
func (p probe) ranking() []number {
	picks := func(tieBreak int) []int {
		order := each(len(p.elements), func(i int) int { return i })
		slices.SortFunc(order, func(i, j int) int {
			return cmp.Or(cmp.Compare(p.elements[i].value.mid, p.elements[j].value.mid), tieBreak*(i-j))
		})
		ranks := p.run(func(at int) float64 { return float64(slices.Index(order, at)) })
		return each(len(ranks), func(i int) int { return order[int(ranks[i])] })
	}
	one, other := picks(1), picks(-1)
	return each(len(one), func(i int) number {
		if one[i] != other[i] {
			return undefined
		}
		return p.elements[one[i]]
	})
}

// routed is MaxPoolGrad or MaxPoolGradGrad, which are linear in their last operand. The
// second must hold the maxima of the first.
func routed(op *pb.NameAttrList, in []value, count int) []number {
	image, maxima := in[0].current(spec.Float64), in[1].current(spec.Float64)
	pooled, err := compute(&pb.NameAttrList{Name: "MaxPool", Attr: op.Attr}, spec.Float64, image)
	if err != nil || !pooled[0].Equal(maxima) {
		return slices.Repeat([]number{undefined}, max(1, count))
	}
	return newProbe(op, []value{{plain: image}, {plain: maxima}, in[2]}).linear(count)
}
