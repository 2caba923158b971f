package spec

// Some of the features that a Description may list in Lacks. The command
// "conform list --features" prints them all.
const (
	NonBoolPredicate    = "non-bool-predicate"
	NonScalarPredicate  = "non-scalar-predicate"
	NonFiniteFloat      = "non-finite-float"
	EmptyTensor         = "empty-tensor"
	UnknownRank         = "unknown-rank"
	UnknownShape        = "unknown-shape"
	ShapeChangingLoop   = "shape-changing-loop"
	FreeFormSwitch      = "free-form-switch" // Switch and Merge that form no conditional or loop
	PolymorphicFunction = "polymorphic-function"
	// PolymorphicSignature is a function whose attrs decide the dtypes or number of its arguments or results.
	PolymorphicSignature = "polymorphic-signature"
	Recursion            = "recursion"
	Target               = "target" // a node that is run for its effect
	Failure              = "error"  // a run that must fail
)
