package check

// What a pass rests on: the implementation computed every output from the inputs,
// with no generated value in the place of a node or a weight, and they were compared.

import (
	"cmp"
	"math"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

const (
	weightsNotRead = "the variable got a generated value, as no checkpoint is read"
	inputCutDown   = "the input was made smaller than its declared shape"
)

// coverage sums up the runs in which the implementation got the graph as it is.
type coverage struct {
	sent     []bool // by node: it took part in such a run
	computed []bool // by node: it did so with no stand-in before it
	// untold says, by fetch that was computed, why its values showed nothing. It is empty once one has.
	untold map[string]string
}

func newCoverage(nodes int) coverage {
	return coverage{sent: make([]bool, nodes), computed: make([]bool, nodes), untold: map[string]string{}}
}

// cover credits a case that was built last, and that the implementation has been held to.
func (t *trials) cover(answered *corpus.Case) {
	isCutOff := t.behindStandIns(answered)
	for _, def := range answered.Graph.Node {
		n, err := t.Find(def.Name)
		if err == nil && (t.fates[n.ID] == kept || n.Op() == "Placeholder") {
			t.sent[n.ID] = true
			t.computed[n.ID] = t.computed[n.ID] || !isCutOff[n.ID]
		}
	}
	for i, fetch := range answered.Fetches {
		e, err := t.FindTensor(fetch)
		if err == nil && !isCutOff[e.Node] && !t.isTold(fetch) {
			t.untold[fetch] = whyUntold(answered.Want[i])
		}
	}
	for _, f := range answered.Graph.GetLibrary().GetFunction() {
		t.sentFunctions[f.GetSignature().GetName()] = true
	}
}

func (c *coverage) isTold(fetch string) bool {
	why, wasComputed := c.untold[fetch]
	return wasComputed && why == ""
}

// whyUntold is empty unless an implementation could give want without computing anything.
func whyUntold(want spec.Tensor) string {
	if want.IsDead() {
		return "it is dead on every generated input"
	}
	values := floats(want)
	if len(values) > 0 && !slices.ContainsFunc(values, func(v float64) bool { return !math.IsNaN(v) }) {
		return "it is all NaN on every generated input"
	}
	return ""
}

// behindStandIns marks the nodes that are, or depend on, something that is not the graph's own.
func (t *trials) behindStandIns(answered *corpus.Case) []bool {
	isCutOff := make([]bool, t.Len())
	var pending []graph.ID
	needsWeights := t.needsWeights(answered)
	for n := range t.inOrder {
		why := t.standIns[n.ID]
		if needsWeights && n.Op() == "VarHandleOp" {
			why = cmp.Or(why, weightsNotRead)
		}
		if why != "" || t.fates[n.ID] == dropped {
			t.lastFailure[n.ID] = cmp.Or(t.lastFailure[n.ID], why)
			isCutOff[n.ID], pending = true, append(pending, n.ID)
		}
	}
	if len(pending) == 0 {
		return isCutOff
	}
	consumers := t.consumers()
	for ; len(pending) > 0; pending = pending[1:] {
		for _, id := range consumers[pending[0]] {
			if !isCutOff[id] {
				isCutOff[id], pending = true, append(pending, id)
			}
		}
	}
	return isCutOff
}

// consumers lists, by node, the nodes that have an edge from it.
func (g imported) consumers() [][]graph.ID {
	consumers := make([][]graph.ID, g.Len())
	for id := range graph.ID(g.Len()) {
		for _, e := range g.Node(id).Edges() {
			consumers[e.Node] = append(consumers[e.Node], id)
		}
	}
	return consumers
}

// needsWeights reports whether the answer depends on the generated values of variables.
// It does not if the graph assigns each variable before it reads it.
func (t *trials) needsWeights(answered *corpus.Case) bool {
	if len(t.presets) == 0 {
		return false
	}
	nodes := slices.Clone(answered.Graph.Node)
	for i, n := range nodes {
		if t.presets[n.Name] {
			nodes[i] = &pb.NodeDef{Name: n.Name, Op: "NoOp"}
		}
	}
	unset, err := importGraph(subgraph.WithNodes(answered.Graph, nodes))
	if err != nil {
		return true
	}
	got, err := t.execute(unset.Graph, answered.Run, &probe{})
	return err != nil || !slices.EqualFunc(got, answered.Want, spec.Tensor.Equal)
}

// noteGaps notes what keeps the graph from a pass: the causes first, then what they cut off.
func (t *trials) noteGaps() {
	for n := range t.inOrder {
		why := t.lastFailure[n.ID]
		if why != "" && !t.computed[n.ID] {
			t.obstruct("execution", n.Name(), why)
		}
	}
	outputs, _ := ends(t.Graph) // the frames are well formed
	t.Outputs += len(outputs)
	for _, output := range outputs {
		if t.isTold(output) {
			t.OutputsCompared++
			continue
		}
		t.obstruct("comparison", output, cmp.Or(t.untold[output], t.whyNotComputed(output)))
	}
	consumers := t.consumers()
	for n := range t.inOrder {
		switch {
		case t.schedule.FrameOf(n.ID) != 0 || isFlow(n) || n.Op() == "Placeholder" || n.Op() == "NoOp":
		case !t.sent[n.ID] && t.lastFailure[n.ID] == "":
			t.obstruct("execution", n.Name(), "no result that was compared depends on it")
		case len(consumers[n.ID]) == 0 && slices.ContainsFunc(n.OutputTypes(), isOpaque):
			t.obstruct("comparison", n.Name(), "it gives a resource or a variant, which cannot be fetched")
		}
	}
}

func isOpaque(dtype spec.DType) bool { return dtype == spec.Resource || dtype == spec.Variant }

func (t *trials) whyNotComputed(output string) string {
	switch {
	case t.Cases == 0:
		return "no inputs were generated (--cases)"
	case t.unsteady[output]:
		return "rounding or the schedule decides its value"
	}
	return cmp.Or(t.setback, "it was never computed from the graph's inputs alone")
}

// noteFunctions counts the bodies that were sent, and notes the others.
func (c *checker) noteFunctions(def *pb.GraphDef) {
	c.AllExecuted = c.Executed
	for _, f := range def.GetLibrary().GetFunction() {
		name := f.GetSignature().GetName()
		if c.sentFunctions[name] {
			c.AllExecuted += len(f.GetNodeDef())
		} else {
			c.obstruct("execution", name, "the function took part in no run that was compared")
		}
	}
}
