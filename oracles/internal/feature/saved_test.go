package feature

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
)

func savedCase(t *testing.T, graph, file string) *corpus.Case {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{"graph.pbtxt": graph, "case.json": file} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	c, err := corpus.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func allDetails(c *corpus.Case) []string {
	var d spec.Description
	for _, f := range All[len(counted):] {
		d.Lacks = append(d.Lacks, f.Name)
	}
	return slices.Collect(Lacked(d, c))
}

func TestASavedCaseMayLeaveOutPortZero(t *testing.T) {
	const graph = `node {name: "x" op: "Placeholder" attr {key: "dtype" value {type: DT_INT32}}}`
	for _, names := range [][3]string{{"x", "x", "x:0"}, {"x", "x:0", "x:0"}, {"x:0", "x", "x"}} {
		c := savedCase(t, graph, `{"feeds": {"`+names[0]+`": {"dtype": "int32", "shape": [], "values": [1]}}, "fetches": ["`+names[1]+`", "`+names[2]+`"]}`)
		fed, _ := c.SortedFeeds()
		if got := allDetails(c); !slices.Equal(fed, []string{"x:0"}) || !slices.Equal(got, []string{"repeated-fetch", "fed-fetch"}) {
			t.Errorf("%q: the feeds are %q and the details %q", names, fed, got)
		}
	}
}

func TestALoopWithoutABodyFindsNoFunctionWithoutASignature(t *testing.T) {
	c := savedCase(t, `node {name: "loop" op: "While"} library {function {}}`, `{"fetches": ["loop"], "error": "INVALID_ARGUMENT"}`)
	if got := allDetails(c); !slices.Equal(got, []string{"no-feeds"}) {
		t.Errorf("the details are %q", got)
	}
}

func TestANodeWithoutAnOpCallsNoFunctionWithoutASignature(t *testing.T) {
	c := savedCase(t, `node {name: "call" op: "f"} library {function {} function {signature {name: "f"} node_def {name: "blank"}}}`,
		`{"targets": ["call"], "error": "NOT_FOUND"}`)
	if _, err := answers.RunModel(c.Run, model.Options{MostFirings: answers.FlowFirings}); spec.CodeOf(err) != spec.NotFound {
		t.Errorf("got %v", err)
	}
}
