package judge

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/declared"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// IllFormed is the failure of a lowered graph that the model refuses. Its site is the kind of defect.
func IllFormed(err error) property.Outcome {
	o := property.Wrongf(fail.IllFormed, "the lowered graph is ill-formed: %v", err)
	if defect, ok := errors.AsType[model.Defect](err); ok {
		o.Site = string(defect)
	}
	return o.Phrased("lowering %s gives an ill-formed graph")
}

// LowerRightly returns the case with its graph lowered, if the model gets the right answer from
// that, or else the outcome.
func LowerRightly(ctx context.Context, s *property.Subject, c *corpus.Case) (*corpus.Case, property.Outcome) {
	lowered, o := Lower(ctx, s, c)
	if lowered == nil {
		return nil, o
	}
	if err := answers.CheckFrames(lowered.Graph); err != nil {
		return nil, IllFormed(err)
	}
	if o := RunLoweredOnModel(c, *lowered); o.Status != property.Passed {
		return nil, o
	}
	shown := *c
	shown.Run = *lowered
	return &shown, property.Outcome{}
}

// Lower returns the case's run on the lowered graph, or else the outcome.
func Lower(ctx context.Context, s *property.Subject, c *corpus.Case) (*spec.Run, property.Outcome) {
	return LowerWith(ctx, s, c, spec.LowerOptions{})
}

// LowerWith is Lower with options.
func LowerWith(
	ctx context.Context, s *property.Subject, c *corpus.Case, opts spec.LowerOptions,
) (*spec.Run, property.Outcome) {
	if o := TakesToLower(s, c); o.Status != property.Passed {
		return nil, o
	}
	run := c.Run
	var err error
	if run.Graph, err = s.Lower(ctx, c.Graph, opts); err != nil {
		// An ill-formed graph may be refused early, with the error that its run would
		// give. Generated graphs, which alone are exact, are well formed.
		if isWantedError(c, err) && !c.Exact {
			return nil, property.Outcome{}
		}
		return nil, Refused(s, "lowering", c, property.FailedWith("lowering", err))
	}
	for _, n := range run.Graph.GetNode() {
		if feature.IsFunctional(n) && Lowers(s, n) && !MustStay(n, c.Graph.GetLibrary(), opts) &&
			!MayStayACall(CalleeOf(n, c.Graph.GetLibrary())) {
			if c.Error != spec.OK && len(subgraph.CustomOps(subgraph.WithNodes(c.Graph, []*pb.NodeDef{n}))) > 0 {
				continue // the case is about an unknown op, which lowering may leave for the run to refuse
			}
			return nil, property.Wrongf(fail.LeavesNode, "lowering leaves node %q, whose op is %s", n.GetName(),
				n.GetOp()).
				Phrased("lowering leaves %s")
		}
	}
	return &run, property.Outcome{}
}

// TakesToLower passes if a case is within what s declares, and gives it something to lower.
func TakesToLower(s *property.Subject, c *corpus.Case) property.Outcome {
	if err := Admits(s, c); err != nil {
		return property.FailedWith("", err)
	}
	if len(s.Lowers) > 0 && !slices.ContainsFunc(c.Graph.GetNode(),
		func(n *pb.NodeDef) bool { return feature.IsFunctional(n) && Lowers(s, n) }) {
		return property.FailedWith("", s.Undeclared("that it lowers any node of the graph"))
	}
	return property.Outcome{}
}

// Lowers reports whether s has declared that it rewrites n's op.
func Lowers(s *property.Subject, n *pb.NodeDef) bool {
	return len(s.Lowers) == 0 || slices.Contains(s.Lowers, declared.Op(n))
}

// RunLoweredOnModel holds what the model makes of a lowered graph against the case's answer.
func RunLoweredOnModel(c *corpus.Case, lowered spec.Run) property.Outcome {
	const activity, shuffles = "on the model, the lowered graph", 16
	opts := model.Options{MostFirings: answers.GeneratedFirings}
	trace, err := answers.RunModel(lowered, opts)
	if errors.Is(err, model.ErrTooLong) && trace.Stalled {
		return property.FailedWith("", spec.Unsupportedf("whether the lowered graph ends depends on how many iterations may run at once"))
	}
	if errors.Is(err, model.ErrTooLong) {
		// Either the case is long, or lowering has made a loop endless.
		original, originalErr := answers.RunModel(c.Run, model.Options{MostFirings: 10 * answers.GeneratedFirings})
		if errors.Is(originalErr, model.ErrTooLong) {
			return property.FailedWith("", spec.Unsupportedf("the case runs too long for the model"))
		}
		if opts.MostFirings = 100 * original.Firings; opts.MostFirings > answers.GeneratedFirings {
			trace, err = answers.RunModel(lowered, opts)
		}
		if errors.Is(err, model.ErrTooLong) {
			return property.Wrongf(fail.Endless, "%s does not end", activity).
				Phrased("lowering %s gives a graph that never ends")
		}
	}
	if err == nil && trace.Unordered {
		if original, _ := answers.RunModel(c.Run, opts); !original.Unordered {
			return property.Wrongf("effects unordered",
				"in the lowered graph, nothing orders two ops on a variable that were ordered before").
				Phrased("lowering %s loses the order of effects")
		}
	}
	o := Compare(activity, c, trace.Values, err)
	for seed := uint64(0); o.Status == property.Passed && err == nil && trace.Racy && seed < shuffles; seed++ {
		opts.Shuffle = rand.New(rand.NewPCG(seed, 0))
		shuffled, err := answers.RunModel(lowered, opts)
		o = Compare(activity, c, shuffled.Values, err)
	}
	if o.Kind == fail.Error { // the words are the model's, and so no site
		o.Symptom, o.Code, o.IsMiscoded = fail.IllFormed, spec.OK, false
	}
	if o.Status == property.Failed && err == nil && trace.Racy {
		o.Summary += ", under some schedules"
	}
	return o
}

// MustStay reports whether a functional node is exempt from lowering.
func MustStay(n *pb.NodeDef, library *pb.FunctionDefLibrary, opts spec.LowerOptions) bool {
	attrs, mark := n.GetAttr(), spec.LowerAsMultiDeviceFunction
	if feature.IsControlFlow(n) {
		mark = spec.LowerUsingSwitchMerge
	}
	if opts.MarkedOnly && !attrs[mark].GetB() {
		return true
	}
	if len(attrs["_tpu_replicate"].GetS()) > 0 || len(attrs["_xla_compile_id"].GetS()) > 0 ||
		attrs["_XlaMustCompile"].GetB() {
		return true
	}
	f := CalleeOf(n, library)
	return f != nil && (f.GetAttr()["_noinline"].GetB() ||
		subgraph.RecursiveFunctions(library)[f.GetSignature().GetName()])
}

// CalleeOf returns nil unless n is a call.
func CalleeOf(n *pb.NodeDef, library *pb.FunctionDefLibrary) *pb.FunctionDef {
	if subgraph.IsDirectCall(n) {
		return subgraph.FindFunction(library, n.GetOp())
	}
	return subgraph.FindFunction(library, n.GetAttr()["f"].GetFunc().GetName())
}

// MayStayACall reports whether lowering is free to leave the calls of f. TensorFlow
// does, for a function that its optimizer may later swap for another.
func MayStayACall(f *pb.FunctionDef) bool { return f.GetAttr()["api_implements"] != nil }
