package corpus

import (
	"testing"
	"testing/fstest"
)

// FuzzRead checks that any folder gives an error, or a case that can be saved and read again.
func FuzzRead(f *testing.F) {
	for _, c := range BuiltIn() {
		if files, err := c.Files(); err == nil && len(files[textGraphName])+len(files["a.pbtxt"]) < 1000 && files[binaryGraphName] == nil {
			f.Add(files[caseName], append(files[textGraphName], files["a.pbtxt"]...))
		}
	}
	f.Fuzz(func(t *testing.T, description, message []byte) {
		files := fstest.MapFS{caseName: {Data: description}}
		for _, name := range []string{textGraphName, "a.pbtxt", "b.pbtxt", "a.pb"} {
			files[name] = &fstest.MapFile{Data: message}
		}
		c, err := folder{files, ".", "case"}.read()
		if err != nil {
			return
		}
		written, err := c.Files()
		if err != nil {
			t.Fatalf("the case cannot be saved: %v", err)
		}
		clear(files)
		for name, content := range written {
			files[name] = &fstest.MapFile{Data: content}
		}
		if again, err := (folder{files, ".", "case"}).read(); err != nil || again.Nodes() != c.Nodes() || len(again.Want) != len(c.Want) {
			t.Fatalf("%v became %v; error %v", c, again, err)
		}
	})
}
