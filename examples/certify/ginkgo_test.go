package certify

import (
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/tfconform/conform/suites"
	"github.com/tfconform/conform/suites/ginkgosuite"
)

var _ = ginkgosuite.Describe("the analysis", Analysis{}, suites.Options{Profile: "deadness"})

func TestSpecs(t *testing.T) { ginkgo.RunSpecs(t, "conformance") }
