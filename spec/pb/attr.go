// Package pb holds TensorFlow's graph messages, and constructors for attrs.
//
// The messages match TensorFlow's on the wire and in text, but live in a proto
// package of their own, so a program may link both. spec.Convert bridges them.
package pb

// Attrs maps attr names to values.
type Attrs = map[string]*AttrValue

// IntAttr returns an attr of kind int.
func IntAttr(v int) *AttrValue { return &AttrValue{Value: &AttrValue_I{I: int64(v)}} }

// FloatAttr returns an attr of kind float.
func FloatAttr(v float32) *AttrValue { return &AttrValue{Value: &AttrValue_F{F: v}} }

// BoolAttr returns an attr of kind bool.
func BoolAttr(v bool) *AttrValue { return &AttrValue{Value: &AttrValue_B{B: v}} }

// StringAttr returns an attr of kind string.
func StringAttr(v string) *AttrValue { return &AttrValue{Value: &AttrValue_S{S: []byte(v)}} }

// TypeAttr returns an attr of kind type.
func TypeAttr(v DataType) *AttrValue { return &AttrValue{Value: &AttrValue_Type{Type: v}} }

// TypesAttr returns an attr of kind list(type).
func TypesAttr(v ...DataType) *AttrValue { return ListAttr(&AttrValue_ListValue{Type: v}) }

// ShapeAttr returns an attr of kind shape.
func ShapeAttr(v *TensorShapeProto) *AttrValue { return &AttrValue{Value: &AttrValue_Shape{Shape: v}} }

// TensorAttr returns an attr of kind tensor.
func TensorAttr(v *TensorProto) *AttrValue { return &AttrValue{Value: &AttrValue_Tensor{Tensor: v}} }

// FuncAttr returns an attr of kind func.
func FuncAttr(v *NameAttrList) *AttrValue { return &AttrValue{Value: &AttrValue_Func{Func: v}} }

// ListAttr returns an attr of a list kind.
func ListAttr(v *AttrValue_ListValue) *AttrValue { return &AttrValue{Value: &AttrValue_List{List: v}} }

// PlaceholderAttr returns a reference to the enclosing function's attr.
func PlaceholderAttr(name string) *AttrValue {
	return &AttrValue{Value: &AttrValue_Placeholder{Placeholder: name}}
}

// NewShape returns the shape with these dimensions; none gives a scalar's.
func NewShape(dims ...int) *TensorShapeProto {
	shape := &TensorShapeProto{}
	for _, size := range dims {
		shape.Dim = append(shape.Dim, &TensorShapeProto_Dim{Size: int64(size)})
	}
	return shape
}
