#pragma once

#include "tensorflow/core/framework/function.h"

namespace conform::adapter {

// Resolves the ops of a body in library, which must outlive the result.
inline tensorflow::GetFunctionSignature SignaturesOf(const tensorflow::FunctionLibraryDefinition& library) {
  return [&library](const std::string& op, const tensorflow::OpDef** signature) {
    return library.LookUpOpDef(op, signature);
  };
}

}  // namespace conform::adapter
