package triage

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

func crash(text string) error { return fmt.Errorf("%w: %s", spec.ErrCrash, text) }

func TestTheSiteInWordsHoldsNothingOfTheCase(t *testing.T) {
	const goStack = "panic: index 3 is out of range\n\ngoroutine 7 [running]:\nexample.com/host.recoverer.func1()\n" +
		"panic({0x1, 0x2})\nslices.Clone(...)\nexample.com/runtime/ops.(*add).Run(0xc000)\nexample.com/runtime.Run()\n"
	for want, alike := range map[string][]error{
		"attr _ has no value": {
			errors.New(`node "a": attr "T" has no value`),
			errors.New(`node "loop": function "f0": node "n1": attr "dtype" has no value`),
		},
		"shapes _ and _ do not fit": {
			errors.New("shapes [2 3] and [4] do not fit\n\t [[{{node add_1}}]]"),
			errors.New("shapes (1,) and int32[] do not fit\nwhile calling the function twice"),
		},
		"no kernel for _ on":                      {errors.New("no kernel for AddV2 on float32"), errors.New("no kernel for Neg on bool")},
		"Check _ failed at loop.cpp:224":          {errors.New("Check 'x->size()==2' failed at src/nodes/loop.cpp:224")},
		"Conversion failed: the loop has no body": {errors.New("Conversion failed\nthe loop has no body")},
		"a.cc:3 Check failed: size _ must be positive": {
			crash("signal: aborted\nI0000 starting\nF0000 a.cc:3] Check failed: size > 0 (-1 vs. 0) must be positive"),
		},
		"shape.cc:9 Check failed": {crash("F0000 core/shape.cc:9] Check failed: d >= 0 (0 vs. -3)")},
		"panic: index _ is out of range in example.com/runtime/ops.(*add).Run": {crash(goStack)},
		"": {crash("signal: segmentation fault\nloading the model"), fmt.Errorf("%w: after 5s", spec.ErrTimeout)},
	} {
		for _, err := range alike {
			if got := siteInWords(property.FailedWith("the run", err)); got != want {
				t.Errorf("%q has the site %q, want %q", err, got, want)
			}
		}
	}
}
