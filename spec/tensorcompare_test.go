package spec_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/spec"
)

func TestRoundingBoundIsRelativeAndByDType(t *testing.T) {
	f32, f64 := spec.Scalar[float32], spec.Scalar[float64]
	for _, row := range []struct {
		want, got spec.Tensor
		isWithin  bool
	}{
		{f32(1), f32(1 + 0x1p-22), true},
		{f32(1), f32(1.00001), false},
		{f32(1e-6), f32(-5e-6), false},
		{f32(1e-30), f32(0), false},
		{f32(1e-40), f32(0), true},
		{f32(0), f32(1e-40), false},
		{f64(math.E), f64(math.Nextafter(math.E, 3)), true},
		{f64(math.E), f64(float64(float32(math.E))), false},
		{f64(math.MaxFloat64), f64(math.Inf(1)), false},
		{f64(math.NaN()), f64(math.NaN()), true},
		{f64(1), f64(math.NaN()), false},
		{f64(1), f32(1), false},
	} {
		if row.want.Within(row.got, row.want.RoundingBound(2)) != row.isWithin {
			t.Errorf("%v within two epsilons of %v: want %t", row.got, row.want, row.isWithin)
		}
	}
}

func TestADifferenceIsAlwaysVisible(t *testing.T) {
	ones := slices.Repeat([]float32{1}, 20)
	late := slices.Clone(ones)
	late[17], late[19] = 1+0x1p-23, 5
	long := strings.Repeat("a", 500)
	for _, row := range []struct {
		want, got spec.Tensor
		text      string
	}{
		{spec.NewTensor([]int{4, 5}, ones), spec.NewTensor([]int{4, 5}, late),
			"float32[4 5] with 1.0000001 at [3 2], want 1 (2 of 20 elements differ)"},
		{spec.Scalar[int32](8), spec.Scalar[int32](7), "int32 7, want int32 8"},
		{spec.Scalar[int32](7), spec.Scalar[int64](7), "int64 7, want int32 7"},
		{spec.Scalar[int32](7), spec.Vector[int32](7), "int32[1] [7], want int32 7"},
		{spec.Dead, spec.Scalar(true), "bool true, want dead"},
		{spec.Scalar(long + "b"), spec.Scalar(long),
			`string "aaaaaaaa" (from byte 492 of 500), want string "aaaaaaaab" (from byte 492 of 501)`},
	} {
		if got := row.want.Difference(row.got, nil).String(); got != row.text {
			t.Errorf("got %s, want %s", got, row.text)
		}
		if d := row.want.Difference(row.want, nil); d != nil {
			t.Errorf("%v differs from itself: %v", row.want, d)
		}
	}
	got := spec.Vector(ones...).Difference(spec.Vector(late...), spec.Vector(ones...).RoundingBound(2)).Diff("y")
	if want := "- y[19] = 1 within 2.4e-07\n+ y[19] = 5\n"; got != want {
		t.Errorf("the diff is %q, want %q", got, want)
	}
}
