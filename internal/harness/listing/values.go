package listing

// How names, tensors and attrs are written.

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

const (
	mostElements = 8  // of a tensor or a list
	longestName  = 80 // characters
	deepestAttr  = 3  // levels of functions within attrs
)

var plainName = regexp.MustCompile(`^[A-Za-z_][\w./]*$`)

// name quotes whatever could be read as something else.
func name(text string) string {
	if plainName.MatchString(text) {
		return clipped(text, longestName)
	}
	return "`" + strings.ReplaceAll(strings.Trim(quoted(text), `"`), "`", `\x60`) + "`"
}

func quoted(text string) string { return strconv.Quote(clipped(text, longestName)) }

func list[T any](items []T, write func(T) string) string {
	var texts []string
	for _, item := range items[:min(len(items), mostElements)] {
		texts = append(texts, write(item))
	}
	if len(items) > mostElements {
		texts = append(texts, "…")
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func typeOf(t spec.Tensor) string {
	if t.IsScalar() {
		return spec.DTypeName(t.DType())
	}
	return spec.DTypeName(t.DType()) + list(t.Shape(), strconv.Itoa)
}

// elements writes a scalar, or the first elements of any other tensor in a flat list.
func elements(t spec.Tensor) string {
	if t.IsDead() || t.IsOpaque() {
		return t.String()
	}
	values := reflect.ValueOf(t.Elements())
	if t.IsScalar() {
		return element(values.Index(0).Interface())
	}
	first := make([]any, min(t.Size(), mostElements+1))
	for i := range first {
		first[i] = values.Index(i).Interface()
	}
	return list(first, element)
}

func element[T any](value T) string {
	text := fmt.Sprint(value)
	switch value := any(value).(type) {
	case string:
		return quoted(value)
	case []byte:
		return quoted(string(value))
	case bool:
		return strings.ToUpper(text[:1]) + text[1:]
	case float32, float64:
		if !strings.ContainsAny(text, ".eNI") {
			return text + ".0"
		}
	}
	return text
}

// literal leaves out the dtypes that a bare literal has in TensorFlow. A tensor too
// large to show is not decoded.
func literal(p *pb.TensorProto) (text string, isSmall bool) {
	var shape []int
	for _, dim := range p.GetTensorShape().GetDim() {
		shape = append(shape, int(dim.GetSize()))
	}
	outline := spec.DTypeName(p.GetDtype()) + list(shape, strconv.Itoa) + "(…)"
	if size, err := spec.CountElements(shape); err != nil || size > mostElements {
		return outline, false
	}
	t, err := spec.TensorFromProto(p)
	if err != nil || t.IsDead() {
		return outline, false
	}
	isBare := slices.Contains([]spec.DType{spec.Bool, spec.String, spec.Int32, spec.Float32}, t.DType())
	if isBare && len(shape) <= 1 && t.Size() > 0 {
		return elements(t), true
	}
	return typeOf(t) + "(" + elements(t) + ")", true
}

func literalOf(n *pb.NodeDef) (text string, isSmall bool) {
	value := n.GetAttr()["value"].GetTensor()
	if n.GetOp() != "Const" || value == nil {
		return "", false
	}
	return literal(value)
}

// annotations are attrs that tracing leaves on nearly every node or function.
var annotations = []string{
	"output_shapes", "_output_shapes", "_input_shapes", "_user_specified_name", "_read_only_resource_inputs",
	"_num_original_outputs", "_construction_context", "_collective_manager_ids",
}

// shownAttrs writes the attrs that matter, in the order of the op's signature if it has one.
func shownAttrs(attrs pb.Attrs, signature *ops.Signature) (shown []string) {
	names := slices.Sorted(maps.Keys(attrs))
	if signature != nil {
		position := func(attr string) int { return int(uint16(signature.AttrPosition(attr))) } // undeclared ones last
		slices.SortStableFunc(names, func(a, b string) int { return position(a) - position(b) })
	}
	for _, attr := range names {
		if !slices.Contains(annotations, attr) && !goesWithoutSaying(signature, attr, attrs[attr]) {
			shown = append(shown, name(attr)+"="+attrValue(attrs[attr], deepestAttr))
		}
	}
	return shown
}

// goesWithoutSaying reports whether an attr has its default, or follows from the node's
// inputs or functions.
func goesWithoutSaying(signature *ops.Signature, attr string, value *pb.AttrValue) bool {
	if signature == nil || signature.AttrPosition(attr) == ops.None {
		return false
	}
	position := signature.AttrPosition(attr)
	describes := func(arg ops.Arg) bool {
		return arg.TypeAttr == position || arg.NumberAttr == position || arg.TypeListAttr == position
	}
	namesFunction := slices.ContainsFunc(signature.Def.GetAttr(), func(a *pb.OpDef_AttrDef) bool {
		return a.GetType() == "func" || a.GetType() == "list(func)"
	})
	return slices.ContainsFunc(signature.Inputs, describes) ||
		namesFunction && slices.ContainsFunc(signature.Outputs, describes) ||
		proto.Equal(value, signature.Attrs[position].Def.GetDefaultValue())
}

func attrValue(value *pb.AttrValue, depth int) string {
	switch v := value.GetValue().(type) {
	case *pb.AttrValue_S:
		return element(v.S)
	case *pb.AttrValue_I:
		return element(v.I)
	case *pb.AttrValue_F:
		return element(v.F)
	case *pb.AttrValue_B:
		return element(v.B)
	case *pb.AttrValue_Type:
		return spec.DTypeName(v.Type)
	case *pb.AttrValue_Shape:
		return shape(v.Shape)
	case *pb.AttrValue_Tensor:
		return tensor(v.Tensor)
	case *pb.AttrValue_Placeholder:
		return "$" + name(v.Placeholder)
	case *pb.AttrValue_Func:
		return function(v.Func, depth)
	case *pb.AttrValue_List:
		return attrList(v.List, depth)
	}
	return "None"
}

func attrList(l *pb.AttrValue_ListValue, depth int) string {
	lists := []string{
		list(l.GetS(), element), list(l.GetI(), element), list(l.GetF(), element), list(l.GetB(), element),
		list(l.GetType(), spec.DTypeName), list(l.GetShape(), shape), list(l.GetTensor(), tensor),
		list(l.GetFunc(), func(f *pb.NameAttrList) string { return function(f, depth) }),
	}
	return slices.MaxFunc(lists, func(a, b string) int { return len(a) - len(b) }) // the one that is not empty
}

func tensor(p *pb.TensorProto) string {
	text, _ := literal(p)
	return text
}

func shape(s *pb.TensorShapeProto) string {
	if s.GetUnknownRank() {
		return "None"
	}
	return list(s.GetDim(), func(dim *pb.TensorShapeProto_Dim) string { return element(dim.GetSize()) })
}

func function(f *pb.NameAttrList, depth int) string {
	if len(f.GetAttr()) == 0 {
		return name(f.GetName())
	}
	if depth == 0 {
		return name(f.GetName()) + "[…]"
	}
	return name(f.GetName()) + list(slices.Sorted(maps.Keys(f.GetAttr())), func(attr string) string {
		return name(attr) + "=" + attrValue(f.GetAttr()[attr], depth-1)
	})
}
