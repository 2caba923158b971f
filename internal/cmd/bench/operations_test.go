package main

import (
	"testing"

	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/testenv"
)

func TestEveryOperationIsTimed(t *testing.T) {
	sound := graphtext.Parse("x = Const value=2\nout = f x\ndef f a:int32 -> r:int32=n:y:0\nn = Neg a")
	broken := graphtext.Parse("out = Neg missing")
	for _, name := range []string{"reference", "tensorflow"} {
		t.Run(name, func(t *testing.T) {
			if name == "tensorflow" {
				testenv.Adapter(t, name)
			}
			timer, release, err := open(t.Context(), name, "")
			if err != nil {
				t.Fatal(err)
			}
			defer release()
			for _, op := range operationNames() {
				if ns, err := timer.Bench(t.Context(), op, sound, 0); err != nil || ns <= 0 {
					t.Errorf("%s: got %v, %v", op, ns, err)
				}
				if _, err := timer.Bench(t.Context(), op, broken, 0); err == nil {
					t.Errorf("%s is timed though it fails", op)
				}
			}
		})
	}
}
