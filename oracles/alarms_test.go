package oracles

// Answers of real implementations that look wrong, and are not.

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	opgen "github.com/tfconform/conform/generators/op"
	"github.com/tfconform/conform/generators/program"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

func TestAnEmptyGradientMayClashAfterPassingThroughAnotherLibrary(t *testing.T) {
	withGradient := func(l model.Library, gradient string) model.Library {
		added := &pb.FunctionDefLibrary{Gradient: []*pb.GradientDef{{FunctionName: "f", GradientFunc: gradient}}}
		call := &protocol.LibraryScript_Call{Method: protocol.LibraryScript_Call_ADD_LIBRARY, Libraries: []*pb.FunctionDefLibrary{added}}
		return l.Perform(call, l)[0].Library
	}
	empty, addOther := model.NewLibrary(nil), &protocol.LibraryScript_Call{Method: protocol.LibraryScript_Call_ADD_OTHER}
	second := empty.Perform(addOther, withGradient(empty, ""))[0].Library
	var codes []string
	for _, effect := range withGradient(empty, "h").Perform(addOther, second) {
		codes = append(codes, effect.Entry.Code)
	}
	if want := []string{"", "INVALID_ARGUMENT"}; !slices.Equal(codes, want) {
		t.Errorf("the model allows the codes %q, want %q", codes, want)
	}
}

func TestNoExecutorOwesAnErrorThatItMaySimplifyAway(t *testing.T) {
	programs, avoidable := program.Plain(generators.Settings{}), 0
	for seed := 0; seed < 5000 && avoidable < 3; seed++ {
		p := programs.Example(seed)
		if c, ok := lowerableCase(p); ok && c.Error != spec.OK {
			answer, _ := model.Evaluate(p)
			if _, isTaken := portableCase(p); isTaken == answer.Avoidable {
				t.Errorf("seed %d: the error is avoidable: %t, and the case is taken: %t", seed, answer.Avoidable, isTaken)
			} else if !isTaken {
				avoidable++
			}
		}
	}
	if avoidable == 0 {
		t.Error("no program had such an error")
	}
}

func TestOperandsThatOnlyAShapeFunctionRefusesAreIrregular(t *testing.T) {
	const getItem = "y = TensorListGetItem list index operand element_dtype=int32"
	for _, test := range []struct {
		node    string
		operand spec.Tensor
		want    bool
	}{
		{"y = ReverseV2 x operand", spec.Scalar[int32](0), true},
		{"y = ReverseV2 x operand", spec.Vector[int32](0), false},
		{"y = EmptyTensorList operand size", spec.Scalar[int32](-1), false},
		{"y = EmptyTensorList operand size", spec.Scalar[int32](2), true},
		{"y = Transpose x operand", spec.Vector[int32](-1, 0), false},
		{"y = EmptyTensorList operand size", spec.Vector[int32](-1), false},
		{getItem, spec.Vector[int32](), true},
		{getItem, spec.Scalar[int32](0), true},
		{getItem, spec.Vector[int32](3), true},
		{getItem, spec.Vector[int32](2), false},
		{getItem, spec.Vector[int32](-1), false},
		{"y = TensorListPopBack list operand element_dtype=int32", spec.Vector[int32](3), true},
		{"y = TensorListPopBack list operand element_dtype=int32", spec.Vector[int32](2), false},
		{"y = TensorListScatterV2 x operand shape size", spec.Scalar[int32](0), true},
		{"y = TensorListScatterV2 x operand shape size", spec.Vector[int32](0), false},
		{"y = TensorListGather list operand shape", spec.Scalar[int32](0), true},
	} {
		run := spec.Run{Graph: graphtext.Parse(test.node), Feeds: map[string]spec.Tensor{"operand:0": test.operand}, Fetches: []string{"y:0"}}
		if strings.Contains(test.node, "PopBack") {
			run.Fetches[0] = "y:1"
		}
		c := &corpus.Case{Run: run, Want: []spec.Tensor{spec.Vector[int32](1, 2)}}
		if got := len(detailsOf(c, func(name string) bool { return name == "irregular-operand" })) > 0; got != test.want {
			t.Errorf("%s on %v: irregular is %t", test.node, test.operand, got)
		}
	}
}

func TestWhatConvertersOpenlyRefuseCanBeLacked(t *testing.T) {
	const loop = "e = Enter scalar\nm = Merge e next\nnext = NextIteration s:1\ngo = LoopCond p\n"
	feeds := map[string]spec.Tensor{"scalar:0": spec.Scalar[int32](0), "one:0": spec.Vector[int32](0), "two:0": spec.Vector[int32](0, 1)}
	for _, test := range []struct {
		feature, graph string
		want           bool
	}{
		{"sliced-scalar", "y = Slice scalar one one", true},
		{"sliced-scalar", "y = Slice one scalar scalar", false},
		{"sliced-scalar", "y = Pad scalar one", false},
		{"padded-scalar", "y = Pad scalar one", true},
		{"several-reversed-axes", "y = ReverseV2 x two", true},
		{"several-reversed-axes", "y = ReverseV2 two one", false},
		{spec.FreeFormSwitch, loop + "s = Switch m p", true},
		{spec.FreeFormSwitch, loop + "s = Switch m go", false},
	} {
		c := &corpus.Case{Run: spec.Run{Graph: graphtext.Parse(test.graph), Feeds: feeds}}
		if got := len(detailsOf(c, func(name string) bool { return name == test.feature })) > 0; got != test.want {
			t.Errorf("%s is %t for\n%s", test.feature, got, test.graph)
		}
	}
}

// ToBool is documented for every number, though TensorFlow's kernel leaves some out.
func TestToBoolOwesNoErrorForAnUnsignedScalar(t *testing.T) {
	scripts := opgen.Stateless(generators.Settings{Subject: spec.Description{Ops: []string{"ToBool"}}})
	taken := map[spec.DType]bool{}
	for seed := range 500 {
		script := scripts.Example(seed)
		if x := script.Calls[0].Inputs[0].Tensor(); x.IsScalar() {
			_, taken[x.DType()] = scriptCase(script)
		}
	}
	if isTaken, isDrawn := taken[spec.Uint64]; isTaken || !isDrawn || !taken[spec.Uint8] {
		t.Errorf("the scalars that make a case are %v; want uint8 and not uint64", taken)
	}
}

// Grappler multiplies by the reciprocal of a constant, and OpenVINO by that of any divisor.
func TestAQuotientMayComeFromAReciprocalButIsNoFurtherOff(t *testing.T) {
	for _, op := range []string{"Div", "RealDiv", "DivNoNan"} {
		scripts := opgen.Stateless(generators.Settings{Subject: spec.Description{Ops: []string{op}, DTypes: []spec.DType{spec.Float32}}})
		differing := 0
		for seed := range 1000 {
			script := scripts.Example(seed)
			c, ok := scriptCase(script)
			if !ok || c.Error != spec.OK || c.Want[0].Size() != 1 {
				continue
			}
			only := func(t spec.Tensor) float32 { return t.Elements().([]float32)[0] }
			x, y, quotient := only(script.Calls[0].Inputs[0].Tensor()), only(script.Calls[0].Inputs[1].Tensor()), only(c.Want[0])
			if size := math.Abs(float64(quotient)); !(size >= 0x1p-125 && size < 0x1p127) { // it may be flushed or overflow
				continue
			}
			accepts := func(v float32) bool { return c.Accepts(0, spec.NewTensor(c.Want[0].Shape(), []float32{v})) }
			if !accepts(x*(1/y)) || accepts(quotient*(1-5e-7)) {
				t.Errorf("%s(%v, %v) has the bound %v", op, x, y, c.Bound(0))
			}
			if x*(1/y) != quotient {
				differing++
			}
		}
		if differing == 0 {
			t.Errorf("%s: the reciprocal never gives another quotient", op)
		}
	}
}

func TestTheModelGivesNoAnswerThatTheReferenceRefutes(t *testing.T) {
	const values = "one = Const value=1\ntwo = Const value=2\nyes = Const value=true\n"
	handle := func(name, shared string) string { return name + " = VarHandleOp shared_name=" + shared + "\n" }
	for name, text := range map[string]string{
		"two anonymous variables": handle("a", opgen.Anonymous) + handle("b", opgen.Anonymous) +
			"first = AssignVariableOp a one\nsecond = AssignVariableOp b two ^first\ny = ReadVariableOp a ^second",
		"an assignment of another dtype": handle("a", "v") +
			"first = AssignVariableOp a yes dtype=bool\nsecond = AssignVariableOp a two ^first\ny = ReadVariableOp a ^second",
		"an assignment of another shape": handle("a", "v") + "pair = Pack one two\n" +
			"first = AssignVariableOp a one\nsecond = AssignVariableOp a pair validate_shape=true ^first\ny = ReadVariableOp a ^second",
		"zeros like a list": "shape = Shape one\nlist = TensorListReserve shape two element_dtype=float32 shape_type=int32\n" +
			"zeros = ZerosLike list T=variant\ny = TensorListLength zeros",
	} {
		g := graphtext.Parse(values + text)
		for _, n := range g.Node {
			if n.Op == "VarHandleOp" {
				n.Attr["shape"] = pb.ShapeAttr(&pb.TensorShapeProto{UnknownRank: true})
			}
		}
		if _, err := model.NewGraph(g); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if c, decided := graphCase(spec.Run{Graph: g, Fetches: []string{"y:0"}}); decided {
			if o := checkRun(t.Context(), NewSubject(impl.Reference{}, 0), c); o.Status != Passed {
				t.Errorf("%s: %s", name, o.Summary)
			}
		}
	}
}

// An executor may get to a long loop, or to a failing op, before it gets to the mistake.
func TestAMalformedRunIsOtherwiseSound(t *testing.T) {
	programs, drafts, unsound := program.WithSeed(program.Plain)(generators.Settings{}), refusesMalformedRuns.Drafts(generators.Settings{}), 0
	for seed := range 300 {
		if sound, ok := functionalCase(programs.Example(seed).Program); ok && sound.Error == spec.OK {
			continue
		}
		unsound++
		if _, isCase := drafts.Example(seed).Case(); isCase {
			t.Errorf("seed %d gives a case", seed)
		}
	}
	if unsound == 0 {
		t.Error("no program fails or runs long")
	}
}
