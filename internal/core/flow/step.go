package flow

// A Step visits a node, or begins or ends a frame.
type Step struct {
	Kind StepKind
	ID   int32 // of the node or the frame
}

// A StepKind says what a Step does.
type StepKind uint8

// The kinds of step.
const (
	Visit StepKind = iota
	Begin
	End
)
