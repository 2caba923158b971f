package answers

import (
	"testing"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
)

func TestNoExecutorOwesAnErrorThatItMaySimplifyAway(t *testing.T) {
	programs, avoidable := program.Plain(generators.Settings{}), 0
	for seed := 0; seed < 5000 && avoidable < 3; seed++ {
		p := programs.Example(seed)
		if c, ok := LowerableCase(p); ok && c.Error != spec.OK {
			answer, _ := model.Evaluate(p)
			if _, isTaken := PortableCase(p); isTaken == answer.Avoidable {
				t.Errorf("seed %d: the error is avoidable: %t, and the case is taken: %t", seed, answer.Avoidable, isTaken)
			} else if !isTaken {
				avoidable++
			}
		}
	}
	if avoidable == 0 {
		t.Error("no program had such an error")
	}
}
