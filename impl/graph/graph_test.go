package graph_test

import (
	"strings"
	"testing"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
)

func TestIllFormedGraphsAreRefusedByName(t *testing.T) {
	const loop = "x = Placeholder\ne = Enter x frame_name=a\n"
	for name, test := range map[string]struct {
		text string
		code spec.Code
		says string
	}{
		"unknown op":       {"y = Nope", spec.NotFound, `node "y"`},
		"repeated name":    {"y = NoOp\ny = NoOp", spec.InvalidArgument, `node "y": the name is used twice`},
		"bad name":         {"a:b = NoOp", spec.InvalidArgument, `node "a:b"`},
		"missing input":    {"y = Neg x", spec.InvalidArgument, `node "y": input "x"`},
		"missing port":     {"x = Placeholder\ny = Neg x:1", spec.InvalidArgument, `input "x:1"`},
		"too few inputs":   {"x = Placeholder\ny = Sub x ^x", spec.InvalidArgument, "too few"},
		"too many inputs":  {"x = Placeholder\ny = Neg x x", spec.InvalidArgument, "too many"},
		"wrong dtype":      {"x = Placeholder dtype=bool\ny = Neg x", spec.InvalidArgument, "is bool"},
		"disallowed dtype": {"x = Placeholder dtype=bool\ny = Neg x T=bool", spec.InvalidArgument, `attr "T"`},
		"missing attr":     {"y = Const", spec.InvalidArgument, `attr "value"`},
		"attr's kind":      {"y = Placeholder dtype=3", spec.InvalidArgument, "must be type, not int"},
		"huge list":        {"x = Placeholder\ny = _SwitchN x x num_outs=99999999999", spec.InvalidArgument, `node "y"`},
		"cycle":            {"a = Neg b\nb = Neg a", spec.InvalidArgument, "cycle"},
		"mixed frames":     {loop + "y = Sub e x", spec.InvalidArgument, `node "y": it runs in loop "a"`},
		"stray Exit":       {"x = Placeholder\ny = Exit x", spec.InvalidArgument, "outside all loops"},
		"two parents":      {loop + "f = Enter e frame_name=a", spec.InvalidArgument, "entered both"},
		"two LoopConds":    {loop + "p = Less e e\nc = LoopCond p\nd = LoopCond p", spec.InvalidArgument, "second LoopCond"},
		"re-entry":         {loop + "o = Exit e\nf = Enter o frame_name=a", spec.Unimplemented, "its own Exits"},
	} {
		t.Run(name, func(t *testing.T) {
			g, err := graph.Import(graphtext.Parse(test.text))
			if err == nil {
				_, err = g.Schedule()
			}
			if spec.CodeOf(err) != test.code || !strings.Contains(err.Error(), test.says) {
				t.Errorf("got %v (%v), want %v with %q", err, spec.CodeOf(err), test.code, test.says)
			}
		})
	}
}

func TestScheduleKeepsALoopTogether(t *testing.T) {
	g, err := graph.Import(graphtext.Parse(`
		y = Neg exit
		exit = Exit merge
		next = NextIteration merge
		other = Neg x
		merge = Merge enter next
		enter = Enter x frame_name=loop
		x = Placeholder`))
	if err != nil {
		t.Fatal(err)
	}
	schedule, err := g.Schedule()
	if err != nil {
		t.Fatal(err)
	}
	var steps []string
	for _, step := range schedule.Steps {
		if step.Kind == flow.Visit {
			steps = append(steps, g.Node(step.ID).Name())
		} else {
			steps = append(steps, "|")
		}
	}
	if got, want := strings.Join(steps, " "), "x enter | merge exit next | y other"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
