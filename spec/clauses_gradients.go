package spec

const exclusionsHeader = "pywrap_gradient_exclusions.h, OpGradientUnusedInputIndices, OpGradientUnusedOutputIndices"

var gradientClauses = []Clause{
	{"gradient.1", "function.h, gradient::RegisterOp, gradient::GetOpGradientCreator",
		"An op has the creator that was registered for it, or is registered as having no gradient, or is not registered. These are three different answers."},
	{"gradient.2", "function.h, gradient::Creator",
		"Given an op's attrs, its creator gives a function of the op's inputs and a gradient for each output, " +
			"which returns the gradient of each input, to within the rounding of its terms. " +
			"It may decline, with UNIMPLEMENTED, only an op whose gradient is not declared. " +
			"Left open: kinks, ties and points outside the op's domain, and gradients that pass through integers."},
	{"gradient.3", Observed,
		"SymbolicGradient of a primitive op runs its creator's function. An op that has no gradient gives INVALID_ARGUMENT, as does SymbolicGradient itself, and one that is not registered NOT_FOUND."},
	{"gradient.4", Observed,
		"SymbolicGradient of a function differentiates its body along data edges, through calls too, and sums the contributions to each tensor. Bool tensors, and those that reach a result only through ops without a gradient or not at all, get zeros. " +
			"Left open: whether a gradient function runs when only zeros reach it."},
	{"gradient.5", "function.h, FunctionLibraryDefinition::FindGradient",
		"Where the library names a gradient for a function or an op, SymbolicGradient runs that, with the same attrs, at any depth of calls."},
	{"gradient.6", Observed,
		"A function that holds a SymbolicGradient, or that a creator gave, has the second derivative as its gradient, if all its ops have gradients. TensorFlow declines the first kind on purpose."},
	{"gradient.7", Observed,
		"A function runtime instantiates SymbolicGradient, with the attr f, as it does a function of its library."},
	{"gradient.8", Observed,
		"A tape runs every valid call of an op that it declares, and gives the gradient of each float input, " +
			"or none where that is zero. What gradient.2 leaves open is open here too."},

	{"exclusions.1", exclusionsHeader,
		"An op's gradient is the same without the inputs and outputs that are listed as unused, and whatever values they have. Where all are unused, it does not need to know how many there are."},
	{"exclusions.2", exclusionsHeader,
		"An index that is listed is the position of a tensor that the op can have."},
	{"exclusions.3", Observed,
		"A name that is no op's has all its inputs and outputs used."},
}
