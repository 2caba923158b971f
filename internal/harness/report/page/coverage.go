package page

import (
	"math"

	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/oracles"
)

type coverage struct {
	Features        []feature
	Seen, SeenPairs int
	Pairs           int
}

type feature struct {
	amount
	With []amount // each of the features before it
}

type amount struct {
	Name    string
	Cases   int
	Percent int // of the largest, on a logarithmic scale
}

// coverageOf returns nil if no graph was generated.
func coverageOf(r *report.Report) *coverage {
	counts, names := r.Coverage(), oracles.FeatureNames
	c := &coverage{Pairs: len(names) * (len(names) - 1) / 2}
	if c.Seen, c.SeenPairs = counts.Seen(); c.Seen <= 0 {
		return nil
	}
	most := 1
	for i := range names {
		most = max(most, counts.Count(i, i))
	}
	amountOf := func(i, j int) amount {
		cases := max(0, counts.Count(i, j))
		return amount{names[j], cases, int(100 * math.Log1p(float64(cases)) / math.Log1p(float64(most)))}
	}
	for i := range names {
		f := feature{amount: amountOf(i, i)}
		for j := range i {
			f.With = append(f.With, amountOf(i, j))
		}
		c.Features = append(c.Features, f)
	}
	return c
}
