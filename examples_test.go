package conform_test

import (
	"go/doc"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPublicPackagesHaveACommentAndAnExample(t *testing.T) {
	const format = `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}|{{.Name}}|{{.Dir}}|{{.Doc}}{{end}}`
	output, err := exec.Command("go", "list", "-f", format, "./...").Output()
	if err != nil || !strings.Contains(string(output), module+"spec|") {
		t.Fatalf("got %v and\n%s", err, output)
	}
	for line := range strings.Lines(string(output)) {
		fields := strings.SplitN(line, "|", 4)
		path, name, dir, comment := fields[0], fields[1], fields[2], fields[3]
		if !strings.HasPrefix(comment, "Package "+name+" ") {
			t.Errorf("%s has no comment that starts with its name", path)
		}
		if !strings.Contains(path, "/internal/") && !hasCheckedExample(t, dir) {
			t.Errorf("%s has no example with an Output comment", path)
		}
	}
}

func hasCheckedExample(t *testing.T, dir string) bool {
	paths, _ := filepath.Glob(filepath.Join(dir, "*_test.go")) // the pattern is sound
	return slices.ContainsFunc(paths, func(path string) bool {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		return slices.ContainsFunc(doc.Examples(file), func(e *doc.Example) bool { return e.Output != "" })
	})
}
