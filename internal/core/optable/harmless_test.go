package optable

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

func TestHarmlessOpsExistAndNameNoFile(t *testing.T) {
	outside := regexp.MustCompile(`(?i)filename|file_|path|dir$|url|address|target$|output_stream|token|script|graph_def|module`)
	list, err := os.ReadFile("../../../spec/ops/harmless.txt")
	if err != nil {
		t.Fatal(err)
	}
	harmless := strings.Fields(regexp.MustCompile(`(?m)^#.*`).ReplaceAllString(string(list), ""))
	for _, row := range Rows {
		harmless = append(harmless, row.Name)
	}
	for _, op := range harmless {
		signature := ops.Lookup(op)
		if isStandIn := slices.Contains([]string{"Absent", "Missing", "NoSuchOp"}, op); isStandIn != (signature == nil) {
			t.Errorf("%s has the signature %v", op, signature)
		}
		if signature == nil {
			continue
		}
		for _, arg := range signature.Inputs {
			if outside.MatchString(arg.Name) {
				t.Errorf("%s has the input %s", op, arg.Name)
			}
		}
		for _, attr := range signature.Attrs {
			if outside.MatchString(attr.Def.Name) {
				t.Errorf("%s has the attr %s", op, attr.Def.Name)
			}
		}
	}
}

// A placeholder in the body takes the default, and lowering makes an op of its name.
func TestTheDefaultOfAFunctionsAttrMustBeHarmless(t *testing.T) {
	for name, want := range map[string]error{"Neg": nil, "f": nil, "ReadFile": spec.ErrUnsupported, "UsersOwn": spec.ErrUnsupported} {
		attr := &pb.OpDef_AttrDef{Name: "g", Type: "func", DefaultValue: pb.FuncAttr(&pb.NameAttrList{Name: name})}
		f := &pb.FunctionDef{Signature: &pb.OpDef{Name: "f", Attr: []*pb.OpDef_AttrDef{attr}}}
		if err := CheckHarmless(&pb.GraphDef{Library: &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{f}}}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}
