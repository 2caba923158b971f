package corpus

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tfconform/conform/spec"
)

// A Tensor is a spec.Tensor in its JSON form: "dead", or an object with dtype,
// shape and flat row-major values.
type Tensor struct {
	spec.Tensor
	bound spec.Bound // of an entry of want
	// problem is kept for the caller to report, who knows which tensor this is.
	problem error
}

// Tensors wraps values for encoding.
func Tensors(values []spec.Tensor) []Tensor {
	if values == nil {
		return nil
	}
	wrapped := make([]Tensor, len(values))
	for i, v := range values {
		wrapped[i].Tensor = v
	}
	return wrapped
}

type tensorFile[V any] struct {
	DType  string     `json:"dtype"`
	Shape  []int      `json:"shape"`
	Values []V        `json:"values"`
	Bound  spec.Bound `json:"bound,omitempty"`
}

// A binaryString stands for a string that is not UTF-8, which JSON cannot hold.
type binaryString struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (t Tensor) MarshalJSON() ([]byte, error) {
	if t.IsDead() {
		return json.Marshal("dead")
	}
	if t.IsOpaque() {
		return json.Marshal(tensorFile[any]{spec.DTypeName(t.DType()), []int{}, []any{nil}, nil})
	}
	elements := reflect.ValueOf(t.Elements())
	values := make([]any, elements.Len())
	for i := range values {
		element := elements.Index(i)
		switch values[i] = element.Interface(); {
		case element.Kind() == reflect.String && !utf8.ValidString(element.String()):
			values[i] = binaryString{[]byte(element.String())}
		case !element.CanFloat():
		case math.IsNaN(element.Float()):
			values[i] = "NaN"
		case math.IsInf(element.Float(), 1):
			values[i] = "Infinity"
		case math.IsInf(element.Float(), -1):
			values[i] = "-Infinity"
		}
	}
	return json.Marshal(tensorFile[any]{spec.DTypeName(t.DType()), append([]int{}, t.Shape()...), values, t.bound})
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Tensor) UnmarshalJSON(data []byte) error {
	if string(data) == `"dead"` {
		return nil
	}
	t.Tensor, t.problem = parseTensor(data)
	if t.problem == nil {
		t.bound, t.problem = parseBound(data, t.Tensor)
	}
	return nil
}

// parseBound reads the bound of a tensor, if it has one: a number for each element, or one for all.
func parseBound(data []byte, t spec.Tensor) (spec.Bound, error) {
	var written struct{ Bound json.RawMessage }
	if err := json.Unmarshal(data, &written); err != nil || written.Bound == nil {
		return nil, err
	}
	var listed []json.RawMessage
	if json.Unmarshal(written.Bound, &listed) != nil {
		listed = slices.Repeat([]json.RawMessage{written.Bound}, t.Size())
	}
	if len(listed) != t.Size() {
		return nil, fmt.Errorf(`"bound" has %d numbers for %d values`, len(listed), t.Size())
	}
	bound := make(spec.Bound, len(listed))
	for i, raw := range listed {
		allowed, isNumber := parsePlain[float64](raw)
		switch {
		case !isNumber || allowed < 0:
			return nil, fmt.Errorf(`"bound" has %.40s; it takes finite numbers that are not negative`, raw)
		case allowed > 0 && spec.Epsilon(t.DType()) == 0:
			return nil, fmt.Errorf(`a tensor of dtype %s compares exactly; remove its "bound"`,
				spec.DTypeName(t.DType()))
		}
		bound[i] = allowed
	}
	return bound, nil
}

func parseTensor(data []byte) (spec.Tensor, error) {
	var written struct {
		DType         string
		Shape, Values []json.RawMessage
	}
	if err := json.Unmarshal(data, &written); err != nil || written.DType == "" || written.Shape == nil || written.Values == nil {
		return spec.Dead, errors.New(`a tensor is "dead" or like {"dtype": "int32", "shape": [2], "values": [1, 2]}`)
	}
	file := tensorFile[json.RawMessage]{DType: written.DType, Values: written.Values}
	for _, raw := range written.Shape {
		size, ok := parseInteger[int64](raw)
		if !ok {
			return spec.Dead, fmt.Errorf("the shape has %.40s, which is no whole number", raw)
		}
		file.Shape = append(file.Shape, int(size))
	}
	dtype, err := spec.ParseDType(file.DType)
	if err != nil {
		return spec.Dead, err
	}
	count, err := spec.CountElements(file.Shape)
	if errors.Is(err, spec.ErrLimit) && fills(file.Shape, len(file.Values)) {
		// The values are in memory already. Whether the limit applies is for the case's reader to say.
		count, err = len(file.Values), nil
	}
	if err != nil {
		return spec.Dead, err
	}
	if count != len(file.Values) {
		return spec.Dead, fmt.Errorf("shape %v needs %d values in a flat list, not %d", file.Shape, count, len(file.Values))
	}
	parse := parsers[dtype]
	if parse == nil {
		return spec.Dead, spec.Unsupportedf("tensors of dtype %s", file.DType)
	}
	return parse(file)
}

// fills reports whether a shape without negative sizes has count elements.
func fills(shape []int, count int) bool {
	for _, size := range shape {
		if size == 0 || count%size != 0 {
			return false
		}
		count /= size
	}
	return count == 1
}

var parsers = map[spec.DType]func(tensorFile[json.RawMessage]) (spec.Tensor, error){
	spec.Bool: parser(parsePlain[bool]), spec.String: parser(parseString),
	spec.Float32: parser(parseFloat[float32]), spec.Float64: parser(parseFloat[float64]),
	spec.Int8: parser(parseInteger[int8]), spec.Int16: parser(parseInteger[int16]),
	spec.Int32: parser(parseInteger[int32]), spec.Int64: parser(parseInteger[int64]),
	spec.Uint8: parser(parseInteger[uint8]), spec.Uint16: parser(parseInteger[uint16]),
	spec.Uint32: parser(parseInteger[uint32]), spec.Uint64: parser(parseInteger[uint64]),
}

func parser[T spec.Element](parse func(json.RawMessage) (T, bool)) func(tensorFile[json.RawMessage]) (spec.Tensor, error) {
	return func(file tensorFile[json.RawMessage]) (spec.Tensor, error) {
		values := make([]T, len(file.Values))
		for i, raw := range file.Values {
			var ok bool
			if values[i], ok = parse(raw); !ok {
				return spec.Dead, fmt.Errorf("value %d, %.40s, is not of dtype %s", i, raw, file.DType)
			}
		}
		return spec.NewTensor(file.Shape, values), nil
	}
}

func parsePlain[T spec.Element](raw json.RawMessage) (v T, ok bool) {
	ok = string(raw) != "null" && json.Unmarshal(raw, &v) == nil
	return v, ok
}

func parseString(raw json.RawMessage) (string, bool) {
	if text, ok := parsePlain[string](raw); ok {
		return text, true
	}
	var binary binaryString
	err := json.Unmarshal(raw, &binary)
	return string(binary.Base64), err == nil && binary.Base64 != nil
}

func parseFloat[T spec.Float](raw json.RawMessage) (T, bool) {
	switch string(raw) {
	case `"NaN"`:
		return T(math.NaN()), true
	case `"Infinity"`:
		return T(math.Inf(1)), true
	case `"-Infinity"`:
		return T(math.Inf(-1)), true
	}
	v, err := strconv.ParseFloat(string(raw), reflect.TypeFor[T]().Bits())
	return T(v), err == nil
}

// parseInteger also takes 3.0 and 1e3, as tools that know one kind of number write.
func parseInteger[T spec.Integer](raw json.RawMessage) (T, bool) {
	if v, ok := parsePlain[T](raw); ok {
		return v, true
	}
	number, _, err := big.ParseFloat(string(raw), 10, 128, big.ToZero)
	if err != nil || !number.IsInt() || number.MantExp(nil) > 64 {
		return 0, false
	}
	return parsePlain[T](number.Append(nil, 'f', 0))
}
