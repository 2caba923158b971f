package gradient

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/gradient"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

func queryRegistry(
	ctx context.Context, s *property.Subject, query *protocol.RegistryQuery,
) (*protocol.RegistryAnswer, error) {
	return property.Ask(ctx, s, spec.Gradients,
		func(ctx context.Context, r spec.GradientRegistry) (*protocol.RegistryAnswer, error) {
			return r.QueryRegistry(ctx, query)
		})
}

var keepsRegistrations = &property.Property{
	ID:      "gradient.registry-keeps-answers",
	Claim:   "The registry gives back a creator, \"no gradient\" or \"not registered\", as it was told.",
	Clauses: []string{"gradient.1"},
	Needs:   []spec.Capability{spec.Gradients},
	Drafts: property.Drafts(gradient.Registrations, func(r gradient.Registration) (*corpus.Case, bool) {
		return &corpus.Case{Messages: []proto.Message{r.RegistryQuery}}, true
	}),
	Fits: judge.Holds[*protocol.RegistryQuery](1),
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		query, want := corpus.MessagesOf[*protocol.RegistryQuery](c)[0], &protocol.RegistryAnswer{}
		seen := map[string]bool{}
		for _, entry := range query.Entries {
			if seen[entry.Op] {
				return judge.Unmet("op %s is registered twice", entry.Op)
			}
			if seen[entry.Op] = true; entry.Op != query.Op.GetName() {
				continue
			}
			if want.Registration, want.Function = protocol.RegistryAnswer_CREATOR, entry.Gradient; entry.Gradient == nil {
				want.Registration = protocol.RegistryAnswer_NO_GRADIENT
			}
		}
		switch got, err := queryRegistry(ctx, s, query); {
		case err != nil:
			return property.FailedWith("the look-up", err)
		case got.GetRegistration() != want.Registration:
			return property.Wrongf("confuses the answers", "the registry answers %v for op %s, want %v",
				got.GetRegistration(), query.Op.GetName(), want.Registration)
		case !proto.Equal(got.GetFunction(), want.Function):
			return property.Wrongf("gives another creator", "the creator for op %s gives function %q, want %q",
				query.Op.GetName(), got.GetFunction().GetSignature().GetName(), want.Function.GetSignature().GetName())
		}
		return property.Outcome{}
	},
}

// registryCase has no answer, since that depends on the subject's registry.
func registryCase(call op.Sample) (*corpus.Case, bool) {
	p := gradient.PointOf(call)
	results := p.Args // those of the ops without a kernel here, which keep shape and dtype
	if kernel, err := arith.New(call.Op, call); err == nil {
		if results, err = kernel.ApplyAll(p.Args); err != nil {
			return nil, false
		}
	}
	upstream := gradient.Weights(results)
	return &corpus.Case{Run: p.Gradient(upstream), Cause: opCause(call.Op)}, true
}

func gradientOfGradientCase(call op.Sample) (*corpus.Case, bool) {
	inner, isValid := registryCase(call)
	if !isValid {
		return nil, false
	}
	n := gradientNode(inner.Graph.Node)
	p := gradient.Point{F: &pb.NameAttrList{Name: spec.GradientOp, Attr: n.Attr}}
	for _, input := range n.Input {
		p.Args = append(p.Args, inner.Feeds[input+":0"])
	}
	return &corpus.Case{Run: p.Gradient(gradient.Weights(p.Args[:len(call.Inputs)])), Error: spec.InvalidArgument}, true
}

func checkFollowsRegistry(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
	op := differentiated(gradientNode(c.Graph.Node))
	if op == nil || op.Name == spec.GradientOp {
		return checkGradient(ctx, s, c)
	}
	answer, err := queryRegistry(ctx, s, &protocol.RegistryQuery{Op: op})
	if err != nil {
		return registryFailure(s, "the creator", op.Name, err)
	}
	implied := *c
	implied.Want, implied.Bounds, implied.Error = nil, nil, spec.OK
	switch answer.GetRegistration() {
	case protocol.RegistryAnswer_NO_GRADIENT:
		implied.Error = spec.InvalidArgument
	case protocol.RegistryAnswer_NOT_REGISTERED:
		implied.Error = spec.NotFound
	default:
		if answer.GetFunction() == nil {
			return property.Wrongf("a creator gives nothing",
				"the creator for op %s gives neither a function nor an error", op.Name)
		}
		call := &corpus.Case{Run: callingRegistered(c.Run, op, answer.GetFunction())}
		if err := judge.Admits(s, call); err != nil {
			return property.FailedWith("", err)
		}
		gradients, err := judge.Execute(ctx, s, call.Run)
		if err != nil {
			return registryFailure(s, "the registry's function", op.Name, err)
		}
		if o := judge.Compare("the registry's function", call, gradients, nil); o.Status != property.Passed {
			return o
		}
		implied.Want, implied.Bounds, implied.Exact = gradients, repeated(gradients).Bounds, true
	}
	o := checkGradient(ctx, s, &implied)
	o.Shown = &implied
	return o
}

// registryFailure judges an error of an op's creator, or of the function that it gave. Only the
// gradient of an op that is not declared may be declined.
func registryFailure(s *property.Subject, activity, op string, err error) property.Outcome {
	o := property.FailedWith(activity, err)
	switch isDeclined := o.Status == property.Unsupported || spec.CodeOf(err) == spec.Unimplemented; {
	case isDeclined && !differentiates(s, op):
		return property.FailedWith("", s.Undeclared("the gradient of "+op))
	case len(s.Differentiates) > 0:
		return judge.RefusalFails(activity, o)
	}
	return o
}

// callingRegistered makes the gradient node of a run call the registry's function. One with a
// list among its arguments or results is called by its name, as PartitionedCall takes no lists.
func callingRegistered(run spec.Run, op *pb.NameAttrList, function *pb.FunctionDef) spec.Run {
	run = withRegistered(run, "PartitionedCall", op, function)
	args := slices.Concat(function.GetSignature().GetInputArg(), function.GetSignature().GetOutputArg())
	if slices.ContainsFunc(args, func(a *pb.OpDef_ArgDef) bool { return a.GetNumberAttr()+a.GetTypeListAttr() != "" }) {
		n := gradientNode(run.Graph.Node)
		n.Op, n.Attr = differentiated(n).Name, op.Attr
	}
	return run
}

// withRegistered makes the gradient node of a run apply another op to the
// registry's function.
func withRegistered(run spec.Run, nodeOp string, op *pb.NameAttrList, function *pb.FunctionDef) spec.Run {
	function = proto.CloneOf(function)
	if function.Signature == nil {
		function.Signature = &pb.OpDef{}
	}
	function.Signature.Name = "registered"
	run.Graph = proto.CloneOf(run.Graph)
	run.Graph.Library = &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{function}}
	n := gradientNode(run.Graph.Node)
	n.Op, n.Attr[spec.FuncAttr] = nodeOp, pb.FuncAttr(&pb.NameAttrList{Name: function.Signature.Name, Attr: op.Attr})
	return run
}

// checkRegisteredSecondOrder puts the registry's function in place of the one that
// holds a SymbolicGradient. A finding must not keep it, as a fix would change it.
func checkRegisteredSecondOrder(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
	op := differentiated(gradientNode(subgraph.FindFunction(c.Graph.Library,
		gradient.DerivativeFunction).GetNodeDef()))
	if op == nil || differentiated(gradientNode(c.Graph.Node)) == nil {
		return judge.Unmet("the case does not differentiate a function that holds a %s", spec.GradientOp)
	}
	if err := judge.Admits(s, c); err != nil {
		return property.FailedWith("", err)
	}
	answer, err := queryRegistry(ctx, s, &protocol.RegistryQuery{Op: op})
	if err != nil {
		return registryFailure(s, "the creator", op.Name, err)
	}
	if answer.GetFunction() == nil && differentiates(s, op.Name) {
		return property.Wrongf("a declared op has no gradient", "the registry gives no function for op %s", op.Name)
	}
	nodes := answer.GetFunction().GetNodeDef()
	if answer.GetFunction() == nil {
		return judge.Unmet("%s has no gradient for %s", s.Name, op.Name)
	}
	if slices.ContainsFunc(nodes, func(n *pb.NodeDef) bool { return !differentiates(s, n.GetOp()) }) {
		return property.FailedWith("", s.Undeclared("the gradient of each op in that of "+op.Name))
	}
	registered := *c
	registered.Run = withRegistered(c.Run, spec.GradientOp, op, answer.Function)
	return checkGradient(ctx, s, &registered)
}
