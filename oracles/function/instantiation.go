package function

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/families/function"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

var instantiationProperties = []*property.Property{
	argTypesFollowAttrs, instantiationSpecialises, instantiationRefusesMalformed,
	runProperty("function.call-runs-as-specialised",
		"Calling a function with attrs gives what a copy specialised to them gives.",
		property.Drafts(function.Generics, specialisedCase)),
	runProperty("function.calls-keep-attrs-apart", "Two calls of one function each see their own attrs.",
		property.Drafts(function.TensorAttrPairs, twoCallsCase)),
}

var argTypesFollowAttrs = &property.Property{
	ID:      "function.arg-types-follow-attrs",
	Claim:   "An argument stands for the tensors that its attrs give it.",
	Clauses: []string{"function.11"},
	Needs:   []spec.Capability{spec.ArgTyping},
	Drafts:  property.Drafts(function.ArgQueries, judge.LooseCase),
	Fits:    judge.Holds[*protocol.ArgQuery](1),
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		query := corpus.MessagesOf[*protocol.ArgQuery](c)[0]
		got, err := property.Ask(ctx, s, spec.ArgTyping,
			func(ctx context.Context, t spec.ArgTyper) (*protocol.ArgTypes, error) {
				return t.ArgTypes(ctx, query)
			})
		switch want, code := argTypes(query.Arg, query.Attrs); {
		case code != spec.OK:
			return judge.Refusal("ArgNumType", &corpus.Case{Error: code}, err)
		case err != nil:
			return property.FailedWith("ArgNumType", err)
		case !proto.Equal(want, got):
			return property.Wrongf("wrong types", "ArgNumType gives %v, %t; want %v, %t", got.GetTypes(),
				got.GetIsTypeList(), want.Types, want.IsTypeList)
		}
		return property.Outcome{}
	},

	Reproducer: repro.ResolvesArgTypes,
}

func argTypes(arg *pb.OpDef_ArgDef, attrs pb.Attrs) (_ *protocol.ArgTypes, code spec.Code) {
	attr := func(name string) *pb.AttrValue {
		if attrs[name] == nil {
			code = spec.NotFound
		}
		return attrs[name]
	}
	if arg.GetTypeListAttr() != "" {
		dtypes := attr(arg.TypeListAttr).GetList().GetType()
		return &protocol.ArgTypes{Types: dtypes, IsTypeList: true}, code
	}
	dtype, count := arg.GetType(), int64(1)
	if dtype == 0 && arg.GetTypeAttr() != "" {
		dtype = attr(arg.TypeAttr).GetType()
	}
	if arg.GetNumberAttr() != "" {
		count = attr(arg.NumberAttr).GetI()
	}
	if count < 0 || count > ops.MaxListLength {
		return nil, spec.InvalidArgument
	}
	return &protocol.ArgTypes{Types: slices.Repeat([]spec.DType{dtype}, int(count))}, code
}

var instantiationSpecialises = &property.Property{
	ID:      "function.instantiation-specialises",
	Claim:   "Instantiating gives the nodes of a copy that is specialised to the attrs.",
	Clauses: []string{"function.12"},
	Needs:   []spec.Capability{spec.Instantiating},
	Drafts: property.Drafts(function.GenericsWithRefs, func(g function.Generic) (*corpus.Case, bool) {
		return &corpus.Case{Messages: []proto.Message{g.Instantiation(), g.Specialised()}}, true
	}),
	Fits: func(c *corpus.Case) bool {
		return judge.Holds[*protocol.Instantiate](1)(c) && judge.Holds[*protocol.Body](1)(c)
	},
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		body, err := judge.Instantiate(ctx, s, c)
		if err != nil {
			return property.FailedWith("instantiating", err)
		}
		if body == nil {
			return property.Wrongf("gives nothing", "instantiating gives neither a body nor an error")
		}
		written := corpus.MessagesOf[*protocol.Body](c)[0]
		if !slices.Equal(written.ArgTypes, body.ArgTypes) || !slices.Equal(written.RetTypes, body.RetTypes) {
			return property.Wrongf("wrong types", "the instantiation has types %v -> %v, want %v -> %v", body.ArgTypes,
				body.RetTypes, written.ArgTypes, written.RetTypes)
		}
		want, got := normalNodes(written.Nodes), normalNodes(body.Nodes)
		if function.Identical(want, got) {
			return property.Outcome{}
		}
		fault := nodeFault(want.Node, got.Node)
		o := property.Wrongf(fault, "the instantiation has %s", fault)
		o.Detail = judge.DiffWanted(want, got)
		return o
	},

	Reproducer: repro.Instantiates,
}

// nodeFault says in general terms how the first wrong node is wrong.
func nodeFault(want, got []*pb.NodeDef) fail.Symptom {
	for i := 0; len(want) == len(got) && i < len(want); i++ {
		switch rewired := !slices.Equal(want[i].Input, got[i].Input); {
		case rewired && want[i].Op == "_Retval":
			return "a result with a wrong source"
		case rewired:
			return "a node with wrong inputs"
		}
	}
	return "wrong nodes or attrs"
}

// normalNodes removes what an implementation may choose: the names of _Arg and
// _Retval nodes, the order of nodes and control inputs, and attrs that start with _.
func normalNodes(nodes []*pb.NodeDef) *pb.GraphDef {
	names, g := map[string]string{}, &pb.GraphDef{}
	for _, n := range nodes {
		if names[n.GetName()] = n.GetName(); n.GetOp() == "_Arg" || n.GetOp() == "_Retval" {
			names[n.Name] = fmt.Sprintf("%s%d", n.Op, n.Attr["index"].GetI())
		}
	}
	for _, n := range nodes {
		normal := &pb.NodeDef{Name: names[n.GetName()], Op: n.GetOp(), Device: n.GetDevice(),
			Attr: maps.Clone(n.GetAttr())}
		maps.DeleteFunc(normal.Attr, func(name string, _ *pb.AttrValue) bool { return strings.HasPrefix(name, "_") })
		data := 0
		for i, input := range n.GetInput() {
			source, port := spec.SplitTensorName(input)
			if normal.Input = append(normal.Input, spec.TensorName(names[source], port)); port != spec.ControlPort {
				data = i + 1
			}
		}
		slices.Sort(normal.Input[data:])
		g.Node = append(g.Node, normal)
	}
	slices.SortStableFunc(g.Node, func(a, b *pb.NodeDef) int { return strings.Compare(a.Name, b.Name) })
	return g
}

var instantiationRefusesMalformed = &property.Property{
	ID:      "function.instantiation-refuses-malformed",
	Claim:   "A malformed function or attr gives an error with the right code.",
	Clauses: []string{"function.14"},
	Needs:   []spec.Capability{spec.Instantiating},
	Drafts: property.Drafts(function.Malformations, func(m function.Malformed) (*corpus.Case, bool) {
		r, ok := m.Refusal()
		return &corpus.Case{Cause: r.Defect, Error: r.Code, Run: r.Call, Messages: []proto.Message{r.Instantiation}}, ok
	}),
	Fits: func(c *corpus.Case) bool { return judge.Holds[*protocol.Instantiate](1)(c) && c.Error != spec.OK },
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		_, err := judge.Instantiate(ctx, s, c)
		if err != nil || c.Graph == nil {
			return judge.Refusal("instantiating", c, err)
		}
		if err = judge.Admits(s, c); err == nil {
			_, err = judge.Execute(ctx, s, c.Run)
		}
		if spec.CodeOf(err) == spec.InvalidArgument && judge.IsAnswer(err) {
			return property.Outcome{}
		}
		return judge.Refusal("calling", c, err)
	},

	Reproducer: repro.Instantiates,
}

// runProperty takes only the saved cases that name it, as any graph case would fit.
func runProperty(
	id, claim string, drafts func(generators.Settings) *rapid.Generator[property.Draft],
) *property.Property {
	return &property.Property{
		ID: id, Claim: claim, Clauses: []string{"function.13"}, Needs: []spec.Capability{spec.Execution},
		Drafts: drafts,
		Fits:   func(c *corpus.Case) bool { return c.Property == id && c.Graph != nil && c.HasAnswer() },
		Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
			o := judge.CheckRun(ctx, s, c)
			o.Stage, o.Site = fail.Execution, spec.PolymorphicFunction
			return o
		},
	}
}

func specialisedCase(g function.Generic) (*corpus.Case, bool) {
	call, specialised := g.Runs()
	trace, err := answers.RunModel(specialised, model.Options{MostFirings: answers.GeneratedFirings})
	if err != nil || trace.Inexact {
		return nil, false
	}
	return &corpus.Case{Run: call, Want: trace.Values, Bounds: trace.Bounds, Exact: true}, true
}

func twoCallsCase(pair function.InstantiationPair) (*corpus.Case, bool) {
	run, want := pair.Calls()
	c := &corpus.Case{Run: run, Cause: pair.Difference, Exact: true}
	for _, tensor := range want {
		value, err := spec.TensorFromProto(tensor)
		if err != nil {
			return nil, false
		}
		c.Want = append(c.Want, value)
	}
	return c, !c.Want[0].Equal(c.Want[1])
}
