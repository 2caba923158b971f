// The calls on single functions.

#include "functions.h"

#include "calls.h"

namespace conform::adapter {

bool FunctionsEqual(const tf::FunctionDef& a, const tf::FunctionDef& b) { return tf::FunctionDefsEqual(a, b); }

uint64_t HashFunction(const tf::FunctionDef& function) { return tf::FunctionDefHash(function); }

std::string CanonicalKey(const Instantiation& instantiation) {
  tf::FunctionLibraryRuntime::InstantiateOptions options;
  options.target = instantiation.target();
  options.state_handle = instantiation.state_handle();
  const tf::NameAttrList& function = instantiation.function();
  return tf::Canonicalize(function.name(), tf::AttrSlice(&function.attr()), options);
}

absl::Status InstantiateBody(const Instantiate& call, Body* body) {
  tf::FunctionLibraryDefinition library(tf::OpRegistry::Global());
  TF_RETURN_IF_ERROR(library.AddLibrary(call.library()));
  const tf::FunctionDef* function = library.Find(call.function().name());
  // The code that TensorFlow's function runtime gives for the same look-up.
  if (function == nullptr) return absl::NotFoundError("the library has no function " + call.function().name());

  tf::InstantiationResult result;
  TF_RETURN_IF_ERROR(
      tf::InstantiateFunction(*function, tf::AttrSlice(&call.function().attr()), SignaturesOf(library), &result));
  body->mutable_arg_types()->Assign(result.arg_types.begin(), result.arg_types.end());
  body->mutable_ret_types()->Assign(result.ret_types.begin(), result.ret_types.end());
  for (tf::NodeDef& node : result.nodes) *body->add_nodes() = std::move(node);
  return absl::OkStatus();
}

tf::OpList RegisteredOps() {
  tf::OpList ops;
  tf::OpRegistry::Global()->Export(/*include_internal=*/true, &ops);
  return ops;
}

}  // namespace conform::adapter
