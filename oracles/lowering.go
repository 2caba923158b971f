package oracles

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators/program"
	"github.com/tfconform/conform/internal/subgraph"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var loweringProperties = []*Property{
	preservesResults, keepsDeadness, keepsEffects, endsOnRecursion, runsElsewhere,
	keepsNames, avoidsTakenNames, isWellFormed, isIdempotent, obeysMarks,
}

var preservesResults = &Property{
	ID:      "lowering.preserves-results",
	Claim:   "Lowering removes every If, While, Case and call, and changes no result.",
	Clauses: []string{"lowering.1", "lowering.2"},
	Needs:   []spec.Capability{spec.Lowering},
	Telling: ^incidental,
	Drafts:  graphDrafts(program.Any, lowerableCase, lowerableGraph),
	FromRun: lowerableGraph,
	// An error may hang on what lowering is free to drop, so it counts only in a
	// case that was made for this property.
	Fits: fitsLowering(func(c *corpus.Case, f Features) bool {
		return c.Want != nil && f&(deadFetch|hasVariable|recursion) == 0
	}),
	Check: checkLowered,
}

var keepsDeadness = &Property{
	ID:      "lowering.keeps-deadness",
	Claim:   "A node with a dead input stays dead once it is lowered, and a live one stays live.",
	Clauses: []string{"lowering.3"},
	Needs:   []spec.Capability{spec.Lowering},
	Telling: ^incidental,
	Drafts:  graphDrafts(program.FlowsWithCalls, lowerableFlow, lowerableGraph),
	Fits:    fitsLowering(func(_ *corpus.Case, f Features) bool { return f&deadFetch != 0 }),
	Check:   checkLowered,
}

var keepsEffects = &Property{
	ID:      "lowering.keeps-effects",
	Claim:   "Lowering loses no control return, and keeps effects in their order.",
	Clauses: []string{"lowering.4"},
	Needs:   []spec.Capability{spec.Lowering},
	Telling: ^(incidental | controlReturn | controlIntoFunctional | controlFromFunctional),
	Drafts:  graphDrafts(program.Effectful, lowerableFlow, lowerableGraph),
	Fits:    fitsLowering(func(c *corpus.Case, f Features) bool { return c.Want != nil && f&hasVariable != 0 }),
	Check:   checkLowered,
}

var endsOnRecursion = &Property{
	ID:      "lowering.ends-on-recursion",
	Claim:   "Lowering a recursive function ends, and changes no result.",
	Clauses: []string{"lowering.1", "lowering.2"},
	Needs:   []spec.Capability{spec.Lowering},
	Telling: recursion,
	Drafts: drafts(program.Recursive, func(p program.Program) (*corpus.Case, bool) {
		c, ok := lowerableCase(p)
		return c, ok && FeaturesOf(c)&recursion != 0
	}),
	Fits:  fitsLowering(func(c *corpus.Case, f Features) bool { return c.Want != nil && f&recursion != 0 }),
	Check: checkLowered,
}

var runsElsewhere = &Property{
	ID:           "lowering.runs-elsewhere",
	Claim:        "The lowered graph runs right on a second implementation.",
	Clauses:      []string{"lowering.8"},
	Needs:        []spec.Capability{spec.Lowering},
	NeedsAgainst: []spec.Capability{spec.Execution},
	Drafts:       drafts(program.Plain, portableCase),
	Fits:         fitsLowering(func(*corpus.Case, Features) bool { return false }),
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		lowered, o := lowerRightly(ctx, s, c)
		if lowered == nil {
			return o
		}
		return checkRun(ctx, s.Against, lowered)
	},
}

// fitsLowering takes the cases that name the property, and other graph cases if
// they are its concern.
func fitsLowering(concerns func(*corpus.Case, Features) bool) func(*corpus.Case) bool {
	return func(c *corpus.Case) bool {
		return c.Graph != nil && c.HasAnswer() &&
			(c.Property != "" || slices.ContainsFunc(c.Graph.GetNode(), isFunctional) && concerns(c, FeaturesOf(c)))
	}
}

func lowerableCase(p program.Program) (*corpus.Case, bool) {
	if !hasFunctions(p.Block) {
		return nil, false
	}
	return programCase(p, model.Certain)
}

// hasFunctions reports whether the graph of b has a library, at far less cost than rendering it.
func hasFunctions(b program.Block) bool {
	for i := range b.Steps {
		if s := &b.Steps[i]; len(s.Blocks) > 0 && (!s.IsWired() || slices.ContainsFunc(s.Blocks, hasFunctions)) {
			return true
		}
	}
	return false
}

// portableCase is a lowerableCase for any executor, even one that simplifies a failing op away.
func portableCase(p program.Program) (*corpus.Case, bool) {
	c, ok := lowerableCase(p)
	if ok && c.Error != spec.OK {
		_, ok = functionalCase(p)
	}
	return c, ok
}

func lowerableFlow(p program.Program) (*corpus.Case, bool) {
	if !hasFunctions(p.Block) {
		return nil, false
	}
	return lowerableGraph(p.Run())
}

// lowerableGraph leaves out functions that return a dead tensor or abandon an effect,
// which have no one right outcome once lowered.
func lowerableGraph(run spec.Run) (*corpus.Case, bool) {
	if run.Graph.Library == nil {
		return nil, false
	}
	c, ok := graphCaseIf(run, func(t *model.Trace) bool { return t.IsDecided() && !t.Abandoned })
	return c, ok && c.Want != nil
}

func checkLowered(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
	lowered, o := lower(ctx, s, c)
	if lowered == nil {
		return o
	}
	if o = runLowered(ctx, s, c, *lowered); o.Status == Failed {
		// Frames that are amiss show in many ways, which are all one fault.
		if err := checkFrames(lowered.Graph); err != nil {
			o.Signature, o.Detail = "ill-formed once lowered", "the lowered graph is ill-formed: "+err.Error()+"\n"+o.Detail
		}
	}
	return o
}

func runLowered(ctx context.Context, s *Subject, c *corpus.Case, lowered spec.Run) Outcome {
	// The model goes first, so that a fault is not hidden by an executor that shares it.
	o := runLoweredOnModel(c, lowered)
	if o.Status == Failed || !s.Has(spec.Execution) || s.takes(lowered.Graph) != nil {
		return o
	}
	got, err := s.execute(ctx, lowered)
	if own := compare("the lowered graph", c, got, err); own.Status != Unsupported {
		return own
	}
	return o
}

// lowerRightly returns the case with its graph lowered, if the model gets the right answer from
// that, or else the outcome.
func lowerRightly(ctx context.Context, s *Subject, c *corpus.Case) (*corpus.Case, Outcome) {
	lowered, o := lower(ctx, s, c)
	if lowered == nil {
		return nil, o
	}
	if err := checkFrames(lowered.Graph); err != nil {
		return nil, Wrongf("ill-formed once lowered", "the lowered graph is ill-formed: %v", err).
			phrased("lowering %s gives an ill-formed graph")
	}
	if o := runLoweredOnModel(c, *lowered); o.Status != Passed {
		return nil, o
	}
	shown := *c
	shown.Run = *lowered
	return &shown, Outcome{}
}

// lower returns the case's run on the lowered graph, or else the outcome.
func lower(ctx context.Context, s *Subject, c *corpus.Case) (*spec.Run, Outcome) {
	return lowerWith(ctx, s, c, spec.LowerOptions{})
}

func lowerWith(ctx context.Context, s *Subject, c *corpus.Case, opts spec.LowerOptions) (*spec.Run, Outcome) {
	if o := s.takesToLower(c); o.Status != Passed {
		return nil, o
	}
	run := c.Run
	var err error
	if run.Graph, err = s.Lower(ctx, c.Graph, opts); err != nil {
		// An ill-formed graph may be refused early, with the error that its run would
		// give. Generated graphs, which alone are exact, are well formed.
		if isWantedError(c, err) && !c.Exact {
			return nil, Outcome{}
		}
		return nil, s.refused("lowering", c, FailedWith("lowering", err))
	}
	for _, n := range run.Graph.GetNode() {
		if isFunctional(n) && s.lowers(n) && !mustStay(n, c.Graph.GetLibrary(), opts) && !MayStayACall(calleeOf(n, c.Graph.GetLibrary())) {
			if c.Error != spec.OK && len(subgraph.CustomOps(subgraph.WithNodes(c.Graph, []*pb.NodeDef{n}))) > 0 {
				continue // the case is about an unknown op, which lowering may leave for the run to refuse
			}
			return nil, Wrongf("not lowered", "lowering leaves node %q, whose op is %s", n.GetName(), n.GetOp()).
				phrased("lowering leaves %s")
		}
	}
	return &run, Outcome{}
}

// takesToLower passes if a case is within what s declares, and gives it something to lower.
func (s *Subject) takesToLower(c *corpus.Case) Outcome {
	if err := s.admits(c); err != nil {
		return FailedWith("", err)
	}
	if len(s.Lowers) > 0 && !slices.ContainsFunc(c.Graph.GetNode(), func(n *pb.NodeDef) bool { return isFunctional(n) && s.lowers(n) }) {
		return FailedWith("", undeclaredError{s.Name, "that it lowers any node of the graph"})
	}
	return Outcome{}
}

// lowers reports whether s has declared that it rewrites n's op.
func (s *Subject) lowers(n *pb.NodeDef) bool {
	return len(s.Lowers) == 0 || slices.Contains(s.Lowers, declaredOp(n))
}

func runLoweredOnModel(c *corpus.Case, lowered spec.Run) Outcome {
	const activity, shuffles = "on the model, the lowered graph", 16
	opts := model.Options{MostFirings: generatedFirings}
	trace, err := runModel(lowered, opts)
	if errors.Is(err, model.ErrTooLong) && trace.Stalled {
		return FailedWith("", spec.Unsupportedf("whether the lowered graph ends depends on how many iterations may run at once"))
	}
	if errors.Is(err, model.ErrTooLong) {
		// Either the case is long, or lowering has made a loop endless.
		original, originalErr := runModel(c.Run, model.Options{MostFirings: 10 * generatedFirings})
		if errors.Is(originalErr, model.ErrTooLong) {
			return FailedWith("", spec.Unsupportedf("the case runs too long for the model"))
		}
		if opts.MostFirings = 100 * original.Firings; opts.MostFirings > generatedFirings {
			trace, err = runModel(lowered, opts)
		}
		if errors.Is(err, model.ErrTooLong) {
			return Wrongf("endless once lowered", "%s does not end", activity).
				phrased("lowering %s gives a graph that never ends")
		}
	}
	if err == nil && trace.Unordered {
		if original, _ := runModel(c.Run, opts); !original.Unordered {
			return Wrongf("effects unordered", "in the lowered graph, nothing orders two ops on a variable that were ordered before").
				phrased("lowering %s loses the order of effects")
		}
	}
	o := compare(activity, c, trace.Values, err)
	for seed := uint64(0); o.Status == Passed && err == nil && trace.Racy && seed < shuffles; seed++ {
		opts.Shuffle = rand.New(rand.NewPCG(seed, 0))
		shuffled, err := runModel(lowered, opts)
		o = compare(activity, c, shuffled.Values, err)
	}
	if o.Status == Failed && err == nil && trace.Racy {
		o.Summary += ", under some schedules"
	}
	return o
}

// mustStay reports whether a functional node is exempt from lowering.
func mustStay(n *pb.NodeDef, library *pb.FunctionDefLibrary, opts spec.LowerOptions) bool {
	attrs, mark := n.GetAttr(), spec.LowerAsMultiDeviceFunction
	if opFeature(n)&(hasIf|hasCase|hasWhile) != 0 {
		mark = spec.LowerUsingSwitchMerge
	}
	if opts.MarkedOnly && !attrs[mark].GetB() {
		return true
	}
	if len(attrs["_tpu_replicate"].GetS()) > 0 || len(attrs["_xla_compile_id"].GetS()) > 0 || attrs["_XlaMustCompile"].GetB() {
		return true
	}
	f := calleeOf(n, library)
	return f != nil && (f.GetAttr()["_noinline"].GetB() || recursiveFunctions(library)[f.GetSignature().GetName()])
}

// calleeOf returns nil unless n is a call.
func calleeOf(n *pb.NodeDef, library *pb.FunctionDefLibrary) *pb.FunctionDef {
	if isDirectCall(n) {
		return findFunction(library, n.GetOp())
	}
	return findFunction(library, n.GetAttr()["f"].GetFunc().GetName())
}
