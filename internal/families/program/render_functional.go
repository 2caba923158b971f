package program

import (
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A blockRenderer is renderer.block or one of its variants for loops.
type blockRenderer func(r *renderer, b *Block, params []tensor) (results, effects []tensor)

func (r *renderer) functional(s *Step, args, after []tensor) []tensor {
	var generic spec.DType
	var attrs pb.Attrs
	if params := args[s.BlockArgs():]; s.Generic && len(params) > 0 {
		generic = params[len(params)-1].dtype
		attrs = pb.Attrs{"T": r.typeAttr(generic)}
	}
	stateful := s.Form == statefulForm
	refs := make([]*pb.NameAttrList, len(s.Blocks))
	var signature *pb.OpDef
	for i := range s.Blocks {
		render := (*renderer).block
		if s.Op == While {
			condition, body := s.loopRenderers()
			render = [...]blockRenderer{castTo(s.Truth, condition), body}[i]
		}
		if s.isHeldByData {
			render = withoutControlReturns
		}
		f := r.renderFunction(&s.Blocks[i], generic, render)
		if s.noInline {
			f.Attr = pb.Attrs{"_noinline": pb.BoolAttr(true)}
		}
		signature = addFunction(r.library, f).Signature
		refs[i], stateful = &pb.NameAttrList{Name: signature.Name, Attr: attrs}, stateful || signature.IsStateful
	}

	op, inputs := s.Op, r.join(args, after)
	switch {
	case s.Op == Call && s.Form == Direct:
		return r.place(&pb.NodeDef{Op: signature.Name, Attr: attrs}, signature, inputs, r.outDTypes(s))
	case s.Op == Call && stateful:
		op = "StatefulPartitionedCall"
	case s.Op == Call:
		op = "PartitionedCall"
	case !stateful:
		op = "Stateless" + op
	}
	switch s.Op {
	case If:
		attrs = pb.Attrs{"then_branch": pb.FuncAttr(refs[0]), "else_branch": pb.FuncAttr(refs[1])}
	case Case:
		attrs = pb.Attrs{"branches": pb.ListAttr(&pb.AttrValue_ListValue{Func: refs})}
	case While:
		attrs = pb.Attrs{"cond": pb.FuncAttr(refs[0]), "body": pb.FuncAttr(refs[1])}
		if shapes := loopShapes(s); shapes != nil {
			attrs["output_shapes"] = shapes
		}
	default:
		attrs = pb.Attrs{"f": pb.FuncAttr(refs[0])}
	}
	maps.Copy(attrs, s.Attrs)
	return r.add(op, attrs, inputs, r.outDTypes(s)...)
}

// withoutControlReturns has a block's results wait on its effects.
func withoutControlReturns(r *renderer, b *Block, params []tensor) (results, effects []tensor) {
	if results, effects = r.block(b, params); len(results) == 0 {
		return results, effects
	}
	waiting := func(t tensor) tensor { return r.one("Identity", append([]tensor{t}, effects...)...) }
	return lists.Map(results, waiting), nil
}

// loopShapes returns the output_shapes of a While, if it needs them: without, its
// results are taken to have the shapes of its arguments.
func loopShapes(s *Step) *pb.AttrValue {
	if !slices.ContainsFunc(s.Outs, func(v Value) bool { return !v.Type.isFixed() }) {
		return nil
	}
	return noSecrecy.shapesAttr(valueTypes(s.Outs))
}

// castTo casts the answer of a condition to dtype, if that is set.
func castTo(dtype spec.DType, condition blockRenderer) blockRenderer {
	return func(r *renderer, b *Block, variables []tensor) (results, effects []tensor) {
		if results, effects = condition(r, b, variables); dtype != 0 {
			results = r.add("Cast", nil, results, dtype)
		}
		return results, effects
	}
}

// recursive renders a While as loop(v) = If(condition(v), again, stop), where
// again(v) = loop(body(v)) and stop(v) = v.
func (r *renderer) recursive(s *Step, args, after []tensor) []tensor {
	name := "loop" + strconv.Itoa(len(r.library.Function))
	condition, body := s.loopRenderers()
	define := func(name string, b *Block, render blockRenderer) *pb.FunctionDef {
		f := r.renderFunction(b, 0, render)
		f.Signature.Name, r.library.Function = name, append(r.library.Function, f)
		return f
	}
	stop := define(name+"_stop", &s.Blocks[0], func(_ *renderer, _ *Block, variables []tensor) (_, _ []tensor) { return variables, nil })
	callLoop := func(r *renderer, inputs ...[]tensor) []tensor {
		signature := &pb.OpDef{OutputArg: stop.Signature.OutputArg, IsStateful: true}
		return r.place(&pb.NodeDef{Op: name}, signature, slices.Concat(inputs...), r.outDTypes(s))
	}
	again := define(name+"_again", &s.Blocks[1], func(r *renderer, b *Block, variables []tensor) (_, _ []tensor) {
		next, effects := body(r, b, variables)
		return callLoop(r, next, effects), nil
	})
	define(name, &s.Blocks[0], func(r *renderer, b *Block, variables []tensor) (_, _ []tensor) {
		holds, effects := condition(r, b, variables)
		return r.add(If, pb.Attrs{
			"then_branch": pb.FuncAttr(&pb.NameAttrList{Name: again.Signature.Name}),
			"else_branch": pb.FuncAttr(&pb.NameAttrList{Name: stop.Signature.Name}),
		}, slices.Concat(holds, variables, effects), r.outDTypes(s)...), nil
	})
	return callLoop(r, args, after)
}

// renderFunction returns b as a function without a name. The functions that it
// calls go into the library.
func (d *desk) renderFunction(b *Block, generic spec.DType, render blockRenderer) *pb.FunctionDef {
	r := &renderer{desk: d, inFunction: true, generic: generic, nodes: make([]*pb.NodeDef, 0, 8)}
	f := &pb.FunctionDef{Signature: &pb.OpDef{}, Ret: map[string]string{}}
	params := d.tensors.Take(len(b.Params))
	f.Signature.InputArg = make([]*pb.OpDef_ArgDef, len(params))
	for i, param := range b.Params {
		arg := sharedArg('a', i, param.Type.DType, generic)
		f.Signature.InputArg[i], params[i] = arg, tensor{name: arg.Name, node: arg.Name, dtype: param.Type.DType}
	}
	results, effects := render(r, b, params)
	f.Signature.OutputArg = make([]*pb.OpDef_ArgDef, len(results))
	for i, result := range results {
		arg := sharedArg('r', i, result.dtype, generic)
		f.Signature.OutputArg[i], f.Ret[arg.Name] = arg, result.name
	}
	for _, effect := range effects {
		if f.ControlRet == nil {
			f.ControlRet = map[string]string{}
		}
		f.ControlRet[effect.node] = effect.node
		f.Signature.ControlOutput = append(f.Signature.ControlOutput, effect.node)
	}
	if generic != 0 {
		f.Signature.Attr = []*pb.OpDef_AttrDef{{Name: "T", Type: "type"}}
	}
	f.NodeDef, f.Signature.IsStateful = r.nodes, r.stateful
	return f
}

// addFunction names f and adds it, unless the library already has its like.
func addFunction(library *pb.FunctionDefLibrary, f *pb.FunctionDef) *pb.FunctionDef {
	for _, other := range library.Function {
		if f.Signature.Name = other.Signature.Name; isRenderedAlike(f, other) {
			return other
		}
	}
	f.Signature.Name = "f" + strconv.Itoa(len(library.Function))
	library.Function = append(library.Function, f)
	return f
}

// isRenderedAlike is proto.Equal for what renderFunction gives, and many times as fast.
func isRenderedAlike(f, g *pb.FunctionDef) bool {
	sameAttrs := func(a, b pb.Attrs) bool {
		return maps.EqualFunc(a, b, func(x, y *pb.AttrValue) bool {
			return x == y || x.GetType() == y.GetType() && proto.Equal(x, y)
		})
	}
	sameNode := func(a, b *pb.NodeDef) bool {
		return a.Name == b.Name && a.Op == b.Op && slices.Equal(a.Input, b.Input)
	}
	sameNodeAttrs := func(a, b *pb.NodeDef) bool { return sameAttrs(a.Attr, b.Attr) }
	sameArg := func(a, b *pb.OpDef_ArgDef) bool { return a.Type == b.Type } // which is 0 if it is generic
	s, t := f.Signature, g.Signature
	return len(f.NodeDef) == len(g.NodeDef) && len(s.Attr) == len(t.Attr) && s.IsStateful == t.IsStateful &&
		slices.EqualFunc(s.InputArg, t.InputArg, sameArg) && slices.EqualFunc(s.OutputArg, t.OutputArg, sameArg) &&
		slices.Equal(s.ControlOutput, t.ControlOutput) && slices.EqualFunc(f.NodeDef, g.NodeDef, sameNode) &&
		maps.Equal(f.Ret, g.Ret) && sameAttrs(f.Attr, g.Attr) && slices.EqualFunc(f.NodeDef, g.NodeDef, sameNodeAttrs)
}
