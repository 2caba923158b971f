// Package repro names the standalone scripts that show findings. Properties choose one, and
// internal/harness/reproducer writes it.
package repro

// A Kind says what the standalone script of a property's finding does with the case.
// Those that are C++ on TensorFlow are named as their templates are.
type Kind string

// The reproducers that run the case's graph, lowered if the property needs lowering.
const (
	// RunsGraph is the default. A case without a graph and its answer gets no script.
	RunsGraph Kind = ""
	// RunsKernels first fills the memory that a kernel may read without having written it.
	RunsKernels Kind = "kernels"
	// RunsUnchecked is for graphs that Python's importer would refuse.
	RunsUnchecked Kind = "run"
	// Reruns takes all the runs of the case on one prepared graph.
	Reruns Kind = "reruns"
	// RunsRegisteredGradient first puts the registry's function in the graph.
	RunsRegisteredGradient Kind = "registered-gradient"
)

// The reproducers that make one kind of call.
const (
	ComparesAll           Kind = "equivalence"
	ComparesEqual         Kind = "equal"
	ComparesUnequal       Kind = "unequal"
	ComparesHashes        Kind = "hash"
	ComparesKeys          Kind = "keys"
	DefinesFunction       Kind = "definition"
	BuildsSignature       Kind = "signature"
	ReadsDebugText        Kind = "debug"
	ResolvesArgTypes      Kind = "arg-types"
	Instantiates          Kind = "instantiation"
	ChecksLoweredNames    Kind = "names"
	ChecksLoweredFrames   Kind = "frames"
	LowersTwice           Kind = "idempotence"
	ChecksWhatStays       Kind = "marks"
	AnalysesDeadness      Kind = "analysis"
	WitnessesMismatch     Kind = "deadness"
	FindsShortCircuit     Kind = "short-circuit"
	ChecksAnyShortCircuit Kind = "any-short-circuit"
	FindsMoves            Kind = "moves"
	VerifiesTypes         Kind = "types-match"
	VerifiesShapes        Kind = "shapes-fit"
)

// The reproducers that play a script of calls, or a tape.
const (
	CallsFrame   Kind = "frame-calls"
	CallsLibrary Kind = "library-calls"
	CallsRuntime Kind = "runtime-calls"
	RecordsTape  Kind = "tape"
	// PoisonsTape spoils the tensors that are listed as unused, where RecordsTape withholds them.
	PoisonsTape Kind = "poisoned-tape"
)
