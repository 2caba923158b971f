package deadness

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// A Witness says why a node may mismatch.
type Witness struct {
	Live string `json:"live"` // one of its inputs
	Dead string `json:"dead"` // another
	// When gives the values that make it so: a bool for a predicate, an int for an
	// index. Besides tensors it may name a condition that the analysis could not see
	// through; such a witness may be one that no run reaches.
	When map[string]any `json:"when"`
}

func (w *Witness) String() string {
	var values []string
	for _, name := range slices.Sorted(maps.Keys(w.When)) {
		values = append(values, fmt.Sprintf("%s = %v", name, w.When[name]))
	}
	text := fmt.Sprintf("%s is live and %s is dead", w.Live, w.Dead)
	if len(values) == 0 {
		return text
	}
	return text + " when " + strings.Join(values, ", ")
}

// Explain returns a witness for a node that may mismatch, and else nil.
func (a *Analysis) Explain(n graph.Node) *Witness {
	edges := n.Edges()
	at := slices.IndexFunc(edges, func(e graph.Endpoint) bool { return a.liveOn(e) != a.liveOn(edges[0]) })
	if at < 0 || n.Class() == flow.Merge {
		return nil
	}
	w := &Witness{Live: a.edgeName(edges[0]), Dead: a.edgeName(edges[at]), When: map[string]any{}}
	// Different formulas differ on one side or the other of their top symbol.
	f, g := a.liveOn(edges[0]), a.liveOn(edges[at])
	matched := map[string]bool{}
	for symbol := max(a.top(f), a.top(g)); symbol > 0; symbol = max(a.top(f), a.top(g)) {
		fLow, fHigh := a.split(f, symbol)
		gLow, gHigh := a.split(g, symbol)
		// The side that settles more gives the shorter witness.
		holds := fLow == gLow || fHigh != gHigh && max(a.top(fHigh), a.top(gHigh)) < max(a.top(fLow), a.top(gLow))
		if f, g = fLow, gLow; holds {
			f, g = fHigh, gHigh
		}
		c := a.conditions[symbol]
		switch name := a.conditionName(c); {
		case c.kind != isIndex:
			w.When[name] = holds
		case holds: // lower values come later, and outrank this one
			w.When[name], matched[name] = int(c.equals), true
		case !matched[name] && w.When[name] == nil:
			w.When[name] = int(c.equals) + 1
		}
	}
	if f == never {
		w.Live, w.Dead = w.Dead, w.Live
	}
	return w
}

func (a *Analysis) edgeName(e graph.Endpoint) string {
	n := a.g.Node(e.Node)
	if e.Port == 0 && len(n.OutputTypes()) > 1 {
		return n.Name() + ":0"
	}
	return spec.TensorName(n.Name(), int(e.Port))
}

func (a *Analysis) conditionName(c condition) string {
	switch n := a.g.Node(c.source.Node); c.kind {
	case isUnknown:
		return "unknown(" + n.Name() + ")"
	case isLater:
		return fmt.Sprintf("later_iteration(%s)", n.Attr("frame_name").GetS())
	}
	return a.edgeName(c.source)
}

// Print writes, for a person, the condition under which each output is live.
func (a *Analysis) Print(w io.Writer) error {
	for id := range graph.ID(a.g.Len()) {
		n := a.g.Node(id)
		first := int32(0)
		if c := n.Class(); len(n.OutputTypes()) == 0 || c == flow.Switch || c == flow.SwitchN {
			first = spec.ControlPort
		}
		for e := (graph.Endpoint{Node: id, Port: first}); int(e.Port) < len(n.OutputTypes()); e.Port++ {
			budget := mostTermsShown
			if _, err := fmt.Fprintf(w, "%s: %s\n", a.edgeName(e), a.format(a.liveOn(e), false, &budget)); err != nil {
				return err
			}
		}
	}
	return nil
}

// mostTermsShown keeps a line short: written out, a diagram can be exponential.
const mostTermsShown = 24

// format puts a disjunction in parentheses if it is an operand of "&".
func (a *Analysis) format(f formula, inConjunction bool, budget *int) string {
	switch *budget--; {
	case f == always:
		return "true"
	case f == never:
		return "false"
	case *budget < 0:
		return "..."
	}
	symbol := a.top(f)
	c := a.conditions[symbol]
	yes, no := a.conditionName(c), "!"+a.conditionName(c)
	if c.kind == isIndex {
		yes, no = fmt.Sprintf("%s == %d", yes, c.equals), fmt.Sprintf("%s != %d", yes, c.equals)
	}
	low, high := a.split(f, symbol)
	if high == never || low == always {
		low, high, yes, no = high, low, no, yes
	}
	var text string
	switch {
	case low == never && high == always:
		return yes
	case low == never:
		return a.format(high, true, budget) + " & " + yes
	case high == always:
		text = a.format(low, false, budget) + " | " + yes
	default:
		text = a.format(high, true, budget) + " & " + yes + " | " + a.format(low, true, budget) + " & " + no
	}
	if inConjunction {
		return "(" + text + ")"
	}
	return text
}
