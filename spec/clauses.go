package spec

import "slices"

// A Clause is one numbered requirement. Numbers are never reused.
type Clause struct {
	ID string `json:"id"`
	// Basis is the header and declaration that promises it, or Observed.
	Basis string `json:"basis"`
	Text  string `json:"text"`
}

// Observed is the basis of a clause on which the headers are silent.
const Observed = "observed in TensorFlow 2.19.1"

// Clauses lists every clause, in order.
var Clauses = slices.Concat(functionClauses, runtimeClauses, gradientClauses, graphClauses, datasetClauses)

var graphClauses = []Clause{
	{"execution.1", Observed,
		"A run is cut at its feeds and executes only ancestors of its fetches and targets. Each op computes its documented value; a failing op fails the run with its status code."},
	{"execution.2", Observed,
		"A node with a dead data or control input does not run, and its outputs are dead. Switch and _SwitchN leave all outputs but one dead; Merge passes on a live input, any if there are several; ControlTrigger is always live."},
	{"execution.3", Observed,
		"Enter, NextIteration and Exit carry tensors into a frame, to its next iteration and out. A loop that is entered dead ends with dead Exits."},
	{"execution.4", Observed,
		"If runs one branch, Case the indexed one or else the last, While its body for as long as its condition holds, and a call its function, control returns included. A function that returns a dead tensor fails the run with INTERNAL. Under a While or a PartitionedCall any code will do, and the run need not fail unless the tensor is used."},
	{"execution.5", Observed,
		"Unless two live inputs race to a Merge, effects are unordered, an Exit gives two tokens, or a loop gets only some of its Enters or never ends, results do not depend on the schedule: not on the order of nodes, nor on parallel_iterations."},
	{"execution.6", Observed,
		"A run that needs a malformed node, frame or call, or has a feed, fetch or target that does not fit the graph, fails: with NOT_FOUND for an unknown op or target, and else with INVALID_ARGUMENT. Left open: a missing attr, a fetch past the last port, and a tensor that is fed twice."},
	{"execution.7", Observed,
		"A Recv gives the tensor that a Send of the same run has under its key, and holds up only the nodes that need it."},
	{"execution.8", Observed,
		"A well-formed node that no fetch or target needs has no bearing on a run, even if it lacks a feed or never ends."},
	{"execution.9", Observed,
		"Constructs and ops compose: each means the same in any form, inside any other, after any producer, " +
			"under any loop header, and whether its operands are constant or fed."},
	{"execution.10", Observed,
		"A graph may be run again and again, with other feeds, fetches and targets, and with any shapes that its " +
			"Placeholders allow. Unless it reads state that an earlier run has left, each run gives what it " +
			"would give alone, even after one that failed."},

	{"ops.1", Observed,
		"A stateless op gives its documented result, and INVALID_ARGUMENT for operands that do not fit. " +
			"Integers wrap around. " +
			"Floats are exact where IEEE 754 fixes them. Else they are within a few epsilons of their dtype, " +
			"relative to the result or, for a sum, to its terms. " +
			"A quotient may be off by two epsilons, for optimizers multiply by the divisor's reciprocal on purpose. " +
			"Left open, as C++ and the processor leave them: a Cast to an integer of a float that it cannot hold, whether subnormals are flushed to zero, the order of the terms of a sum or product, and rows of a DynamicStitch that no index names. " +
			"Left open too: a scatter that sets one place twice, a Where of a scalar, reserved space, " +
			"a convolution of an empty operand, the gradient ops of a convolution in groups, " +
			"those of MaxPool on maxima that are not the image's, the order of an unsorted TopKV2, " +
			"and what TopKV2, MaxPool and NonMaxSuppression make of floats that are not finite."},
	{"ops.2", Observed,
		"A TensorList or Optional is a value that no op changes; a TensorArray, Stack or variable is changed in the order of control edges. An item that was never set reads as zeros if its shape is known, and a misuse fails with its status code. " +
			"Left open: a list index that is not a scalar, a negative index where a list would grow, rows of the wrong shape scattered into an existing list, an unset item of a list of variants, a variable op on another kind of resource, and an anonymous variable that is destroyed or used before it is assigned. " +
			"Left open too: items that are concatenated without being set or fitting their shape, " +
			"and a gather or scatter without indices, or on a variable that is a scalar, empty or of another dtype. " +
			"A reference variable is read when the node that wants its value runs. " +
			"Until it has a value, only Assign, IsVariableInitialized, RefIdentity and RefSwitch take it. " +
			"Left open: whether what was read, unless by DeepCopy, changes with the variable, " +
			"and one name for variables of two dtypes or shapes."},

	{"lowering.1", "lower_functional_ops.h, LowerFunctionalOpsPass",
		"Lowering leaves no If, While, Case or call, except calls of recursive or _noinline functions and nodes marked for XLA or TPU. It may leave calls of a function with api_implements, which an optimizer may swap for another."},
	{"lowering.2", Observed,
		"Every value that a graph gives, its lowered form gives under the same name. An error on which a fetched value depends stays an error with the same code."},
	{"lowering.3", Observed,
		"An If, While, Case or call with one dead data or control input is dead as a whole, lowered or not. Where a function returns a dead tensor, the lowered graph may give dead or any error, but no value."},
	{"lowering.4", Observed,
		"A function's control returns happen after all that its caller waits on, and before all that waits on the caller or reads its results, lowered or not. An op that nobody reads and that is no control return may be dropped."},
	{"lowering.5", Observed,
		"Every node keeps its name and the dtypes of its outputs, so what could be fetched or targeted still can."},
	{"lowering.6", Observed,
		"The lowered graph is valid, its frames are well formed, and its colocation attrs name nodes that it has, and no fewer than one. Lowering it again changes nothing."},
	{"lowering.7", "lower_functional_ops.h, LowerFunctionalOpsPass",
		"SymbolicGradient is never lowered. Where only marked nodes are to be lowered, those are an If, While or Case with _lower_using_switch_merge and a call with _lower_as_multi_device_function."},
	{"lowering.8", Observed,
		"A lowered graph uses only TensorFlow's ops, in their usual meaning, so any implementation runs it to the same result."},

	{"deadness.1", "deadness_analysis.h, HasInputsWithMismatchingDeadness",
		"A node that is not flagged never has, within one iteration, one input arrive live and another dead. An input that never arrives is neither. Only Placeholders are fed."},
	{"deadness.2", "deadness_analysis.h, Run",
		"On an ill-formed graph the analysis gives an answer or an error, and on a well-formed one an answer. " +
			"It does not end the process."},
}
