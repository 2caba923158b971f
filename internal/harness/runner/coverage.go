package runner

import (
	"encoding/json"
	"slices"

	"github.com/tfconform/conform/oracles"
)

// Coverage counts the cases in which each feature, and each pair of them, occurred.
type Coverage struct {
	// counts[i][j], for i <= j, is how many had features i and j.
	counts [64][64]int
}

func (r *Result) count(features oracles.Features) {
	if features == 0 {
		return
	}
	if r.Coverage == nil {
		r.Coverage = &Coverage{}
	}
	for i := range features.Bits() {
		for j := range (features >> i << i).Bits() {
			r.Coverage.counts[i][j]++
		}
	}
}

// hasRarePair reports whether two of the features have met in few of so many cases.
func (c *Coverage) hasRarePair(features oracles.Features, cases int) bool {
	for i := range features.Bits() {
		for j := range (features >> i << i).Bits() {
			if c.counts[i][j] <= cases/1000 {
				return true
			}
		}
	}
	return false
}

// Add adds other's counts to c's.
func (c *Coverage) Add(other *Coverage) {
	for i := range c.counts {
		for j := range c.counts[i] {
			c.counts[i][j] += other.counts[i][j]
		}
	}
}

// Count returns how many cases had the features at both these positions of
// oracles.FeatureNames, which may be the same.
func (c *Coverage) Count(i, j int) int { return c.counts[min(i, j)][max(i, j)] }

// Seen returns how many features and how many pairs occurred at all.
func (c *Coverage) Seen() (features, pairs int) {
	for i := range oracles.FeatureNames {
		features += min(1, c.Count(i, i))
		for j := range i {
			pairs += min(1, c.Count(i, j))
		}
	}
	return features, pairs
}

// coverageFile goes by name, so that it outlasts changes to the list of features.
type coverageFile struct {
	Features map[string]int            `json:"features"`
	Pairs    map[string]map[string]int `json:"pairs"` // each once, under its first name in the alphabet
}

// MarshalJSON implements json.Marshaler.
func (c *Coverage) MarshalJSON() ([]byte, error) {
	file := coverageFile{map[string]int{}, map[string]map[string]int{}}
	for i, first := range oracles.FeatureNames {
		file.Features[first], file.Pairs[first] = c.Count(i, i), map[string]int{}
		for j, second := range oracles.FeatureNames {
			if first < second {
				file.Pairs[first][second] = c.Count(i, j)
			}
		}
	}
	return json.Marshal(file)
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *Coverage) UnmarshalJSON(data []byte) error {
	var file coverageFile
	if err := json.Unmarshal(data, &file); err != nil {
		return err
	}
	for i, first := range oracles.FeatureNames {
		c.counts[i][i] = file.Features[first]
		for second, count := range file.Pairs[first] {
			if j := slices.Index(oracles.FeatureNames, second); j >= 0 {
				c.counts[min(i, j)][max(i, j)] = count
			}
		}
	}
	return nil
}
