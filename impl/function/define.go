package function

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Definition is a function in brief, for Create and Define.
type Definition struct {
	Name                 string
	Args, Results, Attrs []string // as ParseSignature takes them
	Nodes                []Node
	Returns              map[string]string // result to tensor; Define works it out
	ControlReturns       map[string]string // control output to node
}

// A Node is one node of a Definition.
type Node struct {
	// Outputs has the node's name first. For Define it has one alias per output.
	Outputs []string
	Op      string
	Inputs  []string
	Attrs   pb.Attrs
	After   []string // nodes to wait for
}

// Def returns the node as a message, with its inputs as they are written.
func (n Node) Def() *pb.NodeDef {
	def := &pb.NodeDef{Op: n.Op, Input: slices.Clone(n.Inputs), Attr: maps.Clone(n.Attrs)}
	if len(n.Outputs) > 0 {
		def.Name = n.Outputs[0]
	}
	for _, name := range n.After {
		def.Input = append(def.Input, spec.TensorName(name, spec.ControlPort))
	}
	return def
}

// Const returns a node that gives value.
func Const(name string, value spec.Tensor) Node {
	return Node{Outputs: []string{name}, Op: "Const", Attrs: pb.Attrs{"dtype": Attr(value.DType()), "value": Attr(value)}}
}

// Ref returns an attr that names a function. Its attrs may hold placeholders.
func Ref(name string, attrs pb.Attrs) *pb.AttrValue {
	return pb.FuncAttr(&pb.NameAttrList{Name: name, Attr: attrs})
}

// Attr returns value as an attr. A string such as "$T" gives a placeholder, but
// "$" alone stays a string. Package pb has constructors for the other kinds.
func Attr[T string | int | float32 | bool | spec.DType | []spec.DType | spec.Tensor](value T) *pb.AttrValue {
	switch v := any(value).(type) {
	case string:
		if name, ok := strings.CutPrefix(v, "$"); ok && name != "" {
			return pb.PlaceholderAttr(name)
		}
		return pb.StringAttr(v)
	case int:
		return pb.IntAttr(v)
	case float32:
		return pb.FloatAttr(v)
	case bool:
		return pb.BoolAttr(v)
	case spec.DType:
		return pb.TypeAttr(v)
	case []spec.DType:
		return pb.TypesAttr(v...)
	}
	return pb.TensorAttr(any(value).(spec.Tensor).Proto())
}

// Create builds a function whose inputs and returns are written as in a
// FunctionDef: "x", "node:output" or "node:output:0". It is stateful if an op of
// its body is, or is not primitive. Only the signature is checked.
func Create(d Definition) (*pb.FunctionDef, error) {
	signature, err := ParseSignature(d.Name, d.Args, d.Results, d.Attrs)
	if err != nil {
		return nil, fmt.Errorf("function %q: %w", d.Name, err)
	}
	signature.ControlOutput = slices.Sorted(maps.Keys(d.ControlReturns))
	f := &pb.FunctionDef{Signature: signature, Ret: maps.Clone(d.Returns), ControlRet: maps.Clone(d.ControlReturns)}
	for i, n := range d.Nodes {
		if len(n.Outputs) == 0 {
			return nil, spec.Errorf(spec.InvalidArgument, "function %q: node %d, a %s, has no name", d.Name, i, n.Op)
		}
		if op := ops.Lookup(n.Op); op == nil || op.Def.GetIsStateful() {
			signature.IsStateful = true
		}
		f.NodeDef = append(f.NodeDef, n.Def())
	}
	return f, nil
}

// Define is Create for a body whose inputs name arguments and the aliases of
// earlier nodes, and whose ops are primitive. Each result returns what has its
// name. A function without a name is called "_".
func Define(d Definition) (*pb.FunctionDef, error) {
	d.Name, d.Returns = cmp.Or(d.Name, "_"), map[string]string{}
	f, err := Create(d)
	if err != nil {
		return nil, err
	}
	tensors := map[string]string{}
	for _, arg := range f.Signature.InputArg {
		tensors[arg.Name] = arg.Name
	}
	for i, n := range d.Nodes {
		if err := resolveAliases(n, f.NodeDef[i], tensors); err != nil {
			return nil, fmt.Errorf("function %q: %w", d.Name, spec.AtNode(n.Outputs[0], err))
		}
	}
	for _, result := range f.Signature.OutputArg {
		if f.Ret[result.Name] = tensors[result.Name]; tensors[result.Name] == "" {
			return nil, spec.Errorf(spec.InvalidArgument, "function %q: nothing has the name of result %q", d.Name, result.Name)
		}
	}
	return f, nil
}

// resolveAliases rewrites the inputs of def, and adds its outputs to tensors.
func resolveAliases(n Node, def *pb.NodeDef, tensors map[string]string) error {
	for i, alias := range n.Inputs {
		if def.Input[i] = tensors[alias]; def.Input[i] == "" {
			return spec.Errorf(spec.InvalidArgument, "input %q is neither an argument nor an earlier output", alias)
		}
	}
	op, err := Primitives{}.LookUp(n.Op)
	if err != nil {
		return err
	}
	aliases := n.Outputs
	for i := range op.Outputs {
		output := &op.Outputs[i]
		count, err := countOutputs(op, output, n.Attrs)
		if err != nil {
			return err
		}
		if count < 0 || count > len(aliases) {
			return spec.Errorf(spec.InvalidArgument, "output %q has %d tensors, and %d aliases are left", output.Name, count, len(aliases))
		}
		for k, alias := range aliases[:count] {
			tensors[alias] = fmt.Sprintf("%s:%s:%d", def.Name, output.Name, k)
		}
		aliases = aliases[count:]
	}
	return nil
}

// countOutputs needs the attr that sizes a list to be no placeholder.
func countOutputs(op *ops.Signature, output *ops.Arg, attrs pb.Attrs) (int, error) {
	sizing := max(output.NumberAttr, output.TypeListAttr)
	if sizing == ops.None {
		return 1, nil
	}
	values := make([]*pb.AttrValue, len(op.Attrs))
	values[sizing] = op.Value(attrs, op.Attrs[sizing].Def.GetName())
	return output.Count(values), op.Attrs[sizing].CheckKind(values[sizing])
}
