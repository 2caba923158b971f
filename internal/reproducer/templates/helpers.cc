<%define "Must"%>
void Must(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << "this program is broken: " << status << std::endl;
  std::_Exit(2);
}
<%end%>

<%define "Parse"%>
#include "google/protobuf/text_format.h"
template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) std::_Exit(2);
  return message;
}
<%end%>

<%define "ParseWire"%>
// Text cannot hold the bits of a NaN, or an unknown field.
template <typename Message>
Message ParseWire(const std::string& wire) {
  Message message;
  if (!message.ParseFromString(wire)) std::_Exit(2);
  return message;
}
<%end%>

<%define "Text"%>
#include "google/protobuf/text_format.h"
std::string Text(const google::protobuf::Message& message) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string text;
  printer.PrintToString(message, &text);
  return text;
}
<%end%>

<%define "TensorOf"%>
tf::Tensor TensorOf(const tf::TensorProto& proto) {
  tf::Tensor tensor;
  if (!tensor.FromProto(proto)) std::_Exit(2);
  return tensor;
}
<%end%>

<%define "Expect"%>
template <typename Expected, typename Actual>
void Expect(const std::string& what, const Expected& expected, const Actual& actual) {
  std::cout << std::boolalpha << what << ": " << actual << std::endl;
  if (expected == actual) return;
  std::cout << "  WRONG, expected: " << expected << std::endl;
  is_faulty = true;
}
<%end%>

<%define "Code"%>
std::string Code(const absl::Status& status) {
  if (!status.ok()) std::cout << "(" << status << ")" << std::endl;
  return absl::StatusCodeToString(status.code());
}
<%end%>

<%define "IsFailure"%>
// An outcome is a status code, or else shows tensors.
bool IsFailure(const std::string& outcome) { return outcome != "OK" && absl::ascii_isupper(outcome[0]); }
<%end%>

<%define "Show"%>
#include "absl/strings/str_replace.h"
std::string Show(const std::vector<tf::Tensor>& tensors) {
  std::string text;
  for (const tf::Tensor& tensor : tensors) {
    tf::TensorProto proto;
    tensor.AsProtoField(&proto);
    text += "{ " + Text(proto) + "} ";
  }
  return absl::StrReplaceAll(text, {{"_val: -0 ", "_val: 0 "}});  // The sign of zero does not count.
}
<%end%>

<%define "Import"%>
#include "tensorflow/core/common_runtime/graph_constructor.h"
absl::Status Import(const tf::GraphDef& def, std::unique_ptr<tf::Graph>* graph) {
  *graph = std::make_unique<tf::Graph>(tf::OpRegistry::Global());
  return tf::ConvertGraphDefToGraph({}, def, graph->get());
}
<%end%>

<%define "Lower"%>
#include "tensorflow/core/common_runtime/lower_functional_ops.h"
#include "tensorflow/core/public/session_options.h"
// Lowers every If, Case, While and call, or else only those that are marked.
absl::Status Lower(tf::GraphDef def, tf::GraphDef* lowered, bool all = true) {
  const auto mark = [all](tf::NodeDef& node) {
    const absl::string_view op = absl::StripPrefix(node.op(), "Stateless");
    if (all && (op == "If" || op == "Case" || op == "While")) (*node.mutable_attr())["_lower_using_switch_merge"].set_b(true);
  };
  for (auto& node : *def.mutable_node()) mark(node);
  for (auto& function : *def.mutable_library()->mutable_function()) {
    for (auto& node : *function.mutable_node_def()) mark(node);
  }
  std::unique_ptr<tf::Graph> graph;
  TF_RETURN_IF_ERROR(Import(def, &graph));
  tf::SessionOptions session;
  session.config.mutable_graph_options()->mutable_optimizer_options()->set_do_function_inlining(all);
  tf::GraphOptimizationPassOptions options;
  options.session_options = &session;
  options.graph = &graph;
  options.flib_def = graph->mutable_flib_def();
  TF_RETURN_IF_ERROR(tf::LowerFunctionalOpsPass().Run(options));
  graph->ToGraphDef(lowered);
  return absl::OkStatus();
}
<%end%>

<%define "Step"%>
#include "tensorflow/core/public/session.h"
using Feeds = std::vector<std::pair<std::string, tf::Tensor>>;
using Names = std::vector<std::string>;

// Runs a graph as it is written: Grappler is off, and nothing is lowered.
absl::Status Step(tf::GraphDef graph, const Feeds& feeds, const Names& fetches, const Names& targets, std::vector<tf::Tensor>* values) {
  tf::SessionOptions options;
  options.config = Parse<tf::ConfigProto>(R"pb(
    inter_op_parallelism_threads: -1  intra_op_parallelism_threads: 1
    graph_options { rewrite_options { disable_meta_optimizer: true }  optimizer_options { opt_level: L0 } }
    experimental { disable_functional_ops_lowering: true }
  )pb");
  const auto configure = [&](tf::NodeDef& node) {
    if (!absl::EndsWith(node.op(), "PartitionedCall")) return;  // which does not heed the session's config
    node.mutable_attr()->erase("config");
    (*node.mutable_attr())["config_proto"].set_s(options.config.SerializeAsString());
  };
  for (auto& node : *graph.mutable_node()) configure(node);
  for (auto& function : *graph.mutable_library()->mutable_function()) {
    for (auto& node : *function.mutable_node_def()) configure(node);
  }
  const std::unique_ptr<tf::Session> session(tf::NewSession(options));
  TF_RETURN_IF_ERROR(session->Create(graph));
  if (fetches.empty() && targets.empty()) return absl::OkStatus();
  return session->Run(feeds, fetches, targets, values);
}
<%end%>

<%define "Outcome"%>
<%- if .Has "  wanted = "%>
#include <cmath>
#include <map>
std::map<std::string, tf::Tensor> wanted;

// Floats within 1e-5 of the wanted ones, relative or absolute, count as those.
template <typename Float>
void Snap(const tf::Tensor& want, tf::Tensor* got) {
  if (got->dtype() != tf::DataTypeToEnum<Float>::value || got->dtype() != want.dtype() || got->shape() != want.shape()) return;
  for (int64_t i = 0; i < want.NumElements(); ++i) {
    const double exact = want.flat<Float>()(i);
    if (std::isfinite(exact) && std::abs(got->flat<Float>()(i) - exact) <= 1e-5 * std::max(1.0, std::abs(exact))) got->flat<Float>()(i) = exact;
  }
}
<%end%>
// Gives the fetched values, or the code of the error.
std::string Outcome(const tf::GraphDef& graph, const Feeds& feeds, const Names& fetches, Names targets) {
  std::vector<tf::Tensor> values;
  const absl::Status status = Step(graph, feeds, fetches, targets, &values);
<%- if .Has "  wanted = "%>
  for (size_t i = 0; i < values.size(); ++i) {
    Snap<float>(wanted[fetches[i]], &values[i]);
    Snap<double>(wanted[fetches[i]], &values[i]);
  }
<%- end%>
  if (status.ok()) return Show(values);
  if (!absl::IsInvalidArgument(status) || !absl::EndsWith(status.message(), "does not have value")) return Code(status);
  if (fetches.size() == 1) return "dead ";
  // A dead fetch fails the whole step, so ask for one at a time.
  for (const std::string& fetch : fetches) targets.push_back(fetch.substr(0, fetch.find(':')));
  std::string text;
  for (const std::string& fetch : fetches) text += Outcome(graph, feeds, {fetch}, targets);
  return text;
}
<%end%>

<%define "Lines"%>
#include <algorithm>
#include "absl/strings/str_join.h"
std::string Lines(std::vector<std::string> lines) {
  std::sort(lines.begin(), lines.end());
  return lines.empty() ? "{}" : "\n    " + absl::StrJoin(lines, "\n    ");
}
<%end%>

<%define "Content"%>
// A gradient without a name stands for none.
std::string Content(const tf::FunctionDefLibrary& library) {
  std::vector<std::string> lines;
  for (const auto& function : library.function()) lines.push_back(Text(function));
  for (const auto& gradient : library.gradient()) {
    if (!gradient.gradient_func().empty()) lines.push_back(Text(gradient));
  }
  return Lines(lines);
}
<%end%>

<%define "Probes"%>
#include <atomic>
#include <set>
#include "tensorflow/core/common_runtime/function.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/resource_mgr.h"
std::function<void()> on_signal = [] {};

// A node with the attr _probe adds to its input what the attr names.
struct ProbeKernel : tf::OpKernel {
  using tf::OpKernel::OpKernel;

  struct Counter : tf::ResourceBase {
    std::string DebugString() const override { return "counter"; }
    int64_t count = 0;
  };

  void Compute(tf::OpKernelContext* context) override {
    const std::string& kind = def().attr().at("_probe").s();
    int64_t sum = context->input(0).scalar<int64_t>()();
    if (kind == "count") sum += count++;  // how often this very kernel has run
    if (kind == "step_id") sum += context->step_id();
    if (kind == "device") sum += context->device()->parsed_name().id;
    if (kind == "signal") on_signal();
    if (kind == "step_count") {
      OP_REQUIRES(context, context->step_container() != nullptr, absl::InternalError("no step container"));
      Counter* counter;
      OP_REQUIRES_OK(context, context->step_container()->LookupOrCreate<Counter>(context->resource_manager(), "counter", &counter,
                                                                                 [](Counter** fresh) { return *fresh = new Counter, absl::OkStatus(); }));
      sum += counter->count++;
    }
    context->set_output(0, tf::Tensor(sum));
  }

  std::atomic<int64_t> count = 0;
};

struct Probes : tf::CustomKernelCreator {
  using Node = std::shared_ptr<const tf::NodeProperties>;

  bool CanCreateKernel(const tf::FunctionLibraryRuntime&, const Node& node) const override {
    return node->node_def.attr().contains("_probe");
  }

  absl::Status CreateKernel(tf::FunctionLibraryRuntime* runtime, const Node& node, std::unique_ptr<tf::OpKernel>* kernel) const override {
<%- if .Has "CreateKernel("%>
    const std::set<std::string> kinds = {"count", "step_id", "device", "signal", "step_count"};
    if (kinds.count(node->node_def.attr().at("_probe").s()) == 0) return absl::FailedPreconditionError("no such probe");
<%- end%>
    tf::Device* device = runtime->device();
    const tf::MemoryTypeVector on_host = {tf::HOST_MEMORY};
    absl::Status status;
    tf::OpKernelConstruction construction(tf::DeviceType(tf::DEVICE_CPU), device, device->GetAllocator({}), runtime,
                                          device->resource_manager(), node, on_host, on_host, runtime->graph_def_version(), &status);
    *kernel = std::make_unique<ProbeKernel>(&construction);
    return status;
  }
};
<%end%>

<%define "Compute"%>
#include "tensorflow/core/framework/op_kernel.h"
// Gives a kernel's outputs, or the code of its error.
std::string Compute(tf::FunctionLibraryRuntime* runtime, tf::OpKernel* kernel, std::vector<tf::Tensor> tensors) {
  std::vector<tf::TensorValue> inputs;
  for (tf::Tensor& tensor : tensors) inputs.emplace_back(&tensor);
  const std::vector<tf::AllocatorAttributes> output_attrs(kernel->num_outputs());
  tf::OpKernelContext::Params params;
  params.device = runtime->device();
  params.resource_manager = runtime->device()->resource_manager();
  params.function_library = runtime;
  params.runner = runtime->runner();
  params.op_kernel = kernel;
  params.inputs = inputs;
  params.output_attr_array = output_attrs.data();
  tf::OpKernelContext context(&params);
  kernel->Compute(&context);
  if (!context.status().ok()) return Code(context.status());
  std::vector<tf::Tensor> outputs;
  for (int i = 0; i < kernel->num_outputs(); ++i) outputs.push_back(*context.mutable_output(i));
  return Show(outputs);
}
<%end%>

<%define "Call"%>
#include <atomic>
#include <map>
#include <optional>
#include "absl/synchronization/notification.h"
#include "tensorflow/core/common_runtime/step_stats_collector.h"
#include "tensorflow/core/framework/resource_mgr.h"
// One call of FunctionLibraryRuntime::Run, and all that it points to.
struct Call {
  explicit Call(std::initializer_list<tf::Tensor> args, int64_t step_id = 0) : options(step_id), args(args) {
    options.cancellation_manager = &cancellation;
  }

  void Start(tf::FunctionLibraryRuntime* runtime, tf::FunctionLibraryRuntime::Handle handle) {
    const auto done = [this](const absl::Status& result) {
      if (callbacks++ > 0) return;
      status = result;
      ended.Notify();
    };
    frame ? runtime->Run(options, handle, &*frame, done) : runtime->Run(options, handle, args, &values, done);
  }

  // Gives the results, or the code of the error.
  std::string Wait() {
    ended.WaitForNotification();
    if (status.ok() && frame) status = frame->GetRetvals(&values);
    return status.ok() ? Show(values) : Code(status);
  }
<%- if .Has ".UseFrame("%>

  void UseFrame(const tf::DataTypeVector& results) {
    tf::DataTypeVector types;
    for (const tf::Tensor& arg : args) types.push_back(arg.dtype());
    Must(frame.emplace(types, results).SetArgs(args));
  }
<%- end%>
<%- if .Has ".collector"%>

  // The runtime's own nodes are left out.
  std::vector<std::string> Executed() {
    collector.Finalize();
    std::vector<std::string> names;
    for (const auto& device : stats.dev_stats()) {
      for (const auto& node : device.node_stats()) {
        if (absl::c_count(node.node_name(), '/') == 1) names.push_back(node.node_name());
      }
    }
    return names;
  }

  tf::StepStats stats;
  tf::StepStatsCollector collector{&stats};
<%- end%>
<%- if .Has "::StepContainer("%>

  static tf::ScopedStepContainer* StepContainer(int number) {
    static std::map<int, tf::ScopedStepContainer> containers;
    return &containers.try_emplace(number, number, [](const std::string&) {}).first->second;
  }
<%- end%>
<%- if .Has "::OnHost("%>

  static tf::AllocatorAttributes OnHost() {
    tf::AllocatorAttributes attributes;
    attributes.set_on_host(true);
    return attributes;
  }
<%- end%>
<%- if .Has ".runner"%>

  std::atomic<bool> used_runner = false;
  std::function<void(std::function<void()>)> runner = [this](std::function<void()> work) {
    used_runner = true;
    tf::Env::Default()->SchedClosure(std::move(work));
  };
<%- end%>

  tf::FunctionLibraryRuntime::Options options;
  tf::CancellationManager cancellation;
  std::vector<tf::Tensor> args, values;
  std::optional<tf::FunctionCallFrame> frame;
  std::atomic<int> callbacks = 0;
  absl::Notification ended;
  absl::Status status;
};
<%end%>
