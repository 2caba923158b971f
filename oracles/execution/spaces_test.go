package execution

import (
	"slices"
	"testing"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/property"
)

// A size would claim too much if two members were one program.
func TestEachNestAndHeaderIsAProgramOfItsOwnWithOneAnswer(t *testing.T) {
	for p, size := range map[*property.Property]int{everyNest: 4169, everyLoopHeader: 20_336} {
		if got := p.Space().Size; got != size {
			t.Errorf("%s has %d members, and the docs say %d", p.ID, got, size)
		}
		first := map[string]int{}
		for index := range p.Space().Size {
			c, isDecided := p.Space().Member(index, generators.Settings{}).Example(1).Case()
			if !isDecided {
				t.Fatalf("%s: member %d has no answer", p.ID, index)
			}
			fingerprint := c.Fingerprint()
			if other, isRepeat := first[fingerprint]; isRepeat {
				t.Fatalf("%s: members %d and %d are alike", p.ID, other, index)
			}
			first[fingerprint] = index
		}
	}
}

func TestAPairsConsumerReadsItsProducer(t *testing.T) {
	const stride = 37
	pairs, drawn := program.Pairs(), 0
	for index := 0; index < pairs.Size; index += stride {
		p := pairs.Member(index, generators.Settings{}).Example(index)
		if len(p.Steps) == 0 {
			continue
		}
		drawn++
		producer, consumer := p.Steps[0], p.Steps[1]
		isRead := func(v program.Value) bool {
			return slices.ContainsFunc(consumer.Args, func(o program.Operand) bool { return o.Label == v.Label })
		}
		names := []string{producer.Op, consumer.Op}
		if !slices.Equal(names, pairs.Needs(index)) || !slices.ContainsFunc(producer.Outs, isRead) {
			t.Errorf("the pair %q is drawn as %+v", pairs.Needs(index), p.Steps)
		}
	}
	if tried := pairs.Size / stride; 100*drawn < 95*tried {
		t.Errorf("only %d of %d pairs are joined at the first draw", drawn, tried)
	}
}
