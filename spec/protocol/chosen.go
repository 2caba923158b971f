package protocol

import "google.golang.org/protobuf/proto"

// Chosen names the field that is set in m's only oneof: a call or a result.
func Chosen(m proto.Message) string {
	message := m.ProtoReflect()
	if field := message.WhichOneof(message.Descriptor().Oneofs().Get(0)); field != nil {
		return string(field.Name())
	}
	return "none"
}
