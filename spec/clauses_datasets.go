package spec

const datasetHeader = "dataset_utils.h, "

var datasetClauses = []Clause{
	{"dataset.1", datasetHeader + "ComputeShortCircuitIndices",
		"The indices are empty, or give for each result the argument that it always equals. They count tensors, captured inputs last."},
	{"dataset.2", Observed,
		"A function with a stateful signature and an effect has no short circuit. Left open: an effect that the signature does not admit to, and the failure of a stateless node that gives no result."},
	{"dataset.3", datasetHeader + "ComputeShortCircuitIndices",
		"A function without state whose results are all arguments has a short circuit, whatever is unused or repeated. As in TensorFlow 2.19.1, that holds through any chain of Identity."},
	{"dataset.4", datasetHeader + "ComputeShortCircuitIndices",
		"A function that cannot be instantiated gives an error, with any code, and a sound one gives none."},
	{"dataset.5", datasetHeader + "ComputeShortCircuitIndices (its TODO)",
		"Where constants are supported, the first three clauses also hold of results that are a Const, which is given by its value."},
	{"dataset.6", datasetHeader + "ComputeMoveVector",
		"There is an entry for each index. No argument is used after it is moved, and each is moved at its last use."},
	{"dataset.7", datasetHeader + "VerifyTypesMatch",
		"Lists of dtypes match only if they are identical. Else the error is INVALID_ARGUMENT."},
	{"dataset.8", datasetHeader + "VerifyShapesCompatible",
		"Lists of shapes are compatible if they are equally long and, at each position, a rank is unknown, or the ranks agree and so do all sizes that both know. Else the error is INVALID_ARGUMENT."},
	{"dataset.9", Observed,
		"MakeIteratorFromInputElement iterates the dataset that its function gives for the element and then the captured inputs. The iterator's prefix starts with prefix[thread_index]. " +
			"The function's error is passed on, and any result but one dataset gives INVALID_ARGUMENT."},
	{"dataset.10", Observed,
		"A range gives the numbers from its start, by its step, that lie before its stop, and then ends, whatever their size. Tensors give one element, and tensor slices one for each row."},
	{"dataset.11", Observed,
		"Each stage gives what its documented function on lists gives, and calls its function once for each element. Past the end of a sequence, a read keeps giving OUT_OF_RANGE, or an optional without a value. " +
			"Left open: whether such a read starts another pass of an endless repeat that has ended at an empty one."},
	{"dataset.12", Observed,
		"A function that only forwards its arguments gives a dataset the results, errors and effects of its full call."},
	{"dataset.13", Observed,
		"A bad operand, a predicate that gives more or less than one bool, and an iterator that declares other elements than it gets, give INVALID_ARGUMENT. A function's error comes at the read that needs its result, with its code. " +
			"But OUT_OF_RANGE ends a map or a scan, or is INVALID_ARGUMENT with preserve_cardinality, and is INTERNAL in any other stage. Left open: reads after an error, or after an end of that kind."},
}
