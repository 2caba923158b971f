// Package load reads and writes the files that hold messages.
package load

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// MaxFileSize is the size of the largest file that is read.
const MaxFileSize = 256 << 20

// Bytes returns a file's content. Its errors leave it to the caller to name the file.
func Bytes(files fs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, withoutPath(err)
	case info.Size() > MaxFileSize:
		return nil, spec.LimitErrorf("the file is larger than %d MiB", MaxFileSize>>20)
	}
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	return content, withoutPath(err)
}

func withoutPath(err error) error {
	if pathError, ok := err.(*fs.PathError); ok { //nolint:errorlint // only the outermost repeats the name
		return pathError.Err
	}
	return err
}

// Text is Bytes for a text file, which may begin with a byte-order mark.
func Text(files fs.FS, name string) ([]byte, error) {
	content, err := Bytes(files, name)
	if err != nil {
		return nil, err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return content, err
}

// IsText reports whether a file of this name holds a message as text.
func IsText(name string) bool { return strings.EqualFold(filepath.Ext(name), ".pbtxt") }

// Message reads a message as text or binary, according to the file's name.
func Message(files fs.FS, name string, into proto.Message) error {
	read, unmarshal := Bytes, proto.Unmarshal
	if IsText(name) {
		read, unmarshal = Text, prototext.Unmarshal
	}
	content, err := read(files, name)
	if err != nil {
		return err
	}
	if err = unmarshal(content, into); err != nil && !IsText(name) {
		return fmt.Errorf("%w; if the file is text, its name must end in .pbtxt", err)
	}
	return err
}

// Graph reads the GraphDef at path.
func Graph(path string) (*pb.GraphDef, error) {
	g := &pb.GraphDef{}
	if err := Message(os.DirFS(filepath.Dir(path)), filepath.Base(path), g); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(g.Node)+len(g.GetLibrary().GetFunction()) == 0 {
		return nil, fmt.Errorf("%s: it holds no node and no function, so it is empty or no GraphDef", path)
	}
	return g, nil
}
