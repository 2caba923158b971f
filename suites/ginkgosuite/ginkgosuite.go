// Package ginkgosuite offers the checks of package suites as Ginkgo specs.
//
//	var _ = ginkgosuite.Describe("my runtime", myruntime.New(), suites.Options{})
package ginkgosuite

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/onsi/ginkgo/v2"

	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/suites"
)

// Describe adds a container with one spec per property, named by its id.
func Describe(text string, implementation any, opts suites.Options) bool {
	return ginkgo.Describe(text, ginkgo.Offset(1), ginkgo.Label("conform"), func() {
		checks, err := suites.Checks(implementation, opts)
		if err != nil {
			ginkgo.It("can be checked", func() { ginkgo.Fail(err.Error()) })
		}
		for _, check := range checks {
			ginkgo.It(check.ID, func(ctx ginkgo.SpecContext) {
				check.Logf = ginkgo.GinkgoWriter.Printf
				switch err := check.Run(ctx); {
				case errors.Is(err, spec.ErrUnsupported):
					ginkgo.Skip(err.Error())
				case err != nil:
					focus := regexp.QuoteMeta(ginkgo.CurrentSpecReport().FullText()) + "$"
					ginkgo.Fail(fmt.Sprintf("%v\n\nRepeat with: go test -ginkgo.focus %s", err, shell.Quote(focus)))
				}
			})
		}
	})
}
