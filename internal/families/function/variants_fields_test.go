package function

import (
	"slices"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfconform/conform/spec/pb"
)

func TestEditsReachEveryField(t *testing.T) {
	reached := map[protoreflect.FullName]bool{}
	for _, path := range slices.Concat(functionPaths(), attrPaths()) {
		for _, field := range path {
			reached[field.FullName()] = true
		}
	}
	seen := map[protoreflect.FullName]bool{}
	var visit func(protoreflect.MessageDescriptor)
	visit = func(message protoreflect.MessageDescriptor) {
		for i := 0; message != nil && i < message.Fields().Len(); i++ {
			if field := message.Fields().Get(i); !seen[field.FullName()] && !slices.Contains(unseenFields, field.Name()) {
				if seen[field.FullName()] = true; !reached[field.FullName()] {
					t.Errorf("no edit changes %s", field.FullName())
				}
				visit(valueOf(field).Message())
			}
		}
	}
	visit((&pb.FunctionDef{}).ProtoReflect().Descriptor())
}

func TestLayoutsFillEveryListOfElements(t *testing.T) {
	others := []protoreflect.Name{"dtype", "tensor_shape", "version_number", "tensor_content", "resource_handle_val", "variant_val"}
	fields := (&pb.TensorProto{}).ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		name := fields.Get(i).Name()
		if !slices.Contains(others, name) && !slices.ContainsFunc(layouts, func(l layout) bool { return l.field == name }) {
			t.Errorf("no layout uses %s", name)
		}
	}
}
