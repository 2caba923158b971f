package funcruntime

// Libraries that are drawn as programs. Each program becomes the body of a function Main, beside the
// functions that it calls. Programs name those alike, so one name means another thing in each library.

import (
	"iter"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// Libraries has a program for the base library, and then one for each overlay.
type Libraries struct {
	Programs []program.Program
	visits   []visit
}

// A visit instantiates and runs Main of one library.
type visit struct {
	library  int // modulo their number
	device   uint32
	hasFrame bool
	releases bool
}

// Bodies draws a base library alone.
func Bodies(settings steering.Settings) *rapid.Generator[Libraries] { return libraries(settings, 1, 1) }

// Overlays draws a base library and overlays, which are equal to it, close to it or unlike it.
func Overlays(settings steering.Settings) *rapid.Generator[Libraries] {
	return libraries(settings, 2, 3)
}

func libraries(settings steering.Settings, least, most int) *rapid.Generator[Libraries] {
	programs := program.Any(settings)
	return rapid.Custom(func(t *rapid.T) Libraries {
		d, base := dice.New(t), programs.Draw(t, "base")
		l := Libraries{Programs: []program.Program{base}}
		for range d.Between(least, most) - 1 {
			if d.OneIn(2) {
				l.Programs = append(l.Programs, programs.Draw(t, "overlay"))
			} else {
				l.Programs = append(l.Programs, variant(base, d.Below(24)))
			}
		}
		order := d.Permutation(len(l.Programs))
		for range d.Between(1, 2) {
			order = append(order, d.Below(len(l.Programs)))
		}
		for _, library := range order {
			l.visits = append(l.visits, visit{library, dice.Pick[uint32](d, 0, 0, 0, 1), d.OneIn(3), d.OneIn(4)})
		}
		return l
	})
}

// variant returns p after one of the edits that reduce it, by its number. Number 0 is none.
func variant(p program.Program, edit int) program.Program {
	for smaller := range p.Smaller() {
		if edit--; edit < 0 {
			break
		}
		p = smaller
	}
	return p
}

// Smaller drops a library or a visit, or reduces a program.
func (l Libraries) Smaller() iter.Seq[Libraries] {
	return func(yield func(Libraries) bool) {
		for i := range l.Programs {
			if len(l.Programs) > 1 && !yield(Libraries{lists.Without(l.Programs, i), l.visits}) {
				return
			}
		}
		for i := range l.visits {
			if len(l.visits) > 1 && !yield(Libraries{l.Programs, lists.Without(l.visits, i)}) {
				return
			}
		}
		for i, p := range l.Programs {
			for smaller := range p.Smaller() {
				if !yield(Libraries{lists.With(l.Programs, i, smaller), l.visits}) {
					return
				}
			}
		}
	}
}

// Script returns the calls on these libraries, which stand for the programs in their order.
func (l Libraries) Script(mains []Main) *protocol.RuntimeScript {
	script := &protocol.RuntimeScript{Devices: 2, GraphDefVersion: build.GraphVersion, Library: mains[0].library}
	script.Overlays = lists.Map(mains[1:], func(m Main) *pb.FunctionDefLibrary { return m.library })
	for i, v := range l.visits {
		label, library := uint32(i+1), v.library%len(mains)
		inst := &protocol.RuntimeCall_Instantiate{
			Label: label, Function: &pb.NameAttrList{Name: mainName}, Overlay: uint32(library),
		}
		// Stacks and arrays live in the step's container.
		run := &protocol.RuntimeCall_Run{Label: label, Args: mains[library].args, StepContainer: label}
		if v.hasFrame {
			run.FrameResults = mains[library].results
		}
		calls := []*protocol.RuntimeCall{instantiateCall(inst), runCall(run)}
		if v.releases {
			calls = append(calls, &protocol.RuntimeCall{Call: &protocol.RuntimeCall_Release{Release: label}})
		}
		for _, call := range calls {
			call.Device = v.device
		}
		script.Calls = append(script.Calls, calls...)
	}
	return script
}
