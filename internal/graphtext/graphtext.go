// Package graphtext lets tests write graphs in a line per node.
package graphtext

import (
	"strconv"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// Parse reads lines like these, and panics on any other:
//
//	x = Placeholder
//	p = Placeholder dtype=bool
//	one = Const value=1 ^x
//	s = Switch x p
//	y = If p x Tcond=bool Tin=[int32] Tout=[int32] then_branch=f else_branch=g
//	def f a:int32 -> r:int32=n:y:0 ^n
//	n = Neg a
//
// Nodes after a def belong to that function, until the next. A def lists its
// arguments, its results with their tensors, and its control returns. The attrs T
// and dtype are int32 unless given, and N is the number of data inputs.
func Parse(text string) *pb.GraphDef {
	g := &pb.GraphDef{Library: &pb.FunctionDefLibrary{}}
	nodes := &g.Node
	for line := range strings.Lines(text) {
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case words[0] == "def":
			f := parseFunction(words[1], words[2:])
			g.Library.Function, nodes = append(g.Library.Function, f), &f.NodeDef
		default:
			*nodes = append(*nodes, parseNode(words[0], words[2], words[3:]))
		}
	}
	return g
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parseFunction(name string, words []string) *pb.FunctionDef {
	f := &pb.FunctionDef{Signature: &pb.OpDef{Name: name}, Ret: map[string]string{}, ControlRet: map[string]string{}}
	args := &f.Signature.InputArg
	for _, word := range words {
		if node, isControl := strings.CutPrefix(word, "^"); isControl {
			f.Signature.ControlOutput, f.ControlRet[node] = append(f.Signature.ControlOutput, node), node
			continue
		}
		if word == "->" {
			args = &f.Signature.OutputArg
			continue
		}
		declared, tensor, isResult := strings.Cut(word, "=")
		arg, dtype, _ := strings.Cut(declared, ":")
		if *args = append(*args, &pb.OpDef_ArgDef{Name: arg, Type: must(spec.ParseDType(dtype))}); isResult {
			f.Ret[arg] = tensor
		}
	}
	return f
}

func parseNode(name, op string, words []string) *pb.NodeDef {
	n := &pb.NodeDef{Name: name, Op: op, Attr: pb.Attrs{}}
	signature, data := ops.Lookup(op), 0
	for _, word := range words {
		if attr, value, isAttr := strings.Cut(word, "="); isAttr {
			n.Attr[attr] = parseAttr(signature, attr, value)
		} else if n.Input = append(n.Input, word); word[0] != '^' {
			data++
		}
	}
	dtype := spec.Int32
	if value := n.Attr["value"]; value != nil {
		dtype = value.GetTensor().GetDtype()
	}
	for attr, value := range (pb.Attrs{"T": pb.TypeAttr(dtype), "dtype": pb.TypeAttr(dtype), "N": pb.IntAttr(data)}) {
		if signature != nil && signature.AttrPosition(attr) != ops.None && n.Attr[attr] == nil {
			n.Attr[attr] = value
		}
	}
	return n
}

func parseAttr(signature *ops.Signature, name, text string) *pb.AttrValue {
	number, notNumber := strconv.Atoi(text)
	isBool := text == "true" || text == "false"
	dtype, notDType := spec.ParseDType(text)
	switch list, isList := strings.CutPrefix(strings.TrimSuffix(text, "]"), "["); {
	case name == "value" && isBool:
		return pb.TensorAttr(spec.Scalar(text == "true").Proto())
	case name == "value":
		return pb.TensorAttr(spec.Scalar(int32(must(number, notNumber))).Proto())
	case isList:
		return parseList(list)
	case isBool:
		return pb.BoolAttr(text == "true")
	case notNumber == nil:
		return pb.IntAttr(number)
	case notDType == nil:
		return pb.TypeAttr(dtype)
	case signature != nil && signature.AttrPosition(name) != ops.None && signature.Attrs[signature.AttrPosition(name)].Kind == ops.Func:
		return pb.FuncAttr(&pb.NameAttrList{Name: text})
	}
	return pb.StringAttr(text)
}

// parseList reads dtypes, or else names of functions.
func parseList(text string) *pb.AttrValue {
	list := &pb.AttrValue_ListValue{}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		if dtype, err := spec.ParseDType(item); err == nil {
			list.Type = append(list.Type, dtype)
		} else {
			list.Func = append(list.Func, &pb.NameAttrList{Name: item})
		}
	}
	return pb.ListAttr(list)
}
