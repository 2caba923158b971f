package impl

import (
	"context"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// DefineFunction implements spec.FunctionDefiner.
func (Reference) DefineFunction(_ context.Context, d *protocol.Definition) (*pb.FunctionDef, error) {
	definition := function.Definition{
		Name: d.GetName(), Args: d.GetArgs(), Results: d.GetResults(), Attrs: d.GetAttrs(),
		Returns: d.GetReturns(), ControlReturns: d.GetControlReturns(),
	}
	for _, n := range d.GetNodes() {
		node := function.Node{Outputs: n.Outputs, Op: n.Op, Inputs: n.Inputs, Attrs: readPlaceholders(n.Attrs), After: n.After}
		if n.Constant != nil && len(n.Outputs) > 0 {
			value, err := spec.TensorFromProto(n.Constant)
			if err != nil {
				return nil, spec.AtNode(n.Outputs[0], err)
			}
			node = function.Const(n.Outputs[0], value)
		}
		definition.Nodes = append(definition.Nodes, node)
	}
	if d.GetByAlias() {
		return function.Define(definition)
	}
	return function.Create(definition)
}

func readPlaceholders(written pb.Attrs) pb.Attrs {
	attrs := make(pb.Attrs, len(written))
	for name, value := range written {
		switch v := value.GetValue().(type) {
		case *pb.AttrValue_S:
			value = function.Attr(string(v.S))
		case *pb.AttrValue_Func:
			value = function.Ref(v.Func.GetName(), readPlaceholders(v.Func.GetAttr()))
		}
		attrs[name] = value
	}
	return attrs
}

// ArgTypes implements spec.ArgTyper.
func (Reference) ArgTypes(_ context.Context, query *protocol.ArgQuery) (*protocol.ArgTypes, error) {
	dtypes, isTypeList, err := function.ArgTypes(query.GetAttrs(), query.GetArg())
	if err != nil {
		return nil, err
	}
	return &protocol.ArgTypes{Types: dtypes, IsTypeList: isTypeList}, nil
}

// DebugString implements spec.DebugPrinter.
func (Reference) DebugString(_ context.Context, query *protocol.DebugQuery) (string, error) {
	switch subject := query.GetSubject().(type) {
	case *protocol.DebugQuery_Function:
		return function.DebugString(subject.Function), nil
	case *protocol.DebugQuery_Graph:
		return function.DebugStringGraph(subject.Graph), nil
	case *protocol.DebugQuery_Whole:
		return function.DebugStringWhole(subject.Whole), nil
	}
	return function.DebugStringNodes(query.GetNodes().GetNode()), nil
}
