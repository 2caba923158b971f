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
var Clauses = slices.Concat(functionClauses, graphClauses)

var graphClauses = []Clause{
	{"execution.1", Observed,
		"A run is cut at its feeds and executes only ancestors of its fetches and targets. Each op computes its documented value; a failing op fails the run with its status code."},
	{"execution.2", Observed,
		"A node with a dead data or control input does not run, and its outputs are dead. Switch and _SwitchN leave all outputs but one dead; Merge passes on a live input, any if there are several; ControlTrigger is always live."},
	{"execution.3", Observed,
		"Enter, NextIteration and Exit carry tensors into a frame, to its next iteration and out. A loop that is entered dead ends with dead Exits."},
	{"execution.4", Observed,
		"If runs one branch, Case the indexed one or else the last, While its body for as long as its condition holds, and a call its function, control returns included."},

	{"ops.1", Observed,
		"A stateless op gives its documented result, and INVALID_ARGUMENT for operands that do not fit. Integers wrap around. Floats are exact where IEEE 754 fixes them, and else within 1e-5, relative or absolute. " +
			"Left open, as C++ and the processor leave them: a Cast to an integer of a float that it cannot hold, whether subnormals are flushed to zero, the order of the terms of a sum or product, and rows of a DynamicStitch that no index names."},
	{"ops.2", Observed,
		"A TensorList or Optional is a value that no op changes; a TensorArray, Stack or variable is changed in the order of control edges. An item that was never set reads as zeros if its shape is known, and a misuse fails with its status code. " +
			"Left open: a list index that is not a scalar, a negative index where a list would grow, rows of the wrong shape scattered into an existing list, an unset item of a list of variants, a variable op on another kind of resource, and an anonymous variable that is destroyed or used before it is assigned."},

	{"lowering.1", "lower_functional_ops.h, LowerFunctionalOpsPass",
		"Lowering leaves no If, While, Case or call, except calls of recursive or _noinline functions and nodes marked for XLA or TPU."},
	{"lowering.2", Observed,
		"Every value that a graph gives, its lowered form gives under the same name. An error on which a fetched value depends stays an error with the same code."},

	{"deadness.1", "deadness_analysis.h, HasInputsWithMismatchingDeadness",
		"A node that is not flagged never has, within one iteration, one input arrive live and another dead. An input that never arrives is neither."},
}
