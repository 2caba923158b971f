package reproducer

import (
	"strings"
	"testing"
)

// TensorFlow's table has no known fault, so the scripts are also run on one that
// calls every tensor unused.
func TestTapeScriptsTellAFaultFromARightAnswer(t *testing.T) {
	for _, id := range []string{"exclusions.withholding-changes-nothing", "exclusions.unknown-op-uses-everything"} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			s := script(t, faultOf(t, tensorFlow, id, generated(property(t, id), 1)[0]))
			expectVerdict(t, tensorFlow, s, Passes)
			s.Text = strings.Replace(s.Text, "# The case.", "unused = lambda op: (None, None)", 1)
			expectVerdict(t, tensorFlow, s, Shows)
		})
	}
}
