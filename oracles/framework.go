package oracles

import (
	"time"

	"github.com/tfconform/conform/oracles/property"
)

// The types of package property, so that running the properties takes one import.
type (
	// Property is property.Property.
	Property = property.Property
	// Subject is property.Subject.
	Subject = property.Subject
	// Draft is property.Draft.
	Draft = property.Draft
	// Outcome is property.Outcome.
	Outcome = property.Outcome
	// Status is property.Status.
	Status = property.Status
	// Kind is property.Kind.
	Kind = property.Kind
	// Score is property.Score.
	Score = property.Score
)

// The statuses of an Outcome, and the kinds of failure.
const (
	Passed       = property.Passed
	Failed       = property.Failed
	Vacuous      = property.Vacuous
	Unsupported  = property.Unsupported
	Inconclusive = property.Inconclusive

	Wrong   = property.Wrong
	Error   = property.Error
	Crash   = property.Crash
	Timeout = property.Timeout
)

// NewSubject is property.NewSubject.
func NewSubject(implementation any, timeout time.Duration) *Subject {
	return property.NewSubject(implementation, timeout)
}

// FailedWith is property.FailedWith.
func FailedWith(activity string, err error) Outcome { return property.FailedWith(activity, err) }

// UnrepeatedCrash is property.UnrepeatedCrash.
func UnrepeatedCrash(crash error) Outcome { return property.UnrepeatedCrash(crash) }

// Wrongf is property.Wrongf.
func Wrongf(symptom property.Symptom, format string, args ...any) Outcome {
	return property.Wrongf(symptom, format, args...)
}
