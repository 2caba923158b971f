package kernels

import "github.com/tfconform/conform/spec"

func init() {
	registerAll(map[string]Factory{
		"Assert": fixed(assert),
		// A Placeholder that is fed never runs.
		"Placeholder": fixed(func(*Step, []spec.Tensor, []spec.Tensor) error { return invalid("the Placeholder is not fed") }),
	})
}

func assert(_ *Step, in, _ []spec.Tensor) error {
	switch condition := in[0]; {
	case !condition.IsScalar():
		return invalid("the condition must be a scalar, not of shape %v", condition.Shape())
	case !spec.Item[bool](condition):
		return invalid("assertion failed: %v", in[1:])
	}
	return nil
}
