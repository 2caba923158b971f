package load

// What a file holds is told from its content, since names are no guide.

import (
	"bytes"
	"regexp"
	"slices"
	"unicode"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfconform/conform/internal/core/load/savedpb"
	"github.com/tfconform/conform/spec/pb"
)

const noGraph = "no GraphDef, MetaGraphDef, SavedModel or function library"

// A kind is a message that a file may hold, with the field numbers that lead to the
// op of a node and to the name of a function.
type kind struct {
	message      proto.Message
	op, function []protowire.Number
}

var kinds = []kind{
	{&pb.GraphDef{}, []protowire.Number{1, 2}, []protowire.Number{2, 1, 1, 1}},
	{&savedpb.MetaGraphDef{}, []protowire.Number{2, 1, 2}, []protowire.Number{2, 2, 1, 1, 1}},
	{&savedpb.SavedModel{}, []protowire.Number{2, 2, 1, 2}, []protowire.Number{2, 2, 2, 1, 1, 1}},
	{&pb.FunctionDefLibrary{}, nil, []protowire.Number{1, 1, 1}},
}

func (k kind) empty() proto.Message { return k.message.ProtoReflect().New().Interface() }

// kindOfWire returns an empty message of the kind that has names where wire has, or
// nil. In any other kind those bytes are a message, whose tags are no letters.
func kindOfWire(wire []byte) proto.Message {
	for _, k := range kinds {
		if k.op != nil && hasNameAt(wire, k.op) || hasNameAt(wire, k.function) {
			return k.empty()
		}
	}
	return nil
}

// hasNameAt reads as much as there is of a file that is cut short.
func hasNameAt(wire []byte, path []protowire.Number) bool {
	if len(path) == 0 {
		return len(wire) > 0 && (wire[0] == '_' || unicode.IsLetter(rune(wire[0]))) && !slices.ContainsFunc(wire, func(c byte) bool { return c <= ' ' || c > '~' })
	}
	for len(wire) > 0 {
		number, wireType, tagSize := protowire.ConsumeTag(wire)
		if tagSize < 0 {
			return false
		}
		wire = wire[tagSize:]
		size := protowire.ConsumeFieldValue(number, wireType, wire)
		if size < 0 {
			size = len(wire)
		}
		if _, lengthSize := protowire.ConsumeVarint(wire); number == path[0] && wireType == protowire.BytesType && lengthSize > 0 &&
			hasNameAt(wire[lengthSize:size], path[1:]) {
			return true
		}
		wire = wire[size:]
	}
	return false
}

var firstFieldName = regexp.MustCompile(`\A(?:\s|#[^\r\n]*[\r\n])*([a-z_]+)(?:\s|#[^\r\n]*[\r\n])*[:{<[]`)

// kindOfText goes by the first field, as no two kinds have one of the same name.
func kindOfText(text []byte) proto.Message {
	if match := firstFieldName.FindSubmatch(text); match != nil {
		name := protoreflect.Name(match[1])
		for _, k := range kinds {
			if d := k.message.ProtoReflect().Descriptor(); d.Fields().ByName(name) != nil || d.ReservedNames().Has(name) {
				return k.empty()
			}
		}
	}
	return &pb.GraphDef{}
}

// asText relies on the tag of every node's op being a control character.
func asText(content []byte) (text []byte, isText bool) {
	text = content
	if len(content) > 0 && content[0] >= 0xef { // as a byte-order mark does, and no known tag
		var err error
		if text, err = decodeText(content); err != nil {
			return nil, false
		}
	}
	isControl := func(c byte) bool { return c < ' ' && !unicode.IsSpace(rune(c)) }
	return text, !slices.ContainsFunc(text, isControl) || firstFieldName.Match(text) && kindOfWire(content) == nil
}

// foreignFormat names the formats that are easily taken for a graph's.
func foreignFormat(content []byte) string {
	name := formatByMagic(content)
	if bytes.HasPrefix(content, []byte{0x08}) && hasNameAt(content, onnxOp) {
		name = onnx
	}
	if bytes.HasSuffix(content, []byte(tableMagic)) {
		name = "the index of a checkpoint, which holds no graph; name the SavedModel's folder or the .meta file"
	}
	if name == "" || kindOfWire(content) != nil {
		return ""
	}
	return name
}

const (
	onnx       = "an ONNX model; give the TensorFlow model that it was converted from"
	tableMagic = "\x57\xfb\x80\x8b\x24\x75\x47\xdb"
)

// onnxOp leads from an ONNX model, which starts with its version, to the op of a node.
var onnxOp = []protowire.Number{7, 1, 4}

func formatByMagic(content []byte) string {
	const pickle = "a Python pickle, such as a PyTorch model, which holds no GraphDef"
	for _, format := range []struct {
		offset      int
		magic, name string
	}{
		{0, "version https://git-lfs", "a Git LFS pointer; fetch the file that it stands for"},
		{0, "\x1f\x8b", "compressed with gzip; unpack it first"},
		{0, "PK\x03\x04", "a ZIP archive, such as a .keras or PyTorch file; unpack it, or export a SavedModel"},
		{0, "\x89HDF", "an HDF5 file; export the model as a SavedModel"},
		{4, "TFL3", "a TensorFlow Lite model, which holds no GraphDef"},
		{0, "<!DOCTYPE html", "a web page; download the raw file instead"},
		{0, "ir_version:", onnx},
		{4, "ORTM", onnx},
		{0, "\x80\x02", pickle},
		{0, "\x80\x03", pickle},
		{0, "\x80\x04", pickle},
		{0, "\x80\x05", pickle},
		{0, "\x93NUMPY", "a NumPy array, which holds no graph"},
		{0, "GGUF", "a GGUF model, which holds no GraphDef"},
		{4, "\x00\x00\x00\x00{\"", "a safetensors file, which holds weights and no graph"},
		{0, "<?xml", "XML, such as an OpenVINO model; give the TensorFlow model that it was converted from"},
		{0, "model_checkpoint_path:", "a list of checkpoints; name the SavedModel's folder or a .meta file"},
		{257, "ustar", "a tar archive; unpack it first"},
		{0, "{", "JSON; a graph is in protobuf's text or binary format"},
	} {
		if bytes.HasPrefix(content[min(format.offset, len(content)):], []byte(format.magic)) {
			return format.name
		}
	}
	return ""
}
