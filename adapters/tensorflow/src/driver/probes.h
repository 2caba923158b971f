#pragma once

#include <atomic>
#include <set>

#include "runtime.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/resource_mgr.h"

// Called from a kernel, on any thread.
inline std::function<void()> on_signal = [] {};

// A node with the attr _probe adds to its input what the attr names.
struct AddingKernel : tf::OpKernel {
  using tf::OpKernel::OpKernel;

  struct Counter : tf::ResourceBase {
    std::string DebugString() const override { return "counter"; }
    std::atomic<int64_t> count = 0;
  };

  static absl::StatusOr<int64_t> CountInStep(tf::OpKernelContext* context) {
    if (context->step_container() == nullptr) return absl::InternalError("the kernel was given no step container");
    Counter* counter;
    TF_RETURN_IF_ERROR(context->step_container()->LookupOrCreate<Counter>(
        context->resource_manager(), "_probe", &counter, [](Counter** fresh) {
          *fresh = new Counter;
          return absl::OkStatus();
        }));
    const tf::core::ScopedUnref unref(counter);
    return counter->count++;
  }

  absl::StatusOr<int64_t> Measure(tf::OpKernelContext* context) {
    const std::string& kind = def().attr().at("_probe").s();
    if (kind == "count") return count++;
    if (kind == "step_count") return CountInStep(context);
    if (kind == "step_id") return context->step_id();
    if (kind == "device") return context->device()->parsed_name().id;
    on_signal();
    return 0;
  }

  void Compute(tf::OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const int64_t amount, context, Measure(context));
    tf::Tensor* sum;  // A scalar that a constructor of Tensor makes may be misaligned for TensorFlow's kernels.
    OP_REQUIRES_OK(context, context->allocate_output(0, {}, &sum));
    sum->scalar<int64_t>()() = context->input(0).scalar<int64_t>()() + amount;
  }

  std::atomic<int64_t> count = 0;  // how often this very kernel has run
};

struct ProbeCreator : tf::CustomKernelCreator {
  using Node = std::shared_ptr<const tf::NodeProperties>;

  bool CanCreateKernel(const Runtime&, const Node& node) const override {
    return node->node_def.attr().contains("_probe");
  }

  absl::Status CreateKernel(Runtime* runtime, const Node& node, std::unique_ptr<tf::OpKernel>* kernel) const override {
    const std::set<std::string> kinds = {"count", "step_count", "step_id", "device", "signal"};
    const std::string& kind = node->node_def.attr().at("_probe").s();
    const tf::DataTypeVector one_int64 = {tf::DT_INT64};
    if (kinds.count(kind) == 0 || node->input_types != one_int64 || node->output_types != one_int64) {
      return absl::FailedPreconditionError("there is no such probe: " + kind);
    }
    tf::Device* device = runtime->device();
    const tf::MemoryTypeVector on_host = {tf::HOST_MEMORY};
    absl::Status status;
    tf::OpKernelConstruction construction(tf::DeviceType(tf::DEVICE_CPU), device, device->GetAllocator({}), runtime,
                                          device->resource_manager(), node, on_host, on_host,
                                          runtime->graph_def_version(), &status);
    *kernel = std::make_unique<AddingKernel>(&construction);
    return status;
  }
};
