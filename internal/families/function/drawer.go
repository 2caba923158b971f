package function

import (
	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
)

// A drawer draws the parts of functions.
type drawer struct{ dice.Dice }

func newDrawer(t *rapid.T) drawer { return drawer{dice.New(t)} }
