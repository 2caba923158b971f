#pragma once

#include "api.h"
#include "tensorflow/core/common_runtime/graph_constructor.h"

// Imports a graph and its library with the options that a session uses. Default
// attrs are added, and so are the edges from the source and to the sink.
inline absl::StatusOr<std::unique_ptr<tf::Graph>> Import(const tf::GraphDef& definition) {
  auto graph = std::make_unique<tf::Graph>(tf::OpRegistry::Global());
  TF_RETURN_IF_ERROR(tf::ConvertGraphDefToGraph({}, definition, graph.get()));
  return graph;
}
