package reproducer

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

const tensorFlow = "tensorflow"

// An emitter writes the function Check of a C++ program, or fails with ErrNoScript.
type emitter func(*Fault) (string, error)

func fromTemplate(name repro.Kind) emitter {
	return func(f *Fault) (string, error) { return render(string(name), cxxCase{f}) }
}

func tensorFlowScript(f *Fault) (*Script, error) {
	switch f.Found.Reproducer {
	case repro.RunsGraph, repro.RunsKernels:
		return runScript(f)
	case repro.RecordsTape, repro.PoisonsTape:
		return tapeScript(f)
	case repro.CallsFrame:
		return cxxProgram(f, frameCalls)
	case repro.CallsLibrary:
		return cxxProgram(f, libraryCalls)
	case repro.CallsRuntime:
		return cxxProgram(f, runtimeCalls)
	}
	return cxxProgram(f, fromTemplate(f.Found.Reproducer))
}

// runScript runs the graph from Python, if that shows the fault.
func runScript(f *Fault) (*Script, error) {
	lowered := f.IsOfLowering() && f.Graph != nil && f.HasAnswer()
	switch {
	case !lowered && !f.isOfRun(), f.Symptom == fail.LowersTooMuch:
		return nil, noScript("%s", f.Found.ID)
	case f.Symptom == fail.LeavesNode:
		return cxxProgram(f, fromTemplate(repro.ChecksWhatStays))
	case f.eludesPython():
		return cxxProgram(f, fromTemplate(repro.RunsUnchecked))
	}
	run := pythonRun{Fault: f, HasProtos: true, Lowered: lowered, Racy: lowered && f.mayRace()}
	var err error
	if run.Driver, err = render("tensorflow.py.tmpl", run); err != nil {
		return nil, err
	}
	return run.script()
}

// IsOfLowering reports whether the graph is lowered before it is run.
func (f *Fault) IsOfLowering() bool { return slices.Contains(f.Found.Needs, spec.Lowering) }

// eludesPython reports whether Python would not get as far as the fault. Its
// importer infers shapes, and so refuses early much of what must fail; it trips
// over functions with attrs; and it cannot call the lowering pass alone.
func (f *Fault) eludesPython() bool {
	hasAttrs := func(function *pb.FunctionDef) bool { return len(function.GetSignature().GetAttr()) > 0 }
	passMayFail := f.IsOfLowering() && f.Stage != fail.Execution && f.Kind != fail.Wrong
	return f.Error != spec.OK || passMayFail || slices.ContainsFunc(f.Graph.GetLibrary().GetFunction(), hasAttrs)
}

// mayRace reports whether the graph has a node whose inputs a script can slow in turn.
func (f *Fault) mayRace() bool {
	for n := range subgraph.EveryNode(f.Graph) {
		if n.GetOp() == "Merge" || strings.HasSuffix(n.GetOp(), "VariableOp") {
			return true
		}
	}
	return false
}
