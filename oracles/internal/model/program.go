package model

import (
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/opmodel"
	"github.com/tfconform/conform/spec"
)

// A Failure says how surely an op that fails must fail the run. An op whose
// value nobody reads may be pruned, and lowering prunes more than calls do.
type Failure uint8

// The levels, in rising order.
const (
	// None: the run succeeds.
	None Failure = iota
	// Possible: it is up to the implementation.
	Possible
	// UnlessLowered: a function runs the op for a result or control return that
	// no fetch depends on.
	UnlessLowered
	// Certain: a fetch or target depends on the op.
	Certain
)

// An Evaluation is what a program must give.
type Evaluation struct {
	Values  []spec.Tensor // unless the failure is certain
	Bounds  []spec.Bound  // nil, or one for each value
	Failure Failure
	Code    spec.Code
	// Avoidable says that arithmetic failed whose result is not fetched as it is. An
	// optimizer may find that it needs only its shape, or nothing of it.
	Avoidable bool
}

// A loop's counter can be any computed value, so steps are limited to keep cases cheap. A loop
// with its own header gets more, since its trips were chosen.
const (
	mostSteps         = 2000
	mostStepsOfHeader = 60_000
)

// mostElements limits all the values of a run together, since they are kept until it ends.
const mostElements = 1 << 21

// Evaluate runs a program that has no dead values and no variables. It returns false if an op
// has no one right result, or if the program runs long.
func Evaluate(p program.Program) (Evaluation, bool) {
	e := &evaluator{arena: arenas.Get().(*arena), mostSteps: mostSteps}
	defer e.release()
	params := e.values.Take(len(p.Feeds))
	for i, feed := range p.Feeds {
		params[i].tensor = feed
	}
	out := e.block(&p.Block, params)
	result := Evaluation{Failure: max(worst(out.results), out.effects), Code: e.code}
	result.Avoidable = e.arithmeticFailed && !slices.ContainsFunc(out.results, func(v value) bool { return v.failed })
	for _, v := range out.results {
		result.Values = append(result.Values, v.tensor)
	}
	result.Bounds = e.errors.Bounds(result.Values)
	return result, !e.undecided
}

// A value carries the failures among the ops that it depends on. It has no
// tensor if one is certain.
type value struct {
	tensor  spec.Tensor
	failure Failure
	failed  bool // it is the very output of an op that failed
}

func worst(values []value) (failure Failure) {
	for _, v := range values {
		failure = max(failure, v.failure)
	}
	return failure
}

func raise(values []value, failure Failure) []value {
	for i := range values {
		values[i].failure = max(values[i].failure, failure)
	}
	return values
}

type evaluator struct {
	*arena
	calculator
	steps, mostSteps int
	elements         int
	undecided        bool
	arithmeticFailed bool
	code             spec.Code
}

type blockOutcome struct {
	results []value
	effects Failure
	// incidental is Possible if a step failed that may run though nothing needs it.
	incidental Failure
}

func (e *evaluator) block(b *program.Block, params []value) (out blockOutcome) {
	scope := program.NewScope[value]()
	resolve := func(operands []program.Operand) []value {
		values := e.values.Take(len(operands))
		for i, o := range operands {
			var ok bool
			if values[i], ok = scope.Resolve(o); !ok {
				values[i].tensor = e.literal(o)
			}
		}
		return values
	}
	waitFor := func(labels []program.Label) (failure Failure) {
		for _, label := range labels {
			v, _ := scope.Find(label)
			failure = max(failure, v.failure)
		}
		return failure
	}
	for i, param := range b.Params {
		scope = scope.With(param, params[i])
	}
	for i := range b.Steps {
		s := &b.Steps[i]
		outs, done := e.step(s, resolve(s.Args), waitFor(s.After))
		scope = scope.With(program.Value{Label: s.Label}, value{failure: done})
		for port, v := range s.Outs {
			scope = scope.With(v, outs[port])
		}
		if s.Op == "Assert" || len(s.Blocks) > 0 {
			out.incidental = max(out.incidental, min(done, Possible))
		}
	}
	out.results, out.effects = resolve(b.Results), waitFor(b.Effects)
	return out
}

func (e *evaluator) literal(o program.Operand) spec.Tensor {
	if !o.Type.IsContainer() {
		return o.Literal()
	}
	maker := o.Type.Maker()
	return e.block(&maker, nil).results[0].tensor
}

func (e *evaluator) countStep() {
	e.steps++
	e.undecided = e.undecided || e.steps > e.mostSteps || e.elements > mostElements
}

// step returns the outputs, and the failure that a control edge from s carries.
func (e *evaluator) step(s *program.Step, args []value, after Failure) (outs []value, done Failure) {
	e.countStep()
	outs = e.values.Take(len(s.Outs))
	switch {
	case e.undecided:
		return raise(outs, Certain), Certain
	case len(s.Blocks) == 0:
		done = max(after, worst(args))
		if done < Certain && !e.primitive(s, args, outs) {
			done = Certain
		}
		return raise(outs, done), done
	}
	// Unlike an op, a step with blocks may give one result though another fails.
	run := &blockRunner{evaluator: e, wired: s.IsWired(), ceiling: UnlessLowered}
	if run.wired {
		run.ceiling = Possible
	}
	run.note(worst(args))
	decisive := after
	switch {
	case after == Certain:
	case s.Op == program.While:
		copy(outs, args)
		decisive = max(after, run.loop(s, outs))
	case s.Op == program.Call:
		copy(outs, run.block(&s.Blocks[0], args))
	default:
		if decisive = max(after, args[0].failure); decisive < Certain {
			e.undecided = e.undecided || !e.errors.IsClearOfZero(args[0].tensor)
			copy(outs, run.block(&s.Blocks[chosenBlock(s, args[0].tensor)], args[1:]))
		}
	}
	run.note(decisive)
	return raise(outs, max(decisive, run.floor)), run.floor
}

func chosenBlock(s *program.Step, selector spec.Tensor) int {
	if s.Op == program.Case {
		branch, _ := branchOf(selector, len(s.Blocks)) // programs are well typed
		return branch
	}
	if holds, _ := arith.Truth(selector); holds {
		return 0
	}
	return 1
}

// primitive reports whether the op succeeded.
func (e *evaluator) primitive(s *program.Step, args, outs []value) bool {
	in := e.args.Take(len(args))
	for i, arg := range args {
		in[i] = arg.tensor
	}
	results, isDecided, err := e.compute(s.Op, s, in)
	if e.undecided = e.undecided || !isDecided; err != nil {
		e.code, e.arithmeticFailed = spec.CodeOf(err), e.arithmeticFailed || len(outs) > 0
		for i := range outs {
			outs[i].failed = true
		}
		return false
	}
	for i := range outs {
		outs[i].tensor = results[i]
		// The graph's shape attrs go by the types.
		e.undecided = e.undecided || !s.Outs[i].Type.Describes(results[i])
		e.elements += opmodel.Cost(results[i])
	}
	return true
}

// A blockRunner runs the blocks of one step.
type blockRunner struct {
	*evaluator
	wired bool
	// floor is what every output inherits from failures that it does not depend
	// on, and ceiling the most that this can be.
	floor, ceiling Failure
}

func (r *blockRunner) note(failure Failure) { r.floor = max(r.floor, min(failure, r.ceiling)) }

// block returns the results of b, after the given leading ones.
func (r *blockRunner) block(b *program.Block, params []value, leading ...value) []value {
	out := r.evaluator.block(b, params)
	results := append(append(r.values.Take(len(leading) + len(out.results))[:0], leading...), out.results...)
	r.note(max(worst(results), out.effects, out.incidental))
	if r.wired {
		raise(results, out.effects)
	}
	return results
}

// loop updates the variables, and returns the failure that its conditions carry.
func (r *blockRunner) loop(s *program.Step, variables []value) (decisive Failure) {
	if s.OwnsHeader {
		r.mostSteps = mostStepsOfHeader
	}
	for len(variables) > 0 {
		var isPositive, next []value // of the counter that the loop counts down
		if counter := variables[0]; !s.OwnsHeader {
			remaining := spec.Item[int32](counter.tensor)
			isPositive = []value{{tensor: spec.Scalar(remaining > 0), failure: counter.failure}}
			next = []value{{tensor: spec.Scalar(remaining - 1), failure: counter.failure}}
		}
		conditions := r.block(&s.Blocks[0], variables, isPositive...)
		r.countStep()
		if decisive = max(decisive, worst(conditions)); decisive == Certain || r.undecided {
			return Certain
		}
		for _, condition := range conditions {
			if !spec.Item[bool](condition.tensor) {
				return decisive
			}
		}
		copy(variables, r.block(&s.Blocks[1], variables, next...))
	}
	return None
}
