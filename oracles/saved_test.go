package oracles

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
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

func allDetails(c *corpus.Case) []string { return detailsOf(c, func(string) bool { return true }) }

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
	if _, err := runModel(c.Run, model.Options{MostFirings: flowFirings}); spec.CodeOf(err) != spec.NotFound {
		t.Errorf("got %v", err)
	}
}

func TestTooManyConcurrentLibrariesAreRefused(t *testing.T) {
	call := &protocol.LibraryScript_Call{Method: protocol.LibraryScript_Call_ADD_CONCURRENTLY, Libraries: slices.Repeat([]*pb.FunctionDefLibrary{{}}, 7)}
	c := &corpus.Case{Messages: []proto.Message{&protocol.LibraryScript{Calls: []*protocol.LibraryScript_Call{call}}}}
	if o := checkLibraries(t.Context(), NewSubject(impl.Reference{}, 0), c); !errors.Is(o.Err, spec.ErrLimit) {
		t.Errorf("got %+v", o)
	}
}

// A reduction can take a call's function away.
func TestAddingNoFunctionIsNoFinding(t *testing.T) {
	for _, libraries := range [][]*pb.FunctionDefLibrary{nil, {{}}} {
		call := &protocol.LibraryScript_Call{Method: protocol.LibraryScript_Call_ADD_FUNCTION, Libraries: libraries}
		c := &corpus.Case{Messages: []proto.Message{&protocol.LibraryScript{Calls: []*protocol.LibraryScript_Call{call}}}}
		if o := checkLibraries(t.Context(), NewSubject(impl.Reference{}, 0), c); o.Status != Vacuous {
			t.Errorf("got %+v", o)
		}
	}
}
