package program

// Wired steps are laid out the way TensorFlow 1 front ends did it, and owe
// nothing to any lowering that is under test.

import (
	"slices"
	"strconv"
	"sync"

	"github.com/tfconform/conform/internal/families/internal/lists"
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
	sides := lists.Map(args[1:], split)
	pivots := sync.OnceValue(func() []tensor { return split(selector) })

	results := make([][]tensor, len(s.Blocks))
	for b := range s.Blocks {
		params := lists.Map(sides, func(side []tensor) tensor { return side[b] })
		r.isolateControlSources(&s.Blocks[b], params)
		results[b] = r.wired(&s.Blocks[b], params, (*renderer).block, func() tensor { return r.one("Identity", pivots()[b]) })
	}
	merged := make([]tensor, len(s.Outs))
	for i, dtype := range r.outDTypes(s) {
		merged[i] = r.add("Merge", nil, lists.Map(results, func(branch []tensor) tensor { return branch[i] }), dtype, spec.Int32)[0]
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

// A wiredLoop is a While that is being rendered as a frame.
type wiredLoop struct {
	*renderer
	*Step
	frame string
}

func (l wiredLoop) quirkOf(i int) quirk {
	// The counter ends the loop, so only its Exit may be odd.
	if i < len(l.Args)-1 || i == 0 && l.quirk < exitWaits {
		return noQuirk
	}
	return l.quirk
}

// isConstant reports whether variable i is a constant Enter and no more.
func (l wiredLoop) isConstant(i int) bool {
	body := &l.Blocks[1]
	mayBe := l.Form == wiredWithConstants && i > 0 && l.quirkOf(i) == noQuirk
	return mayBe && body.Results[i-l.counters()].Label == body.Params[i].Label
}

func (l wiredLoop) isCarried(i int) bool { return !l.isConstant(i) && l.quirkOf(i) != firstOnly }

func (l wiredLoop) enter(inputs []tensor, isConstant bool) tensor {
	attrs := pb.Attrs{"frame_name": pb.StringAttr(l.frame)}
	if isConstant {
		attrs["is_constant"] = pb.BoolAttr(true)
	}
	return l.add("Enter", attrs, inputs, inputs[0].dtype)[0]
}

func (r *renderer) wireLoop(s *Step, args, after []tensor) []tensor {
	l := wiredLoop{r, s, "loop" + strconv.Itoa(r.frames)}
	r.frames++
	variables, merges := make([]tensor, len(args)), make([]*pb.NodeDef, len(args))
	for i, arg := range args {
		variables[i] = l.enter(append([]tensor{arg}, after...), l.isConstant(i))
		if !l.isCarried(i) {
			variables[i].anchored = false
			continue
		}
		inputs := []tensor{variables[i], variables[i]} // the second stands in for the back edge
		if quirk := l.quirkOf(i); quirk == mergeWaits || quirk == mergeWaitsEachTime {
			inputs = append(inputs, l.enter(args[:1], quirk == mergeWaitsEachTime).control())
		}
		variables[i] = r.add("Merge", nil, inputs, arg.dtype, spec.Int32)[0]
		merges[i] = r.nodes[len(r.nodes)-1]
	}
	renderCondition, _ := s.loopRenderers()
	condition := r.wired(&s.Blocks[0], variables, renderCondition, func() tensor { return variables[0] })
	holds := r.one("LoopCond", condition...)

	current, leaving := slices.Clone(variables), make([]tensor, len(args))
	for i, variable := range variables {
		if !l.isCarried(i) {
			continue
		}
		predicate := holds
		if l.quirkOf(i) == ownPredicate {
			predicate = r.one("LogicalNot", condition...)
		}
		sides := r.add("Switch", nil, []tensor{variable, predicate}, variable.dtype, variable.dtype)
		leaving[i], current[i] = sides[0], sides[1]
		if current[i].anchored = predicate == holds; s.padded {
			leaving[i] = r.one("Identity", leaving[i])
		}
	}
	next := l.body(current)

	exits := make([]tensor, len(args))
	for i, arg := range args {
		switch {
		case !l.isCarried(i):
			exits[i] = r.one("Identity", arg, exits[0].control())
			continue
		case l.quirkOf(i) == exitWaits:
			exits[i] = r.one("Exit", leaving[i], next[0].control())
		case l.quirkOf(i) == exitWaitsEachTime:
			exits[i] = r.one("Exit", leaving[i], l.enter(args[:1], true).control())
		default:
			exits[i] = r.one("Exit", leaving[i])
		}
		merges[i].Input[1], next = r.one("NextIteration", next[0]).name, next[1:]
		if l.quirkOf(i) == backEdgeFirst {
			slices.Reverse(merges[i].Input[:2])
		}
	}
	return exits
}

// body returns the next values of the variables that are carried.
func (l wiredLoop) body(current []tensor) []tensor {
	counter := current[0]
	_, renderBody := l.loopRenderers()
	l.isolateControlSources(&l.Blocks[1], current)
	return l.wired(&l.Blocks[1], current, func(r *renderer, b *Block, params []tensor) (results, effects []tensor) {
		all, effects := renderBody(r, b, params)
		for i, result := range all {
			if l.isCarried(i) {
				results = append(results, result)
			}
		}
		return results, effects
	}, func() tensor { return l.one("Identity", counter) })
}
