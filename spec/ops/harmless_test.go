package ops

import (
	"regexp"
	"slices"
	"testing"
)

func TestHarmlessOpsExistAndNameNoFile(t *testing.T) {
	outside := regexp.MustCompile(`(?i)filename|file_|path|dir$|url|address|target$|output_stream|token|script|graph_def|module`)
	for op := range harmless() {
		signature := Lookup(op)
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
