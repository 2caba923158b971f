#pragma once

#include "api.h"

// The library must outlive the result.
inline tf::GetFunctionSignature SignaturesOf(const tf::FunctionLibraryDefinition& library) {
  return [&library](const std::string& op, const tf::OpDef** found) { return library.LookUpOpDef(op, found); };
}

inline absl::Status InstantiateIn(const tf::FunctionDefLibrary& functions, const tf::NameAttrList& function,
                                  tf::InstantiationResult* result) {
  tf::FunctionLibraryDefinition library(tf::OpRegistry::Global());
  TF_RETURN_IF_ERROR(library.AddLibrary(functions));
  const tf::FunctionDef* definition = library.Find(function.name());
  // The code that TensorFlow's function runtime gives for the same look-up.
  if (definition == nullptr) return absl::NotFoundError("the library has no function " + function.name());
  return tf::InstantiateFunction(*definition, tf::AttrSlice(&function.attr()), SignaturesOf(library), result);
}
