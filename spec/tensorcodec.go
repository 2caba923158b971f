package spec

import (
	"encoding/binary"
	"fmt"

	"github.com/tfconform/conform/spec/pb"
)

// A codec holds what differs between dtypes.
type codec struct {
	unpack func(Tensor) any
	// nextDifferent returns the first position, not before from, at which like tensors differ, or -1.
	nextDifferent func(want, got Tensor, bound Bound, from int) int
	element       func(t Tensor, i int) string
	format        func(t Tensor, limit int) string
	decode        func(p *pb.TensorProto, shape []int, count int) (Tensor, error)
	encode        func(t Tensor, p *pb.TensorProto)
}

// codecs is indexed by dtype. It is filled in init because its rows use it.
var codecs [Uint64 + 1]*codec

func init() {
	ints := func(p *pb.TensorProto) *[]int32 { return &p.IntVal }
	addNumber[int8](ints)
	addNumber[int16](ints)
	addNumber[int32](ints)
	addNumber[uint8](ints)
	addNumber[uint16](ints)
	addNumber[int64](func(p *pb.TensorProto) *[]int64 { return &p.Int64Val })
	addNumber[uint32](func(p *pb.TensorProto) *[]uint32 { return &p.Uint32Val })
	addNumber[uint64](func(p *pb.TensorProto) *[]uint64 { return &p.Uint64Val })
	addNumber[float32](func(p *pb.TensorProto) *[]float32 { return &p.FloatVal })
	addNumber[float64](func(p *pb.TensorProto) *[]float64 { return &p.DoubleVal })

	same := func(v bool) bool { return v }
	bools := addCodec(func(p *pb.TensorProto) *[]bool { return &p.BoolVal }, same, same)
	bools.unpack = func(t Tensor) any { return []bool{Item[bool](t)} }

	addCodec(func(p *pb.TensorProto) *[][]byte { return &p.StringVal },
		func(v []byte) string { return string(v) }, func(v string) []byte { return []byte(v) })
}

func addNumber[T, Stored Number](field func(*pb.TensorProto) *[]Stored) {
	c := addCodec(field, func(v Stored) T { return T(v) }, func(v T) Stored { return Stored(v) })
	c.unpack = func(t Tensor) any { return []T{Item[T](t)} }
	if dtype := DTypeOf[T](); dtype == Float32 || dtype == Float64 {
		c.nextDifferent = differenceFinder(func(want, got T, allowed float64) bool {
			return isWithin(float64(want), float64(got), allowed)
		})
	}
}

func differenceFinder[T Element](agree func(want, got T, allowed float64) bool) func(Tensor, Tensor, Bound, int) int {
	return func(want, got Tensor, bound Bound, from int) int {
		wanted, given := Values[T](want), Values[T](got)
		for i := from; i < len(wanted); i++ {
			allowed := 0.0
			if bound != nil {
				allowed = bound[i]
			}
			if !agree(wanted[i], given[i], allowed) {
				return i
			}
		}
		return -1
	}
}

func addCodec[T Element, Stored any](field func(*pb.TensorProto) *[]Stored, load func(Stored) T, store func(T) Stored) *codec {
	verb := "%v"
	if DTypeOf[T]() == String {
		verb = "%q"
	}
	c := &codec{
		nextDifferent: differenceFinder(func(want, got T, _ float64) bool { return want == got }),
		element:       func(t Tensor, i int) string { return fmt.Sprintf(verb, Values[T](t)[i]) },
		format: func(t Tensor, limit int) string {
			return fmt.Sprintf(verb, Values[T](t)[:min(limit, t.Size())])
		},
		decode: func(p *pb.TensorProto, shape []int, count int) (Tensor, error) {
			if len(p.TensorContent) > 0 {
				return decodeContent[T](p.TensorContent, shape, count)
			}
			listed := *field(p)
			if len(shape) == 0 && len(listed) > 0 {
				return Scalar(load(listed[0])), nil
			}
			values := make([]T, count)
			if len(listed) > 0 {
				for i := range values {
					values[i] = load(listed[min(i, len(listed)-1)])
				}
			}
			return NewTensor(shape, values), nil
		},
		encode: func(t Tensor, p *pb.TensorProto) {
			listed := make([]Stored, t.Size())
			for i, v := range Values[T](t) {
				listed[i] = store(v)
			}
			*field(p) = listed
		},
	}
	codecs[DTypeOf[T]()] = c
	return c
}

func decodeContent[T Element](content []byte, shape []int, count int) (Tensor, error) {
	misfit := func() (Tensor, error) {
		return Dead, Errorf(InvalidArgument, "%d bytes of tensor_content do not make a %s tensor of shape %v",
			len(content), DTypeName(DTypeOf[T]()), shape)
	}
	if count > len(content) {
		return misfit()
	}
	values := make([]T, count)
	if texts, ok := any(values).([]string); ok {
		if !splitStrings(content, texts) {
			return misfit()
		}
	} else if binary.Size(values) != len(content) {
		return misfit()
	} else if _, err := binary.Decode(content, binary.LittleEndian, values); err != nil {
		return Dead, err
	}
	return NewTensor(shape, values), nil
}

// splitStrings reads the raw form of strings: all lengths, then all bytes.
func splitStrings(content []byte, texts []string) bool {
	lengths := make([]uint64, len(texts))
	for i := range lengths {
		length, n := binary.Uvarint(content)
		if n <= 0 {
			return false
		}
		lengths[i], content = length, content[n:]
	}
	for i, length := range lengths {
		if length > uint64(len(content)) {
			return false
		}
		texts[i], content = string(content[:length]), content[length:]
	}
	return len(content) == 0
}

// TensorFromProto decodes any encoding of a tensor. A dtype that Tensor cannot
// hold gives ErrUnsupported.
func TensorFromProto(p *pb.TensorProto) (Tensor, error) {
	dtype := p.GetDtype()
	if dtype <= 0 || dtype > RefOffset {
		return Dead, Errorf(InvalidArgument, "a tensor cannot have dtype %v", dtype)
	}
	if int(dtype) >= len(codecs) || codecs[dtype] == nil {
		return Dead, Unsupportedf("tensors of dtype %s", DTypeName(dtype))
	}
	if p.GetTensorShape().GetUnknownRank() {
		return Dead, Errorf(InvalidArgument, "a tensor cannot have unknown rank")
	}
	var shape []int
	for _, dim := range p.GetTensorShape().GetDim() {
		shape = append(shape, int(dim.GetSize()))
	}
	count, err := CountElements(shape)
	if err != nil {
		return Dead, err
	}
	return codecs[dtype].decode(p, shape, count)
}

// Proto encodes t with its elements in the typed list. It is nil for Dead, and
// holds no element for an opaque tensor.
func (t Tensor) Proto() *pb.TensorProto {
	if t.IsDead() {
		return nil
	}
	p := &pb.TensorProto{Dtype: t.dtype, TensorShape: pb.NewShape(t.Shape()...)}
	if !t.IsOpaque() {
		codecs[t.dtype].encode(t, p)
	}
	return p
}
