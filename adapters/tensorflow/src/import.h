#pragma once

#include <memory>

#include "tensorflow/core/common_runtime/graph_constructor.h"
#include "tensorflow/core/platform/statusor.h"

namespace conform::adapter {

// Imports a graph and its library with the options that a session uses. Default
// attrs are added, and so are the edges from the source and to the sink.
inline absl::StatusOr<std::unique_ptr<tensorflow::Graph>> Import(const tensorflow::GraphDef& definition) {
  auto graph = std::make_unique<tensorflow::Graph>(tensorflow::OpRegistry::Global());
  TF_RETURN_IF_ERROR(tensorflow::ConvertGraphDefToGraph({}, definition, graph.get()));
  return graph;
}

}  // namespace conform::adapter
