// The benchmark operations. What each needs besides the operation itself is made
// before the clock starts.

#include <algorithm>
#include <map>

#include "bench_run.h"
#include "calls.h"
#include "driver/deadness.h"
#include "driver/instantiation.h"
#include "driver/lowering.h"
#include "driver/session.h"
#include "timing.h"

namespace conform::adapter {
namespace {

using Budget = std::chrono::nanoseconds;
using Time = absl::StatusOr<double>;

constexpr char kFunction[] = "f";

absl::StatusOr<const tf::FunctionDef*> FindFunction(const tf::GraphDef& graph) {
  for (const tf::FunctionDef& function : graph.library().function()) {
    if (function.signature().name() == kFunction) return &function;
  }
  return absl::NotFoundError("the library has no function f");
}

Time TimeHash(tf::GraphDef& graph, Budget budget) {
  TF_ASSIGN_OR_RETURN(const tf::FunctionDef* function, FindFunction(graph));
  return MedianNs(budget, [&] {
    HashFunction(*function);
    return absl::OkStatus();
  });
}

Time TimeEqual(tf::GraphDef& graph, Budget budget) {
  TF_ASSIGN_OR_RETURN(const tf::FunctionDef* function, FindFunction(graph));
  tf::FunctionDef reversed = *function;
  std::reverse(reversed.mutable_node_def()->pointer_begin(), reversed.mutable_node_def()->pointer_end());
  return MedianNs(budget, [&] {
    return FunctionsEqual(*function, reversed) ? absl::OkStatus()
                                               : absl::InternalError("f differs from f with its nodes reversed");
  });
}

Time TimeInstantiate(tf::GraphDef& graph, Budget budget) {
  TF_ASSIGN_OR_RETURN(const tf::FunctionDef* function, FindFunction(graph));
  const auto call = std::find_if(graph.node().begin(), graph.node().end(),
                                 [](const tf::NodeDef& node) { return node.op() == kFunction; });
  const tf::AttrSlice attrs = call == graph.node().end() ? tf::AttrSlice() : tf::AttrSlice(&call->attr());
  const tf::FunctionLibraryDefinition library(tf::OpRegistry::Global(), graph.library());
  const tf::GetFunctionSignature signatures = SignaturesOf(library);
  return MedianNs(budget, [&] {
    tf::InstantiationResult result;
    return tf::InstantiateFunction(*function, attrs, signatures, &result);
  });
}

Time TimeImport(tf::GraphDef& graph, Budget budget) {
  return MedianNs(budget, [&] { return Import(graph).status(); });
}

template <bool everything>
Time TimeLower(tf::GraphDef& graph, Budget budget) {
  if (everything) MarkForLowering(&graph);
  return MedianNs(budget, [&] {
    tf::GraphDef lowered;
    return RunLoweringPass(graph, /*inline_calls=*/everything, &lowered);
  });
}

Time TimeDeadness(tf::GraphDef& graph, Budget budget) {
  return MedianNs(budget, [&] { return FindMismatches(graph).status(); });
}

template <Time (*time)(const tf::GraphDef&, Budget)>
Time Functional(tf::GraphDef& graph, Budget budget) {
  KeepFunctional(&graph);
  return time(graph, budget);
}

}  // namespace

absl::Status Benchmark(Bench* call, Response* response) {
  static const std::map<std::string, Time (*)(tf::GraphDef&, Budget)> operations = {
      {"hash", TimeHash},
      {"equal", TimeEqual},
      {"instantiate", TimeInstantiate},
      {"import", TimeImport},
      {"lower", TimeLower<true>},
      {"lower-marked", TimeLower<false>},
      {"deadness", TimeDeadness},
      {"oneshot", Functional<TimeOneshot>},
      {"call", Functional<TimeCall>},
  };
  const auto operation = operations.find(call->op());
  if (operation == operations.end()) {
    response->set_unsupported("the benchmark operation " + call->op());
    return absl::OkStatus();
  }
  TF_ASSIGN_OR_RETURN(const double median, operation->second(*call->mutable_graph(), Budget(call->budget_ns())));
  response->mutable_timing()->set_median_ns(median);
  return absl::OkStatus();
}

}  // namespace conform::adapter
