// Package check holds an implementation to the properties that fit a user's own
// graph. docs/check.md describes it.
package check

import (
	"context"
	"time"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// The defaults of the command line.
const (
	DefaultCases      = 8
	DefaultRunTimeout = 2 * time.Second
)

// Options set how hard a graph is tried.
type Options struct {
	Cases int // sets of generated inputs
	Seed  uint64
	// RunTimeout is how long the reference may run on one of them.
	RunTimeout time.Duration
}

type checker struct {
	ctx context.Context
	Options
	*Result
	subject, reference *oracles.Subject
}

// Graph validates def, and applies each property that fits it.
func Graph(ctx context.Context, subject *oracles.Subject, def *pb.GraphDef, opts Options) *Result {
	c := &checker{
		ctx: ctx, Options: opts, subject: subject, reference: oracles.NewSubject(impl.Reference{}, time.Hour),
		Result: &Result{Nodes: len(def.GetNode()), Functions: len(def.GetLibrary().GetFunction())},
	}
	whole, err := c.validate(def)
	if err == nil {
		err = c.checkFunctions(whole)
	}
	if err != nil && ctx.Err() == nil {
		c.Result = &Result{Nodes: c.Nodes, Functions: c.Functions, invalid: err}
	} else if err == nil {
		c.Executed = c.checkSource(whole)
		if calls := c.callsOfUncalled(whole); calls != nil {
			c.checkSource(calls)
		}
	}
	if ctx.Err() != nil {
		c.trouble = ctx.Err()
	}
	c.conclude(subject.Name)
	return c.Result
}

// checkSource returns how many nodes of src took part in a run that was compared.
func (c *checker) checkSource(src *source) (executed int) {
	lowers := c.checkLowering(src)
	c.checkAnalysis(src)
	return c.checkRuns(src, lowers)
}

// goesOn reports whether it is still of use to ask about a property.
func (c *checker) goesOn(id string) bool {
	return c.ctx.Err() == nil && c.trouble == nil && c.tally(id).Verdict != failed
}

// offers notes a gap for the first capability that the implementation lacks, if any.
func (c *checker) offers(capabilities ...spec.Capability) bool {
	for _, capability := range capabilities {
		if !c.subject.Has(capability) {
			c.Skip(string(capability), "", c.subject.Name+" does not offer it")
			return false
		}
	}
	return true
}
