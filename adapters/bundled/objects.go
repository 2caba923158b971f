package bundled

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
)

var quotedInclude = regexp.MustCompile(`(?m)^\s*#\s*include\s*"([^"]+)"`)

// objectName names the object of a translation unit after all that shapes it:
// settings, the unit, and the headers that it reaches in dir. All other headers
// belong to the environment, with which the objects are removed.
func objectName(dir, unit string, settings []string) (string, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", settings)
	seen := map[string]bool{}
	for pending := []string{unit}; len(pending) > 0; pending = pending[1:] {
		file := pending[0]
		if seen[file] || !fs.ValidPath(file) {
			continue
		}
		seen[file] = true
		text, err := fs.ReadFile(os.DirFS(dir), file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return "", err
		}
		fmt.Fprintf(hash, "%q %q", file, text)
		for _, include := range quotedInclude.FindAllSubmatch(text, -1) {
			pending = append(pending, path.Join(path.Dir(file), string(include[1])))
		}
	}
	return fmt.Sprintf("%s-%x.o", path.Base(unit), hash.Sum(nil)[:8]), nil
}
