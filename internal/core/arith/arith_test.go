package arith_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A row is an op with its attrs, as in "Sum keep_dims=b:true", its operands and
// its results. A tensor is like "f[2,1] 0.5 3"; "; " separates them.
type row struct{ op, in, want string }

const invalid = "INVALID_ARGUMENT"

func parseAs[T spec.Element](shape []int, fields []string, parse func(string) (T, error)) spec.Tensor {
	values := make([]T, len(fields))
	for i, field := range fields {
		values[i] = must(parse(field))
	}
	return spec.NewTensor(shape, values)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func number[T spec.Number](text string) (T, error) {
	if v, err := strconv.ParseInt(text, 10, 64); err == nil {
		return T(v), nil
	}
	v, err := strconv.ParseFloat(text, 64)
	return T(v), err
}

func tensors(text string) (parsed []spec.Tensor) {
	for one := range strings.SplitSeq(text, "; ") {
		fields := strings.Fields(one)
		var shape []int
		if dims := fields[0][1:]; dims != "" {
			must(0, json.Unmarshal([]byte(dims), &shape))
		}
		var t spec.Tensor
		switch values := fields[1:]; one[0] {
		case 'f':
			t = parseAs(shape, values, number[float32])
		case 'd':
			t = parseAs(shape, values, number[float64])
		case 'i':
			t = parseAs(shape, values, number[int32])
		case 'l':
			t = parseAs(shape, values, number[int64])
		case 'u':
			t = parseAs(shape, values, number[uint8])
		case 'b':
			t = parseAs(shape, values, strconv.ParseBool)
		case 's':
			t = parseAs(shape, values, strconv.Unquote)
		}
		parsed = append(parsed, t)
	}
	return parsed
}

type rowAttrs struct {
	signature *ops.Signature
	written   pb.Attrs
}

func (a rowAttrs) Attr(name string) *pb.AttrValue { return a.signature.Value(a.written, name) }

func (r row) run() ([]spec.Tensor, error) {
	kernel, in := r.prepare()
	return kernel.ApplyAll(in)
}

func (r row) prepare() (*arith.Kernel, []spec.Tensor) {
	fields, in := strings.Fields(r.op), tensors(r.in)
	attrs := rowAttrs{ops.Lookup(fields[0]), pb.Attrs{}}
	typeAttr, _ := arith.DTypes(fields[0])
	// A list that is not the first argument is the last.
	args := attrs.signature.Def.InputArg
	at := max(0, slices.IndexFunc(args, func(arg *pb.OpDef_ArgDef) bool { return arg.TypeAttr == typeAttr }))
	if at > 0 && args[at].NumberAttr != "" {
		at = len(in) - 1
	}
	attrs.written[typeAttr] = pb.TypeAttr(in[at].DType())
	for _, field := range fields[1:] {
		name, text, _ := strings.Cut(field, "=")
		attrs.written[name] = &pb.AttrValue{}
		must(0, prototext.Unmarshal([]byte(text), attrs.written[name]))
	}
	return must(arith.New(fields[0], attrs)), in
}

func TestLiteralResults(t *testing.T) {
	// Package dual has a formula of its own for these, and holds their kernels to it.
	untested := slices.DeleteFunc(arith.Ops(), func(op string) bool {
		probed := []optable.Family{optable.Moving, optable.Linear, optable.Bilinear, optable.Ranking}
		return optable.Of(op).HasGradient() && !slices.Contains(probed, optable.Of(op).Family)
	})
	for _, r := range slices.Concat(numericRows, layoutRows, layerRows) {
		got, err := r.run()
		if r.want == invalid {
			if spec.CodeOf(err) != spec.InvalidArgument {
				t.Errorf("%s(%s) = %v, %v; want %s", r.op, r.in, got, err, invalid)
			}
			continue
		}
		untested = slices.DeleteFunc(untested, func(op string) bool { return op == strings.Fields(r.op)[0] })
		if err != nil || !slices.EqualFunc(tensors(r.want), got, func(want, got spec.Tensor) bool { return want.Close(got, 1e-6) }) {
			t.Errorf("%s(%s) = %v, %v; want %s", r.op, r.in, got, err, r.want)
		}
	}
	if len(untested) > 0 {
		t.Errorf("no row gives a result of %v", untested)
	}
}

func TestTruncatingCastRoundsTowardsZero(t *testing.T) {
	for attr, want := range map[string]uint32{"Truncate=b:false": 0x3dcccccd, "Truncate=b:true": 0x3dcccccc} {
		got := must(row{op: "Cast DstT=type:DT_FLOAT " + attr, in: "d 0.1"}.run())
		if bits := math.Float32bits(spec.Item[float32](got[0])); bits != want {
			t.Errorf("with %s, 0.1 becomes %#x, want %#x", attr, bits, want)
		}
	}
}

func TestHugeResultsAreRefused(t *testing.T) {
	const most = "9223372036854775807"
	for _, r := range []row{
		{op: "Fill", in: "l[2] " + most + " " + most + "; f 1"},
		{op: "BroadcastTo", in: "f 1; l[2] 4294967296 4294967296"},
		{op: "Pad", in: "f[1] 1; l[1,2] " + most + " " + most},
		{op: "Pad", in: "f[0,1]; l[2,2] 0 0 " + most + " " + most},
		{op: "ConcatV2", in: strings.Repeat("f[0,"+most+"]; ", 3) + "i 1"},
		{op: "DynamicStitch", in: "i 2147483647; f 1"},
		{op: "UnsortedSegmentSum", in: "f 1; i 0; l " + most},
		{op: "StridedSliceGrad", in: "l[1] " + most + "; l[1] 0; l[1] 1; l[1] 1; f[1] 1"},
		{op: "Range", in: "l 0; l " + most + "; l 1"},
		{op: "OneHot", in: "i[2] 0 0; i 2147483647; f 1; f 0"},
		{op: "ScatterNd", in: "l[1,1] 0; f[1] 1; l[1] " + most},
		{op: `Einsum equation=s:"i->iiii"`, in: "f[1000] " + strings.Repeat("0 ", 1000)},
		{op: "SpaceToBatchND", in: "f[1,0]; l[1] " + most + "; i[1,2] 0 0"},
		{op: "AvgPoolGrad" + pairs + valid, in: "i[4] 1 2147483647 1 9; f[1,2147483647,0,9]"},
		{op: "Conv2DBackpropInput" + valid, in: "i[4] 1 2147483647 1 1; f[1,2,1,1] 1 1; f[1,2147483647,0,1]"},
		{op: "NonMaxSuppressionV4 pad_to_max_output_size=b:true", in: "f[0,4]; f[0]; i 2147483647; f 0; f 0"},
		{op: "MatMul", in: "f[100000,0]; f[0,100000]"},
	} {
		if got, err := r.run(); spec.CodeOf(err) != spec.ResourceExhausted {
			t.Errorf("%s(%s) = %v, %v; want a passed limit", r.op, r.in, got, err)
		}
	}
}

// A tensor can hold one long string any number of times at no cost, but its sums cannot.
func TestHugeSumsOfStringsAreRefused(t *testing.T) {
	before := limits.MemoryMiB.Get()
	must(0, limits.MemoryMiB.Set(1))
	defer func() { must(0, limits.MemoryMiB.Set(before)) }()
	long := strconv.Quote(strings.Repeat("a", 1<<16))
	for count, want := range map[int]spec.Code{3: spec.OK, 5: spec.ResourceExhausted} {
		in := fmt.Sprintf("s[%d,1]%s; s[%[1]d]%[3]s", count, strings.Repeat(" "+long, count), strings.Repeat(` "b"`, count))
		if _, err := (row{op: "Add", in: in}).run(); spec.CodeOf(err) != want {
			t.Errorf("%d strings: got %v, want %v", count*count, err, want)
		}
	}
}
