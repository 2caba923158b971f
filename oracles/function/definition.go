package function

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/families/function"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

var definitionProperties = []*property.Property{helpersBuildDefinitions, helpersRefuseBadSignatures,
	debugTextNamesParts}

func define(ctx context.Context, s *property.Subject, c *corpus.Case) (*pb.FunctionDef, error) {
	return property.Ask(ctx, s, spec.Defining,
		func(ctx context.Context, d spec.FunctionDefiner) (*pb.FunctionDef, error) {
			return d.DefineFunction(ctx, corpus.MessagesOf[*protocol.Definition](c)[0])
		})
}

var helpersBuildDefinitions = &property.Property{
	ID:      "function.helpers-build-definitions",
	Claim:   "Create and Define give the function that their declarations and nodes describe.",
	Clauses: []string{"function.8", "function.9"},
	Needs:   []spec.Capability{spec.Defining},
	Drafts: property.Drafts(function.Sketches, func(s function.Sketch) (*corpus.Case, bool) {
		brief, full := s.Forms()
		return &corpus.Case{Messages: []proto.Message{brief, full}}, true
	}),
	Fits: func(c *corpus.Case) bool {
		return judge.Holds[*protocol.Definition](1)(c) && judge.Holds[*pb.FunctionDef](1)(c)
	},
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		got, err := define(ctx, s, c)
		if err != nil {
			return property.FailedWith("defining", err)
		}
		want := normalFunction(corpus.MessagesOf[*pb.FunctionDef](c)[0])
		if got = normalFunction(got); function.Identical(want, got) {
			return property.Outcome{}
		}
		part := "body"
		if !function.Identical(want.GetSignature(), got.GetSignature()) {
			part = "signature"
		}
		o := property.Wrongf(fail.Symptom("a wrong "+part), "the helper builds a wrong %s", part)
		o.Detail = judge.DiffWanted(want, got)
		return o
	},

	Reproducer: repro.DefinesFunction,
}

// normalFunction sorts the sets in a signature, and writes constants in one way.
func normalFunction(f *pb.FunctionDef) *pb.FunctionDef {
	f = proto.CloneOf(f)
	slices.Sort(f.GetSignature().GetControlOutput())
	for _, attr := range f.GetSignature().GetAttr() {
		if allowed := attr.GetAllowedValues().GetList(); allowed != nil {
			allowed.Type = slices.Compact(slices.Sorted(slices.Values(allowed.Type)))
		}
	}
	for _, n := range f.GetNodeDef() {
		if value, err := spec.TensorFromProto(n.GetAttr()["value"].GetTensor()); err == nil {
			n.Attr["value"] = pb.TensorAttr(value.Proto())
		}
	}
	return f
}

var helpersRefuseBadSignatures = &property.Property{
	ID:      "function.helpers-refuse-bad-signatures",
	Claim:   "A malformed declaration of an argument or an attr is refused.",
	Clauses: []string{"function.10"},
	Needs:   []spec.Capability{spec.Defining},
	Drafts: property.Drafts(function.FlawedSketches, func(s function.Sketch) (*corpus.Case, bool) {
		brief, _ := s.Forms()
		return &corpus.Case{Cause: s.Flaw(), Error: spec.InvalidArgument, Messages: []proto.Message{brief}}, true
	}),
	Fits: func(c *corpus.Case) bool { return judge.Holds[*protocol.Definition](1)(c) && c.Error != spec.OK },
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		_, err := define(ctx, s, c)
		return judge.Refusal("defining", c, err)
	},

	Reproducer: repro.BuildsSignature,
}

var debugTextNamesParts = &property.Property{
	ID:      "function.debug-text-names-parts",
	Claim:   "The debug texts name every argument, result, node, op, input and attr.",
	Clauses: []string{"function.15"},
	Needs:   []spec.Capability{spec.DebugStrings},
	Drafts: property.Drafts(function.GenericsWithRefs, func(g function.Generic) (*corpus.Case, bool) {
		graph := &pb.GraphDef{Node: g.Specialised().Nodes,
			Library: &pb.FunctionDefLibrary{Function: g.Instantiation().Library.Function[:1]}}
		graph.Node[0].Attr = annotated(graph.Node[0].Attr)
		return &corpus.Case{Messages: []proto.Message{graph}}, true
	}),
	Fits:  judge.Holds[*pb.GraphDef](1),
	Check: checkDebugTexts,

	Reproducer: repro.ReadsDebugText,
}

// annotated adds an attr that an op does not declare, as traced graphs have.
func annotated(attrs pb.Attrs) pb.Attrs {
	more := pb.Attrs{"_output_shapes": pb.ListAttr(&pb.AttrValue_ListValue{Shape: []*pb.TensorShapeProto{pb.NewShape(-1)}})}
	maps.Copy(more, attrs)
	return more
}

// A DebugText is one that an implementation is asked for.
type DebugText struct {
	What  string
	Query *protocol.DebugQuery
	// Parts holds words that must be in the text, at least as often.
	Parts []string
}

// DebugTexts returns those of a case of function.debug-text-names-parts. The first
// two must be the same.
func DebugTexts(c *corpus.Case) []DebugText {
	g := corpus.MessagesOf[*pb.GraphDef](c)[0]
	instantiated := nodeParts(g.Node, true)
	requests := []DebugText{
		{"a GraphDef", &protocol.DebugQuery{Subject: &protocol.DebugQuery_Graph{Graph: g}}, instantiated},
		{"nodes", &protocol.DebugQuery{Subject: &protocol.DebugQuery_Nodes{Nodes: g}}, instantiated},
		{"a whole graph", &protocol.DebugQuery{Subject: &protocol.DebugQuery_Whole{Whole: g}},
			nodeParts(g.Node, false)},
	}
	for _, f := range g.GetLibrary().GetFunction() {
		parts := functionParts(f)
		requests[2].Parts = append(requests[2].Parts, parts...)
		requests = append(requests, DebugText{"a definition",
			&protocol.DebugQuery{Subject: &protocol.DebugQuery_Function{Function: f}}, parts})
	}
	return requests
}

func checkDebugTexts(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
	requests := DebugTexts(c)
	texts := make([]string, len(requests))
	for i, r := range requests {
		var err error
		texts[i], err = property.Ask(ctx, s, spec.DebugStrings,
			func(ctx context.Context, p spec.DebugPrinter) (string, error) {
				return p.DebugString(ctx, r.Query)
			})
		if err != nil {
			return property.FailedWith("showing "+r.What, err)
		}
		if word := missingWord(texts[i], r.Parts); word != "" {
			o := property.Wrongf("a debug text lacks a name", "the text of %s has %q less often than it should", r.What,
				word)
			o.Detail = texts[i]
			return o
		}
	}
	if texts[0] != texts[1] {
		return property.Wrongf("debug texts differ", "a GraphDef gives %q, and its nodes %q", texts[0], texts[1])
	}
	return property.Outcome{}
}

// nodeParts leaves of an instantiated function's _Arg only its name, and of a
// _Retval only its source.
func nodeParts(nodes []*pb.NodeDef, instantiated bool) (parts []string) {
	for _, n := range nodes {
		switch parts = append(parts, n.Input...); {
		case instantiated && n.Op == "_Arg":
			parts = append(parts, n.Name)
		case !instantiated || n.Op != "_Retval":
			parts = appendAttrParts(append(parts, n.Name, n.Op), n.Attr)
		}
	}
	return parts
}

// appendAttrParts adds the attrs' names, and the placeholders and functions that they name.
func appendAttrParts(parts []string, attrs pb.Attrs) []string {
	for name, value := range attrs {
		parts = append(parts, name, value.GetPlaceholder())
		for f := range value.Funcs() {
			parts = appendAttrParts(append(parts, f.GetName()), f.GetAttr())
		}
	}
	return parts
}

func functionParts(f *pb.FunctionDef) []string {
	parts := append(nodeParts(f.NodeDef, false), f.GetSignature().GetName())
	for _, arg := range slices.Concat(f.GetSignature().GetInputArg(), f.GetSignature().GetOutputArg()) {
		parts = append(parts, arg.Name, arg.NumberAttr, arg.TypeAttr)
	}
	for _, attr := range f.GetSignature().GetAttr() {
		parts = append(parts, attr.Name)
	}
	return slices.AppendSeq(slices.AppendSeq(parts, maps.Values(f.Ret)), maps.Values(f.ControlRet))
}

// missingWord returns the least word that is in parts more often than in text.
// Numbers are not words, as a port may be written or left out.
func missingWord(text string, parts []string) (missing string) {
	isGap := func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }
	counts := map[string]int{}
	for word := range strings.FieldsFuncSeq(text, isGap) {
		counts[word]++
	}
	for word := range strings.FieldsFuncSeq(strings.Join(parts, " "), isGap) {
		if counts[word]--; counts[word] < 0 && !unicode.IsDigit(rune(word[0])) && (missing == "" || word < missing) {
			missing = word
		}
	}
	return missing
}
