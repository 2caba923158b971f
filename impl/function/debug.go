package function

// The texts in this file are for people. They leave things out and may change.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// DebugString shows a definition, with a line for each node and each return.
func DebugString(f *pb.FunctionDef) string {
	var text strings.Builder
	s := f.GetSignature()
	fmt.Fprintf(&text, "\n%s%s(%s) -> (%s) {\n", s.GetName(), bracketed(join(s.GetAttr(), showDeclaredAttr)),
		join(s.GetInputArg(), showArg), join(s.GetOutputArg(), showArg))
	writeNodes(&text, "  ", f.GetNodeDef())
	for _, name := range slices.Sorted(maps.Keys(f.GetControlRet())) {
		fmt.Fprintf(&text, "  @return %s = %s\n", name, f.ControlRet[name])
	}
	for _, name := range slices.Sorted(maps.Keys(f.GetRet())) {
		fmt.Fprintf(&text, "  return %s = %s\n", name, f.Ret[name])
	}
	return text.String() + "}\n"
}

// DebugStringNodes shows an instantiated function. Its _Arg nodes, and the
// sources of its _Retval nodes, make the first line.
func DebugStringNodes(nodes []*pb.NodeDef) string {
	var args, results, body []*pb.NodeDef
	for _, n := range nodes {
		switch n.GetOp() {
		case "_Arg", "_DeviceArg":
			args = append(args, n)
		case "_Retval", "_DeviceRetval":
			results = append(results, n)
		default:
			body = append(body, n)
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\n(%s) -> (%s) {\n", showByIndex(args, (*pb.NodeDef).GetName), showByIndex(results, func(n *pb.NodeDef) string {
		data, _ := showInputs(n)
		return data
	}))
	writeNodes(&text, "  ", body)
	return text.String() + "}\n"
}

// DebugStringGraph is DebugStringNodes for the nodes of g.
func DebugStringGraph(g *pb.GraphDef) string { return DebugStringNodes(g.GetNode()) }

// DebugStringWhole shows the functions of a graph's library, then its nodes.
func DebugStringWhole(g *pb.GraphDef) string {
	var text strings.Builder
	for _, f := range g.GetLibrary().GetFunction() {
		text.WriteString(DebugString(f))
	}
	text.WriteString("\n")
	writeNodes(&text, "", g.GetNode())
	return text.String()
}

func join[E any](list []E, show func(E) string) string {
	return strings.Join(showEach(list, show), ", ")
}

func showEach[E any](list []E, show func(E) string) []string {
	texts := make([]string, len(list))
	for i, element := range list {
		texts[i] = show(element)
	}
	return texts
}

func bracketed(text string) string {
	if text == "" {
		return ""
	}
	return "[" + text + "]"
}

func showByIndex(nodes []*pb.NodeDef, label func(*pb.NodeDef) string) string {
	slices.SortStableFunc(nodes, func(a, b *pb.NodeDef) int { return cmp.Compare(a.Attr["index"].GetI(), b.Attr["index"].GetI()) })
	return join(nodes, func(n *pb.NodeDef) string { return label(n) + ":" + dtypeName(n.Attr["T"].GetType()) })
}

func showDeclaredAttr(attr *pb.OpDef_AttrDef) string {
	if attr.GetType() == "type" && attr.AllowedValues != nil {
		return attr.Name + ":" + showAttr(attr.AllowedValues)
	}
	return attr.GetName() + ":" + attr.GetType()
}

func showArg(arg *pb.OpDef_ArgDef) string {
	text := cmp.Or(arg.GetTypeListAttr(), arg.GetTypeAttr())
	if arg.GetType() != 0 {
		text = dtypeName(arg.Type)
	}
	if arg.GetNumberAttr() != "" {
		text = arg.NumberAttr + "*" + text
	}
	if arg.GetIsRef() {
		text = "Ref(" + text + ")"
	}
	return arg.GetName() + ":" + text
}

func writeNodes(text *strings.Builder, indent string, nodes []*pb.NodeDef) {
	for _, n := range nodes {
		attrs := showAttrs(n.GetAttr())
		if n.GetDevice() != "" {
			attrs = append(attrs, "device="+n.Device)
		}
		data, controls := showInputs(n)
		text.WriteString(indent + n.GetName() + " = " + n.GetOp() + bracketed(strings.Join(attrs, ", ")) + "(" + data + ")")
		if controls != "" {
			text.WriteString(" @ " + controls)
		}
		text.WriteString("\n")
	}
}

func showInputs(n *pb.NodeDef) (data, controls string) {
	var tensors, nodes []string
	for _, input := range n.GetInput() {
		if node, isControl := strings.CutPrefix(input, "^"); isControl {
			nodes = append(nodes, node)
		} else {
			tensors = append(tensors, input)
		}
	}
	return strings.Join(tensors, ", "), strings.Join(nodes, ", ")
}

func showAttrs(attrs pb.Attrs) []string {
	return showEach(slices.Sorted(maps.Keys(attrs)), func(name string) string { return name + "=" + showAttr(attrs[name]) })
}

func showAttr(value *pb.AttrValue) string {
	switch v := value.GetValue().(type) {
	case *pb.AttrValue_Type:
		return dtypeName(v.Type)
	case *pb.AttrValue_S:
		return showText(v.S)
	case *pb.AttrValue_I:
		return show(v.I)
	case *pb.AttrValue_F:
		return show(v.F)
	case *pb.AttrValue_B:
		return show(v.B)
	case *pb.AttrValue_Shape:
		return showShape(v.Shape)
	case *pb.AttrValue_Tensor:
		return showTensor(v.Tensor)
	case *pb.AttrValue_Func:
		return showFunc(v.Func)
	case *pb.AttrValue_Placeholder:
		return "$" + v.Placeholder
	case *pb.AttrValue_List:
		return showList(v.List)
	}
	return "<unset>"
}

func show[V any](value V) string { return fmt.Sprint(value) }

func showFunc(f *pb.NameAttrList) string {
	return f.GetName() + bracketed(strings.Join(showAttrs(f.GetAttr()), ", "))
}

func showText(text []byte) string {
	const shown = 60
	if len(text) > shown {
		return strconv.Quote(string(text[:shown])) + "..."
	}
	return strconv.Quote(string(text))
}

func showList(l *pb.AttrValue_ListValue) string {
	const shown = 30
	if len(l.GetType()) > 0 {
		return "{" + join(l.Type, dtypeName) + "}"
	}
	texts := slices.Concat(
		showEach(l.GetS(), showText), showEach(l.GetI(), show), showEach(l.GetF(), show), showEach(l.GetB(), show),
		showEach(l.GetShape(), showShape), showEach(l.GetTensor(), showTensor), showEach(l.GetFunc(), showFunc))
	if len(texts) > shown {
		texts = append(texts[:shown], "...")
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func showShape(shape *pb.TensorShapeProto) string {
	if shape.GetUnknownRank() {
		return "<unknown>"
	}
	return "[" + join(shape.GetDim(), func(dim *pb.TensorShapeProto_Dim) string {
		if dim.GetSize() == -1 {
			return "?"
		}
		return show(dim.GetSize())
	}) + "]"
}

func showTensor(t *pb.TensorProto) string {
	// A few bytes can stand for a huge tensor, which is not worth decoding.
	const mostDecoded = 1 << 10
	if count, ok := countElements(t.GetTensorShape()); ok && count <= mostDecoded {
		if value, err := spec.TensorFromProto(t); err == nil {
			return "Tensor<" + value.String() + ">"
		}
	}
	return "Tensor<" + spec.DTypeName(t.GetDtype()) + showShape(t.GetTensorShape()) + ">"
}
