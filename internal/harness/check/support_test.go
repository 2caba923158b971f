package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/corpus"
)

func TestGradientsAndDatasetsAreLeftOutForTheirOwnReasons(t *testing.T) {
	cases := corpus.BuiltIn()
	for name, want := range map[string]string{"symgrad_broadcast": "gradients are left out", "data_pipeline": "datasets are left out"} {
		c := cases[slices.IndexFunc(cases, func(c *corpus.Case) bool { return strings.HasSuffix(c.Name, name) })]
		if got := gaps(checked(t, variant{}, c.Graph)); !strings.Contains(got, want) {
			t.Errorf("%s: the gaps lack %q: %s", name, want, got)
		}
	}
}
