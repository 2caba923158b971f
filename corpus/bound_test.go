package corpus_test

import (
	"strings"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/spec"
)

func caseWanting(entry string) (*corpus.Case, error) {
	return corpus.FromFiles("case", map[string][]byte{
		"graph.pbtxt": []byte(`node { name: "y" op: "NoOp" }`),
		"case.json":   []byte(`{"fetches": ["y:0"], "want": [` + entry + `]}`),
	})
}

func TestABoundIsHonouredAndSurvivesWriting(t *testing.T) {
	read, err := caseWanting(`{"dtype": "float64", "shape": [2], "values": [1, 0], "bound": [0.5, 1e-12]}`)
	if err != nil {
		t.Fatal(err)
	}
	read.Exact = true
	files, err := read.Files()
	if err != nil {
		t.Fatal(err)
	}
	again, err := corpus.FromFiles("again", files)
	if err != nil {
		t.Fatal(err)
	}
	read.Exact = false
	for _, c := range []*corpus.Case{read, again} {
		if !c.Accepts(0, spec.Vector(1.4, 1e-13)) || c.Accepts(0, spec.Vector(1, 1e-11)) {
			t.Errorf("%s does not compare by its bound, which is %v", c.Name, c.Bound(0))
		}
	}
}

func TestABadBoundIsRefused(t *testing.T) {
	for bound, complaint := range map[string]string{
		`"float32", "bound": [1]`:             "1 numbers for 2 values",
		`"float32", "bound": -1`:              "not negative",
		`"float32", "bound": [0, "Infinity"]`: "finite",
		`"int32", "bound": 1`:                 "compares exactly",
	} {
		_, err := caseWanting(`{"shape": [2], "values": [1, 2], "dtype": ` + bound + `}`)
		if err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("%s: got %v, want %q", bound, err, complaint)
		}
	}
}
