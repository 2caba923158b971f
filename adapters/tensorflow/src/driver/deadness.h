#pragma once

#include <optional>

#include "import.h"
#include "tensorflow/compiler/jit/deadness_analysis.h"

// Only a node without inputs has an edge from the source, so that edge is never
// compared with another.
inline absl::StatusOr<bool> InputsMayMismatch(const tf::DeadnessAnalysis& analysis, const tf::Node& node) {
  std::optional<tf::DeadnessAnalysis::DeadnessPredicate> shared;
  for (const tf::Edge* edge : node.in_edges()) {
    TF_ASSIGN_OR_RETURN(const auto predicate, analysis.GetPredicateFor(edge->src(), edge->src_output()));
    if (shared.has_value() && *shared != predicate) return true;
    shared = predicate;
  }
  return false;
}

// Lists the nodes, other than Merges, to whose inputs the analysis gives different predicates.
inline absl::StatusOr<Names> FindMismatches(const tf::GraphDef& definition) {
  TF_ASSIGN_OR_RETURN(const auto graph, Import(definition));
  std::unique_ptr<tf::DeadnessAnalysis> analysis;
  TF_RETURN_IF_ERROR(tf::DeadnessAnalysis::Run(*graph, &analysis));
  Names mismatching;
  for (const tf::Node* node : graph->op_nodes()) {
    if (node->IsMerge()) continue;
    TF_ASSIGN_OR_RETURN(const bool flagged, InputsMayMismatch(*analysis, *node));
    if (flagged) mismatching.push_back(node->name());
  }
  return mismatching;
}
