package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheReferenceTakesEveryShape(t *testing.T) {
	for _, c := range (&table{only: regexp.MustCompile(`-10$`)}).selected(operationRows) {
		g, err := c.graph(t.Context(), c.size, 1)
		if err == nil {
			_, err = reference{}.Bench(t.Context(), c.op, g, 0)
		}
		if err != nil {
			t.Errorf("%v: %v", c, err)
		}
	}
}

func TestShapesAreSummedUp(t *testing.T) {
	var out strings.Builder
	(&table{out: &out}).printOperations([]cell{
		{row{"hash", randomShape}, 10, 1000, 8000},
		{row{"hash", mixedShape}, 10, 4000, 8000},
		{row{"call", mixedShape}, 1000, 2e6, 1e6},
	})
	const want = "| `hash` | 2 µs | 4.0 (mixed 2.0) | | | | |\n| `call` | | | 2 ms | 0.50 (mixed 0.50) | | |\n\nThe geometric mean of all 3 ratios is 2.0.\n\n"
	if !strings.HasSuffix(out.String(), want) {
		t.Errorf("got\n%s", &out)
	}
}
