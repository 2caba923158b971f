package reducer

import (
	"iter"
	"slices"
	"testing"
)

type list []int

func (l list) Smaller() iter.Seq[list] {
	return func(yield func(list) bool) {
		for i := range l {
			if !yield(slices.Delete(slices.Clone(l), i, i+1)) {
				return
			}
		}
	}
}

func TestReduceReachesTheMinimum(t *testing.T) {
	checks := 0
	// 1 can go only once 8 has, which takes a second pass.
	got := Reduce(list{1, 2, 3, 4, 5, 6, 7, 8, 9}, func(l list) (bool, bool) {
		checks++
		return slices.Contains(l, 3) && slices.Contains(l, 7) && (slices.Contains(l, 1) || !slices.Contains(l, 8)), false
	})
	if !slices.Equal(got, list{3, 7}) || checks != 12 {
		t.Errorf("got %v after %d checks", got, checks)
	}
}

func TestReduceStopsWhenTold(t *testing.T) {
	if got := Reduce(list{1, 2, 3}, func(list) (bool, bool) { return true, true }); !slices.Equal(got, list{2, 3}) {
		t.Errorf("got %v", got)
	}
}
