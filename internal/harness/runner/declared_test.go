package runner_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
)

// A modest implementation is the reference under a declaration. It notes what it is given
// to execute, as "Op" and "Op.attr:dtype".
type modest struct {
	impl.Reference
	description spec.Description
	given       map[string]bool
}

func (m modest) Describe() spec.Description { return m.description }

func (m modest) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	nodes := slices.Clone(run.Graph.GetNode())
	for _, f := range run.Graph.GetLibrary().GetFunction() {
		nodes = append(nodes, f.GetNodeDef()...)
	}
	for _, n := range nodes {
		m.given[n.GetOp()] = true
		for name, value := range n.GetAttr() {
			for _, dtype := range append(slices.Clone(value.GetList().GetType()), value.GetType()) {
				m.given[n.GetOp()+"."+name+":"+spec.DTypeName(dtype)] = true
			}
		}
	}
	return m.Reference.Execute(ctx, run)
}

func (m modest) search(t *testing.T, p *property.Property, saved []*corpus.Case, cases int) *runner.Search {
	subject := property.NewSubject(m, 0)
	subject.Against = property.NewSubject(impl.Reference{}, 0)
	search := runner.NewSearch(p, subject, runner.Options{Seed: 1}, nil)
	search.Run(t.Context(), saved, cases)
	return search
}

func TestAnHonestPartialDeclarationLeavesNothingInconclusive(t *testing.T) {
	flat := strings.Fields("AddV2 Sub Mul Neg Less Greater LogicalAnd Identity")
	features := strings.Fields("if case while partitioned-call direct-call switch switchn merge error")
	for name, d := range map[string]spec.Description{
		"no control flow":      {Ops: flat},
		"one op":               {Ops: []string{"Relu"}, DTypes: []spec.DType{spec.Float32}},
		"only StatelessIf":     {Ops: append([]string{"StatelessIf"}, flat...)},
		"only int32":           {DTypes: []spec.DType{spec.Int32}},
		"lacks features":       {Lacks: features},
		"lowers what it lacks": {Ops: append([]string{"If"}, flat...), Lowers: []string{"While"}},
		"one gradient":         {Differentiates: []string{"Neg"}, TapeOps: []string{"Neg"}},
	} {
		t.Run(name, func(t *testing.T) {
			reference := spec.Describe(impl.Reference{})
			if d.TapeOps == nil {
				d.Differentiates, d.TapeOps = reference.Differentiates, reference.TapeOps
			}
			m := modest{description: d, given: map[string]bool{}}
			for _, p := range oracles.All {
				search := m.search(t, p, nil, 5)
				if search.Verdict != runner.Pass && search.Verdict != runner.Unsupported {
					t.Errorf("%s is %s: %s", p.ID, search.Verdict, search.Reason)
				}
				for op := range m.given {
					if ops.Lookup(op) != nil && !d.TakesOps(op) {
						t.Errorf("%s sends %s", p.ID, op)
					}
				}
				clear(m.given)
			}
		})
	}
}

func TestWhatIsDeclaredIsSentAndNoMore(t *testing.T) {
	for _, test := range []struct{ property, ops, lacks, sent, withheld string }{
		{"arithmetic", "Reshape", "Reshape:int32", "Reshape.T:float32 Reshape.Tshape:int32", "Reshape.T:int32"},
		{"arithmetic", "Reshape", "Reshape.Tshape:int64", "Reshape.T:int64", "Reshape.Tshape:int64"},
		{"arithmetic", "Less Equal", "Less:bool Equal:bool", "Less.T:float32 Equal.T:float32", "Equal.T:bool"},
		{"arithmetic", "ArgMax", "ArgMax:int64", "ArgMax.output_type:int64", "ArgMax.T:int64"},
		{"arithmetic", "Range", "Range:int64", "Range.Tidx:int32", "Range.Tidx:int64"},
		{"arithmetic", "Cast", "Cast:bool", "Cast.DstT:int32", "Cast.SrcT:bool Cast.DstT:bool"},
		{"matches-model", "Reshape Neg", "Reshape:int32", "Reshape.T:float32", "Reshape.T:int32"},
		{
			"matches-model", "If IdentityN", "If:float32 IdentityN:int32",
			"If.Tout:int32", "If.Tin:float32 IdentityN.T:int32",
		},
		{"matches-model", "StatelessIf PartitionedCall Neg", "", "StatelessIf PartitionedCall", "If"},
		{"matches-model", "StatelessWhile Greater Sub LogicalAnd", "", "StatelessWhile", "While"},
	} {
		d := spec.Description{Ops: strings.Fields(test.ops), Lacks: strings.Fields(test.lacks)}
		m := modest{description: d, given: map[string]bool{}}
		p := oracles.Lookup("execution." + test.property)
		m.search(t, p, nil, 200)
		for _, use := range strings.Fields(test.sent) {
			if !m.given[use] {
				t.Errorf("%s without %q: no %s is generated", test.ops, test.lacks, use)
			}
		}
		m.search(t, p, corpus.BuiltIn(), 0)
		for _, use := range strings.Fields(test.withheld) {
			if m.given[use] {
				t.Errorf("%s without %q: %s is sent", test.ops, test.lacks, use)
			}
		}
	}
}
