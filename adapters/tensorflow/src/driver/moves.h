#pragma once

#include "short_circuit.h"

// The move vector is computed only as part of the short circuit of a function that forwards arguments.
inline absl::StatusOr<std::vector<bool>> MoveVector(const std::vector<int>& indices) {
  Names args, results;
  std::vector<std::pair<std::string, std::string>> returns;
  for (const size_t index : indices) {
    while (args.size() <= index) args.push_back(absl::StrCat("x", args.size(), ": int64"));
    returns.emplace_back(absl::StrCat("y", results.size()), absl::StrCat("x", index));
    results.push_back(returns.back().first + ": int64");
  }
  tf::NameAttrList forward;
  forward.set_name("Forward");
  tf::FunctionDefLibrary library;
  *library.add_function() = tf::FunctionDefHelper::Create(forward.name(), args, results, {}, {}, returns);
  tf::data::ShortCircuitInfo info;
  TF_RETURN_IF_ERROR(ShortCircuitOf(library, forward, &info));
  return info.can_move;
}
