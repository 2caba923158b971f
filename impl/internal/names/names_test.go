package names

import (
	"strconv"
	"testing"
)

func TestIndexAgreesWithAMap(t *testing.T) {
	var index Index
	for _, room := range []int{0, 5000, 7} {
		index.Reset(room)
		first := map[string]int32{}
		for position := range int32(3000) {
			name := strconv.Itoa(int(position*position) % 2003)
			want, isKnown := first[name]
			if got, ok := index.Find(name); ok != isKnown || ok && got != want {
				t.Fatalf("room %d: Find(%q) = %d, %t; want %d, %t", room, name, got, ok, want, isKnown)
			}
			if index.Add(name) == isKnown || index.Name(position) != name {
				t.Fatalf("room %d: %q is added wrongly at %d", room, name, position)
			}
			if !isKnown {
				first[name] = position
			}
		}
	}
}
