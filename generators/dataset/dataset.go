// Package dataset draws pipelines of dataset ops.
package dataset

import (
	"pgregory.net/rapid"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/families/dataset"
)

// Sources draws lone sources, among them ranges of every dtype and at the edges of int64.
func Sources(settings generators.Settings) *rapid.Generator[dataset.Consumption] {
	return dataset.Sources(settings)
}
