package dataset

import (
	"math"
	"testing"
)

func TestCardinalities(t *testing.T) {
	for name, c := range map[string]struct{ got, want cardinality }{
		"a filter, repeated for ever": {unknown.times(limit(-1)), endless},
		"a few of those":              {endless.atMost(limit(3)), 3},
		"nothing, repeated for ever":  {cardinality(0).times(limit(-1)), 0},
		"all of a filter skipped":     {unknown.without(limit(-1)), unknown},
		"all of a range skipped":      {cardinality(5).without(limit(-1)), 0},
		"a last batch that is short":  {cardinality(5).inBatches(2, false), 3},
		"a sum past int64":            {cardinality(math.MaxInt64).plus(1), unknown},
		"a product past int64":        {cardinality(1 << 40).times(1 << 40), unknown},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %d, want %d", name, c.got, c.want)
		}
	}
}
