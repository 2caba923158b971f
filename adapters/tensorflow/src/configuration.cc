#include "configuration.h"

#include <string>
#include <string_view>

namespace tf = tensorflow;

namespace conform::adapter {
namespace {

constexpr char kLowerControlFlow[] = "_lower_using_switch_merge";
constexpr char kLowerCall[] = "_lower_as_multi_device_function";

template <typename Visit>
void ForEachNode(tf::GraphDef* graph, Visit visit) {
  for (tf::NodeDef& node : *graph->mutable_node()) visit(node);
  if (!graph->has_library()) return;
  for (tf::FunctionDef& function : *graph->mutable_library()->mutable_function()) {
    for (tf::NodeDef& node : *function.mutable_node_def()) visit(node);
  }
}

bool IsFunctionalControlFlow(std::string_view op) {
  return op == "If" || op == "StatelessIf" || op == "While" || op == "StatelessWhile" || op == "Case" ||
         op == "StatelessCase";
}

bool IsPartitionedCall(std::string_view op) { return op == "PartitionedCall" || op == "StatefulPartitionedCall"; }

tf::ConfigProto MakeOracleConfig() {
  tf::ConfigProto config;
  config.set_inter_op_parallelism_threads(-1);
  config.set_intra_op_parallelism_threads(1);
  config.mutable_graph_options()->mutable_rewrite_options()->set_disable_meta_optimizer(true);
  config.mutable_graph_options()->mutable_optimizer_options()->set_opt_level(tf::OptimizerOptions::L0);
  config.mutable_experimental()->set_disable_functional_ops_lowering(true);
  return config;
}

}  // namespace

const tf::ConfigProto& OracleConfig() {
  static const tf::ConfigProto config = MakeOracleConfig();
  return config;
}

void KeepFunctional(tf::GraphDef* graph) {
  static const std::string config = OracleConfig().SerializeAsString();
  ForEachNode(graph, [](tf::NodeDef& node) {
    auto& attrs = *node.mutable_attr();
    attrs.erase(kLowerControlFlow);
    attrs.erase(kLowerCall);
    // Such a call runs Grappler on its body as its own attrs say, not the session's options.
    if (IsPartitionedCall(node.op())) {
      attrs.erase("config");
      attrs["config_proto"].set_s(config);
    }
  });
}

void MarkForLowering(tf::GraphDef* graph) {
  ForEachNode(graph, [](tf::NodeDef& node) {
    if (IsFunctionalControlFlow(node.op())) (*node.mutable_attr())[kLowerControlFlow].set_b(true);
  });
}

}  // namespace conform::adapter
