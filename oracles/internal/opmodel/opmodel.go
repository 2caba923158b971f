// Package opmodel says what scripts of primitive ops must give. Its containers
// are plain slices; it shares tensor arithmetic with the reference, and no more.
package opmodel

import (
	"cmp"
	"errors"

	"github.com/tfconform/conform/internal/core/arith"
	opgen "github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/spec"
)

// An Answer is what a script must give.
type Answer struct {
	// Script lacks the calls that have no one right outcome, and those that fail
	// where the script may not.
	Script opgen.Script
	Values []spec.Tensor // of its fetches, unless it fails
	Bounds []spec.Bound  // one for each value, and nil where that is exact
	Code   spec.Code
	// Cause names what an implementation that gives another answer most likely
	// gets wrong.
	Cause string
}

// SkippedItems is the Cause of a script in which a list grows past items that it
// does not set. A fault there shows in any way, and at any later call.
const SkippedItems = "items skipped by TensorListScatterIntoExistingList"

var (
	errUndefined = errors.New("the outcome is left open")
	errInvalid   = spec.Errorf(spec.InvalidArgument, "invalid")
	errInternal  = spec.Errorf(spec.Internal, "internal")
)

// Evaluate returns false if no call is left.
func Evaluate(s opgen.Script) (Answer, bool) {
	answer, failure := evaluate(s, nil)
	if failure != nil {
		return *failure, true
	}
	return answer, len(answer.Script.Calls) > 0
}

// evaluate drops the calls that fail. If the script may fail, it also returns it up to the last of those.
func evaluate(s opgen.Script, failure *Answer) (Answer, *Answer) {
	m, answer := newMachine(), Answer{Values: []spec.Tensor{}}
	for i := 0; i < len(s.Calls); i++ {
		c := s.Calls[i]
		out, err := m.run(c)
		if code := spec.CodeOf(err); err != nil && s.MayFail && code != spec.Unknown && !errors.Is(err, spec.ErrLimit) {
			failure = &Answer{Script: s.FailingAt(i, code), Code: code, Cause: cmp.Or(m.cause, causeOf(c, err))}
		}
		switch {
		case err == nil:
		case m.touched:
			return evaluate(s.Without(i), failure)
		default:
			s = s.Without(i)
			i--
		}
		for port, value := range out {
			if c.Fetches(port, value.DType()) {
				answer.Values = append(answer.Values, value)
				answer.Bounds = append(answer.Bounds, boundOf(c, out, port))
			}
		}
	}
	answer.Script, answer.Cause = s, cmp.Or(m.cause, s.About)
	return answer, failure
}

func causeOf(c opgen.Call, err error) string {
	if errors.Is(err, arith.ErrDivisionByZero) {
		return err.Error()
	}
	return c.Op
}

type machine struct {
	cause      string
	handles    opgen.Handles[spec.Tensor]
	variables  map[[2]string]*variable
	references map[[2]string]*reference // those with a shared_name
	// touched says that the last call may have changed something, even if it failed.
	touched bool
}

func newMachine() *machine {
	return &machine{
		handles:   opgen.Handles[spec.Tensor]{},
		variables: map[[2]string]*variable{}, references: map[[2]string]*reference{},
	}
}

// A call is an Call with the values of its inputs.
type call struct {
	opgen.Call
	*machine
	in []spec.Tensor
}

func (c call) dtype(attr string) spec.DType { return c.Attr(attr).GetType() }

type rule func(c call) ([]spec.Tensor, error)

var containerRules = []map[string]rule{listRules, arrayRules, stackRules, optionalRules, variableRules, referenceMakers}

func (m *machine) run(op opgen.Call) ([]spec.Tensor, error) {
	c := call{op, m, make([]spec.Tensor, len(op.Inputs))}
	m.touched = false
	for i, in := range op.Inputs {
		var found bool
		if !in.IsHandle() {
			c.in[i] = in.Tensor()
		} else if c.in[i], found = m.handles.Find(in); !found {
			return nil, errUndefined
		}
	}
	out, err := ruleOf(c)(c)
	if err != nil {
		return nil, err
	}
	for _, value := range out {
		m.handles.Add(value.DType(), value)
	}
	return out, nil
}

func ruleOf(c call) rule {
	if len(c.in) > 0 && c.in[0].DType() > spec.RefOffset {
		return onReference
	}
	for _, rules := range containerRules {
		if r := rules[c.Op]; r != nil {
			return r
		}
	}
	if _, isAccess := arith.Accesses[c.Op]; isAccess {
		return access
	}
	if c.in[0].IsOpaque() {
		return variantRules[c.Op]
	}
	return compute
}

func give(out ...spec.Tensor) ([]spec.Tensor, error) { return out, nil }

func giveOne(out spec.Tensor, err error) ([]spec.Tensor, error) { return []spec.Tensor{out}, err }

// on is the rule of an op whose first input must hold a C. That is taken off c.in.
func on[C any](r func(c call, container C) ([]spec.Tensor, error)) rule {
	return func(c call) ([]spec.Tensor, error) {
		container, ok := c.in[0].Elements().(C)
		if !ok {
			return nil, errInvalid
		}
		c.in = c.in[1:]
		return r(c, container)
	}
}

// number returns the value of an int32 scalar.
func number(t spec.Tensor) (int, bool) { return int(spec.Item[int32](t)), t.IsScalar() }
