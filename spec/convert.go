package spec

import "google.golang.org/protobuf/proto"

// Convert copies a message to a wire-compatible type, such as from this
// module's GraphDef to your own generated one:
//
//	mine, err := spec.Convert[*tensorflow.GraphDef](g)
func Convert[To proto.Message](from proto.Message) (To, error) {
	var to To
	to = to.ProtoReflect().Type().New().Interface().(To)
	wire, err := proto.Marshal(from)
	if err != nil {
		return to, err
	}
	return to, proto.Unmarshal(wire, to)
}
