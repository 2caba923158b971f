package graph

// HasReferences reports whether any node gives a reference to a variable.
func (g *Graph) HasReferences() bool { return g.hasReferences }

// TakesReference reports whether n wants the variable itself as a data input, and not its value.
// A function is always given values.
func (n Node) TakesReference(input int) bool {
	d := n.data()
	if d.class.IsFunctional() {
		return false
	}
	for i := range d.signature.Inputs {
		arg := &d.signature.Inputs[i]
		if input -= arg.Count(n.g.values[d.values:]); input < 0 {
			return arg.IsRef
		}
	}
	return false
}

// TakesUninitialized reports whether n may be given a reference to a variable that has no value yet.
func (n Node) TakesUninitialized() bool { return n.data().signature.Def.GetAllowsUninitializedInput() }
