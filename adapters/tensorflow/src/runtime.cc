// Plays a script on a ProcessFunctionLibraryRuntime with several CPU devices.

#include <deque>
#include <map>
#include <thread>

#include "absl/strings/escaping.h"
#include "calls.h"
#include "driver/call.h"
#include "driver/kernel.h"
#include "driver/probes.h"
#include "driver/transfer.h"
#include "tensorflow/compiler/jit/xla_kernel_creator.h"

namespace conform::adapter {
namespace {

using TensorProtos = google::protobuf::RepeatedPtrField<tf::TensorProto>;

void Record(const absl::Status& status, RuntimeResult* result) {
  if (status.ok()) return;
  result->set_code(absl::StatusCodeToString(status.code()));
  result->set_message(absl::CHexEscape(status.message()));
}

void Record(const absl::StatusOr<Tensors>& values, RuntimeResult* result) {
  if (!values.ok()) return Record(values.status(), result);
  for (const tf::Tensor& value : *values) {
    tf::TensorProto* proto = result->add_values();
    if (value.dtype() != tf::DT_INVALID) value.AsProtoField(proto);
  }
}

absl::StatusOr<Tensors> Decode(const TensorProtos& protos) {
  Tensors tensors(protos.size());
  for (int i = 0; i < protos.size(); ++i) {
    if (!tensors[i].FromProto(protos[i])) return absl::InvalidArgumentError("cannot decode a tensor");
  }
  return tensors;
}

struct PendingRun : Call {
  PendingRun(const RuntimeCall::Run& call, RuntimeResult* result) : Call(call.step_id()), result(result) {}

  void Report() {
    Record(Results(), result);
    result->set_callbacks(callbacks);
    result->set_used_runner(used_runner);
    for (const std::string& node : Executed()) result->add_executed(node);
  }

  RuntimeResult* const result;
};

// TensorFlow has one custom creator to a process, XLA's, and deletes the one that another replaces.
struct ScopedProbes {
  explicit ScopedProbes(std::function<void()> signal) {
    on_signal = std::move(signal);
    tf::RegisterDefaultCustomKernelCreator(new ProbeCreator);
  }
  ~ScopedProbes() { tf::RegisterDefaultCustomKernelCreator(new tf::XlaKernelCreator); }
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
        const absl::MutexLock lock(&Call::mutex);
        signalled_ = true;
      });
    }
    for (const auto& overlay : script.overlays()) overlays_.emplace_back(tf::OpRegistry::Global(), overlay);
    Process& first = processes_.emplace_back();
    first.library = std::make_unique<tf::FunctionLibraryDefinition>(tf::OpRegistry::Global(), script.library());
    first.runtimes = NewRuntimes(&devices_, &env_, script.graph_def_version(), first.library.get(), Pool());
  }

  absl::Status Play(const RuntimeCall& call, RuntimeResult* result) {
    Process& process = processes_.at(call.process());
    Runtime* runtime = process.runtimes->GetFLR(Cpu(call.device()));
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
        Run(runtime, HandleOf(call.run().label()), call.run(), &runs_.emplace_back(call.run(), result));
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
    for (PendingRun& run : runs_) run.Await();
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

  void SetOptions(const RuntimeCall::Run& call, PendingRun* run) {
    Runtime::Options& options = run->options;
    options.create_rendezvous = call.create_rendezvous();
    options.remote_execution = call.remote_execution();
    options.source_device = call.source_device();
    run->AllocateOnHost(call.arg_allocators(), call.result_allocators());
    if (call.rendezvous()) options.rendezvous = &rendezvous_;
    if (call.stats()) options.stats_collector = &run->collector;
    if (call.runner()) options.runner = &run->runner;
    if (const uint32_t number = call.step_container(); number > 0) {
      // There is nothing to clean up, as the devices end with the script.
      const absl::MutexLock lock(&Call::mutex);
      options.step_container = &containers_.try_emplace(number, number, [](const std::string&) {}).first->second;
    }
  }

  void Run(Runtime* runtime, Runtime::Handle handle, const RuntimeCall::Run& call, PendingRun* run) {
    SetOptions(call, run);
    if (call.interrupt() == RuntimeCall::Run::CANCEL_FIRST) run->cancellation.StartCancel();
    if (const absl::Status status = SetArguments(call, run); !status.ok()) {
      run->End(status);
    } else {
      run->Start(runtime, handle);
    }
    if (call.interrupt() == RuntimeCall::Run::CANCEL_AT_SIGNAL && AwaitSignal(*run)) run->cancellation.StartCancel();
    if (!call.background()) run->Await();
  }

  static absl::Status SetArguments(const RuntimeCall::Run& call, PendingRun* run) {
    TF_ASSIGN_OR_RETURN(run->args, Decode(call.args()));
    if (call.frame_results().empty()) return absl::OkStatus();
    tf::DataTypeVector result_types;
    for (const int dtype : call.frame_results()) result_types.push_back(static_cast<tf::DataType>(dtype));
    return run->UseFrame(result_types);
  }

  // Returns false if the run ends first.
  bool AwaitSignal(const PendingRun& run) {
    const auto either = [&] { return signalled_ || run.callbacks > 0; };
    const absl::MutexLock lock(&Call::mutex, absl::Condition(&either));
    return std::exchange(signalled_, false);
  }

  void Race(Runtime* runtime, const RuntimeCall::Race& race, RuntimeResult* result) {
    const size_t first = runs_.size();
    for (uint32_t i = 0; i < race.threads() * race.rounds(); ++i) runs_.emplace_back(race.run(), result->add_rounds());
    const auto round = [&](PendingRun* run) -> absl::Status {
      const auto handle = InstantiateOn(runtime, race.instantiate());
      if (!handle.ok()) return handle.status();
      Run(runtime, *handle, race.run(), run);
      run->Await();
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
    TF_RETURN_IF_ERROR(TransferKey(devices_, call.tensor_name(), &key));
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
    tf::OpKernel* created;
    TF_RETURN_IF_ERROR(NewKernel(runtime, call.node(), &created));
    const std::unique_ptr<tf::OpKernel> kernel(created);
    for (uint32_t round = 0; round < call.rounds(); ++round) {
      // A kernel may write its output over its input, so each round has its own.
      absl::StatusOr<Tensors> inputs = Decode(call.inputs());
      Record(inputs.ok() ? Compute(runtime, kernel.get(), *std::move(inputs)) : inputs, result->add_rounds());
    }
    return absl::OkStatus();
  }

  bool signalled_ = false;  // guarded by Call::mutex, as containers_ is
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
  TF_ASSIGN_OR_RETURN(auto devices, NewCpus(script.devices()));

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
