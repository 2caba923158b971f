package reproducer

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/oracles"
)

// TensorFlow's table has no known fault, so the scripts are also run on one that
// calls every tensor unused, and on a tape that gives no gradients.
func TestTapeScriptsTellAFaultFromARightAnswer(t *testing.T) {
	spoilers := map[string]string{"exclusions": "unused = lambda op: (None, None)", "gradient": "backward = lambda *args: []"}
	for _, id := range []string{"exclusions.withholding-changes-nothing", "exclusions.unknown-op-uses-everything", "gradient.tape-matches-dual-numbers"} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			cases := generated(oracles.Lookup(id), 20)
			// TensorFlow has faults in the gradients of several ops that move elements.
			moves := func(c *corpus.Case) bool { return optable.Of(c.Cause).Family == optable.Moving }
			s := script(t, faultOf(t, tensorFlow, id, slices.DeleteFunc(cases, moves)[0]))
			expectVerdict(t, tensorFlow, s, passes)
			s.Text = strings.Replace(s.Text, "# The case.", spoilers[strings.Split(id, ".")[0]], 1)
			expectVerdict(t, tensorFlow, s, shows)
		})
	}
}
