package property

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// runsNoKernel lists what may be asked about any case. A capability that is not
// here is taken to execute ops.
var runsNoKernel = []spec.Capability{
	spec.Equality, spec.Hashing, spec.CanonicalKeys, spec.Instantiating, spec.Defining, spec.ArgTyping,
	spec.DebugStrings, spec.CallFrames, spec.Libraries, spec.Lowering, spec.Deadness,
	spec.Gradients, spec.Excluding, spec.ElementChecks,
}

func executes(capabilities ...spec.Capability) bool {
	return slices.ContainsFunc(capabilities, func(c spec.Capability) bool { return !slices.Contains(runsNoKernel, c) })
}

func (p *Property) checkConfined(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
	s, c, err := Confine(s, c)
	if err != nil {
		return FailedWith("", err)
	}
	return p.Check(ctx, s, c)
}

// Confine returns a form of c that is harmless or, if there is none, a subject that
// declines to execute. It fails if a run of c would multiply its calls past the limit.
func Confine(s *Subject, c *corpus.Case) (*Subject, *corpus.Case, error) {
	harm := optable.CheckHarmless(c.Graph)
	runs := len(c.Fetches)+len(c.Targets)+len(c.Prior) > 0
	if harm != nil && runs && len(c.Prior) == 0 { // prior runs may need other nodes
		fed, _ := c.SortedFeeds()
		needed := *c
		if needed.Graph = subgraph.Ancestors(c.Graph,
			slices.Concat(fed, c.Fetches, c.Targets, c.Mismatching)...); c.Error != spec.OK {
			needed.Graph = withUndefinedNamesSpoilt(c.Graph)
		}
		if harm = optable.CheckHarmless(needed.Graph); harm == nil {
			c = &needed
		}
	}
	if harm = cmp.Or(harm, optable.CheckHarmless(asGraph(c.Messages))); harm != nil {
		s = s.declining(harm)
	}
	if !runs || len(c.Graph.GetLibrary().GetFunction()) == 0 {
		return s, c, nil
	}
	functions := subgraph.Functions(c.Graph.Library)
	return s, c, guard.CheckCalls(c.Graph.Node, func(name string) *pb.FunctionDef { return functions[name] })
}

// declining returns s, and the subject that it is held against, unable to execute.
func (s *Subject) declining(harm error) *Subject {
	if s == nil {
		return nil
	}
	confined := *s
	confined.harm, confined.ListsOps, confined.Against = harm, false, &confined
	if s.Against != s {
		confined.Against = s.Against.declining(harm)
	}
	return &confined
}

// withUndefinedNamesSpoilt serves a case that is about an unknown op or function: it
// gives those names that no custom op can have.
func withUndefinedNamesSpoilt(g *pb.GraphDef) *pb.GraphDef {
	g, functions := proto.CloneOf(g), subgraph.Functions(g.GetLibrary())
	spoil := func(name *string) {
		if functions[*name] == nil && ops.MayBeCustom(*name) {
			*name = "undefined" + *name
		}
	}
	eachMessage(g, func(m proto.Message) {
		switch m := m.(type) {
		case *pb.NodeDef:
			spoil(&m.Op)
		case *pb.NameAttrList:
			spoil(&m.Name)
		}
	})
	return g
}

// asGraph gathers every node, function and reference to a function in messages.
func asGraph(messages []proto.Message) *pb.GraphDef {
	g := &pb.GraphDef{Library: &pb.FunctionDefLibrary{}}
	for _, message := range messages {
		eachMessage(message, func(m proto.Message) {
			switch m := m.(type) {
			case *pb.NodeDef:
				g.Node = append(g.Node, m)
			case *pb.FunctionDef:
				g.Library.Function = append(g.Library.Function, m)
			case *protocol.TapeCall:
				g.Node = append(g.Node, &pb.NodeDef{Name: m.GetOp().GetName(), Op: m.GetOp().GetName()})
			case *pb.NameAttrList:
				// Elsewhere outside a node, a name is only ever looked up among the functions.
				n := &pb.NodeDef{Name: m.GetName(), Op: "NoOp", Attr: m.GetAttr()}
				if g.Node = append(g.Node, n); ops.Lookup(n.Name) != nil {
					n.Op = n.Name
				}
			}
		})
	}
	return g
}

func eachMessage(root proto.Message, visit func(proto.Message)) {
	_ = protorange.Range(root.ProtoReflect(), func(path protopath.Values) error { // fails only if this does
		if m, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			visit(m.Interface())
		}
		return nil
	})
}
