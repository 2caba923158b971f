package generators

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/tfconform/conform/internal/declared"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// An OpCall is one node of a primitive op.
type OpCall struct {
	Op     string
	Inputs []Input
	attrs  pb.Attrs
}

// newOpCall adds to attrs those that follow from the inputs.
func newOpCall(op string, attrs pb.Attrs, inputs ...Input) OpCall {
	c := OpCall{op, inputs, pb.Attrs{}}
	maps.Copy(c.attrs, attrs)
	maps.Copy(c.attrs, ops.Lookup(op).ImpliedAttrs(mapSlice(inputs, func(in Input) spec.DType { return in.DType })))
	return c
}

// Attr returns an attr as written, or else its default.
func (c OpCall) Attr(name string) *pb.AttrValue { return ops.Lookup(c.Op).Value(c.attrs, name) }

// OutputTypes returns the dtype of each output.
func (c OpCall) OutputTypes() (dtypes []spec.DType) {
	signature := ops.Lookup(c.Op)
	values := mapSlice(signature.Attrs, func(a ops.Attr) *pb.AttrValue { return signature.Value(c.attrs, a.Def.Name) })
	for _, output := range signature.Outputs {
		dtypes, _ = output.AppendTypes(dtypes, values) // no generated length is negative
	}
	return dtypes
}

// Fetches reports whether a script fetches this output of c. Handles and flows
// have no value to compare.
func (c OpCall) Fetches(port int, dtype spec.DType) bool {
	outputs := ops.Lookup(c.Op).Outputs
	name := outputs[min(port, len(outputs)-1)].Name
	return !Input{DType: dtype}.IsHandle() && name != "flow" && name != "flow_out"
}

// An OpScript is a chain of calls that control edges keep in order.
type OpScript struct {
	Calls []OpCall
	// About names the op or the kind of container that the script exercises.
	About string
	// MayFail says that the script ends with the last call that fails, if one does.
	MayFail bool
	feeding feeding
}

// A feeding says which literals of a script are feeds. The others are constants.
type feeding uint8

const (
	feedNone feeding = iota
	feedAll
	feedData  // as in most models, where sizes, axes and positions are constants
	feedFirst // leaves an optimizer one constant operand to work with
	feedOthers
)

func (f feeding) feeds(position int, in Input) bool {
	return f == feedAll || f == feedData && !in.isIndex || f == feedFirst && position == 0 || f == feedOthers && position > 0
}

// Without returns the script that lacks call i.
func (s OpScript) Without(i int) OpScript {
	s.Calls = without(s.Calls, i)
	return s
}

// Handles lists the handles given so far, as whatever stands for them. An Input
// counts back from the newest, so any call can be deleted from a script.
type Handles[H any] map[spec.DType][]H

// Add records an output, if it is a handle.
func (h Handles[H]) Add(dtype spec.DType, handle H) {
	if (Input{DType: dtype}).IsHandle() {
		h[dtype] = append(h[dtype], handle)
	}
}

// Find returns the handle that in refers to, or false if there is none yet.
func (h Handles[H]) Find(in Input) (handle H, ok bool) {
	given := h[in.DType]
	if len(given) == 0 {
		return handle, false
	}
	return given[len(given)-1-in.back%len(given)], true
}

// Run renders the script, without the calls for which there is no handle yet.
func (s OpScript) Run() spec.Run {
	run := spec.Run{Graph: &pb.GraphDef{Versions: &pb.VersionDef{Producer: graphVersion}}, Feeds: map[string]spec.Tensor{}}
	handles, previous := Handles[string]{}, ""
	for i, c := range s.Calls {
		if slices.ContainsFunc(c.Inputs, func(in Input) bool { return in.IsHandle() && len(handles[in.DType]) == 0 }) {
			continue
		}
		n := &pb.NodeDef{Name: "op" + strconv.Itoa(i), Op: c.Op, Attr: c.attrs}
		for j, in := range c.Inputs {
			source, isHandle := handles.Find(in)
			if !isHandle {
				source = n.Name + "_in" + strconv.Itoa(j)
				addLiteral(&run, source, in, s.feeding.feeds(j, in))
			}
			n.Input = append(n.Input, source)
		}
		if previous != "" {
			n.Input = append(n.Input, "^"+previous)
		}
		run.Graph.Node, run.Targets, previous = append(run.Graph.Node, n), []string{n.Name}, n.Name
		for port, dtype := range c.OutputTypes() {
			output := n.Name + ":" + strconv.Itoa(port)
			if handles.Add(dtype, output); c.Fetches(port, dtype) {
				run.Fetches, run.Targets = append(run.Fetches, output), nil
			}
		}
	}
	return run
}

func addLiteral(run *spec.Run, name string, in Input, isFed bool) {
	n := &pb.NodeDef{Name: name, Op: "Const", Attr: pb.Attrs{"dtype": pb.TypeAttr(in.DType)}}
	if isFed {
		n.Op, n.Attr["shape"], run.Feeds[name+":0"] = "Placeholder", pb.ShapeAttr(pb.NewShape(in.shape...)), in.Tensor()
	} else {
		n.Attr["value"] = pb.TensorAttr(in.Tensor().Proto())
	}
	run.Graph.Node = append(run.Graph.Node, n)
}

// Smaller lists simpler scripts.
func (s OpScript) Smaller() iter.Seq[OpScript] {
	return func(yield func(OpScript) bool) {
		for i := len(s.Calls) - 1; i >= 0 && len(s.Calls) > 1; i-- {
			if !yield(s.Without(i)) {
				return
			}
		}
		for i, c := range s.Calls {
			for _, simpler := range c.smaller() {
				changed := s
				if changed.Calls = with(s.Calls, i, simpler); !yield(changed) {
					return
				}
			}
		}
	}
}

func (c OpCall) smaller() (simpler []OpCall) {
	for _, attr := range ops.Lookup(c.Op).Attrs {
		if name := attr.Def.Name; c.attrs[name] != nil && attr.Def.DefaultValue != nil && attr.Kind != ops.Type {
			attrs := maps.Clone(c.attrs)
			delete(attrs, name)
			simpler = append(simpler, OpCall{c.Op, c.Inputs, attrs})
		}
	}
	// Operands that must agree in an axis shrink only together.
	for fromEnd := 1; fromEnd <= highestRank; fromEnd++ {
		for _, last := range []int{1, 0} {
			inputs, changed := slices.Clone(c.Inputs), 0
			for i, in := range inputs {
				if axis := len(in.shape) - fromEnd; axis >= 0 && in.shape[axis] > 1 && !in.isIndex {
					inputs[i] = in.shortened(axis, last*(in.shape[axis]-1))
					changed++
				}
			}
			if changed > 1 {
				simpler = append(simpler, OpCall{c.Op, inputs, c.attrs})
			}
		}
	}
	for i, in := range c.Inputs {
		for smaller := range in.smaller() {
			simpler = append(simpler, OpCall{c.Op, with(c.Inputs, i, smaller), c.attrs})
		}
	}
	return simpler
}

// suits reports whether the subject declares the call's op and dtypes.
func (c OpCall) suits(subject spec.Description) bool {
	// An op that needs handles implies them; one that takes any dtype does not.
	for _, value := range c.attrs {
		if dtype := value.GetType(); dtype != 0 && !subject.TakesDType(dtype) {
			return false
		}
	}
	_, isMissing := declared.Missing(subject, c.Op, c.attrs, nil)
	return subject.TakesOps(c.Op) && !isMissing
}
