package oracles

import (
	"time"

	"github.com/tfconform/conform/oracles/property"
)

// A Property is one claim about implementations.
type Property = property.Property

// Failed is the status of a check that an implementation has failed.
const Failed = property.Failed

// NewSubject wraps an implementation, so that properties can be checked on it.
func NewSubject(implementation any, timeout time.Duration) *property.Subject {
	return property.NewSubject(implementation, timeout)
}
