#include "bench_run.h"

#include "driver/import.h"
#include "driver/runtime.h"
#include "tensorflow/core/common_runtime/device_mgr.h"
#include "tensorflow/core/common_runtime/executor.h"
#include "tensorflow/core/common_runtime/executor_factory.h"
#include "tensorflow/core/common_runtime/process_function_library_runtime.h"
#include "tensorflow/core/framework/graph_to_functiondef.h"
#include "tensorflow/core/graph/subgraph.h"
#include "tensorflow/core/public/version.h"
#include "timing.h"

namespace conform::adapter {
namespace {

void RunInline(std::function<void()> work) { work(); }

// The CPU, with nothing on it that an earlier request left.
class Machine {
 public:
  Machine() : devices_(NewCpus(1).value()) {}

  tf::Device* cpu() const { return devices_.HostCPU(); }

  auto NewRuntime(const tf::FunctionLibraryDefinition& library) const {
    return NewRuntimes(&devices_, tf::Env::Default(), TF_GRAPH_DEF_VERSION, &library, /*pool=*/nullptr);
  }

  // Imports the graph, cut down to out:0, which becomes its one result.
  absl::StatusOr<std::unique_ptr<tf::Graph>> Prepare(const tf::GraphDef& definition) const {
    TF_ASSIGN_OR_RETURN(auto graph, Import(definition));
    tf::subgraph::RewriteGraphMetadata metadata;
    TF_RETURN_IF_ERROR(tf::subgraph::RewriteGraphForExecution(graph.get(), {}, {"out:0"}, {}, cpu()->attributes(),
                                                              /*use_function_convention=*/true, &metadata));
    return graph;
  }

 private:
  tf::StaticDeviceMgr devices_;
};

absl::Status RunOnce(const Machine& machine, const tf::GraphDef& definition, const std::string& executor_type) {
  TF_ASSIGN_OR_RETURN(const auto graph, machine.Prepare(definition));
  const auto runtime = machine.NewRuntime(graph->flib_def());
  tf::FunctionLibraryRuntime* functions = runtime->GetFLR(machine.cpu()->name());

  tf::LocalExecutorParams params;
  params.device = machine.cpu();
  params.function_library = functions;
  params.create_kernel = [functions](const auto& node, tf::OpKernel** kernel) {
    return functions->CreateKernel(node, kernel);
  };
  params.delete_kernel = [](tf::OpKernel* kernel) { delete kernel; };
  std::unique_ptr<tf::Executor> executor;
  TF_RETURN_IF_ERROR(tf::NewExecutor(executor_type, params, *graph, &executor));

  const tf::Node* result = *std::find_if(graph->nodes().begin(), graph->nodes().end(), std::mem_fn(&tf::Node::IsRetval));
  tf::FunctionCallFrame frame({}, {result->input_type(0)});
  tf::Executor::Args args;
  args.call_frame = &frame;
  args.runner = RunInline;
  args.run_all_kernels_inline = true;
  TF_RETURN_IF_ERROR(executor->Run(args));
  std::vector<tf::Tensor> results;
  return frame.ConsumeRetvals(&results, /*allow_dead_tensors=*/false);
}

template <typename Time>
absl::StatusOr<double> WithFasterExecutor(std::chrono::nanoseconds budget, Time time) {
  TF_ASSIGN_OR_RETURN(const double general, time("DEFAULT", budget / 2));
  // This one refuses Switch and Merge.
  return std::min(general, time("SINGLE_THREADED_EXECUTOR", budget / 2).value_or(general));
}

}  // namespace

absl::StatusOr<double> TimeOneshot(const tf::GraphDef& graph, std::chrono::nanoseconds budget) {
  const Machine machine;
  return WithFasterExecutor(budget, [&](const std::string& executor_type, std::chrono::nanoseconds share) {
    return MedianNs(share, [&] { return RunOnce(machine, graph, executor_type); });
  });
}

absl::StatusOr<double> TimeCall(const tf::GraphDef& definition, std::chrono::nanoseconds budget) {
  const Machine machine;
  TF_ASSIGN_OR_RETURN(const auto graph, machine.Prepare(definition));
  tf::FunctionLibraryDefinition& library = *graph->mutable_flib_def();
  const std::string name = library.UniqueFunctionName("benchmark");
  tf::FunctionDef function;
  TF_RETURN_IF_ERROR(tf::GraphToFunctionDef(*graph, name, &function));
  TF_RETURN_IF_ERROR(library.AddFunctionDef(function));

  return WithFasterExecutor(
      budget, [&](const std::string& executor_type, std::chrono::nanoseconds share) -> absl::StatusOr<double> {
        const auto runtime = machine.NewRuntime(library);
        tf::FunctionLibraryRuntime* functions = runtime->GetFLR(machine.cpu()->name());
        tf::FunctionLibraryRuntime::InstantiateOptions instantiation;
        instantiation.executor_type = executor_type;
        instantiation.create_kernels_eagerly = true;
        tf::FunctionLibraryRuntime::Handle handle;
        TF_RETURN_IF_ERROR(functions->Instantiate(name, tf::AttrSlice(), instantiation, &handle));

        std::function<void(std::function<void()>)> runner = RunInline;
        tf::FunctionLibraryRuntime::Options options;
        options.runner = &runner;
        options.run_all_kernels_inline = true;
        std::vector<tf::Tensor> results;
        return MedianNs(share, [&] {
          results.clear();
          return functions->RunSync(options, handle, absl::Span<const tf::Tensor>(), &results);
        });
      });
}

}  // namespace conform::adapter
