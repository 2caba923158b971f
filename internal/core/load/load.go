// Package load reads and writes the files that hold messages.
package load

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec/limits"
)

// Bytes returns a file's content. Its errors leave it to the caller to name the file.
func Bytes(files fs.FS, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	if err != nil {
		return nil, withoutPath(err)
	}
	return readAll(file, int(info.Size()))
}

// readAll does not trust the expected size, which is 0 for a pipe or a device.
func readAll(r io.Reader, expected int) ([]byte, error) {
	if err := limits.FileMiB.CheckBytes(expected); err != nil {
		return nil, err
	}
	r = io.LimitReader(r, int64(limits.FileMiB.Get())<<20+1)
	if expected == 0 {
		content, err := io.ReadAll(r) // it wastes less than a Buffer that doubles
		return content, cmp.Or(withoutPath(err), limits.FileMiB.CheckBytes(len(content)))
	}
	content := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	_, err := content.ReadFrom(r)
	return content.Bytes(), cmp.Or(withoutPath(err), limits.FileMiB.CheckBytes(content.Len()))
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
	return decodeText(content)
}

func decodeText(content []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return text, err
}

// IsText reports whether a file of this name holds a message as text.
func IsText(name string) bool { return strings.EqualFold(filepath.Ext(name), ".pbtxt") }

// Message reads a message as text or binary, according to the file's name.
func Message(files fs.FS, name string, into proto.Message) error {
	if IsText(name) {
		text, err := Text(files, name)
		if err != nil {
			return err
		}
		return unmarshalText(text, into, Options{})
	}
	wire, err := Bytes(files, name)
	if err != nil {
		return err
	}
	return limits.Unmarshal(wire, into, limits.Nodes)
}
