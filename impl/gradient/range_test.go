package gradient_test

import (
	"math"
	"slices"
	"testing"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func TestGradientsAtTheEndsOfTheRange(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	v, v32 := spec.Vector[float64], spec.Vector[float32]
	ones8 := spec.Vector(slices.Repeat([]int8{1}, 256)...)
	for _, c := range []struct {
		op          string
		x, dy, want spec.Tensor
	}{
		{"Prod", v(2, -3, 5), one, v(-15, 10, -6)},
		{"Prod", v(1e200, -3e200), one, v(-3e200, 1e200)},
		{"Prod", v(1e-200, 3e-200), one, v(3e-200, 1e-200)},
		{"Prod", v(5e-324, math.MaxFloat64), one, v(math.MaxFloat64, 5e-324)},
		{"Prod", v(0x3p700, 0x1p700, 0x1p-700, 0x1p-700), one, v(0x1p-700, 0x3p-700, 0x3p700, 0x3p700)},
		{"Prod", v(0x1p700, 0x1p700, 0x1p700), spec.Scalar(0x1p-1000), v(0x1p400, 0x1p400, 0x1p400)},
		{"Prod", v(1e200, 1e200, 0, 1e200), one, v(0, 0, inf, 0)},
		{"Prod", v(0, 1e300, 0, 1e300), one, v(0, 0, 0, 0)},
		{"Prod", v(-inf, 2, 3), one, v(6, -inf, -inf)},
		{"Prod", v(inf, 0, 3), one, v(0, inf, nan)},
		{"Prod", v(nan, 2, 3), one, v(6, nan, nan)},
		{"Prod", v32(1e30, 3e30), spec.Scalar[float32](1), v32(3e30, 1e30)},
		{"Prod", v32(1e-30, 3e-30), spec.Scalar[float32](1), v32(3e-30, 1e-30)},
		{"Prod", spec.Vector[int32](65536, -65536), spec.Scalar[int32](1), spec.Vector[int32](-65536, 65536)},
		{"Prod", spec.Vector[int64](1<<60+1, 0, 3), spec.Scalar[int64](1), spec.Vector[int64](0, 3<<60+3, 0)},
		{"Max", v(1, 2), spec.Scalar(inf), v(0, inf)},
		{"Max", ones8, spec.Scalar[int8](100), spec.Vector(make([]int8, 256)...)},
		{"Mean", ones8, spec.Scalar[int8](100), spec.Vector(make([]int8, 256)...)},
	} {
		ref := gradientOf(c.op, pb.Attrs{"T": pb.TypeAttr(c.x.DType())})
		if got, err := call(t, new(function.Library), ref, c.x, firstAxis, c.dy); err != nil || !got[0].Equal(c.want) {
			t.Errorf("%s of %v: got %v, %v; want %v", c.op, c.x, got, err, c.want)
		}
	}
}

func TestGradientOfALongProductThatOverflowsOnTheWay(t *testing.T) {
	x := slices.Concat(slices.Repeat([]float64{1.25}, 5000), slices.Repeat([]float64{0.8}, 5000))
	got, err := call(t, new(function.Library), gradientOf("Prod", onDoubles), spec.Vector(x...), firstAxis, one)
	if err != nil {
		t.Fatal(err)
	}
	for i, dx := range spec.Values[float64](got[0]) {
		if isClose := math.Abs(dx*x[i]-1) < 1e-11; !isClose {
			t.Fatalf("element %d is %v, want %v", i, dx, 1/x[i])
		}
	}
}

func TestGradientOfPowAtZero(t *testing.T) {
	zeros := spec.Vector(0.0, 0)
	got, err := call(t, new(function.Library), gradientOf("Pow", onDoubles), zeros, spec.Vector(0.0, -1), spec.Vector(1.0, 1))
	if err != nil || !got[0].Equal(spec.Vector(0, math.Inf(-1))) || !got[1].Equal(zeros) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestThirdDerivativeOfAProductOfZeros(t *testing.T) {
	const ofVector = " Tin=[float64,float64] Tout=[float64] f="
	library, err := function.NewLibrary(graphtext.Parse(`
		def f x:float64 -> y:float64=p:output:0
		axis = Const value=0
		p = Prod x axis:output:0 T=float64
		def first x:float64 -> y:float64=g:output:0
		one = Const value=1
		dy = Cast one:output:0 SrcT=int32 DstT=float64
		g = SymbolicGradient x dy:y:0` + ofVector + `f
		def second x:float64 -> y:float64=g:output:0
		dy = OnesLike x T=float64
		g = SymbolicGradient x dy:y:0` + ofVector + "first").Library)
	if err != nil {
		t.Fatal(err)
	}
	// second is x1+x2, x0+x2, x0+x1.
	got, err := call(t, library, gradientOf("second", nil), spec.Vector(0.0, 0, 0), spec.Vector(1.0, 0, 0))
	if want := spec.Vector(0.0, 1, 1); err != nil || !got[0].Equal(want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
