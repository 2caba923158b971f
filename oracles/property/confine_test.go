package property_test

import (
	"context"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/funcruntime"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A spy keeps what it is asked to execute, and executes nothing.
type spy struct{ executed string }

func (s *spy) Execute(_ context.Context, run spec.Run) ([]spec.Tensor, error) {
	s.executed += run.Graph.String()
	return make([]spec.Tensor, len(run.Fetches)), nil
}

func (s *spy) PlayRuntime(_ context.Context, script *protocol.RuntimeScript) (*protocol.RuntimeTrace, error) {
	s.executed += script.String()
	return &protocol.RuntimeTrace{}, nil
}

func (*spy) Lower(_ context.Context, g *pb.GraphDef, _ spec.LowerOptions) (*pb.GraphDef, error) {
	return &pb.GraphDef{Node: g.Node[:1], Library: g.Library}, nil
}

func TestOnlyHarmlessOpsAreExecuted(t *testing.T) {
	const harmful = "\ndef f -> ^w\nw = OP"
	for _, op := range []string{"WriteFile", "ReadFile", "SaveV2", "PrintV2", "PyFunc", "EagerPyFunc", "RpcCall", "CacheDataset", "DatasetFromGraph", "IO>Custom"} {
		for place, text := range map[string]string{
			"the graph":                  "y = OP",
			"a control input":            "y = NoOp ^w\nw = OP",
			"a callee":                   "y = NoOp ^c\nc = g\ndef g\ninner = f" + harmful,
			"a branch":                   "y = If then_branch=f" + harmful,
			"a dataset's function":       "y = MapDataset f=f" + harmful,
			"the name of a branch":       "y = Case branches=[OP]",
			"behind a function so named": "y = OP\ndef OP",
		} {
			if op == "IO>Custom" && strings.Contains(text, "def OP") {
				continue // then it is a function
			}
			for _, code := range []spec.Code{spec.OK, spec.NotFound} {
				var s spy
				c := &corpus.Case{Run: spec.Run{Graph: graphtext.Parse(strings.ReplaceAll(text, "OP", op)), Targets: []string{"y"}}, Error: code}
				o, _ := oracles.Replay(t.Context(), property.NewSubject(&s, 0), c, nil)
				oracles.Replay(t.Context(), property.NewSubject(&s, 0), c, &spec.LowerOptions{})
				oracles.Lookup("execution.matches-model").Replay(t.Context(), property.NewSubject(&s, 0), c)
				if strings.Contains(s.executed, `"`+op+`"`) || code == spec.OK && (o.Status != property.Unsupported || !strings.Contains(o.Summary, op)) {
					t.Errorf("%s in %s: the outcome is %+v, after executing %s", op, place, o, s.executed)
				}
			}
		}
	}
}

func TestScriptsAreConfinedToo(t *testing.T) {
	for op, wantRun := range map[string]bool{"WriteFile": false, "NoOp": true} {
		var s spy
		script := &protocol.RuntimeScript{Devices: 1, Overlays: []*pb.FunctionDefLibrary{graphtext.Parse("def f -> ^w\nw = " + op).Library}}
		funcruntime.Properties[0].Replay(t.Context(), property.NewSubject(&s, 0), &corpus.Case{Messages: []proto.Message{script, &protocol.RuntimeTrace{}}})
		if ran := s.executed != ""; ran != wantRun {
			t.Errorf("a script with %s was played: %t", op, ran)
		}
	}
}

func TestWhatARunDoesNotNeedIsLeftOut(t *testing.T) {
	var s spy
	g := graphtext.Parse("y = NoOp\nsave = f\ndef f -> ^w\nw = SaveV2")
	o, _ := oracles.Replay(t.Context(), property.NewSubject(&s, 0), &corpus.Case{Run: spec.Run{Graph: g, Targets: []string{"y"}}}, nil)
	if o.Status != property.Passed || !strings.Contains(s.executed, "NoOp") || strings.Contains(s.executed, "SaveV2") {
		t.Errorf("the outcome is %+v, after executing %s", o, s.executed)
	}
}

// Else a finding could not be replayed.
func TestOurOwnCasesAreNotDeclined(t *testing.T) {
	subject := property.NewSubject(&spy{}, 0)
	for _, p := range oracles.All {
		if !property.Executes(p.Needs...) {
			continue
		}
		cases, drafts := corpus.BuiltIn(), p.Drafts(generators.Settings{})
		for seed := range 100 {
			if c, ok := drafts.Example(seed).Case(); ok {
				cases = append(cases[:len(cases):len(cases)], c)
			}
		}
		for _, c := range cases {
			if c.Name != "" && !p.Takes(c) {
				continue
			}
			if s, _, err := property.Confine(subject, c); err != nil || property.HarmOf(s) != nil {
				t.Errorf("%s %s: %v, %v", p.ID, c.Name, err, property.HarmOf(s))
				break
			}
		}
	}
}
