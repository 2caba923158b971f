#pragma once

#include <atomic>
#include <optional>

#include "absl/synchronization/mutex.h"
#include "runtime.h"
#include "tensorflow/core/common_runtime/step_stats_collector.h"

// One call of FunctionLibraryRuntime::Run, and all that it points to.
struct Call {
  explicit Call(int64_t step_id) : options(step_id) { options.cancellation_manager = &cancellation; }

  absl::Status UseFrame(const tf::DataTypeVector& results) {
    tf::DataTypeVector types;
    for (const tf::Tensor& arg : args) types.push_back(arg.dtype());
    return frame.emplace(types, results).SetArgs(args);
  }

  void AllocateOnHost(int arg_count, int result_count) {
    tf::AllocatorAttributes on_host;
    on_host.set_on_host(true);
    options.args_alloc_attrs.assign(arg_count, on_host);
    options.rets_alloc_attrs.assign(result_count, on_host);
  }

  void Start(Runtime* runtime, Runtime::Handle handle) {
    const auto done = [this](const absl::Status& result) { End(result); };
    frame ? runtime->Run(options, handle, &*frame, done) : runtime->Run(options, handle, args, &values, done);
  }

  void End(const absl::Status& result) {
    const absl::MutexLock lock(&mutex);
    if (callbacks++ == 0) status = result;
  }

  void Await() const {
    const auto ended = [this] { return callbacks > 0; };
    const absl::MutexLock lock(&mutex, absl::Condition(&ended));
  }

  // Of a call that has ended.
  absl::StatusOr<Tensors> Results() {
    TF_RETURN_IF_ERROR(status);
    if (frame) TF_RETURN_IF_ERROR(frame->GetRetvals(&values));
    return values;
  }

  Names Executed() {
    collector.Finalize();
    Names names;
    for (const auto& device : stats.dev_stats()) {
      for (const auto& node : device.node_stats()) names.push_back(node.node_name());
    }
    return names;
  }

  Runtime::Options options;
  Tensors args, values;
  std::optional<tf::FunctionCallFrame> frame;
  tf::CancellationManager cancellation;
  tf::StepStats stats;
  tf::StepStatsCollector collector{&stats};
  std::atomic<bool> used_runner = false;
  std::function<void(std::function<void()>)> runner = [this](std::function<void()> work) {
    used_runner = true;
    Pool()->Schedule(std::move(work));
  };
  // Guards the two below until the call has ended.
  static inline absl::Mutex mutex;
  int callbacks = 0;
  absl::Status status;
};
