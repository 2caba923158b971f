package check

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

const instantiation = "function.instantiation-specialises"

// apply checks one case that is about a function.
func (c *checker) apply(id, function, cause string, messages ...proto.Message) {
	if p := oracles.Lookup(id); c.subject != nil && c.offers(p.Needs...) && c.goesOn(id) {
		about := &corpus.Case{Property: id, Cause: cause, Messages: messages}
		c.record(id, function, about, p.Check(c.ctx, c.subject, about)) // none of these runs a kernel
	}
}

// checkFunctions fails if the file is just a library, and a function of it is ill-formed.
func (c *checker) checkFunctions(src *source) error {
	functions := src.def.GetLibrary().GetFunction()
	var queue instantiations
	for _, f := range functions {
		c.checkEquality(f)
		if !needsAttrs(f) {
			queue.add(src.Library, &pb.NameAttrList{Name: f.GetSignature().GetName()})
		}
	}
	queue.addMentioned(src.Graph)
	isUnknown := unknownOpTest(src.def)
	for i := 0; i < len(queue.refs) && c.ctx.Err() == nil; i++ {
		ref := queue.refs[i]
		f := src.Library.Find(ref.Name).Def
		body, err := graph.Instantiate(src.Library, ref)
		if err != nil && c.Nodes == 0 && !slices.ContainsFunc(f.NodeDef, isUnknown) {
			return err
		} else if err != nil {
			c.skip(instantiation, ref.Name, reasonOf(err))
			continue
		}
		queue.addMentioned(body.Graph)
		want := body.Export()
		c.apply(instantiation, ref.Name, "", &protocol.Instantiate{Library: withCalleeSignatures(src.Library, f), Function: ref},
			&protocol.Body{ArgTypes: want.ArgTypes, RetTypes: want.RetTypes, Nodes: want.Nodes})
	}
	for _, f := range functions {
		if name := f.GetSignature().GetName(); len(queue.keys[name]) == 0 {
			c.skip(instantiation, name, "no call gives values to the function's attrs")
		}
	}
	return nil
}

func (c *checker) checkEquality(f *pb.FunctionDef) {
	name, nodes := f.GetSignature().GetName(), slices.Clone(f.GetNodeDef())
	slices.Reverse(nodes)
	names := make(map[string]bool, len(nodes))
	for _, n := range nodes {
		names[n.GetName()] = true
	}
	if len(names) < len(nodes) {
		c.skip("equality and hashing", name, "two nodes of the function have one name")
		return
	}
	reversed := withBody(f, nodes)
	c.apply("function.equality-ignores-presentation", name, "the order of the nodes", f, reversed)
	c.apply("function.hash-follows-equality", name, "the order of the nodes", f, reversed)
	if len(nodes) > 0 {
		nodes = slices.Clone(f.NodeDef)
		last := shallowCopy(nodes[len(nodes)-1])
		last.Op, nodes[len(nodes)-1] = last.Op+"V0", last
		c.apply("function.equality-sees-every-field", name, "the op of a node", f, withBody(f, nodes))
	}
}

func needsAttrs(f *pb.FunctionDef) bool {
	return slices.ContainsFunc(f.GetSignature().GetAttr(), func(attr *pb.OpDef_AttrDef) bool { return attr.GetDefaultValue() == nil })
}

// withCalleeSignatures returns all that instantiating f needs. The whole library for
// each function would be quadratic.
func withCalleeSignatures(library *function.Library, f *pb.FunctionDef) *pb.FunctionDefLibrary {
	needed, seen := &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{f}}, map[string]bool{f.GetSignature().GetName(): true}
	for _, n := range f.GetNodeDef() {
		if callee := library.Find(n.GetOp()); callee != nil && !seen[n.Op] {
			seen[n.Op], needed.Function = true, append(needed.Function, &pb.FunctionDef{Signature: callee.Def.GetSignature()})
		}
	}
	return needed
}

// instantiations lists a few for each function, with the attrs that its callers give.
type instantiations struct {
	refs []*pb.NameAttrList
	keys map[string][]string // by function
}

func (q *instantiations) add(library *function.Library, ref *pb.NameAttrList) {
	const mostPerFunction = 8
	f, known := library.Find(ref.GetName()), q.keys[ref.GetName()]
	if f == nil || len(known) == mostPerFunction || len(known) > 0 && len(f.Signature.Attrs) == 0 {
		return
	}
	ref = declaredPart(f, ref)
	if key := function.CanonicalKey(spec.Instantiation{Function: ref}); !slices.Contains(known, key) {
		if q.keys == nil {
			q.keys = map[string][]string{}
		}
		q.keys[ref.Name], q.refs = append(known, key), append(q.refs, ref)
	}
}

// declaredPart drops the attrs that f does not declare, in which its calls often differ.
func declaredPart(f *function.Function, ref *pb.NameAttrList) *pb.NameAttrList {
	attrs := maps.Clone(ref.GetAttr())
	maps.DeleteFunc(attrs, func(name string, _ *pb.AttrValue) bool { return f.Signature.AttrPosition(name) < 0 })
	return &pb.NameAttrList{Name: ref.GetName(), Attr: attrs}
}

func (q *instantiations) addMentioned(g *graph.Graph) {
	for id := 0; id < g.Len() && g.Library.Len() > 0; id++ {
		for _, ref := range functionsOf(g.Node(graph.ID(id))) {
			q.add(g.Library, ref)
		}
	}
}

// functionsOf is Callees for any node, such as a dataset's.
func functionsOf(n graph.Node) (refs []*pb.NameAttrList) {
	if n.Class() != flow.Ordinary {
		return n.Callees()
	}
	for name, value := range n.Def().GetAttr() {
		if value.GetFunc() != nil || value.GetPlaceholder() != "" || len(value.GetList().GetFunc()) > 0 {
			refs = slices.AppendSeq(refs, n.Attr(name).Funcs())
		}
	}
	slices.SortFunc(refs, func(a, b *pb.NameAttrList) int { return cmp.Compare(a.GetName(), b.GetName()) })
	return refs
}

// callsOfUncalled returns a graph that calls each function that nothing else does,
// as most of a SavedModel's are. It returns nil if there is none.
func (c *checker) callsOfUncalled(src *source) *source {
	library, mentioned := src.def.GetLibrary(), map[string]bool{}
	note := func(own string, nodes []*pb.NodeDef) {
		for _, n := range nodes {
			for name := range n.Mentions() {
				mentioned[name] = mentioned[name] || name != own
			}
		}
	}
	if len(library.GetFunction()) == 0 {
		return nil
	}
	note("", src.def.Node)
	for _, f := range library.Function {
		note(f.GetSignature().GetName(), f.GetNodeDef())
	}
	calls := &pb.GraphDef{Library: library, Versions: src.def.Versions}
	for i, f := range library.Function {
		if name := f.GetSignature().GetName(); !mentioned[name] && !needsAttrs(f) {
			if body, err := graph.Instantiate(src.Library, &pb.NameAttrList{Name: name}); err == nil {
				calls.Node = append(calls.Node, callOf(f, body, "call"+strconv.Itoa(i)+"/"+notInNames.ReplaceAllString(name, "_"))...)
			}
		}
	}
	if len(calls.Node) == 0 {
		return nil
	}
	called, err := c.newSource(calls, anyError)
	if err != nil {
		c.skip("the functions that no node calls", "", reasonOf(err))
		return nil
	}
	called.isMadeUp = true
	return called
}

var notInNames = regexp.MustCompile(`[^\w.]`)

// callOf returns a call of f, after a node for each argument.
func callOf(f *pb.FunctionDef, body *graph.Body, name string) (nodes []*pb.NodeDef) {
	call := &pb.NodeDef{Name: name, Op: "StatefulPartitionedCall", Attr: pb.Attrs{
		"f": pb.FuncAttr(&pb.NameAttrList{Name: body.Name}), "Tin": pb.TypesAttr(body.ArgTypes...), "Tout": pb.TypesAttr(body.RetTypes...),
	}}
	for i, dtype := range body.ArgTypes {
		shape := cmp.Or(shapeAt(f.GetAttr()["_input_shapes"], i), shapeAt(f.GetArgAttr()[uint32(i)].GetAttr()["_output_shapes"], 0))
		arg := placeholder(name+"/"+body.Node(graph.ID(i)).Name(), dtype, shape)
		if args := f.Signature.InputArg; dtype == spec.Resource && i < len(args) && len(args[i].HandleData) == 1 && args[i].HandleData[0].GetShape() != nil {
			held := args[i].HandleData[0]
			arg.Op, arg.Attr = "VarHandleOp", pb.Attrs{"dtype": pb.TypeAttr(held.Dtype), "shape": pb.ShapeAttr(held.Shape), "shared_name": pb.StringAttr(arg.Name)}
		}
		nodes, call.Input = append(nodes, arg), append(call.Input, arg.Name)
	}
	return append(nodes, call)
}

// shapeAt returns an element of a list(shape), or nil.
func shapeAt(list *pb.AttrValue, i int) *pb.TensorShapeProto {
	if shapes := list.GetList().GetShape(); i < len(shapes) {
		return shapes[i]
	}
	return nil
}
