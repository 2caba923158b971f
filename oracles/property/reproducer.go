package property

// A Reproducer says what the standalone script of a property's finding does with the case.
// Those that are C++ on TensorFlow are named as their templates are.
type Reproducer string

// The reproducers that run the case's graph, lowered if the property needs lowering.
const (
	// RunsGraph is the default. A case without a graph and its answer gets no script.
	RunsGraph Reproducer = ""
	// RunsKernels first fills the memory that a kernel may read without having written it.
	RunsKernels Reproducer = "kernels"
	// RunsUnchecked is for graphs that Python's importer would refuse.
	RunsUnchecked Reproducer = "run"
	// RunsRegisteredGradient first puts the registry's function in the graph.
	RunsRegisteredGradient Reproducer = "registered-gradient"
)

// The reproducers that make one kind of call.
const (
	ComparesAll           Reproducer = "equivalence"
	ComparesEqual         Reproducer = "equal"
	ComparesUnequal       Reproducer = "unequal"
	ComparesHashes        Reproducer = "hash"
	ComparesKeys          Reproducer = "keys"
	DefinesFunction       Reproducer = "definition"
	BuildsSignature       Reproducer = "signature"
	ReadsDebugText        Reproducer = "debug"
	ResolvesArgTypes      Reproducer = "arg-types"
	Instantiates          Reproducer = "instantiation"
	ChecksLoweredNames    Reproducer = "names"
	ChecksLoweredFrames   Reproducer = "frames"
	LowersTwice           Reproducer = "idempotence"
	ChecksWhatStays       Reproducer = "marks"
	AnalysesDeadness      Reproducer = "analysis"
	WitnessesMismatch     Reproducer = "deadness"
	FindsShortCircuit     Reproducer = "short-circuit"
	ChecksAnyShortCircuit Reproducer = "any-short-circuit"
	FindsMoves            Reproducer = "moves"
	VerifiesTypes         Reproducer = "types-match"
	VerifiesShapes        Reproducer = "shapes-fit"
)

// The reproducers that play a script of calls, or a tape.
const (
	CallsFrame   Reproducer = "frame-calls"
	CallsLibrary Reproducer = "library-calls"
	CallsRuntime Reproducer = "runtime-calls"
	RecordsTape  Reproducer = "tape"
	// PoisonsTape spoils the tensors that are listed as unused, where RecordsTape withholds them.
	PoisonsTape Reproducer = "poisoned-tape"
)
