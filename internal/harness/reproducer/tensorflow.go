package reproducer

import (
	"path"
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

const tensorFlow = "tensorflow"

// An emitter writes the function Check of a C++ program, or fails with ErrNoScript.
type emitter func(*Fault) (string, error)

type emitterRow struct {
	pattern string // of properties' ids
	emit    emitter
}

func (row emitterRow) takes(f *Fault) bool {
	matches, _ := path.Match(row.pattern, f.Found.ID) // the patterns are below
	return matches
}

// The first of emitters that takes a fault writes its program. Properties that only
// run a graph, lowered or not, need no row.
var emitters = []emitterRow{
	{"function.equality-is-equivalence", fromTemplate("equivalence")},
	{"function.equality-*", fromTemplate("equality")},
	{"function.hash-follows-equality", fromTemplate("hash")},
	{"function.canonical-key-distinguishes", fromTemplate("keys")},
	{"function.helpers-build-definitions", fromTemplate("definition")},
	{"function.helpers-refuse-bad-signatures", fromTemplate("signature")},
	{"function.debug-text-names-parts", fromTemplate("debug")},
	{"function.arg-types-follow-attrs", fromTemplate("arg-types")},
	{"function.instantiation-*", fromTemplate("instantiation")},
	{"callframe.*", frameCalls},
	{"library.*", libraryCalls},
	{"runtime.*", runtimeCalls},
	{"gradient.registered-function-differentiates", fromTemplate("run")},
	{"execution.refuses-malformed-runs", fromTemplate("run")},
	{"execution.sends-reach-receivers", fromTemplate("run")},
	{"lowering.keeps-names", fromTemplate("names")},
	{"lowering.avoids-taken-names", fromTemplate("frames")},
	{"lowering.output-is-well-formed", fromTemplate("frames")},
	{"lowering.is-idempotent", fromTemplate("idempotence")},
	{"lowering.obeys-marks", fromTemplate("marks")},
	{"deadness.conservative", fromTemplate("deadness")},
	{"deadness.survives-ill-formed-graphs", fromTemplate("analysis")},
	{"dataset.short-circuit-is-sound", fromTemplate("short-circuit")},
	{"dataset.forwarding-is-recognised", fromTemplate("short-circuit")},
	{"dataset.analysis-refuses-broken-functions", fromTemplate("short-circuit")},
	{"dataset.moves-are-last-uses", fromTemplate("moves")},
	{"dataset.types-must-match", fromTemplate("types-match")},
	{"dataset.shapes-must-be-compatible", fromTemplate("shapes-fit")},
}

func fromTemplate(name string) emitter {
	return func(f *Fault) (string, error) { return render(name, cxxCase{f}) }
}

func tensorFlowScript(f *Fault) (*Script, error) {
	for _, row := range emitters {
		if row.takes(f) {
			return cxxProgram(f, row.emit)
		}
	}
	if slices.Contains(f.Found.Needs, spec.Excluding) || slices.Contains(f.Found.Needs, spec.Taping) {
		return tapeScript(f)
	}
	lowered := f.IsOfLowering() && f.Graph != nil && f.HasAnswer()
	switch {
	case !lowered && !f.isOfRun(), f.Signature == "lowers too much":
		return nil, noScript("%s", f.Found.ID)
	case f.Signature == "not lowered":
		return cxxProgram(f, fromTemplate("marks"))
	case f.eludesPython():
		return cxxProgram(f, fromTemplate("run"))
	}
	run := pythonRun{Fault: f, HasProtos: true, Lowered: lowered, Racy: lowered && f.isRacy()}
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
	return f.Error != spec.OK || strings.HasPrefix(f.Signature, "lowering ") ||
		slices.ContainsFunc(f.Graph.GetLibrary().GetFunction(), hasAttrs)
}

// isRacy reports whether the lowered graph may go wrong under some schedules only.
func (f *Fault) isRacy() bool {
	text, _ := textOf(f.Graph)
	return strings.HasSuffix(f.Summary, "under some schedules") || strings.Contains(text, `VariableOp"`)
}
