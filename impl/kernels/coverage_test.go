package kernels

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/spec/ops"
)

// shipped lists the ops of this package, before any test has added its own.
var shipped []string

func init() {
	for op := range registry.Range {
		shipped = append(shipped, op.(string))
	}
	slices.Sort(shipped)
}

// drawnElsewhere lists the ops that the generators of other properties draw.
var drawnElsewhere = []string{"Assert", "Placeholder", "ResourceCountUpTo"}

// inert lists the attrs that change no result.
var inert = []string{"debug_name", "allowed_devices"}

func TestEveryOpAndAttrIsGenerated(t *testing.T) {
	operations, containers := op.Stateless(generators.Settings{}), op.Containers(generators.Settings{})
	written := map[string]map[string]bool{} // op to attrs
	for seed := range 5000 {
		for _, script := range []op.Script{operations.Example(seed), containers.Example(seed)} {
			for _, n := range script.Run().Graph.Node {
				if written[n.Op] == nil {
					written[n.Op] = map[string]bool{}
				}
				for name := range n.Attr {
					written[n.Op][name] = true
				}
			}
		}
	}
	for _, op := range slices.Concat(arith.Ops(), shipped) {
		if slices.Contains(drawnElsewhere, op) {
			continue
		}
		if written[op] == nil {
			t.Errorf("no generator row draws %s", op)
			continue
		}
		for _, attr := range ops.Lookup(op).Def.Attr {
			if !written[op][attr.Name] && !slices.Contains(inert, attr.Name) {
				t.Errorf("no generator row draws attr %s of %s", attr.Name, op)
			}
		}
	}
}

func TestTheManualListsTheOpsWithState(t *testing.T) {
	content, err := os.ReadFile("../../docs/ops.md")
	if err != nil {
		t.Fatal(err)
	}
	_, others, _ := strings.Cut(string(content), "| Kind | Ops |\n")
	others, _, _ = strings.Cut(others, "\n\n")
	var listed []string
	for _, row := range regexp.MustCompile(`(?m)\| ([^|]+) \|$`).FindAllStringSubmatch(others, -1) {
		listed = append(listed, strings.Split(row[1], ", ")...)
	}
	slices.Sort(listed)
	want := slices.DeleteFunc(slices.Clone(shipped), func(op string) bool { return slices.Contains(arith.Ops(), op) })
	if !slices.Equal(listed, want) {
		t.Errorf("docs/ops.md lists the kernels\n%v, want\n%v", listed, want)
	}
}
