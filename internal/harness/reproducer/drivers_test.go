package reproducer

import (
	"strings"
	"testing"

	"github.com/tfconform/conform/spec"
)

func TestAScriptTakesNoInternalErrorForARefusal(t *testing.T) {
	for _, test := range []struct{ bundled, original, replacement, check, internal string }{
		{"openvino", "# The case.", "def run(*_): raise RuntimeError('%s')", "While validating a node", "bad allocation"},
		{"tflite", "# The case.", "def run(*_): raise RuntimeError('%s')", "\\'tf.Neg\\' op is wrong", "bad allocation"},
		{"tfjs", "const actual = await run()", "const actual = await Promise.reject(new %s('no'))", "Error", "TypeError"},
	} {
		t.Run(test.bundled, func(t *testing.T) {
			t.Parallel()
			c := hostileCase()
			c.Want, c.Error = nil, spec.InvalidArgument
			for thrown, want := range map[string]Verdict{test.check: passes, test.internal: shows} {
				s := script(t, faultOf(t, test.bundled, "execution.matches-model", c))
				s.Text = strings.Replace(s.Text, test.original, strings.Replace(test.replacement, "%s", thrown, 1), 1)
				expectVerdict(t, test.bundled, s, want)
			}
		})
	}
}
