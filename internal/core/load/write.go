package load

import (
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfconform/conform/spec/pb"
)

// WriteMessage writes m as text or binary, according to the file's name.
func WriteMessage(path string, m proto.Message) error {
	marshal := marshalBinary
	if IsText(path) {
		marshal = formatWhole
	}
	content, err := marshal(m)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return WriteFile(path, content)
}

// WriteBinary writes m to a stream.
func WriteBinary(w io.Writer, m proto.Message) error {
	content, err := marshalBinary(m)
	if err == nil {
		_, err = w.Write(content)
	}
	return err
}

var marshalBinary = proto.MarshalOptions{Deterministic: true}.Marshal

// formatWhole is Format, but refuses to drop what text cannot hold.
func formatWhole(m proto.Message) ([]byte, error) {
	err := protorange.Range(m.ProtoReflect(), func(at protopath.Values) error {
		if inner, ok := at.Index(-1).Value.Interface().(protoreflect.Message); ok && len(inner.GetUnknown()) > 0 {
			number, _, _ := protowire.ConsumeTag(inner.GetUnknown())
			return fmt.Errorf("%sfield %d of %v is newer than this version of conform, which text cannot hold; write a binary file", enclosing(at), number, at.Path)
		}
		if v, ok := floatAt(at); ok && hasPayload(v) {
			return fmt.Errorf("%s%v is a NaN with a payload, which text cannot hold; write a binary file",
				enclosing(at), at.Path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return Format(m)
}

// enclosing names the function and the node that a path leads through.
func enclosing(at protopath.Values) (names string) {
	for _, value := range at.Values {
		if m, ok := value.Interface().(protoreflect.Message); ok {
			switch m := m.Interface().(type) {
			case *pb.FunctionDef:
				names += fmt.Sprintf("function %q: ", m.GetSignature().GetName())
			case *pb.NodeDef:
				names += fmt.Sprintf("node %q: ", m.GetName())
			}
		}
	}
	return names
}

// DraftPattern is a glob for the names that DraftOf gives, and that nobody else would.
const DraftPattern = ".*.conform-draft"

// DraftOf returns a new name beside path, under which it can be written and then renamed.
func DraftOf(path string) string {
	return filepath.Join(filepath.Dir(path), fmt.Sprintf(".%.40s-%d.conform-draft", filepath.Base(path), rand.Uint32()))
}

// WriteFiles writes files, by their names under dir, and the folders that they need.
func WriteFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// WriteFile replaces a file whole or not at all. What is no plain file, such as a
// pipe, is written to as it is.
func WriteFile(path string, content []byte) error {
	mode := fs.FileMode(0o666)
	old, err := os.Stat(path)
	if err == nil {
		if mode = old.Mode(); !mode.IsRegular() {
			return os.WriteFile(path, content, mode)
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	draft := DraftOf(path)
	err = os.WriteFile(draft, content, mode)
	if err == nil && old != nil {
		_ = os.Chmod(draft, mode) // undoes the umask, where the file system has modes
	}
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // it may not exist
		return fmt.Errorf("%s: %w", path, withoutPath(err))
	}
	return nil
}

// IsSameFile reports whether two paths lead to one file or folder, which exists.
func IsSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
