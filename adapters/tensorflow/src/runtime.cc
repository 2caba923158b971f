// Plays a script on a ProcessFunctionLibraryRuntime with several CPU devices.

#include <deque>
#include <map>
#include <optional>
#include <thread>

#include "absl/strings/escaping.h"
#include "absl/synchronization/mutex.h"
#include "calls.h"
#include "configuration.h"
#include "runtime_probes.h"
#include "tensorflow/core/common_runtime/device_factory.h"
#include "tensorflow/core/common_runtime/function.h"
#include "tensorflow/core/common_runtime/rendezvous_mgr.h"
#include "tensorflow/core/common_runtime/step_stats_collector.h"
#include "tensorflow/core/public/session_options.h"

namespace conform::adapter {
namespace {

using Runtime = tf::FunctionLibraryRuntime;
using Tensors = std::vector<tf::Tensor>;
using TensorProtos = google::protobuf::RepeatedPtrField<tf::TensorProto>;

// Without a pool a run would take place inside Run, and could not be interrupted.
tf::thread::ThreadPool& Pool() {
  static auto* const pool = new tf::thread::ThreadPool(tf::Env::Default(), "runtime", 2);
  return *pool;
}

constexpr char kTask[] = "/job:localhost/replica:0/task:0";

std::string DeviceName(int position) { return absl::StrCat(kTask, "/device:CPU:", position); }

void Record(const absl::Status& status, RuntimeResult* result) {
  if (status.ok()) return;
  result->set_code(absl::StatusCodeToString(status.code()));
  result->set_message(absl::CHexEscape(status.message()));
}

absl::StatusOr<Tensors> Decode(const TensorProtos& protos) {
  Tensors tensors(protos.size());
  for (int i = 0; i < protos.size(); ++i) {
    if (!tensors[i].FromProto(protos[i])) return absl::InvalidArgumentError("cannot decode a tensor");
  }
  return tensors;
}

// All that a call of Run points to.
struct PendingRun {
  explicit PendingRun(RuntimeResult* result) : result(result) {}

  void Report() {
    if (status.ok() && frame.has_value()) status = frame->GetRetvals(&values);
    Record(status, result);
    if (status.ok()) {
      for (const tf::Tensor& value : values) value.AsProtoField(result->add_values());
    }
    result->set_callbacks(callbacks);
    result->set_used_runner(used_runner);
    collector.Finalize();
    for (const auto& device : stats.dev_stats()) {
      for (const auto& node : device.node_stats()) result->add_executed(node.node_name());
    }
  }

  RuntimeResult* const result;
  std::optional<tf::FunctionCallFrame> frame;
  Tensors args, values;
  tf::CancellationManager cancellation;
  tf::StepStats stats;
  tf::StepStatsCollector collector{&stats};
  std::atomic<bool> used_runner = false;
  std::function<void(std::function<void()>)> runner = [this](std::function<void()> work) {
    used_runner = true;
    Pool().Schedule(std::move(work));
  };
  // Guarded by the player's mutex until the run has ended.
  int callbacks = 0;
  absl::Status status;
};

struct Process {
  std::unique_ptr<tf::FunctionLibraryDefinition> library;
  std::unique_ptr<tf::ProcessFunctionLibraryRuntime> runtimes;
};

class Player {
 public:
  Player(const RuntimeScript& script, std::vector<std::unique_ptr<tf::Device>> devices)
      : devices_(std::move(devices)), rendezvous_(&devices_) {
    if (script.probes()) {
      probes_.emplace([this] {
        const absl::MutexLock lock(&mutex_);
        signalled_ = true;
      });
    }
    for (const auto& overlay : script.overlays()) overlays_.emplace_back(tf::OpRegistry::Global(), overlay);
    Process& first = processes_.emplace_back();
    first.library = std::make_unique<tf::FunctionLibraryDefinition>(tf::OpRegistry::Global(), script.library());
    // A run on another device gets its arguments through a rendezvous.
    const tf::Rendezvous::Factory make_rendezvous([](int64_t, const tf::DeviceMgr* devices, auto* made) {
      made->reset(new tf::IntraProcessRendezvous(devices));
      return absl::OkStatus();
    });
    first.runtimes = std::make_unique<tf::ProcessFunctionLibraryRuntime>(
        &devices_, &env_, &OracleConfig(), script.graph_def_version(), first.library.get(),
        OracleConfig().graph_options().optimizer_options(), &Pool(), /*parent=*/nullptr, /*session_metadata=*/nullptr,
        make_rendezvous);
  }

  absl::Status Play(const RuntimeCall& call, RuntimeResult* result) {
    Process& process = processes_.at(call.process());
    Runtime* runtime = process.runtimes->GetFLR(DeviceName(call.device()));
    switch (call.call_case()) {
      case RuntimeCall::kInstantiate: {
        TF_ASSIGN_OR_RETURN(const Runtime::Handle handle, InstantiateOn(runtime, call.instantiate()));
        handles_[call.instantiate().label()] = handle;
        result->set_handle(handle);
        break;
      }
      case RuntimeCall::kRelease:
        if (HandleOf(call.release()) == tf::kInvalidHandle) break;
        return runtime->ReleaseHandle(HandleOf(call.release()));
      case RuntimeCall::kInspect:
        Inspect(runtime, HandleOf(call.inspect()), result);
        break;
      case RuntimeCall::kRun:
        Run(runtime, HandleOf(call.run().label()), call.run(), &runs_.emplace_back(result));
        break;
      case RuntimeCall::kTransfer:
        return Transfer(call.transfer(), result);
      case RuntimeCall::kKernel:
        return ComputeKernel(runtime, call.kernel(), result);
      case RuntimeCall::kRace:
        Race(runtime, call.race(), result);
        break;
      case RuntimeCall::kIsStateful:
        result->set_stateful(runtime->IsStateful(call.is_stateful()));
        break;
      case RuntimeCall::kDescribe:
        Describe(runtime, result->mutable_description());
        break;
      case RuntimeCall::kClone: {
        Process& clone = processes_.emplace_back();
        return runtime->Clone(&clone.library, &clone.runtimes, &runtime);
      }
      case RuntimeCall::kAddFunction:
        return process.library->AddFunctionDef(call.add_function());
      case RuntimeCall::kStopWorker:
      case RuntimeCall::CALL_NOT_SET:
        break;
    }
    return absl::OkStatus();
  }

  void Finish() {
    for (PendingRun& run : runs_) Await(run);
    for (PendingRun& run : runs_) run.Report();
  }

 private:
  Runtime::Handle HandleOf(uint32_t label) const {
    const auto found = handles_.find(label);
    return found == handles_.end() ? tf::kInvalidHandle : found->second;
  }

  absl::StatusOr<Runtime::Handle> InstantiateOn(Runtime* runtime, const RuntimeCall::Instantiate& call) const {
    Runtime::InstantiateOptions options;
    options.target = call.target();
    options.state_handle = call.state_handle();
    if (call.overlay() > 0) options.lib_def = &overlays_.at(call.overlay() - 1);
    Runtime::Handle handle;
    TF_RETURN_IF_ERROR(runtime->Instantiate(call.function().name(), tf::AttrSlice(&call.function().attr()), options, &handle));
    return handle;
  }

  static void Inspect(Runtime* runtime, Runtime::Handle handle, RuntimeResult* result) {
    const tf::FunctionBody* body = runtime->GetFunctionBody(handle);
    if (body == nullptr) return;
    RuntimeResult::Body* seen = result->mutable_body();
    seen->mutable_arg_types()->Assign(body->arg_types.begin(), body->arg_types.end());
    seen->mutable_ret_types()->Assign(body->ret_types.begin(), body->ret_types.end());
    for (const tf::Node* node : body->graph->op_nodes()) seen->add_nodes(node->name());
    seen->set_debug_string(runtime->DebugString(handle));
  }

  void Describe(Runtime* runtime, RuntimeResult::Description* description) const {
    description->set_device(runtime->device()->name());
    description->set_graph_def_version(runtime->graph_def_version());
    description->set_has_given_env(runtime->env() == &env_);
    for (const std::string& name : runtime->GetFunctionLibraryDefinition()->ListFunctionNames()) {
      description->add_functions(name);
    }
  }

  Runtime::Options OptionsOf(const RuntimeCall::Run& call, PendingRun* run) {
    Runtime::Options options(call.step_id());
    options.cancellation_manager = &run->cancellation;
    options.create_rendezvous = call.create_rendezvous();
    options.remote_execution = call.remote_execution();
    options.source_device = call.source_device();
    tf::AllocatorAttributes on_host;
    on_host.set_on_host(true);
    options.args_alloc_attrs.assign(call.arg_allocators(), on_host);
    options.rets_alloc_attrs.assign(call.result_allocators(), on_host);
    if (call.rendezvous()) options.rendezvous = &rendezvous_;
    if (call.stats()) options.stats_collector = &run->collector;
    if (call.runner()) options.runner = &run->runner;
    if (const uint32_t number = call.step_container(); number > 0) {
      // There is nothing to clean up, as the devices end with the script.
      const absl::MutexLock lock(&mutex_);
      options.step_container = &containers_.try_emplace(number, number, [](const std::string&) {}).first->second;
    }
    return options;
  }

  void Run(Runtime* runtime, Runtime::Handle handle, const RuntimeCall::Run& call, PendingRun* run) {
    const auto done = [this, run](const absl::Status& status) {
      const absl::MutexLock lock(&mutex_);
      if (run->callbacks++ == 0) run->status = status;
    };
    if (call.interrupt() == RuntimeCall::Run::CANCEL_FIRST) run->cancellation.StartCancel();
    if (const absl::Status status = SetArguments(call, run); !status.ok()) {
      done(status);
    } else if (run->frame.has_value()) {
      runtime->Run(OptionsOf(call, run), handle, &*run->frame, done);
    } else {
      runtime->Run(OptionsOf(call, run), handle, run->args, &run->values, done);
    }
    if (call.interrupt() == RuntimeCall::Run::CANCEL_AT_SIGNAL && AwaitSignal(*run)) run->cancellation.StartCancel();
    if (!call.background()) Await(*run);
  }

  static absl::Status SetArguments(const RuntimeCall::Run& call, PendingRun* run) {
    TF_ASSIGN_OR_RETURN(run->args, Decode(call.args()));
    if (call.frame_results().empty()) return absl::OkStatus();
    tf::DataTypeVector arg_types, result_types;
    for (const tf::Tensor& arg : run->args) arg_types.push_back(arg.dtype());
    for (const int dtype : call.frame_results()) result_types.push_back(static_cast<tf::DataType>(dtype));
    return run->frame.emplace(arg_types, result_types).SetArgs(run->args);
  }

  // Returns false if the run ends first.
  bool AwaitSignal(const PendingRun& run) {
    const auto either = [&] { return signalled_ || run.callbacks > 0; };
    const absl::MutexLock lock(&mutex_, absl::Condition(&either));
    return std::exchange(signalled_, false);
  }

  void Await(const PendingRun& run) {
    const auto ended = [&] { return run.callbacks > 0; };
    const absl::MutexLock lock(&mutex_, absl::Condition(&ended));
  }

  void Race(Runtime* runtime, const RuntimeCall::Race& race, RuntimeResult* result) {
    const size_t first = runs_.size();
    for (uint32_t i = 0; i < race.threads() * race.rounds(); ++i) runs_.emplace_back(result->add_rounds());
    const auto round = [&](PendingRun* run) -> absl::Status {
      const auto handle = InstantiateOn(runtime, race.instantiate());
      if (!handle.ok()) return handle.status();
      Run(runtime, *handle, race.run(), run);
      Await(*run);
      return runtime->ReleaseHandle(*handle);
    };
    std::vector<std::thread> threads;
    for (uint32_t thread = 0; thread < race.threads(); ++thread) {
      threads.emplace_back([&, thread] {
        for (uint32_t i = 0; i < race.rounds(); ++i) {
          PendingRun& run = runs_[first + thread * race.rounds() + i];
          run.status.Update(round(&run));
        }
      });
    }
    for (std::thread& thread : threads) thread.join();
    for (; runs_.size() > first; runs_.pop_back()) runs_.back().Report();
  }

  absl::Status Transfer(const RuntimeCall::Transfer& call, RuntimeResult* result) {
    tf::Rendezvous::ParsedKey key;
    const std::string from = DeviceName(0), to = DeviceName(devices_.NumDevices() - 1);
    TF_RETURN_IF_ERROR(tf::Rendezvous::ParseKey(
        tf::Rendezvous::CreateKey(from, /*src_incarnation=*/1, to, call.tensor_name(), {0, 0}), &key));
    tf::Tensor value;
    bool is_dead = false;
    if (call.has_value()) {
      if (!value.FromProto(call.value())) return absl::InvalidArgumentError("cannot decode a tensor");
      return rendezvous_.Send(key, {}, value, is_dead);
    }
    TF_RETURN_IF_ERROR(rendezvous_.Recv(key, {}, &value, &is_dead));
    tf::TensorProto* received = result->add_values();
    if (!is_dead) value.AsProtoField(received);
    return absl::OkStatus();
  }

  static absl::Status ComputeKernel(Runtime* runtime, const RuntimeCall::Kernel& call, RuntimeResult* result) {
    std::shared_ptr<const tf::NodeProperties> node;
    TF_RETURN_IF_ERROR(tf::NodeProperties::CreateFromNodeDef(call.node(), runtime->GetFunctionLibraryDefinition(), &node));
    tf::OpKernel* created;
    TF_RETURN_IF_ERROR(runtime->CreateKernel(node, &created));
    const std::unique_ptr<tf::OpKernel> kernel(created);
    for (uint32_t round = 0; round < call.rounds(); ++round) {
      RuntimeResult* outcome = result->add_rounds();
      Record(ComputeOnce(runtime, kernel.get(), call.inputs(), outcome), outcome);
    }
    return absl::OkStatus();
  }

  static absl::Status ComputeOnce(Runtime* runtime, tf::OpKernel* kernel, const TensorProtos& protos, RuntimeResult* result) {
    // A kernel may write its output over its input, so each round has its own.
    TF_ASSIGN_OR_RETURN(Tensors tensors, Decode(protos));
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
    TF_RETURN_IF_ERROR(context.status());
    for (int i = 0; i < kernel->num_outputs(); ++i) {
      tf::TensorProto* value = result->add_values();
      if (const tf::Tensor* output = context.mutable_output(i)) output->AsProtoField(value);
    }
    return absl::OkStatus();
  }

  absl::Mutex mutex_;
  bool signalled_ = false;
  std::optional<ScopedProbes> probes_;
  tf::EnvWrapper env_{tf::Env::Default()};
  tf::StaticDeviceMgr devices_;
  tf::PrivateIntraProcessRendezvous rendezvous_;
  std::deque<tf::FunctionLibraryDefinition> overlays_;
  std::deque<Process> processes_;
  std::map<uint32_t, Runtime::Handle> handles_;
  std::map<uint32_t, tf::ScopedStepContainer> containers_;
  std::deque<PendingRun> runs_;
};

}  // namespace

absl::Status PlayRuntime(const RuntimeScript& script, Response* response) {
  if (script.workers() > 0) {
    response->set_unsupported("workers");
    return absl::OkStatus();
  }
  tf::SessionOptions options;
  options.config = OracleConfig();
  (*options.config.mutable_device_count())[tf::DEVICE_CPU] = script.devices();
  std::vector<std::unique_ptr<tf::Device>> devices;
  TF_RETURN_IF_ERROR(tf::DeviceFactory::AddCpuDevices(options, kTask, &devices));

  RuntimeTrace* trace = response->mutable_runtime_trace();
  Player player(script, std::move(devices));
  for (const RuntimeCall& call : script.calls()) {
    RuntimeResult* result = trace->add_results();
    Record(player.Play(call, result), result);
  }
  player.Finish();
  return absl::OkStatus();
}

}  // namespace conform::adapter
