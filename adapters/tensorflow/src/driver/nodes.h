#pragma once

#include "api.h"
#include "tensorflow/core/framework/graph.pb.h"

template <typename Visit>
void ForEachNode(tf::GraphDef* graph, Visit visit) {
  for (tf::NodeDef& node : *graph->mutable_node()) visit(node);
  if (!graph->has_library()) return;
  for (tf::FunctionDef& function : *graph->mutable_library()->mutable_function()) {
    for (tf::NodeDef& node : *function.mutable_node_def()) visit(node);
  }
}
