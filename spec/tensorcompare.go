package spec

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Bound says by how much each float of a tensor may be off, in row-major order.
// The nil Bound allows nothing, and none lets a NaN or an infinity differ.
type Bound []float64

// Epsilon returns the distance from 1 to the next float of a dtype, or 0 for a dtype that does not round.
func Epsilon(dtype DType) float64 {
	switch dtype {
	case Float32:
		return 0x1p-23
	case Float64:
		return 0x1p-52
	}
	return 0
}

// LeastNormal returns the magnitude under which a processor may flush a float of a dtype to zero.
func LeastNormal(dtype DType) float64 {
	switch dtype {
	case Float32:
		return 0x1p-126
	case Float64:
		return 0x1p-1022
	}
	return 0
}

// Floats returns the elements of a float tensor, and nil for any other; do not modify them.
func (t Tensor) Floats() []float64 {
	switch t.dtype {
	case Float64:
		return Values[float64](t)
	case Float32:
		widened := make([]float64, t.Size())
		for i, v := range Values[float32](t) {
			widened[i] = float64(v)
		}
		return widened
	}
	return nil
}

// BoundBy returns the bound that allows each finite float of t what allow gives for it.
// It is nil if t holds no floats.
func (t Tensor) BoundBy(allow func(i int, value float64) float64) Bound {
	var bound Bound
	for i, v := range t.Floats() {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			bound = append(bound, 0)
		} else {
			bound = append(bound, min(allow(i, v), math.MaxFloat64))
		}
	}
	return bound
}

// RoundingBound allows each float of t a relative error of so many times its dtype's Epsilon,
// which is one to two units in the last place each. A subnormal may also be flushed to zero.
func (t Tensor) RoundingBound(epsilons float64) Bound {
	return t.BoundBy(func(_ int, v float64) float64 {
		allowed := epsilons * Epsilon(t.dtype) * math.Abs(v)
		if v != 0 && math.Abs(v)-allowed < LeastNormal(t.dtype) {
			allowed += LeastNormal(t.dtype)
		}
		return allowed
	})
}

// Equal reports whether dtype, shape and values agree. NaN equals NaN, and the
// sign of zero does not count.
func (t Tensor) Equal(other Tensor) bool { return t.Within(other, nil) }

// Close is Equal, except that floats may differ by tolerance, relative to t's value.
func (t Tensor) Close(other Tensor, tolerance float64) bool {
	return t.Within(other, t.BoundBy(func(_ int, v float64) float64 { return tolerance * math.Abs(v) }))
}

// Within is Equal, except that floats may differ by the bound, which is nil or has t's size.
func (t Tensor) Within(other Tensor, bound Bound) bool {
	return t == other || t.isLike(other) && codecs[t.dtype].nextDifferent(t, other, bound, 0) < 0
}

// isLike reports whether two tensors can be compared element by element.
func (t Tensor) isLike(other Tensor) bool {
	return t.dtype == other.dtype && !t.IsDead() && !t.IsOpaque() && slices.Equal(t.Shape(), other.Shape())
}

func isWithin(want, got, allowed float64) bool {
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return want == got || math.IsNaN(want) && math.IsNaN(got)
	}
	return math.Abs(want-got) <= allowed
}

// A Difference says how a tensor departs from the one that is wanted.
type Difference struct {
	Got, Want Tensor
	// Count is how many elements differ. It is 0 if the dtypes or shapes do, or one tensor is dead.
	Count int
	// First lists the first few of those elements.
	First []ElementDifference
}

// An ElementDifference is one wrong element. Its texts always differ.
type ElementDifference struct {
	Index     []int
	Got, Want string
}

// Difference returns how got departs from t by more than the bound, or nil if it does not.
func (t Tensor) Difference(got Tensor, bound Bound) *Difference {
	const listed = 8
	if t.Within(got, bound) {
		return nil
	}
	d := &Difference{Got: got, Want: t}
	if !t.isLike(got) {
		return d
	}
	next := codecs[t.dtype].nextDifferent
	for i := next(t, got, bound, 0); i >= 0; i = next(t, got, bound, i+1) {
		d.Count++
		if d.Count <= listed {
			d.First = append(d.First, t.elementDifference(got, bound, i))
		}
	}
	return d
}

func (t Tensor) elementDifference(got Tensor, bound Bound, i int) ElementDifference {
	e := ElementDifference{Index: make([]int, len(t.Shape()))}
	rest := i
	for axis, size := range slices.Backward(t.Shape()) {
		e.Index[axis], rest = rest%size, rest/size
	}
	if t.dtype == String {
		e.Got, e.Want = excerpts(Values[string](got)[i], Values[string](t)[i])
		return e
	}
	e.Got, e.Want = codecs[t.dtype].element(got, i), codecs[t.dtype].element(t, i)
	if bound != nil && bound[i] > 0 {
		e.Want += fmt.Sprintf(" within %.2g", bound[i])
	}
	return e
}

// excerpts quotes two strings, and of long ones only the part where they first differ.
func excerpts(a, b string) (string, string) {
	const before, longest = 8, 40
	if max(len(a), len(b)) <= longest {
		return strconv.Quote(a), strconv.Quote(b)
	}
	common := 0
	for common < min(len(a), len(b)) && a[common] == b[common] {
		common++
	}
	from := max(0, common-before)
	excerpt := func(text string) string {
		return fmt.Sprintf("%q (from byte %d of %d)", text[from:min(from+longest, len(text))], from, len(text))
	}
	return excerpt(a), excerpt(b)
}

// String gives what was got and then what is wanted, in forms like "int32 7, want int32 8" and
// "float32[20] with 3 at [17], want 4 (1 of 20 elements differs)".
func (d *Difference) String() string {
	dtype := DTypeName(d.Want.dtype)
	switch {
	case d.Want.IsOpaque() && d.Got.dtype == d.Want.dtype:
		return fmt.Sprintf("%s, want another %s", dtype, dtype)
	case d.Count == 0:
		return fmt.Sprintf("%v, want %v", d.Got, d.Want)
	case d.Want.IsScalar():
		return fmt.Sprintf("%s %s, want %s %s", dtype, d.First[0].Got, dtype, d.First[0].Want)
	}
	verb := "differ"
	if d.Count == 1 {
		verb = "differs"
	}
	first := d.First[0]
	return fmt.Sprintf("%s%v with %s at %v, want %s (%d of %d elements %s)",
		dtype, d.Want.Shape(), first.Got, first.Index, first.Want, d.Count, d.Want.Size(), verb)
}

// Diff gives lines that start with "-" for what the named tensor should be, and with "+" for what it is.
func (d *Difference) Diff(name string) string {
	if d.Count == 0 {
		return fmt.Sprintf("- %s = %v\n+ %s = %v\n", name, d.Want, name, d.Got)
	}
	var lines strings.Builder
	for _, e := range d.First {
		element := name
		if len(e.Index) > 0 {
			element += fmt.Sprint(e.Index)
		}
		fmt.Fprintf(&lines, "- %s = %s\n+ %s = %s\n", element, e.Want, element, e.Got)
	}
	if more := d.Count - len(d.First); more > 0 {
		fmt.Fprintf(&lines, "  and %d more of the %d elements of %s\n", more, d.Want.Size(), name)
	}
	return lines.String()
}
