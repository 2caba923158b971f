package oracles

// Go implementations that break their interfaces.

import (
	"context"
	"testing"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// outcomesOn counts how the checks of a property's first cases end.
func outcomesOn(t *testing.T, implementation any, p *Property) map[Kind]int {
	s, kinds := NewSubject(implementation, 0), map[Kind]int{}
	s.Against = s
	drafts := p.Drafts(generators.Settings{Subject: s.Description})
	for seed := range 10 {
		if c, decided := drafts.Example(seed).Case(); decided {
			if o := p.Check(t.Context(), s, c); o.Status == Failed {
				kinds[o.Kind]++
			}
		}
	}
	return kinds
}

// A brokenTape runs one op, and ends every gradient and look-up with fail.
type brokenTape struct {
	impl.Reference
	op   string
	fail func() error
}

func (b brokenTape) Describe() spec.Description { return spec.Description{TapeOps: []string{b.op}} }

func (brokenTape) Forward(_ context.Context, _ *pb.NameAttrList, inputs []spec.Tensor) ([]spec.Tensor, error) {
	return inputs, nil
}

func (b brokenTape) Backward(context.Context, spec.TapeEntry, []spec.Tensor) ([]spec.Tensor, error) {
	return nil, b.fail()
}

func (b brokenTape) QueryRegistry(context.Context, *protocol.RegistryQuery) (*protocol.RegistryAnswer, error) {
	return nil, b.fail()
}

func TestAGradientMayFailButNotCrash(t *testing.T) {
	for _, test := range []struct {
		property, op string
		reports      bool
	}{
		{"gradient.tape-matches-dual-numbers", "Sin", true},
		{"exclusions.withholding-changes-nothing", "Sin", false},
		{"exclusions.withholding-changes-nothing", "Erf", true}, // which the model lacks
		{"gradient.follows-registry", "Sin", true},
	} {
		p := Lookup(test.property)
		if got := outcomesOn(t, brokenTape{op: test.op, fail: func() error { panic("no gradient") }}, p); got[Crash] > 0 != test.reports {
			t.Errorf("%s of %s: a panic gives %v", p.ID, test.op, got)
		}
		if got := outcomesOn(t, brokenTape{op: test.op, fail: func() error { return spec.Errorf(spec.Internal, "no gradient") }}, p); len(got) > 0 {
			t.Errorf("%s of %s: an error gives %v", p.ID, test.op, got)
		}
	}
}
