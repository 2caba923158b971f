package judge

import (
	"errors"
	"fmt"

	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/oracles/property"
)

// Unmet says why a property's premise does not hold of a case.
func Unmet(format string, args ...any) property.Outcome {
	err := fmt.Errorf(format, args...)
	return property.Outcome{Status: property.Vacuous, Summary: err.Error(), Err: err}
}

// Aside turns a failure that is another property's to report into an unmet premise.
func Aside(o property.Outcome) property.Outcome {
	if o.Status == property.Failed {
		o.Status, o.Err = property.Vacuous, errors.New(o.Summary)
	}
	return o
}

// IsAnswer reports whether err is the implementation's own error.
func IsAnswer(err error) bool { return property.FailedWith("", err).Kind == fail.Error }
