package wrong_test

import (
	"testing"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// The reference gets each witness right. Package mutants runs this test again with each fault.
func TestWitnesses(t *testing.T) {
	for name, write := range witnesses {
		t.Run(name, func(t *testing.T) {
			b := &builder{library: &pb.FunctionDefLibrary{}}
			write(b)
			program := prepare(t, b)
			for run := range b.fetches[0].values {
				checkRun(t, program, valuesIn(run, b.feeds), valuesIn(run, b.fetches))
			}
		})
	}
}

func prepare(t *testing.T, b *builder) *executor.Program {
	t.Helper()
	g, err := graph.Import(&pb.GraphDef{Node: b.nodes, Library: b.library})
	if err != nil {
		t.Fatal(err)
	}
	program, err := executor.Prepare(g, executor.Endpoints{Feeds: namesOf(b.feeds), Fetches: namesOf(b.fetches)})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func checkRun(t *testing.T, program *executor.Program, feeds, wants []spec.Tensor) {
	t.Helper()
	got, err := program.Run(t.Context(), feeds...)
	if mustFail := wants[0].IsDead(); mustFail != (err != nil) {
		t.Fatalf("got %v and the error %v, want %v", got, err, wants)
	}
	for i := range got {
		if !got[i].Equal(wants[i]) {
			t.Errorf("got %v, want %v", got[i], wants[i])
		}
	}
}

func namesOf(bindings []binding) (names []string) {
	for _, b := range bindings {
		names = append(names, b.name)
	}
	return names
}

func valuesIn(run int, bindings []binding) (values []spec.Tensor) {
	for _, b := range bindings {
		values = append(values, b.values[run])
	}
	return values
}
