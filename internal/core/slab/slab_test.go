package slab

import (
	"slices"
	"testing"
)

func TestListsAreZeroAndApart(t *testing.T) {
	var s Slab[int]
	for range 2 {
		var lists [][]int
		for count := range 100 {
			list := s.Take(count)
			if !slices.Equal(list, make([]int, count)) || cap(list) != count {
				t.Fatalf("Take(%d) = %v with capacity %d", count, list, cap(list))
			}
			copy(list, slices.Repeat([]int{count}, count))
			lists = append(lists, list)
		}
		for count, list := range lists {
			if !slices.Equal(list, slices.Repeat([]int{count}, count)) {
				t.Fatalf("list %d has become %v", count, list)
			}
		}
		s.Reset()
	}
}
