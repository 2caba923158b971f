package oracles

import (
	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles/internal/feature"
)

// Features is a set of things that occur in a graph case.
type Features = feature.Set

// AllFeatures lists the features that have a name, each with its meaning.
var AllFeatures = feature.All

// FeatureNames names the features that coverage counts, by bit.
var FeatureNames = feature.Names

// FeaturesOf returns the features of a case, which has none without a graph.
func FeaturesOf(c *corpus.Case) Features { return feature.Of(c) }
