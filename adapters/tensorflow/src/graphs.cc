// The calls that pass over a graph without running it.

#include <optional>

#include "calls.h"
#include "import.h"
#include "tensorflow/compiler/jit/deadness_analysis.h"
#include "tensorflow/core/common_runtime/lower_functional_ops.h"
#include "tensorflow/core/public/session_options.h"

namespace conform::adapter {
namespace {

// Only a node without inputs has an edge from the source, so that edge is never
// compared with another.
absl::StatusOr<bool> InputsMayMismatch(const tf::DeadnessAnalysis& analysis, const tf::Node& node) {
  std::optional<tf::DeadnessAnalysis::DeadnessPredicate> shared;
  for (const tf::Edge* edge : node.in_edges()) {
    TF_ASSIGN_OR_RETURN(const auto predicate, analysis.GetPredicateFor(edge->src(), edge->src_output()));
    if (shared.has_value() && *shared != predicate) return true;
    shared = predicate;
  }
  return false;
}

}  // namespace

absl::Status LowerGraph(const tf::GraphDef& definition, bool inline_calls, tf::GraphDef* lowered) {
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

absl::Status FindMismatches(const tf::GraphDef& definition, NodeNames* mismatching) {
  TF_ASSIGN_OR_RETURN(const auto graph, Import(definition));
  std::unique_ptr<tf::DeadnessAnalysis> analysis;
  TF_RETURN_IF_ERROR(tf::DeadnessAnalysis::Run(*graph, &analysis));
  for (const tf::Node* node : graph->op_nodes()) {
    if (node->IsMerge()) continue;
    TF_ASSIGN_OR_RETURN(const bool flagged, InputsMayMismatch(*analysis, *node));
    if (flagged) mismatching->add_nodes(node->name());
  }
  return absl::OkStatus();
}

}  // namespace conform::adapter
