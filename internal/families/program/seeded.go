package program

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Seeded is a program with a seed for changes that are made to its graph.
type Seeded struct {
	Program
	Seed uint64
}

// WithSeed adds a seed to each program of a generator.
func WithSeed(
	programs func(steering.Settings) *rapid.Generator[Program],
) func(steering.Settings) *rapid.Generator[Seeded] {
	return func(settings steering.Settings) *rapid.Generator[Seeded] {
		generator := programs(settings)
		return rapid.Custom(func(t *rapid.T) Seeded {
			return Seeded{Seed: uint64(dice.New(t).Below(1 << 16)), Program: generator.Draw(t, "program")}
		})
	}
}

// Smaller lists simpler programs with the same seed.
func (v Seeded) Smaller() iter.Seq[Seeded] {
	return func(yield func(Seeded) bool) {
		for smaller := range v.Program.Smaller() {
			if !yield(Seeded{smaller, v.Seed}) {
				return
			}
		}
	}
}

// random gives a stream of its own to each key.
func (v Seeded) random(key int) *rand.Rand { return rand.New(rand.NewPCG(v.Seed, uint64(key))) }

// Reschedule changes, in place, what steers a runtime's schedule and nothing else:
// the order of nodes and of control inputs, and parallel_iterations.
func (v Seeded) Reschedule(g *pb.GraphDef) {
	random := v.random(0)
	parallel := pb.IntAttr([]int{1, 2, 32}[random.IntN(3)])
	for _, scope := range subgraph.Scopes(g) {
		nodes := scope.Nodes
		random.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
		for _, n := range nodes {
			controls := subgraph.ControlInputs(n)
			random.Shuffle(len(controls), func(i, j int) { controls[i], controls[j] = controls[j], controls[i] })
			if n.Op == "Enter" || n.Op == "While" || n.Op == "StatelessWhile" {
				n.Attr["parallel_iterations"] = parallel
			}
		}
	}
}

// CutRun is Run with some of the computed tensors fed as well, and now and then fetched. It returns false if
// none was chosen.
func (v Seeded) CutRun() (spec.Run, bool) {
	cuts := map[string]spec.Tensor{}
	run := v.render(func(value Value, tensor string) {
		// By label, so that the choice outlasts the deletion of other steps.
		if random := v.random(int(value.Label)); random.IntN(4) == 0 && !value.Type.IsContainer() {
			cuts[tensor] = filled(value.Type, func() float64 { return float64(random.IntN(3)) })
		}
	})
	maps.Copy(run.Feeds, cuts)
	if v.Seed%4 == 0 {
		run.Fetches = append(run.Fetches, slices.Sorted(maps.Keys(cuts))...)
	}
	return run, len(cuts) > 0
}

// ColocatedRun is Run with each Sub colocated with the node that gives its first operand.
func (p Program) ColocatedRun() spec.Run {
	run := p.Run()
	for _, scope := range subgraph.Scopes(run.Graph) {
		for _, n := range scope.Nodes {
			if n.Op != "Sub" {
				continue
			}
			if peer := scope.Source(n.Input[0]); peer != nil {
				n.Attr = maps.Clone(n.Attr)
				n.Attr["_class"] = pb.ListAttr(&pb.AttrValue_ListValue{S: [][]byte{[]byte("loc:@" + peer.Name)}})
			}
		}
	}
	return run
}

// MarkedGraph returns the graph with the attrs that steer lowering strewn over it,
// and with a SymbolicGradient.
func (v Seeded) MarkedGraph() *pb.GraphDef {
	g, random := v.Run().Graph, v.random(0)
	yes, no := pb.BoolAttr(true), pb.BoolAttr(false)
	marks := []pb.Attrs{
		{}, {},
		{spec.LowerUsingSwitchMerge: yes}, {spec.LowerAsMultiDeviceFunction: yes},
		{spec.LowerUsingSwitchMerge: yes, spec.LowerAsMultiDeviceFunction: yes},
		{spec.LowerUsingSwitchMerge: no, spec.LowerAsMultiDeviceFunction: no},
	}
	vetoes := []pb.Attrs{
		{"_tpu_replicate": pb.StringAttr("cluster")}, {"_xla_compile_id": pb.StringAttr("1")}, {"_XlaMustCompile": yes},
		// These only look like vetoes.
		{"_tpu_replicate": pb.StringAttr("")}, {"_XlaMustCompile": no}, {"_noinline": yes},
	}
	seed := &pb.NodeDef{Name: "seed", Op: "Placeholder", Attr: pb.Attrs{"dtype": pb.TypeAttr(spec.Float32)}}
	g.Node = append(g.Node, seed, &pb.NodeDef{Name: "gradient", Op: "SymbolicGradient", Input: []string{seed.Name, seed.Name}, Attr: pb.Attrs{
		"f":   pb.FuncAttr(&pb.NameAttrList{Name: "Square", Attr: pb.Attrs{"T": pb.TypeAttr(spec.Float32)}}),
		"Tin": pb.TypesAttr(spec.Float32, spec.Float32), "Tout": pb.TypesAttr(spec.Float32),
	}})
	for n := range subgraph.EveryNode(g) {
		signature := ops.Lookup(n.Op)
		if signature != nil && !slices.ContainsFunc(signature.Attrs, func(a ops.Attr) bool { return a.Kind == ops.Func }) {
			continue
		}
		attrs := pb.Attrs{}
		sets := []pb.Attrs{n.Attr, marks[random.IntN(len(marks))]}
		if random.IntN(3) == 0 {
			sets = append(sets, vetoes[random.IntN(len(vetoes))])
		}
		for _, set := range sets {
			maps.Copy(attrs, set)
		}
		n.Attr = attrs
	}
	return g
}
