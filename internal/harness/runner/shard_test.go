package runner

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func shard(t *testing.T, text string) (s Shard) {
	t.Helper()
	if err := s.UnmarshalText([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestShardsPartitionTheStream(t *testing.T) {
	const total = 23
	positions := map[Shard][]int{}
	for _, count := range []int{1, 2, 3, 4, 6} {
		var all []int
		for index := range count {
			s := shard(t, fmt.Sprintf("%d/%d", index+1, count))
			for i := range s.Share(total) {
				positions[s] = append(positions[s], s.position(i))
			}
			all = append(all, positions[s]...)
		}
		if slices.Sort(all); len(all) != total || len(slices.Compact(all)) != total || all[total-1] != total-1 {
			t.Errorf("%d shards cover %v", count, all)
		}
	}
	for a := range positions {
		for b := range positions {
			want := slices.ContainsFunc(positions[a], func(p int) bool { return slices.Contains(positions[b], p) })
			if a.overlaps(b) != want {
				t.Errorf("%v overlaps %v: want %v", a, b, want)
			}
		}
	}
	if got := shard(t, "0/4"); got != shard(t, "4/4") || got.Share(3) != 0 || got.Share(math.MaxInt) <= 0 {
		t.Errorf("0/4 is %v", got)
	}
	for _, bad := range []string{"", "1", "3/2", "0/0", "-1/2", "1/2/3", "a/b", "1/99999999999"} {
		if new(Shard).UnmarshalText([]byte(bad)) == nil {
			t.Errorf("%q is taken", bad)
		}
	}
}
