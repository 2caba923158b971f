#pragma once

#include "api.h"
#include "tensorflow/core/framework/op_def_builder.h"

// FunctionDefHelper builds a signature in this way, and aborts unless it succeeds.
inline absl::Status BuildSignature(const std::string& name, const Names& args, const Names& results,
                                   const Names& attrs) {
  tf::OpDefBuilder builder(name);
  for (const std::string& arg : args) builder.Input(arg);
  for (const std::string& result : results) builder.Output(result);
  for (const std::string& attr : attrs) builder.Attr(attr);
  tf::OpRegistrationData built;
  return builder.Finalize(&built);
}
