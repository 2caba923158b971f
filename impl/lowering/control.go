package lowering

import (
	"slices"
	"strconv"

	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// lower writes the nodes that replace s. Inputs are its data and control inputs.
func (w *writer) lower(s *site, p place, inputs []string) {
	switch s.node.Class() {
	case flow.If, flow.Case:
		w.lowerBranches(s, p, inputs)
	case flow.While:
		w.lowerWhile(s, p, inputs)
	default:
		w.call(s.callees[0], p, inputs)
	}
}

func (w *writer) lowerBranches(s *site, p place, inputs []string) {
	argTypes, outTypes := s.callees[0].body.ArgTypes, s.node.OutputTypes()
	selectorType, isIf := spec.Int32, s.node.Class() == flow.If
	if isIf {
		selectorType = s.node.Attr("Tcond").GetType()
	}
	gate := w.gather(p.scope+"inputs", p.device, append([]spec.DType{selectorType}, argTypes...), inputs)
	selector := gate
	if isIf {
		// Switch takes only a bool scalar, and shapes are not known here.
		selector = w.add(p.scope+"predicate", "ToBool", p.device, w.typed(selectorType), gate)
	}
	addSwitch := func(number int, dtype spec.DType) string {
		if isIf {
			return w.addPart(p, "switch", number, "Switch", w.typed(dtype), spec.TensorName(gate, number), selector)
		}
		return w.addPart(p, "switch", number, "_SwitchN", w.counted(dtype, "num_outs", len(s.callees)), spec.TensorName(gate, number), selector)
	}
	switches := make([]string, len(argTypes))
	for i, dtype := range argTypes {
		switches[i] = addSwitch(i+1, dtype)
	}
	// Without arguments or results, the selector itself carries the deadness.
	var pivots string
	if len(argTypes) == 0 || len(outTypes) == 0 {
		pivots = addSwitch(0, selectorType)
	}

	branches := make([]string, len(s.callees))
	for b, f := range s.callees {
		role, side := "case"+strconv.Itoa(b), b
		if isIf {
			role, side = [...]string{"then", "else"}[b], 1-b
		}
		args := make([]string, len(switches), len(switches)+1)
		for i, name := range switches {
			args[i] = spec.TensorName(name, side)
		}
		if len(args) == 0 {
			args = append(args, "^"+w.addPart(p, "pivot", b, "Identity", w.typed(selectorType), spec.TensorName(pivots, side)))
		}
		branches[b] = w.call(f, p.part(role), args)
		if len(outTypes) == 0 {
			branches[b] = w.addPart(p, "done", b, "Identity", w.typed(selectorType), spec.TensorName(pivots, side), "^"+branches[b])
		}
	}

	addMerge := func(port int, dtype spec.DType) string {
		sides := make([]string, len(branches))
		for b, name := range branches {
			sides[b] = spec.TensorName(name, port)
		}
		return w.addPart(p, "merge", port, "Merge", w.counted(dtype, "N", len(sides)), sides...)
	}
	var merges []string
	for i, dtype := range outTypes {
		merges = append(merges, addMerge(i, dtype))
	}
	if len(outTypes) == 0 {
		merges = append(merges, "^"+addMerge(0, selectorType))
	}
	w.gather(p.name, p.device, outTypes, merges)
}

func (w *writer) lowerWhile(s *site, p place, inputs []string) {
	cond, body, outTypes := s.callees[0], s.callees[1], s.node.OutputTypes()
	gate := w.gather(p.scope+"inputs", p.device, outTypes, inputs)
	types, initial := outTypes, ports(gate, len(outTypes))
	// A frame iterates only if it carries something, so a token stands in.
	if len(outTypes) == 0 {
		types, initial = []spec.DType{spec.Bool}, []string{w.constant(p, gate)}
	}
	orControl := func(tensors []string) []string {
		if len(outTypes) == 0 {
			return []string{"^" + tensors[0]}
		}
		return slices.Clone(tensors)
	}

	merges := make([]string, len(types))
	for i, dtype := range types {
		attrs := enterAttrs(dtype, p.scope+"frame", s.node.Attr("parallel_iterations"), false)
		enter := w.addPart(p, "enter", i, "Enter", attrs, initial[i])
		merges[i] = w.addPart(p, "merge", i, "Merge", w.counted(dtype, "N", 2), enter, partName(p, "next", i))
	}
	holds := w.call(cond, p.part("cond"), orControl(merges))
	holds = w.add(p.scope+"predicate", "ToBool", p.device, w.typed(cond.body.RetTypes[0]), holds)
	holds = w.add(p.scope+"continue", "LoopCond", p.device, nil, holds)

	current, exits := make([]string, len(types)), make([]string, len(types))
	for i, dtype := range types {
		sides := w.addPart(p, "switch", i, "Switch", w.typed(dtype), merges[i], holds)
		current[i], exits[i] = sides+":1", w.addPart(p, "exit", i, "Exit", w.typed(dtype), sides)
	}
	if len(outTypes) == 0 {
		pivot := w.addPart(p, "pivot", 0, "Identity", w.typed(spec.Bool), current[0])
		done := w.call(body, p.part("body"), []string{"^" + pivot})
		w.addPart(p, "next", 0, "NextIteration", w.typed(spec.Bool), pivot, "^"+done)
	} else {
		results := w.call(body, p.part("body"), current)
		for i, dtype := range types {
			w.addPart(p, "next", i, "NextIteration", w.typed(dtype), spec.TensorName(results, i))
		}
	}
	w.gather(p.name, p.device, outTypes, orControl(exits))
}
