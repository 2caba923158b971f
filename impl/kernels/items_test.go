package kernels

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/tfconform/conform/spec"
)

// Generated scripts keep lists short; these are several levels deep.
func TestEveryVersionOfItemsMatchesASlice(t *testing.T) {
	const length = 700
	type version struct {
		tree  *items
		slice []spec.Tensor
	}
	random, full := rand.New(rand.NewPCG(1, 2)), make([]spec.Tensor, length)
	for i := range full {
		full[i] = spec.Scalar(int32(i))
	}
	versions := []version{{nil, make([]spec.Tensor, length)}, {itemsOf(full, 0, 1), full}}
	for step := range 600 {
		v, other, at := versions[random.IntN(len(versions))], versions[random.IntN(len(versions))], random.IntN(length)
		v.slice = slices.Clone(v.slice)
		switch step % 4 {
		case 0:
			v.tree = v.tree.below(at)
			clear(v.slice[at:])
		case 1:
			v.tree, _ = v.tree.combine(other.tree, func(_, b spec.Tensor) (spec.Tensor, error) { return b, nil })
			for i, item := range other.slice {
				if !item.IsDead() {
					v.slice[i] = item
				}
			}
		default:
			v.slice[at] = spec.Scalar(int32(-step))
			v.tree = v.tree.with(at, v.slice[at])
		}
		versions = append(versions, v)
	}
	for n, v := range versions {
		for i, want := range v.slice {
			if got := v.tree.get(i); got != want {
				t.Fatalf("version %d has %v at %d, want %v", n, got, i, want)
			}
		}
	}
}

func listOfLength(length int) list {
	rows := slices.Repeat([]spec.Tensor{spec.Scalar[int32](1)}, length)
	return list{dtype: spec.Int32, items: itemsOf(rows, 0, 1), length: length, capacity: unbounded}
}

var listChanges = map[string]struct {
	op listOp
	in []spec.Tensor
}{
	"push": {pushBack, []spec.Tensor{spec.Scalar[int32](7)}},
	"set":  {setItem, []spec.Tensor{spec.Scalar[int32](99), spec.Scalar[int32](7)}},
	"pop":  {popBack, []spec.Tensor{spec.Scalar[int32](-1)}},
}

func TestChangingAListDoesNotCopyIt(t *testing.T) {
	l, attrs, out := listOfLength(100_000), &listAttrs{}, make([]spec.Tensor, 2)
	for name, change := range listChanges {
		var before, after runtime.MemStats
		const runs = 100
		runtime.ReadMemStats(&before)
		for range runs {
			if err := change.op(attrs, l, change.in, out); err != nil {
				t.Fatal(err)
			}
		}
		runtime.ReadMemStats(&after)
		if bytes := (after.TotalAlloc - before.TotalAlloc) / runs; bytes > 10_000 {
			t.Errorf("a %s on %d items allocates %d bytes", name, l.length, bytes)
		}
	}
}

func BenchmarkListPush(b *testing.B) {
	for _, length := range []int{100, 10_000, 1_000_000} {
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			l, out := listOfLength(length), make([]spec.Tensor, 1)
			for in := listChanges["push"].in; b.Loop(); {
				if err := pushBack(nil, l, in, out); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
