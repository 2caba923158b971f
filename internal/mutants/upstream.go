package mutants

// An Origin is where TensorFlow once had a seeded fault.
type Origin struct {
	File string `json:"file"` // under tensorflow/ in its repository
	// Fix is the commit that mended it or, where that is unknown, a release that has the fault and one that does not.
	Fix string `json:"fix"`
}

// Upstream has the origin of each seeded fault that is modelled on a real one, by its name.
var Upstream = map[string]*Origin{
	"control-input-needs-no-outputs":       {"core/framework/function.cc", "f12b8253d6"},
	"empty-body-ignores-ret":               {"core/framework/function.cc", "2f5604ffe7"},
	"list-input-needs-one-string":          {"core/framework/function.cc", "cf35735c11"},
	"debug-text-aborts-on-annotated-arg":   {"core/framework/function.cc", "c0d7c1eb2f"},
	"equality-counts-unset-attrs":          {"core/framework/function.cc", "7d5c74a9c8"},
	"equality-compares-encodings":          {"core/framework/attr_value_util.cc", "45db52ddbd"},
	"key-abbreviates-long-values":          {"core/framework/function.cc", "2.0 to 2.19.1"},
	"refused-library-keeps-its-functions":  {"core/framework/function.cc", "4bebf824f5"},
	"refused-function-leaves-an-entry":     {"core/framework/function.cc", "2.0 to 2.19.1"},
	"created-rendezvous-not-used":          {"core/common_runtime/function.cc", "e436475e80"},
	"release-never-frees":                  {"core/common_runtime/function.cc", "16986a1c9e"},
	"look-up-and-count-are-separate-steps": {"core/common_runtime/function.cc", "94e4ea20d9"},
	"remote-key-leaves-out-target": {
		"core/common_runtime/process_function_library_runtime.cc", "c5e8d4819a",
	},
	"bool-gradients-summed":                       {"core/graph/gradients.cc", "593657998c"},
	"merge-waits-after-dead-enter":                {"core/common_runtime/executor.cc", "a8c3076b25"},
	"merge-drops-input-that-precedes-its-control": {"core/common_runtime/executor.cc", "48a95edc43"},
	"cancelled-loop-returns-values":               {"core/kernels/control_flow_ops.cc", "fc5392dede"},
	"branches-without-results-lose-their-name":    {"core/common_runtime/lower_if_op.cc", "7c8106757b"},
	"branches-and-bodies-lose-their-attrs":        {"core/common_runtime/lower_if_op.cc", "c51eb496bf"},
	"nested-nodes-not-lowered":                    {"core/common_runtime/lower_if_op.cc", "2ed698735d"},
	"next-iteration-does-not-wait-for-effects":    {"core/common_runtime/lower_while_op.cc", "56e1e2ad5b"},
	"inputless-body-nodes-not-gated":              {"core/common_runtime/function.cc", "e321ae5e32"},
	"call-without-results-leaves-its-frame":       {"core/common_runtime/function.cc", "e41c382ffc"},
	"frame-names-shared-between-call-sites":       {"core/common_runtime/function.cc", "0d14c9d80c"},
	"two-way-switchn-taken-for-switch":            {"compiler/jit/deadness_analysis.cc", "0a795f1169"},
	"two-back-edges-abort":                        {"compiler/jit/deadness_analysis.cc", "8622f05a62"},
	"stateful-function-short-circuited":           {"core/kernels/data/dataset_utils.cc", "19ac6275c8"},
	"identity-hides-short-circuit":                {"core/kernels/data/dataset_utils.cc", "19ac6275c8"},
	"pow-output-listed-as-unused":                 {"python/eager/backprop.py", "9183a2eae1"},
	"some-unused-listed-as-all":                   {"python/eager/pywrap_tfe_src.cc", "0331117652"},
	"default-types-filled-in-too-late":            {"core/framework/function.cc", "45336c4168"},
	"equality-sees-order-of-attr-declarations":    {"core/framework/function.cc", "09157975b4"},
	"function-shadows-a-primitive-op":             {"core/framework/function.cc", "474aba363a"},
	"overlay-kernels-find-functions-in-base":      {"core/common_runtime/function.cc", "ba1e7f7139"},
	"unreached-argument-gets-no-gradient":         {"core/graph/gradients.cc", "449ecb561f"},
	"dead-exit-kills-control-trigger":             {"core/common_runtime/executor.cc", "6764c349a2"},
	"predicate-taken-from-output-zero":            {"core/common_runtime/lower_if_op.cc", "199ead85e8"},
	"loops-taken-to-make-the-same-trips":          {"compiler/jit/deadness_analysis.cc", "e9106d123c"},
	"captured-index-reads-the-element":            {"core/kernels/data/map_dataset_op.cc", "ae0bc6f006 and 0e42fd6d0a"},
	"relu-output-listed-in-place-of-its-input":    {"python/eager/pywrap_tfe_src.cc", "fd7c6bd68d"},
}
