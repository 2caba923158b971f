#pragma once

#include "absl/strings/strip.h"
#include "import.h"
#include "nodes.h"
#include "tensorflow/core/common_runtime/lower_functional_ops.h"
#include "tensorflow/core/public/session_options.h"

inline void MarkForLowering(tf::GraphDef* graph) {
  ForEachNode(graph, [](tf::NodeDef& node) {
    const absl::string_view op = absl::StripPrefix(node.op(), "Stateless");
    if (op == "If" || op == "Case" || op == "While") (*node.mutable_attr())["_lower_using_switch_merge"].set_b(true);
  });
}

inline absl::Status RunLoweringPass(const tf::GraphDef& definition, bool inline_calls, tf::GraphDef* lowered) {
  TF_ASSIGN_OR_RETURN(auto graph, Import(definition));
  tf::SessionOptions session;
  session.config.mutable_graph_options()->mutable_optimizer_options()->set_do_function_inlining(inline_calls);
  tf::GraphOptimizationPassOptions options;
  options.session_options = &session;
  options.graph = &graph;
  options.flib_def = graph->mutable_flib_def();
  TF_RETURN_IF_ERROR(tf::LowerFunctionalOpsPass().Run(options));
  graph->ToGraphDef(lowered);
  return absl::OkStatus();
}

// Lowers every If, Case, While and call, or else only those that are marked.
inline absl::Status LowerGraph(tf::GraphDef graph, tf::GraphDef* lowered, bool all = true) {
  if (all) MarkForLowering(&graph);
  return RunLoweringPass(graph, /*inline_calls=*/all, lowered);
}
