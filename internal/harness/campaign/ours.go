package campaign

// Which files of a folder are conform's. They are told by their content, so that a folder
// stays ours when it is copied, and a file that the user puts there never becomes ours.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/tfconform/conform/internal/harness/report"
)

// The files that each kind of command may write.
var (
	reportFiles   = []string{report.FileName, pageName, junitName}
	campaignFiles = append([]string{stateName, statusName}, reportFiles...)
	runFiles      = append([]string{badgeName, certificateTextName, certificateName}, reportFiles...)
	mergeFiles    = append([]string{matrixName}, runFiles...)
)

// recognizers must also accept what earlier releases wrote.
var recognizers = map[string]func(content []byte) bool{
	report.FileName:     isReportOrMatrix,
	stateName:           isReportOrMatrix,
	statusName:          hasKeys("updated", "running", "seconds_since_last_new_cause"),
	certificateName:     hasKeys("format", "implementation", "profile", "harness", "spec", "clauses"),
	certificateTextName: startsLike(`# Certificate of conformance\s+!\[conform `),
	badgeName:           startsLike(`<svg [^>]* role="img" aria-label="conform \S+: `),
	pageName:            startsLike(`<!DOCTYPE html>\s+(<(html|meta) .*>\s+)+<title>[^<]* · conform</title>`),
	junitName:           startsLike(`<\?xml .*\s+<testsuites name="conform" tests=`),
	matrixName:          startsLike(`\| Property \|(?s:.*)\n\| Version \|.*\s+\| Profile \|`),
}

func startsLike(pattern string) func([]byte) bool { return regexp.MustCompile("^" + pattern).Match }

func hasKeys(keys ...string) func([]byte) bool {
	return func(content []byte) bool {
		var document map[string]json.RawMessage
		if json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &document) != nil {
			return false
		}
		for _, key := range keys {
			if document[key] == nil {
				return false
			}
		}
		return true
	}
}

func isReportOrMatrix(content []byte) bool {
	return hasKeys("format", "implementation", "properties")(content) ||
		hasKeys("format", "implementations", "properties")(content)
}

// ErrForeign reports a file that stands where conform would write one of its own.
var ErrForeign = errors.New("is not conform's or is damaged, and would be overwritten; move it, or use another --out")

// readOurs returns a file that conform wrote. Its error is ErrForeign for any other, and
// for a link, since writing there would change a file elsewhere.
func readOurs(dir, name string) ([]byte, error) {
	path := filepath.Join(dir, name)
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if info.Mode().IsRegular() {
		content, err := os.ReadFile(path)
		if err != nil || recognizers[name](content) {
			return content, err
		}
	}
	return nil, fmt.Errorf("%s %w", path, ErrForeign)
}

// refuseForeign returns an error for each of these names that another's file has in dir.
func refuseForeign(dir string, names ...string) (err error) {
	for _, name := range names {
		if _, problem := readOurs(dir, name); !errors.Is(problem, fs.ErrNotExist) {
			err = errors.Join(err, problem)
		}
	}
	return err
}
