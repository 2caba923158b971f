package gradient

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func (b *builder) einsum(operands []string, result string, in ...tensor) tensor {
	equation := strings.Join(operands, ",") + "->" + result
	return b.node("Einsum", pb.Attrs{"equation": pb.StringAttr(equation)}, in...)[0]
}

// lettersAmong returns the letters of subscripts that others have too, each once.
func lettersAmong(subscripts, others string) (letters string) {
	for _, letter := range strings.ReplaceAll(subscripts, arith.Ellipsis, "") {
		if strings.ContainsRune(others, letter) && !strings.ContainsRune(letters, letter) {
			letters += string(letter)
		}
	}
	return letters
}

// einsum contracts the gradient with the other operand, which is all there is to a plain product.
func einsum(b *builder, n forward) (gradients []tensor) {
	operands, result, ok := arith.Subscripts(string(n.attrs["equation"].GetS()))
	if !ok || len(operands) != len(n.in) {
		return slices.Repeat(n.out, len(n.in)) // which fails, as the op does
	}
	batch := ""
	if strings.Contains(result, arith.Ellipsis) {
		batch = arith.Ellipsis
	}
	for i, x := range n.in {
		own := operands[i]
		others := slices.Concat([]string{result}, operands[:i], operands[i+1:])
		shared := batch + lettersAmong(own, strings.Join(others, ""))
		dx := b.einsum(others, shared, slices.Concat(n.dy, n.in[:i], n.in[i+1:])...)
		if shared != own || batch != "" {
			// The operand is summed, broadcast or read along a diagonal. Its positions show where.
			both, all := []string{own, shared}, batch+lettersAmong(own, own)
			sources := b.einsum(both, all, b.positions(x), b.op("OnesLike", b.cast(dx, spec.Int32)))
			dx = b.sumBack(b.einsum(both, all, b.op("OnesLike", x), dx), sources, x)
		}
		gradients = append(gradients, dx)
	}
	return gradients
}
