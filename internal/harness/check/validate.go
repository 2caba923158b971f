package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// An imported graph keeps its message.
type imported struct {
	*graph.Graph
	def *pb.GraphDef
}

func importGraph(def *pb.GraphDef) (imported, error) {
	g, err := graph.Import(def)
	return imported{g, def}, err
}

// A source is a valid graph, with the parts of it that some properties are kept to.
type source struct {
	imported
	lowerable imported // without the calls that lead to an unknown op
	framed    imported // without the nodes whose frames are ill-formed
	isMadeUp  bool     // to call functions, and not the user's own
}

// validate refuses what TensorFlow's import would, shapes aside, and the calls of an
// ill-formed function. Ill-formed frames pass that import, so they only leave a gap.
func (c *checker) validate(def *pb.GraphDef) (*source, error) {
	if err := cmp.Or(guard.CheckSize(def), checkRefusals(def)); err != nil {
		return nil, err
	}
	known, err := c.withoutUnknownOps(def)
	if err != nil {
		return nil, err
	}
	c.skip("shapes", "", "they are not inferred, so TensorFlow may yet refuse the graph for them")
	return c.newSource(known, func(n *pb.NodeDef, err error) bool {
		needed := subgraph.WithNodes(def, []*pb.NodeDef{n}).GetLibrary().GetFunction()
		isUnknown := unknownOpTest(def)
		return errors.Is(err, spec.ErrUnsupported) || spec.CodeOf(err) == spec.NotFound &&
			slices.ContainsFunc(needed, func(f *pb.FunctionDef) bool { return slices.ContainsFunc(f.NodeDef, isUnknown) })
	})
}

// newSource fails if a node cannot be lowered, unless that is excused.
func (c *checker) newSource(def *pb.GraphDef, isExcused func(*pb.NodeDef, error) bool) (src *source, err error) {
	src = &source{}
	if src.imported, err = importGraph(def); err != nil {
		return nil, err
	}
	if err := checkOutputShapes(src.Graph); err != nil {
		return nil, err
	}
	skipLowering := func(name, why string) { c.skip("lowering", name, why) }
	skipRuns := func(name, why string) { c.obstruct("deadness and execution", name, why) }
	src.lowerable, err = c.trim(src.imported, skipLowering, isExcused, func(g *graph.Graph) error {
		_, err := lowering.Rewritten(c.ctx, g, spec.LowerOptions{})
		return err
	})
	if err != nil {
		return nil, err
	}
	src.framed, err = c.trim(src.imported, skipRuns, anyError, checkFrames)
	return src, err
}

func anyError(*pb.NodeDef, error) bool { return true }

func checkFrames(g *graph.Graph) error {
	_, err := g.Schedule()
	return err
}

// trim leaves out the node that test blames, with all that depends on it, until test passes.
func (c *checker) trim(
	g imported, skip func(name, why string), isExcused func(*pb.NodeDef, error) bool, test func(*graph.Graph) error,
) (imported, error) {
	for attempt := range attemptsFor(g.Len()) {
		problem := test(g.Graph)
		if problem == nil {
			return g, nil
		}
		blamed, err := g.Find(blamedNode(problem))
		if err != nil || c.ctx.Err() != nil || !isExcused(blamed.Def(), problem) {
			return g, problem
		}
		skip(blamed.Name(), reasonOf(problem)+", nor what depends on that")
		if g, err = importGraph(without(g.def, map[string]bool{blamed.Name(): true}, nil)); err != nil {
			return g, fmt.Errorf("after %d nodes are left out: %w", attempt+1, err)
		}
	}
	skip("", "too many nodes stand in the way")
	return importGraph(&pb.GraphDef{})
}

// attemptsFor bounds a search that goes over a whole graph at each step.
func attemptsFor(nodes int) int { return min(max(1_000_000/(nodes+1), 4), 100) }

// blamedNode returns the outermost node that an error names.
func blamedNode(err error) string {
	if coded, ok := errors.AsType[*spec.Error](err); ok {
		return coded.Node
	}
	return ""
}

// reasonOf returns an error's innermost cause, which like failures share.
func reasonOf(err error) string {
	reason := err.Error()
	for ; err != nil; err = errors.Unwrap(err) {
		if coded, ok := err.(*spec.Error); ok { //nolint:errorlint // the loop unwraps
			reason = coded.Cause
		}
	}
	return fmt.Sprintf("%.200s", reason)
}

// unknownOpTest tells an op of a custom library from a function that is missing.
func unknownOpTest(def *pb.GraphDef) func(*pb.NodeDef) bool {
	functions := subgraph.Functions(def.GetLibrary())
	return func(n *pb.NodeDef) bool {
		return functions[n.GetOp()] == nil && ops.SeemsCustom(n.GetOp())
	}
}

func (c *checker) withoutUnknownOps(def *pb.GraphDef) (*pb.GraphDef, error) {
	isUnknown, unknown := unknownOpTest(def), map[string]bool{}
	for _, n := range def.GetNode() {
		if isUnknown(n) {
			unknown[n.Name] = true
			c.obstruct("anything", n.Name,
				fmt.Sprintf("op %s is unknown, so its outputs have no dtypes; nor what depends on that", n.Op))
		}
	}
	if len(unknown) == 0 {
		return def, nil
	}
	if _, err := graph.ImportWithCustomOps(def); err != nil { // what is left out may be ill-formed too
		return nil, err
	}
	known := without(def, unknown, nil)
	if len(known.Node)+c.Functions == 0 {
		_, err := graph.Import(def)
		return nil, err
	}
	return known, nil
}

func dimensions(shape *pb.TensorShapeProto) (sizes []int) {
	for _, dim := range shape.GetDim() {
		sizes = append(sizes, int(dim.GetSize()))
	}
	return sizes
}
