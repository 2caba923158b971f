package certify

import (
	"testing"

	"github.com/tfconform/conform/suites"
)

func TestConformance(t *testing.T) { suites.Test(t, Analysis{}, suites.Options{Profile: "deadness"}) }
