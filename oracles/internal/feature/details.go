package feature

import (
	"math"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Detail is a feature that costs too much to work out for every case, so coverage
// does not count it. docs/profiles.md says what each means.
type Detail struct {
	Name  string
	Holds func(*Inspection) bool
}

// Details lists every Detail.
var Details = slices.Concat([]Detail{
	{spec.NonFiniteFloat, func(in *Inspection) bool { return slices.ContainsFunc(in.Tensors(), model.HasNonFinite) }},
	{spec.EmptyTensor, func(in *Inspection) bool {
		return in.trace().Met.EmptyTensor || slices.ContainsFunc(in.Tensors(), func(t spec.Tensor) bool {
			return t.Size() == 0
		})
	}},
	{spec.NonScalarPredicate, func(in *Inspection) bool { return in.trace().Met.NonScalarPredicate }},
	{spec.ShapeChangingLoop, func(in *Inspection) bool { return in.trace().Met.ShapeChangingLoop }},
	{"zero-trip-loop", func(in *Inspection) bool { return in.trace().Met.ZeroTripLoop }},
	{"index-out-of-range", func(in *Inspection) bool { return in.trace().Met.IndexOutOfRange }},
	{spec.FreeFormSwitch, func(in *Inspection) bool { return len(in.trace().Mismatched) > 0 || in.anyScope(hasFreeForm) }},
	{"merge-index", func(in *Inspection) bool {
		return in.anyScope(func(s scope) bool {
			return s.anyRead(func(n *pb.NodeDef, port string) bool {
				return n.Op == "Merge" && port != "0" && port != "output:0"
			})
		})
	}},
	{"control-gated-merge", func(in *Inspection) bool { return in.anyScope(hasControlGatedMerge) }},
	{"other-error-code", func(in *Inspection) bool { return in.Error != spec.OK && in.Error != spec.InvalidArgument }},
	{"several-ports", func(in *Inspection) bool { return in.anyScope(readsSeveralPorts) }},
	{"frame-in-function", func(in *Inspection) bool {
		return slices.ContainsFunc(in.Graph.GetLibrary().GetFunction(), func(f *pb.FunctionDef) bool {
			return hasOp(f.GetNodeDef(), "Enter")
		})
	}},
	{spec.PolymorphicSignature, func(in *Inspection) bool {
		return slices.ContainsFunc(in.Graph.GetLibrary().GetFunction(), hasPolymorphicSignature)
	}},
	{"control-input", func(in *Inspection) bool {
		return in.anyNode(func(n *pb.NodeDef) bool { return len(subgraph.DataInputs(n)) < len(n.Input) })
	}},
	{"repeated-operand", func(in *Inspection) bool {
		return in.anyNode(func(n *pb.NodeDef) bool { return hasRepeat(subgraph.DataInputs(n)) })
	}},
	{"constant-loop-variable", func(in *Inspection) bool {
		return in.anyLoopResult(func(_ *pb.FunctionDef, _ int, _ string, source *pb.NodeDef) bool {
			return source.GetOp() == "Const"
		})
	}},
	{"moved-loop-variable", func(in *Inspection) bool {
		return in.anyLoopResult(func(body *pb.FunctionDef, i int, tensor string, source *pb.NodeDef) bool {
			return source == nil && tensor != body.Signature.InputArg[i].GetName()
		})
	}},
	{spec.Target, func(in *Inspection) bool { return len(in.Targets) > 0 }},
	{"repeated-fetch", func(in *Inspection) bool { return hasRepeat(in.fetchesWithPorts()) }},
	{"fed-fetch", func(in *Inspection) bool {
		return slices.ContainsFunc(in.fetchesWithPorts(),
			func(name string) bool { _, isFed := in.Feeds[name]; return isFed })
	}},
	{"no-feeds", func(in *Inspection) bool { return len(in.Feeds) == 0 }},
}, operandDetails, irregularDetails())

// AllNames lists the names that a Description's Lacks may hold.
func AllNames() []string {
	names := slices.Clone(Names)
	for _, d := range Details {
		names = append(names, d.Name)
	}
	return names
}

// DetailsOf returns the names of those details of a graph case that are wanted.
func DetailsOf(c *corpus.Case, wanted func(name string) bool) (names []string) {
	in := &Inspection{Case: c}
	for _, d := range Details {
		if wanted(d.Name) && d.Holds(in) {
			names = append(names, d.Name)
		}
	}
	return names
}

// An Inspection looks at one case, and runs it on the model at most once.
type Inspection struct {
	*corpus.Case
	ran *model.Trace
}

// trace is what the model saw, as far as it could run the case.
func (in *Inspection) trace() *model.Trace {
	if in.ran == nil {
		in.ran, _ = answers.RunModel(in.Run, model.Options{MostFirings: answers.GeneratedFirings})
	}
	return in.ran
}

func (in *Inspection) fetchesWithPorts() (names []string) {
	for _, name := range in.Fetches {
		names = append(names, spec.WithPort(name))
	}
	return names
}

// Tensors returns the feeds, the constants and the answer.
func (in *Inspection) Tensors() []spec.Tensor {
	_, found := in.SortedFeeds()
	for n := range subgraph.EveryNode(in.Graph) {
		if n.GetOp() != "Const" {
			continue
		}
		// An empty list of axes or sizes is no data.
		if t, err := spec.TensorFromProto(n.Attr["value"].GetTensor()); err == nil &&
			(t.Size() > 0 || t.DType() != spec.Int32) {
			found = append(found, t)
		}
	}
	return append(found, in.Want...)
}

func (in *Inspection) anyNode(holds func(*pb.NodeDef) bool) bool {
	return slices.ContainsFunc(slices.Collect(subgraph.EveryNode(in.Graph)), holds)
}

// A scope is the graph or one function, with the tensors that it gives out.
type scope struct {
	nodes   []*pb.NodeDef
	results []string
}

func (in *Inspection) anyScope(holds func(scope) bool) bool {
	return holds(scope{in.Graph.GetNode(), in.Fetches}) ||
		slices.ContainsFunc(in.Graph.GetLibrary().GetFunction(), func(f *pb.FunctionDef) bool {
			s := scope{nodes: f.GetNodeDef()}
			for _, tensor := range f.GetRet() {
				s.results = append(s.results, tensor)
			}
			return holds(s)
		})
}

// anyRead tries each read of a node's output. The port is spelt as the scope does.
func (s scope) anyRead(holds func(source *pb.NodeDef, port string) bool) bool {
	byName, reads := map[string]*pb.NodeDef{}, slices.Clone(s.results)
	for _, n := range s.nodes {
		byName[n.GetName()], reads = n, append(reads, subgraph.DataInputs(n)...)
	}
	return slices.ContainsFunc(reads, func(tensor string) bool {
		name, port, hasPort := strings.Cut(tensor, ":")
		if !hasPort {
			port = "0"
		}
		return byName[name] != nil && holds(byName[name], port)
	})
}

func readsSeveralPorts(s scope) bool {
	first := map[*pb.NodeDef]string{}
	return s.anyRead(func(n *pb.NodeDef, port string) bool {
		if _, seen := first[n]; !seen {
			first[n] = port
		}
		return first[n] != port && OfNode(n)&(HasSwitch|HasSwitchN) == 0
	})
}

// hasFreeForm sees only the plainest departures from conditionals and loops.
func hasFreeForm(s scope) bool {
	twoWay, manyWay := hasOp(s.nodes, "Switch"), hasOp(s.nodes, "_SwitchN")
	if hasOp(s.nodes, "Enter") != hasOp(s.nodes, "LoopCond") || hasStrayEnter(s) {
		return true
	}
	if hasOp(s.nodes, "LoopCond") && !s.anyRead(func(n *pb.NodeDef, _ string) bool { return n.Op == "LoopCond" }) {
		return true
	}
	if !hasOp(s.nodes, "Merge") {
		return twoWay || manyWay
	}
	return !manyWay && slices.ContainsFunc(s.nodes, func(n *pb.NodeDef) bool {
		return n.GetOp() == "Merge" && (!twoWay || len(subgraph.DataInputs(n)) != 2)
	})
}

// hasStrayEnter reports whether an Enter is neither a constant nor a variable of its loop.
func hasStrayEnter(s scope) bool {
	merged := map[string]bool{}
	for _, n := range s.nodes {
		if n.GetOp() != "Merge" {
			continue
		}
		for _, input := range subgraph.DataInputs(n) {
			name, _, _ := strings.Cut(input, ":")
			merged[name] = true
		}
	}
	return slices.ContainsFunc(s.nodes, func(n *pb.NodeDef) bool {
		return n.GetOp() == "Enter" && !n.Attr["is_constant"].GetB() && !merged[n.GetName()]
	})
}

// anyLoopResult tries each result of each While's body. Its source is nil if it is
// an argument. Identity nodes are looked through.
func (in *Inspection) anyLoopResult(
	holds func(body *pb.FunctionDef, i int, tensor string, source *pb.NodeDef) bool,
) bool {
	return in.anyNode(func(loop *pb.NodeDef) bool {
		body := subgraph.FindFunction(in.Graph.GetLibrary(), loop.GetAttr()["body"].GetFunc().GetName())
		if OfNode(loop) != HasWhile || body == nil || len(body.Signature.InputArg) != len(body.Signature.OutputArg) {
			return false
		}
		byName := subgraph.NodesByName(&pb.GraphDef{Node: body.NodeDef})
		sourceOf := func(tensor string) *pb.NodeDef {
			name, _, _ := strings.Cut(tensor, ":")
			return byName[name]
		}
		for i, result := range body.Signature.OutputArg {
			tensor := body.Ret[result.GetName()]
			for range body.NodeDef {
				if n := sourceOf(tensor); n.GetOp() == "Identity" && len(n.Input) > 0 {
					tensor = n.Input[0]
				}
			}
			if holds(body, i, tensor, sourceOf(tensor)) {
				return true
			}
		}
		return false
	})
}

func hasPolymorphicSignature(f *pb.FunctionDef) bool {
	args := slices.Concat(f.GetSignature().GetInputArg(), f.GetSignature().GetOutputArg())
	return slices.ContainsFunc(args, func(arg *pb.OpDef_ArgDef) bool {
		return arg.GetTypeAttr()+arg.GetNumberAttr()+arg.GetTypeListAttr() != ""
	})
}

func hasOp(nodes []*pb.NodeDef, op string) bool {
	return slices.ContainsFunc(nodes, func(n *pb.NodeDef) bool { return n.GetOp() == op })
}

func hasRepeat(names []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names)
}

// IsWide reports whether t has an element at or past the edge of 32 bits.
func IsWide(t spec.Tensor) bool {
	switch values := t.Elements().(type) {
	case []float64:
		return slices.ContainsFunc(values, func(v float64) bool {
			return math.IsInf(v, 0) || !math.IsNaN(v) && float64(float32(v)) != v
		})
	case []int64:
		return slices.ContainsFunc(values, func(v int64) bool { return int64(int32(v)) != v })
	case []uint64:
		return slices.ContainsFunc(values, func(v uint64) bool { return v > math.MaxInt32 })
	case []uint32:
		return slices.ContainsFunc(values, func(v uint32) bool { return v > math.MaxInt32 })
	}
	return false
}
