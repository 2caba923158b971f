package gradient

import (
	"cmp"
	"context"
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/gradient"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/oracles/internal/dual"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// Properties lists the properties of this package, in the order of reports.
var Properties = judge.Component(fail.Gradients, gradientProperties, exclusionProperties)

var gradientProperties = []*property.Property{
	keepsRegistrations,
	gradientProperty("gradient.op-matches-dual-numbers", "gradient.2",
		"The gradient of an op is the derivative that dual numbers give.",
		property.Drafts(op.Smooth, opCase(firstOrder)), checkGradient),
	gradientProperty("gradient.follows-registry", "gradient.3",
		"SymbolicGradient of an op runs the registry's function, or fails as the registry's answer implies.",
		judge.AnyOf(judge.Weighted(15, nil, property.Drafts(op.Any, registryCase)),
			judge.Weighted(1, nil, property.Drafts(op.Smooth, gradientOfGradientCase))),
		checkFollowsRegistry),
	gradientProperty("gradient.function-matches-dual-numbers", "gradient.4",
		"The gradient of a function, through its calls, is the derivative that dual numbers give.",
		property.Drafts(gradient.Formulas, formulaCase(firstOrder)), checkGradient),
	gradientProperty("gradient.library-gradient-wins", "gradient.5",
		"A gradient that the library names takes the place of the derived or the registered one.",
		property.Drafts(gradient.OverriddenFormulas, formulaCase(func(p gradient.Point, a dual.Answer) *corpus.Case {
			if !a.Overridden {
				return nil
			}
			return firstOrder(p, a)
		})), checkGradient),
	gradientProperty("gradient.second-order", "gradient.6",
		"The gradient of a function that holds a SymbolicGradient is the second derivative.",
		judge.AnyOf(judge.Weighted(1, nil, property.Drafts(op.Smooth, opCase(secondOrder))),
			judge.Weighted(1, nil, property.Drafts(gradient.Formulas, formulaCase(secondOrder)))),
		func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
			if !differentiates(s, spec.GradientOp) {
				return property.FailedWith("", spec.Unsupportedf("%s has no gradient of %s", s.Name, spec.GradientOp))
			}
			return checkGradient(ctx, s, c)
		}),
	shownBy(repro.RunsRegisteredGradient, gradientProperty("gradient.registered-function-differentiates", "gradient.6",
		"The gradient of the registry's function for an op is the op's second derivative.",
		property.Drafts(op.Smooth, opCase(secondOrder)), checkRegisteredSecondOrder)),
	gradientProperty("gradient.survives-lowering", "lowering.7",
		"Lowering leaves SymbolicGradient in place, and its result unchanged.",
		judge.AnyOf(judge.Weighted(1, nil, property.Drafts(gradient.OverriddenFormulas, formulaCase(firstOrder))),
			judge.Weighted(1, nil, property.Drafts(gradient.OverriddenFormulas, formulaCase(insideCall)))),
		ifPlain(checkLoweredGradient), spec.Lowering),
	gradientProperty("gradient.runtime-instantiates", "gradient.7",
		"A function runtime instantiates SymbolicGradient, and runs it to the gradient.",
		judge.AnyOf(judge.Weighted(1, nil, property.Drafts(gradient.Formulas, formulaCase(firstOrder))),
			judge.Weighted(1, nil, property.Drafts(gradient.OverriddenFormulas, formulaCase(firstOrder)))),
		ifPlain(checkInstantiatedGradient), spec.Running),
	tapeMatchesDuals,
}

// gradientProperty is one whose case is a graph that ends in generators.GradientNode.
func gradientProperty(
	id, clause, claim string, drafts draftsFunc, check checkFunc, needs ...spec.Capability,
) *property.Property {
	return &property.Property{
		ID: id, Claim: claim, Clauses: []string{clause}, Needs: append(needs, spec.Gradients, spec.Execution),
		Drafts: drafts, Check: check,
		Fits: func(c *corpus.Case) bool { return c.Property == id && gradientNode(c.Graph.GetNode()) != nil },
	}
}

func shownBy(reproducer repro.Kind, p *property.Property) *property.Property {
	p.Reproducer = reproducer
	return p
}

type (
	draftsFunc = func(generators.Settings) *rapid.Generator[property.Draft]
	checkFunc  = func(context.Context, *property.Subject, *corpus.Case) property.Outcome
)

// differentiated returns the f of a SymbolicGradient.
func differentiated(n *pb.NodeDef) *pb.NameAttrList { return n.GetAttr()[spec.FuncAttr].GetFunc() }

func differentiates(s *property.Subject, ops ...string) bool {
	return generators.Settings{Subject: s.Description}.Differentiates(ops...)
}

// A question makes a case of the derivatives at a point, or gives nil.
type question func(gradient.Point, dual.Answer) *corpus.Case

func firstOrder(p gradient.Point, a dual.Answer) *corpus.Case {
	return &corpus.Case{Run: p.Gradient(a.Upstream), Want: a.Gradients, Bounds: a.GradientBounds, Exact: true}
}

func insideCall(p gradient.Point, a dual.Answer) *corpus.Case {
	c := firstOrder(p, a)
	c.Run = p.Derivative(a.Upstream).Call(len(p.Args))
	return c
}

func secondOrder(p gradient.Point, a dual.Answer) *corpus.Case {
	run := p.Derivative(a.Upstream).Gradient(a.Direction)
	return &corpus.Case{Run: run, Want: a.Second, Bounds: a.SecondBounds, Exact: true}
}

func opCase(ask question) func(op.Sample) (*corpus.Case, bool) {
	return func(call op.Sample) (*corpus.Case, bool) {
		p := gradient.PointOf(call)
		answer, decided := dual.Differentiate(p)
		if !decided {
			return nil, false
		}
		c := ask(p, answer)
		c.Cause = opCause(call.Op)
		return c, true
	}
}

// siblings are the ops whose gradients implementations write as one.
var siblings = map[string]string{"Mean": "Sum", "Min": "Max"}

// opCause names the op whose gradient a case is about.
func opCause(op string) string { return cmp.Or(siblings[op], op) }

func formulaCase(ask question) func(gradient.Formula) (*corpus.Case, bool) {
	return func(f gradient.Formula) (*corpus.Case, bool) {
		p := f.Point()
		answer, decided := dual.Differentiate(p)
		if !decided {
			return nil, false
		}
		c := ask(p, answer)
		if c != nil && len(answer.Upstream) == 0 {
			c.Cause = "a function without results"
		}
		return c, c != nil
	}
}

func runGradient(ctx context.Context, s *property.Subject, c *corpus.Case) (property.Outcome, []spec.Tensor) {
	if err := judge.Admits(s, c); err != nil {
		return property.FailedWith("", err), nil
	}
	got, err := judge.Execute(ctx, s, c.Run)
	return compareGradient(s, "the gradient", c, got, err), got
}

// compareGradient is compare for a case that differentiates. Its error or refusal is a failure,
// unless the gradient of one of its ops is not declared.
func compareGradient(
	s *property.Subject, activity string, c *corpus.Case, got []spec.Tensor, err error,
) property.Outcome {
	o := judge.Compare(activity, c, got, err)
	isDeclined := o.Status == property.Unsupported ||
		o.Kind == fail.Error && slices.Contains(noGradientCodes, spec.CodeOf(err))
	if !isDeclined {
		return o
	}
	for _, op := range differentiatedOps(c.Graph) {
		if c.Error == spec.OK && !differentiates(s, op) {
			return property.FailedWith("", s.Undeclared("the gradient of "+op))
		}
	}
	if len(s.Differentiates) > 0 && c.Error == spec.OK {
		return judge.RefusalFails(activity, o)
	}
	return judge.Refused(s, activity, c, o)
}

// noGradientCodes are those with which a registry says that it has no function for a node.
var noGradientCodes = []spec.Code{spec.Unimplemented, spec.NotFound}

// differentiatedOps lists the ops that the SymbolicGradients of a graph name, and those in its functions.
func differentiatedOps(g *pb.GraphDef) (names []string) {
	for n := range subgraph.EveryNode(g) {
		name := n.GetOp()
		if name == spec.GradientOp {
			name = differentiated(n).GetName()
		}
		if name != "Placeholder" && name != "Const" && subgraph.FindFunction(g.GetLibrary(), name) == nil {
			names = append(names, name)
		}
	}
	return names
}

func checkGradient(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
	o, _ := runGradient(ctx, s, c)
	return o
}

// ifPlain is the premise of a check that reaches a gradient another way. A case with
// a cause of its own is left to the property that reports it.
func ifPlain(check checkFunc) checkFunc {
	return func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		if c.Cause != "" {
			return judge.Unmet("the case has %s", c.Cause)
		}
		if err := judge.Admits(s, c); err != nil {
			return property.FailedWith("", err)
		}
		return check(ctx, s, c)
	}
}

func checkLoweredGradient(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
	lowered := *c
	var err error
	if lowered.Graph, err = s.Lower(ctx, c.Graph, spec.LowerOptions{}); err != nil {
		return judge.Refused(s, "lowering", c, property.FailedWith("lowering", err))
	}
	nodes := lowered.Graph.GetNode()
	if slices.ContainsFunc(nodes, feature.IsFunctional) {
		nodes = slices.Collect(subgraph.EveryNode(lowered.Graph))
	}
	if !slices.ContainsFunc(nodes, func(n *pb.NodeDef) bool { return n.GetOp() == spec.GradientOp }) {
		return property.Wrongf(fail.LowersTooMuch, "the lowered graph has no %s", spec.GradientOp)
	}
	got, err := judge.Execute(ctx, s, lowered.Run)
	return compareGradient(s, "the lowered graph", c, got, err)
}

func checkInstantiatedGradient(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
	n, run := gradientNode(c.Graph.Node), &protocol.RuntimeCall_Run{Label: 1}
	for _, input := range n.Input {
		feed, isFed := c.Feeds[input+":0"]
		if !isFed {
			return judge.Unmet("input %q is not fed", input)
		}
		run.Args = append(run.Args, feed.Proto())
	}
	ref := &pb.NameAttrList{Name: spec.GradientOp, Attr: pb.Attrs{spec.FuncAttr: pb.FuncAttr(differentiated(n))}}
	trace, err := judge.PlayRuntime(ctx, s, &protocol.RuntimeScript{
		Library: c.Graph.Library, Devices: 1, GraphDefVersion: c.Graph.GetVersions().GetProducer(),
		Calls: []*protocol.RuntimeCall{
			{Call: &protocol.RuntimeCall_Instantiate_{Instantiate: &protocol.RuntimeCall_Instantiate{Label: 1,
				Function: ref}}},
			{Call: &protocol.RuntimeCall_Run_{Run: run}},
		},
	})
	var got []spec.Tensor
	for _, result := range trace.GetResults() {
		if code, _ := spec.ParseCode(result.GetCode()); result.GetCode() != "" && err == nil {
			err = spec.Errorf(code, "%s", result.Message)
		}
		for _, value := range result.GetValues() {
			t, _ := spec.TensorFromProto(value) // what does not decode shows as dead
			got = append(got, t)
		}
	}
	return compareGradient(s, "the instantiated gradient", c, got, err)
}

// gradientNode returns a node that asks for a gradient, or nil.
func gradientNode(nodes []*pb.NodeDef) *pb.NodeDef {
	if at := slices.IndexFunc(nodes, func(n *pb.NodeDef) bool { return n.GetName() == gradient.NodeName }); at >= 0 {
		return nodes[at]
	}
	return nil
}
