package dataset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/families/dataset"
	"github.com/tfconform/conform/oracles/internal/datasetmodel"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

var pipelineProperties = []*property.Property{
	iteratesElement,
	pipelineProperty("dataset.sources-match-lists", "dataset.10", dataset.Sources,
		"A range, a tensor and its slices give their elements, and then end."),
	pipelineProperty("dataset.pipelines-match-lists", "dataset.11", dataset.Pipelines,
		"A pipeline gives the elements and effects of the same functions on lists, and then ends."),
	pipelineProperty("dataset.short-circuit-equals-call", "dataset.12", dataset.ForwardingPipelines,
		"A function that only forwards gives the results and effects of its full call."),
	pipelineProperty("dataset.errors-match-lists", "dataset.13", dataset.FailingPipelines,
		"A pipeline fails at the read, and with the code, that the same functions on lists do."),
}

func pipelineProperty(
	id, clause string, consumptions func(generators.Settings) *rapid.Generator[dataset.Consumption], claim string,
) *property.Property {
	return &property.Property{
		ID: id, Claim: claim, Clauses: []string{clause},
		Needs: []spec.Capability{spec.Execution}, AlsoLacks: lacksDatasetOps,
		Drafts: property.Drafts(consumptions, consumptionCase),
		Fits:   func(c *corpus.Case) bool { return c.Property == id && c.Graph != nil && c.HasAnswer() },
		Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
			return asWrongElements(judge.CheckRun(ctx, s, c))
		},
	}
}

// asWrongElements takes the errors of a consumer for what they follow from: an element too
// few, or a wrong one.
func asWrongElements(o property.Outcome) property.Outcome {
	if o.Code == spec.OutOfRange || o.Code == spec.InvalidArgument || o.Symptom == fail.MissesError {
		o.Symptom, o.Code = fail.WrongValue, spec.OK
	}
	return o
}

// lacksDatasetOps does not take an executor that lists no ops to promise these,
// unless it has iterators to show for it.
func lacksDatasetOps(s *property.Subject) []spec.Capability {
	if s.TakesOps("RangeDataset", "MapDataset") && (s.ListsOps || s.Has(spec.ElementIterators)) {
		return nil
	}
	return []spec.Capability{"the dataset ops"}
}

const passesInt64 = "a range whose next step passes the limit of int64"

func consumptionCase(consumption dataset.Consumption) (*corpus.Case, bool) {
	answer, decided := datasetmodel.Consume(consumption)
	if !decided {
		return nil, false
	}
	c := &corpus.Case{Run: consumption.Run(answer.Reading), Want: answer.Values, Error: answer.Code, Exact: true}
	if answer.PassesInt64 {
		c.Cause = passesInt64
	}
	return c, true
}

var iteratesElement = &property.Property{
	ID:      "dataset.element-makes-iterator",
	Claim:   "The iterator made from an element is over the function's dataset, and under the given prefix.",
	Clauses: []string{"dataset.9"},
	Needs:   []spec.Capability{spec.ElementIterators},
	Drafts: property.Drafts(dataset.ElementCalls, func(call dataset.ElementCall) (*corpus.Case, bool) {
		want, refusal, decided := datasetmodel.Iterate(call)
		c := &corpus.Case{Messages: []proto.Message{call.Iteration()}, Error: refusal}
		if want != nil {
			c.Messages = append(c.Messages, want)
		}
		return c, decided
	}),
	Fits: func(c *corpus.Case) bool {
		return judge.Holds[*protocol.ElementIteration](1)(c) &&
			(c.Error != spec.OK || judge.Holds[*protocol.Iteration](1)(c))
	},
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		call := corpus.MessagesOf[*protocol.ElementIteration](c)[0]
		got, err := property.Ask(ctx, s, spec.ElementIterators,
			func(ctx context.Context, i spec.ElementIterator) (*protocol.Iteration, error) {
				return i.IterateElement(ctx, call)
			})
		if err != nil || c.Error != spec.OK {
			return asWrongElements(compareCodes("making the iterator", c.Error, err))
		}
		if prefix := fmt.Sprintf("%s[%d]", call.Prefix, call.ThreadIndex); !strings.HasPrefix(got.GetPrefix(), prefix) {
			return property.Wrongf("a wrong prefix", "the iterator's prefix is %q, which does not start with %q",
				got.GetPrefix(), prefix)
		}
		gotReads, wantReads := describeReads(got), describeReads(corpus.MessagesOf[*protocol.Iteration](c)[0])
		if slices.Equal(gotReads, wantReads) {
			return property.Outcome{}
		}
		same := 0
		for same < min(len(gotReads), len(wantReads)) && gotReads[same] == wantReads[same] {
			same++
		}
		o := property.Wrongf(fail.WrongValue, "from read %d on, the iterator gives %v, want %v",
			same, gotReads[same:], wantReads[same:]).In("the iterator gives")
		o.Detail = "(-want +got)\n" + cmp.Diff(wantReads, gotReads)
		return o
	},
}

// compareCodes holds an error against the code that it must have, which may be spec.OK.
func compareCodes(activity string, want spec.Code, err error) property.Outcome {
	switch {
	case err == nil && want != spec.OK:
		return property.Wrongf(fail.MissesError, "%s succeeds, want the error %v", activity, want).In(activity)
	case err == nil:
		return property.Outcome{}
	}
	return judge.Compare(activity, &corpus.Case{Error: want}, nil, err)
}

// describeReads spells out every value, in whatever encoding it came.
func describeReads(iteration *protocol.Iteration) (reads []string) {
	for _, element := range iteration.GetElements() {
		var components []string
		for _, component := range element.GetComponents() {
			components = append(components, describeTensor(component))
		}
		reads = append(reads, "("+strings.Join(components, ", ")+")")
	}
	if iteration.GetEnded() {
		reads = append(reads, "the end")
	}
	if code := iteration.GetCode(); code != "" {
		reads = append(reads, code)
	}
	return reads
}
