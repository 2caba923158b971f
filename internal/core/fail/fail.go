// Package fail names the ways in which a check can fail: the kinds, the stages and the symptoms.
package fail

// A Kind says in what way an implementation failed.
type Kind string

// The kinds.
const (
	Wrong   Kind = "wrong"
	Error   Kind = "error"
	Crash   Kind = "crash"
	Timeout Kind = "timeout"
)

// IsSlow reports whether a failure of this kind costs a process or a deadline.
func (k Kind) IsSlow() bool { return k == Crash || k == Timeout }

// IsLike grants that what eats memory without end may die or time out, whichever comes first.
func (k Kind) IsLike(other Kind) bool { return k == other || k.IsSlow() && other.IsSlow() }

// A Stage is the part of an implementation that has failed.
type Stage string

// The stages.
const (
	Functions Stage = "function"
	Libraries Stage = "library"
	Execution Stage = "execution"
	Lowering  Stage = "lowering"
	Deadness  Stage = "deadness"
	Runtime   Stage = "runtime"
	Gradients Stage = "gradient"
	Datasets  Stage = "dataset"
)

// A Symptom is one way of going wrong. It holds nothing particular to a case. A property
// may word its own.
type Symptom string

// The symptoms that several properties share.
const (
	Crashes Symptom = "crashes"
	Hangs   Symptom = "hangs"
	Fails   Symptom = "fails"
	Refuses Symptom = "is refused"

	WrongValue    Symptom = "a wrong value"
	WronglyLive   Symptom = "a value for a dead tensor"
	WronglyDead   Symptom = "a dead tensor for a value"
	MissesError   Symptom = "misses an error"
	IllFormed     Symptom = "ill-formed once lowered"
	Endless       Symptom = "endless once lowered"
	LeavesNode    Symptom = "not lowered"
	LowersTooMuch Symptom = "lowers too much"
)

// Class returns one symptom for all those that a single miswired edge can give.
func (s Symptom) Class() Symptom {
	switch s {
	case WronglyLive, WronglyDead, MissesError, IllFormed, Endless:
		return WrongValue
	}
	return s
}
