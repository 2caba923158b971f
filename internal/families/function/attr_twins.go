package function

import (
	"math"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Twins are two different values of one kind, as alike as can be: whatever
// abbreviates, rounds or joins values is likely to confuse them.
type twins[V any] [2]V

func mapTwins[From, To any](t twins[From], f func(From) To) twins[To] {
	return twins[To]{f(t[0]), f(t[1])}
}

// attrTwins draws two attr values, and says what it is that differs.
func (d drawer) attrTwins(depth int) (twins[*pb.AttrValue], string) {
	list := func(set func(l *pb.AttrValue_ListValue, side int)) (values twins[*pb.AttrValue]) {
		for side := range values {
			l := &pb.AttrValue_ListValue{}
			set(l, side)
			values[side] = pb.ListAttr(l)
		}
		return values
	}
	kinds := 16
	if depth >= 2 {
		kinds = 14
	}
	switch d.Below(kinds) {
	case 0:
		return mapTwins(d.intTwins(), func(v int64) *pb.AttrValue { return &pb.AttrValue{Value: &pb.AttrValue_I{I: v}} }), "an int"
	case 1:
		return mapTwins(floatTwins[float32](d), pb.FloatAttr), "a float"
	case 2:
		return mapTwins(d.boolTwins(), pb.BoolAttr), "a bool"
	case 3:
		return mapTwins(d.dtypeTwins(), pb.TypeAttr), "a type"
	case 4:
		return mapTwins(d.textTwins(), pb.StringAttr), "a string"
	case 5:
		return mapTwins(d.shapeTwins(), pb.ShapeAttr), "a shape"
	case 6:
		v := listTwins(d, d.intTwins)
		return list(func(l *pb.AttrValue_ListValue, side int) { l.I = v[side] }), "a list of ints"
	case 7:
		v := listTwins(d, func() twins[float32] { return floatTwins[float32](d) })
		return list(func(l *pb.AttrValue_ListValue, side int) { l.F = v[side] }), "a float"
	case 8:
		v := listTwins(d, d.dtypeTwins)
		return list(func(l *pb.AttrValue_ListValue, side int) { l.Type = v[side] }), "a list of types"
	case 9:
		v, what := d.textListTwins()
		return list(func(l *pb.AttrValue_ListValue, side int) {
			l.S = lists.Map(v[side], func(s string) []byte { return []byte(s) })
		}), what + " a list of strings"
	case 10, 11, 12:
		v, what := d.tensorTwins()
		return mapTwins(v, func(t spec.Tensor) *pb.AttrValue { return pb.TensorAttr(t.Proto()) }), what
	case 13:
		v, what := d.tensorTwins()
		return list(func(l *pb.AttrValue_ListValue, side int) { l.Tensor = []*pb.TensorProto{v[side].Proto()} }), what
	case 14:
		v, what := d.funcTwins(depth + 1)
		return mapTwins(v, pb.FuncAttr), what
	}
	v, what := d.funcTwins(depth + 1)
	return list(func(l *pb.AttrValue_ListValue, side int) { l.Func = []*pb.NameAttrList{{Name: "g"}, v[side]} }), what
}

func (d drawer) attr(depth int) *pb.AttrValue {
	values, _ := d.attrTwins(depth)
	return values[0]
}

var attrNames = []string{"T", "N", "a", "ab", "b", "value"}

func (d drawer) funcTwins(depth int) (funcs twins[*pb.NameAttrList], what string) {
	name := dice.Pick(d.Dice, "f", "g", "F")
	for side := range funcs {
		funcs[side] = &pb.NameAttrList{Name: name, Attr: pb.Attrs{}}
	}
	for range d.Below(3) {
		attr, value := dice.Pick(d.Dice, attrNames...), d.attr(depth+1)
		funcs[0].Attr[attr], funcs[1].Attr[attr] = value, value
	}
	attr := dice.Pick(d.Dice, attrNames...)
	switch d.Below(8) {
	case 7:
		funcs[1].Name += dice.Pick(d.Dice, "1", "_", "f")
		return funcs, "a function's name"
	case 6:
		delete(funcs[0].Attr, attr)
		funcs[1].Attr[attr] = d.attr(depth + 1)
		return funcs, "whether an attr is present"
	}
	values, what := d.attrTwins(depth)
	funcs[0].Attr[attr], funcs[1].Attr[attr] = values[0], values[1]
	return funcs, what
}

func (d drawer) boolTwins() twins[bool] {
	v := d.OneIn(2)
	return twins[bool]{v, !v}
}

func (d drawer) intTwins() twins[int64] {
	v := int64(d.Between(-3, 12))
	return twins[int64]{v, v ^ dice.Pick[int64](d.Dice, 1, 2, -1, 1<<8, 1<<32, 1<<53, math.MinInt64, 4)}
}

func floatTwins[F spec.Float](d drawer) twins[F] {
	v := F(d.Between(-7, 8)) / 2
	switch d.Below(8) {
	case 0:
		return twins[F]{0, F(math.Copysign(0, -1))}
	case 1:
		return twins[F]{v, F(dice.Pick(d.Dice, math.NaN(), math.Inf(1), math.Inf(-1)))}
	case 2, 3:
		if narrow, ok := any(v).(float32); ok {
			return twins[F]{v, F(math.Nextafter32(narrow, 100))}
		}
		return twins[F]{v, F(math.Nextafter(float64(v), 100))}
	}
	return twins[F]{v, v + 1}
}

func (d drawer) dtypeTwins() twins[spec.DType] {
	const last = int(spec.Uint64)
	v := d.Below(last)
	return twins[spec.DType]{spec.DType(1 + v), spec.DType(1 + (v+d.Between(1, last-1))%last)}
}

// punctuation is what a printer might put between or around values.
var punctuation = []string{" ", " ", ",", ", ", "\", \"", "\" \"", "=", "]", "\x00", "\n", "\\", "\xff"}

func (d drawer) text() string {
	var b strings.Builder
	for range d.Below(4) {
		if b.WriteString(dice.Pick(d.Dice, "a", "b", "c", "1")); d.OneIn(4) {
			b.WriteString(dice.Pick(d.Dice, punctuation...))
		}
	}
	return b.String()
}

func (d drawer) textTwins() twins[string] {
	padding := strings.Repeat("x", dice.Pick(d.Dice, 0, 0, 10, 100))
	before, after := padding+d.text(), d.text()+padding
	return twins[string]{
		before + dice.Pick(d.Dice, "a", "") + after,
		before + dice.Pick(d.Dice, "b", "A", dice.Pick(d.Dice, punctuation...)) + after,
	}
}

// textListTwins may differ only in where one element ends and the next begins.
func (d drawer) textListTwins() (twins[[]string], string) {
	if d.OneIn(2) {
		return listTwins(d, d.textTwins), "the elements of"
	}
	a, b, c, glue := d.text(), "m"+d.text(), d.text(), dice.Pick(d.Dice, append(punctuation[:6:6], "", "")...)
	return twins[[]string]{{a + glue + b, c}, {a, b + glue + c}}, "the boundaries within"
}

// listTwins differ in one element or, less often, in their length.
func listTwins[E any](d drawer, element func() twins[E]) twins[[]E] {
	list := make([]E, dice.Pick(d.Dice, 1, 2, 3, 4, 6, 8, 12, 70))
	for i := range list {
		if i < 12 {
			list[i] = element()[0]
		} else {
			list[i] = list[i%12]
		}
	}
	at := d.Below(len(list))
	if d.OneIn(8) {
		return twins[[]E]{list, lists.Without(list, at)}
	}
	changed := element()
	return twins[[]E]{lists.With(list, at, changed[0]), lists.With(list, at, changed[1])}
}

func (d drawer) shapeTwins() twins[*pb.TensorShapeProto] {
	if d.OneIn(4) {
		return twins[*pb.TensorShapeProto]{{UnknownRank: true}, pb.NewShape(slices.Repeat([]int{-1}, d.Below(3))...)}
	}
	dims := lists.Map(make([]int, d.Between(1, 4)), func(int) int { return d.Between(-1, 6) })
	at := d.Below(len(dims))
	return twins[*pb.TensorShapeProto]{pb.NewShape(dims...), pb.NewShape(dice.Pick(d.Dice, lists.With(dims, at, dims[at]+1), lists.Without(dims, at))...)}
}

func (d drawer) tensorTwins() (twins[spec.Tensor], string) {
	const numeric = "the elements of a numeric tensor"
	switch d.Below(8) {
	case 0:
		return integerVectors[int32](d), numeric
	case 1:
		return dice.Pick(d.Dice, integerVectors[int64], integerVectors[uint8], integerVectors[int16], integerVectors[uint64])(d), numeric
	case 2:
		return vectors(listTwins(d, func() twins[float32] { return floatTwins[float32](d) })), numeric
	case 3:
		return vectors(listTwins(d, func() twins[float64] { return floatTwins[float64](d) })), numeric
	case 4:
		return vectors(listTwins(d, d.boolTwins)), numeric
	case 5:
		v, what := d.textListTwins()
		return vectors(v), what + " a string tensor"
	case 6:
		values := slices.Repeat([]int32{int32(d.Below(4))}, 6)
		return twins[spec.Tensor]{
			spec.NewTensor([]int{2, 3}, values),
			spec.NewTensor(dice.Pick(d.Dice, []int{3, 2}, []int{6}, []int{1, 2, 3}), values),
		}, "a tensor's shape"
	}
	v := d.Below(4)
	return twins[spec.Tensor]{spec.Scalar(int32(v)), dice.Pick(d.Dice, spec.Scalar(uint32(v)), spec.Scalar(float32(v)))}, "a tensor's dtype"
}

func integerVectors[I spec.Integer](d drawer) twins[spec.Tensor] {
	return vectors(listTwins(d, func() twins[I] {
		v := I(d.Below(4))
		return twins[I]{v, v + I(d.Between(1, 2))}
	}))
}

func vectors[E spec.Element](lists twins[[]E]) twins[spec.Tensor] {
	return mapTwins(lists, func(list []E) spec.Tensor { return spec.Vector(list...) })
}
