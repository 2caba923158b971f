package generators

// Wired steps are laid out the way TensorFlow 1 front ends did it, and owe
// nothing to any lowering that is under test.

import (
	"slices"
	"strconv"
	"sync"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// wired renders a block whose nodes are tied to pivot. Its effects become control
// inputs of its results, which are all anchored.
func (r *renderer) wired(b *Block, params []tensor, render blockRenderer, pivot func() tensor) []tensor {
	outer := r.pivot
	r.pivot = sync.OnceValue(func() tensor { return pivot().control() })
	results, effects := render(r, b, params)
	for i, result := range results {
		if len(effects) > 0 || !result.anchored {
			results[i] = r.one("Identity", append([]tensor{result}, effects...)...)
		}
	}
	r.pivot = outer
	return results
}

func (r *renderer) wireBranches(s *Step, args, after []tensor) []tensor {
	selector, outer := args[0], r.pivot
	if len(after) > 0 {
		selector = r.one("Identity", append([]tensor{selector}, after...)...)
	}
	split := func(t tensor) []tensor {
		inner := r.pivot
		r.pivot = outer // a pivot is made on demand, from inside its branch
		defer func() { r.pivot = inner }()
		outs := slices.Repeat([]spec.DType{t.dtype}, len(s.Blocks))
		if s.Op == Case {
			return r.add("_SwitchN", nil, []tensor{t, selector}, outs...)
		}
		sides := r.add("Switch", nil, []tensor{t, selector}, outs...)
		return []tensor{sides[1], sides[0]}
	}
	sides := mapSlice(args[1:], split)
	pivots := sync.OnceValue(func() []tensor { return split(selector) })

	results := make([][]tensor, len(s.Blocks))
	for b := range s.Blocks {
		params := mapSlice(sides, func(side []tensor) tensor { return side[b] })
		r.isolateControlSources(&s.Blocks[b], params)
		results[b] = r.wired(&s.Blocks[b], params, (*renderer).block, func() tensor { return r.one("Identity", pivots()[b]) })
	}
	merged := make([]tensor, len(s.Outs))
	for i, dtype := range s.outDTypes() {
		merged[i] = r.add("Merge", nil, mapSlice(results, func(branch []tensor) tensor { return branch[i] }), dtype, spec.Int32)[0]
	}
	return merged
}

// isolateControlSources passes each parameter that is a control input in b
// through an Identity, because a Switch's control output is live on every side.
func (r *renderer) isolateControlSources(b *Block, params []tensor) {
	for i, param := range b.Params {
		if params[i].anchored && slices.ContainsFunc(b.Steps, func(s Step) bool { return slices.Contains(s.After, param.Label) }) {
			params[i] = r.one("Identity", params[i])
		}
	}
}

func (r *renderer) wireLoop(s *Step, args, after []tensor) []tensor {
	cond, body := &s.Blocks[0], &s.Blocks[1]
	frame := "loop" + strconv.Itoa(r.frames)
	r.frames++
	isConstant := func(i int) bool {
		return s.Form == WiredWithConstants && i > 0 && body.Results[i-1].Label == body.Params[i].Label
	}

	variables, merges := make([]tensor, len(args)), make([]*pb.NodeDef, len(args))
	for i, arg := range args {
		attrs := pb.Attrs{"frame_name": pb.StringAttr(frame)}
		if isConstant(i) {
			attrs["is_constant"] = pb.BoolAttr(true)
		}
		variables[i] = r.add("Enter", attrs, append([]tensor{arg}, after...), arg.dtype)[0]
		if isConstant(i) {
			variables[i].anchored = false
			continue
		}
		variables[i] = r.add("Merge", nil, []tensor{variables[i], variables[i]}, arg.dtype, spec.Int32)[0]
		merges[i] = r.nodes[len(r.nodes)-1]
	}
	holds := r.one("LoopCond", r.wired(cond, variables, (*renderer).loopCondition, func() tensor { return variables[0] })...)

	current, exits := slices.Clone(variables), make([]tensor, len(args))
	for i, variable := range variables {
		if !isConstant(i) {
			sides := r.add("Switch", nil, []tensor{variable, holds}, variable.dtype, variable.dtype)
			current[i], exits[i] = sides[1], r.one("Exit", sides[0])
		}
	}
	counter := current[0]
	r.isolateControlSources(body, current)
	carried := func(r *renderer, b *Block, params []tensor) (results, effects []tensor) {
		all, effects := r.loopBody(b, params)
		for i, result := range all {
			if !isConstant(i) {
				results = append(results, result)
			}
		}
		return results, effects
	}
	next := r.wired(body, current, carried, func() tensor { return r.one("Identity", counter) })
	for i, arg := range args {
		if isConstant(i) {
			exits[i] = r.one("Identity", arg, exits[0].control())
		} else {
			merges[i].Input[1], next = r.one("NextIteration", next[0]).name, next[1:]
		}
	}
	return exits
}
