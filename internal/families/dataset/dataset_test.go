package dataset

import (
	"context"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/families/internal/gentest"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func stageWeight(s Stage) int {
	links := func(term Term) int { return len(term.Links) }
	terms := gentest.Sum(s.State, links) + gentest.Sum(s.Results, links) + gentest.Sum(s.Asserts, links)
	return terms + len(s.Args) + len(s.Captured) + gentest.Count(s.Counts) + gentest.Sum(s.Inner, stageWeight)
}

func consumptionWeight(c Consumption) int {
	const reduction = 1 << 16 // heavier than any number of reads
	oddities := gentest.Count(
		c.Sink.Op == "IteratorGetNextAsOptional", !c.Overruns, c.Claims != claimsAnyShape, c.DType != spec.Int64,
		!c.Rewritable,
	)
	reading := c.Reads + reduction*gentest.Count(c.Sink.Op == "ReduceDataset")
	return oddities + reading + stageWeight(c.Sink) + gentest.Sum(c.Pipeline, stageWeight)
}

func instantiateAll(library *pb.FunctionDefLibrary) (err error) {
	for _, f := range library.GetFunction() {
		_, ofBody := impl.Reference{}.Instantiate(
			context.Background(),
			library,
			&pb.NameAttrList{Name: f.Signature.Name},
		)
		err = errors.Join(err, ofBody)
	}
	return err
}

func graphOf(c Consumption) *pb.GraphDef { return c.Run(Reading{Reads: 1}).Graph }

var consumptions = map[string]func(steering.Settings) *rapid.Generator[Consumption]{
	"Pipelines": Pipelines, "FailingPipelines": FailingPipelines, "ForwardingPipelines": ForwardingPipelines,
	"Sources": Sources,
}

func TestPipelinesAreWellFormedAndReduce(t *testing.T) {
	check := func(c Consumption) error {
		g := graphOf(c)
		_, err := graph.Import(g)
		return errors.Join(err, instantiateAll(g.Library))
	}
	for name, pipelines := range consumptions {
		t.Run(name, func(t *testing.T) {
			gentest.Draws(t, pipelines(steering.Settings{}), check)
			gentest.Reduces(t, pipelines(steering.Settings{}), consumptionWeight, check)
		})
	}
}

func TestPipelinesKeepToADeclaration(t *testing.T) {
	subject := spec.Description{Ops: strings.Fields(`RangeDataset MapDataset TakeDataset ReduceDataset OptionsDataset
		AddV2 Identity`)}
	for name, pipelines := range consumptions {
		t.Run(name, func(t *testing.T) {
			keeps := func(c Consumption) error { return gentest.KeepsTo(subject, graphOf(c)) }
			gentest.Draws(t, pipelines(steering.Settings{Subject: subject}), keeps)
		})
	}
}

func TestElementCallsAreWellFormedAndReduce(t *testing.T) {
	weight := func(c ElementCall) int { return stageWeight(c.Function) + len(c.Element) + c.Reads }
	check := func(c ElementCall) error { return instantiateAll(c.Iteration().Library) }
	gentest.Draws(t, ElementCalls(steering.Settings{}), check)
	gentest.Reduces(t, ElementCalls(steering.Settings{}), weight, check)
}

func TestForwardersAreWellFormedAndReduce(t *testing.T) {
	weight := func(f Forwarder) int {
		args := gentest.Sum(f.args, func(a forwardedArg) int { return len(a.dtypes) + gentest.Count(a.generic) })
		results := gentest.Sum(f.Results, func(r Forward) int { return len(r.Through) })
		return args + results + gentest.Count(f.Effect != NoEffect, f.bystander, f.reversed)
	}
	check := func(f Forwarder) error {
		call := f.Instantiation()
		_, err := impl.Reference{}.Instantiate(t.Context(), call.Library, call.Function)
		return err
	}
	forwarders := ForwarderFocus{Constants: true, Obstacles: true}.Forwarders(steering.Settings{})
	gentest.Draws(t, forwarders, check)
	gentest.Reduces(t, forwarders, weight, check)
}
