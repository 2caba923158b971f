package runner

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// recording keeps the fingerprint of each run.
type recording struct {
	sync.Mutex
	seen []string
}

func (r *recording) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	r.Lock()
	defer r.Unlock()
	r.seen = append(r.seen, (&corpus.Case{Run: run}).Fingerprint())
	return impl.Reference{}.Execute(ctx, run)
}

func TestDrawingAheadChangesNoCase(t *testing.T) {
	cases := func(supervised bool, jobs int) []string {
		var r recording
		subject := property.NewSubject(&r, 0)
		subject.Supervised = supervised
		search := NewSearch(matchesModel, subject, Options{Seed: 1, Jobs: jobs, Shard: shard(t, "2/3")}, nil)
		search.Generate(t.Context(), 70)
		search.Generate(t.Context(), 50)
		slices.Sort(r.seen)
		return r.seen
	}
	want := cases(false, 1)
	for _, jobs := range []int{1, 20} {
		if got := cases(true, jobs); len(got) != 120 || !slices.Equal(got, want) {
			t.Errorf("with %d jobs the cases are %q, want %q", jobs, got, want)
		}
	}
}
