package check

// What triage needs in order to reduce a failure without sliding to another fault.

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// isReducible spares the user a hang's steps, each of which waits out the deadline of a whole graph.
func isReducible(o property.Outcome) bool {
	return o.Status == property.Failed && o.Kind != fail.Timeout
}

// recordReduced is record for a test that needs no answer from the reference.
func (c *checker) recordReduced(id string, whole *corpus.Case, o property.Outcome, test test) {
	if o.Shown = cmp.Or(o.Shown, whole); isReducible(o) {
		_, o = c.reduce(id, draft{Run: whole.Run, allowed: traitsOf(whole.Graph)}, o, test)
	}
	c.record(id, "", o.Shown, o)
}

// reduce returns the smallest run that fails as start has, and an outcome that shows its case.
func (c *checker) reduce(id string, start draft, o property.Outcome, test test) (spec.Run, property.Outcome) {
	p := &property.Property{ID: id}
	p.Check = func(ctx context.Context, _ *property.Subject, smaller *corpus.Case) property.Outcome {
		return test(ctx, smaller)
	}
	failure := triage.Trial{Outcome: o, Property: p, Case: &corpus.Case{Run: start.Run}, Draft: start}
	reduced, checks := (&triage.Triage{Subject: c.subject, Jobs: 1}).Reduce(c.ctx, failure)
	c.tally(id).reductionChecks += checks
	reduced.Shown = cmp.Or(reduced.Shown, reduced.Case)
	return reduced.Case.Run, reduced.Outcome
}

// reduceRun cuts a failing run down to the nodes that cause the failure, and feeds
// them what they got in it.
func (a answerer) reduceRun(how comparison, origin spec.Run, o property.Outcome) property.Outcome {
	a.RunTimeout /= 8 // many an edit makes a loop endless
	test, d := a.answering(how.test), draft{Run: origin, allowed: traitsOf(origin.Graph), answerer: &a}
	guarded := keptTo(origin, o, test)
	if origin.Graph.Library != nil { // the cause may lie within a function, and not in the call
		coarse := d
		coarse.isCoarse = true
		d.Run, o = a.reduce(how.id, coarse, o, guarded)
		if inlined, there, ok := a.inline(d.pruned(), o, test); ok {
			d, o, guarded = inlined, there, keptTo(inlined.Run, there, test)
		}
	}
	_, o = a.reduce(how.id, d, o, guarded)
	return o
}

// answering returns a test that first has the reference answer the case.
func (a answerer) answering(test test) test {
	return func(ctx context.Context, c *corpus.Case) property.Outcome {
		answered, _ := a.answer(c.Run)
		if answered == nil {
			return property.Outcome{Status: property.Vacuous}
		}
		o := test(ctx, answered)
		o.Shown = cmp.Or(o.Shown, answered)
		return o
	}
}

// keptTo returns a test in which a wrong fetch counts only if it is wrong in the origin too, and
// in the same respect.
func keptTo(origin spec.Run, first property.Outcome, test test) test {
	inOrigin := map[string]property.Outcome{first.At: first}
	return func(ctx context.Context, c *corpus.Case) property.Outcome {
		o := test(ctx, c)
		if o.Got == nil {
			return o
		}
		there, isKnown := inOrigin[o.At]
		if !isKnown {
			origin.Fetches = []string{o.At}
			there = test(ctx, &corpus.Case{Run: origin})
			inOrigin[o.At] = there
		}
		if !failsAlike(there, o) || hasWrongShape(there) != hasWrongShape(o) {
			return property.Outcome{Status: property.Vacuous}
		}
		return o
	}
}

func failsAlike(o, other property.Outcome) bool {
	return triage.Trial{Outcome: o}.FailsLike(triage.Trial{Outcome: other})
}

// hasWrongShape takes the outcome of a run with a wrong fetch.
func hasWrongShape(o property.Outcome) bool {
	at := slices.Index(o.Shown.Fetches, o.At)
	return !slices.Equal(o.Got[at].Shape(), o.Shown.Want[at].Shape())
}

// inline returns d inlined, if that fails in the same way. This takes evidence where it
// has other ops: the same wrong numbers, or the same error.
func (a answerer) inline(d draft, o property.Outcome, test test) (_ draft, there property.Outcome, ok bool) {
	def, err := lowering.Lower(a.ctx, d.Graph, spec.LowerOptions{})
	if err != nil || d.Graph.Library == nil {
		return d, o, false
	}
	d.Graph = def
	there = test(a.ctx, &corpus.Case{Run: d.Run})
	isAlike := failsAlike(there, o) && there.At == o.At
	// Any two faults agree on a dead tensor or a wrong truth value.
	isTelling := func(t spec.Tensor) bool { return !t.IsDead() && t.DType() != spec.Bool }
	isSame := there.Kind == fail.Error ||
		slices.ContainsFunc(there.Got, isTelling) && slices.EqualFunc(there.Got, o.Got, spec.Tensor.Equal)
	has := traitsOf(def)
	ok = isAlike && (isSame || has.isWithin(d.allowed))
	maps.Copy(has, d.allowed)
	d.allowed = has
	return d, there, ok
}
