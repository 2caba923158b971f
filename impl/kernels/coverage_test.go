package kernels

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/generators/op"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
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

var dtypeGroups = strings.NewReplacer(
	"float32, float64", "floats",
	"int8, int16, int32, int64, uint8, uint16, uint32, uint64", "integers",
	"int8, int16, int32, int64", "signed integers",
)

// dtypesOf names the dtypes that op's signature allows and that it has kernels for.
func dtypesOf(op string) string {
	typeAttr, dtypes := arith.DTypes(op)
	var allowed []spec.DType
	if signature := ops.Lookup(op); typeAttr != "" {
		allowed = signature.Attrs[signature.AttrPosition(typeAttr)].Def.GetAllowedValues().GetList().GetType()
	}
	var names []string
	for _, dtype := range []spec.DType{
		spec.Float32, spec.Float64, spec.Int8, spec.Int16, spec.Int32, spec.Int64, spec.Uint8, spec.Uint16, spec.Uint32, spec.Uint64,
		spec.Bool, spec.String, spec.Variant, spec.Resource,
	} {
		if slices.Contains(dtypes, dtype) && (allowed == nil || slices.Contains(allowed, dtype)) {
			names = append(names, spec.DTypeName(dtype))
		}
	}
	return dtypeGroups.Replace(strings.Join(names, ", "))
}

func TestTheManualListsTheOps(t *testing.T) {
	content, err := os.ReadFile("../../docs/ops.md")
	if err != nil {
		t.Fatal(err)
	}
	byDTypes := map[string][]string{}
	for _, op := range arith.Ops() {
		byDTypes[dtypesOf(op)] = append(byDTypes[dtypesOf(op)], op)
	}
	table := "| Dtypes | Ops |\n|---|---|\n"
	for _, dtypes := range slices.Sorted(maps.Keys(byDTypes)) {
		table += "| " + dtypes + " | " + strings.Join(byDTypes[dtypes], ", ") + " |\n"
	}
	if !strings.Contains(string(content), table+"\n") {
		t.Errorf("docs/ops.md lacks this table:\n%s", table)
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
