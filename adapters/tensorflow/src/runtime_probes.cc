#include "runtime_probes.h"

#include <atomic>

#include "tensorflow/compiler/jit/xla_kernel_creator.h"
#include "tensorflow/core/common_runtime/function.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/framework/resource_mgr.h"

namespace tf = tensorflow;

namespace conform::adapter {
namespace {

constexpr char kProbeAttr[] = "_probe";

using Measure = std::function<absl::StatusOr<int64_t>(tf::OpKernelContext*)>;

class AddingKernel : public tf::OpKernel {
 public:
  AddingKernel(tf::OpKernelConstruction* context, Measure measure) : tf::OpKernel(context), measure_(std::move(measure)) {}

  void Compute(tf::OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const int64_t amount, context, measure_(context));
    tf::Tensor* sum;
    OP_REQUIRES_OK(context, context->allocate_output(0, {}, &sum));
    sum->scalar<int64_t>()() = context->input(0).scalar<int64_t>()() + amount;
  }

 private:
  const Measure measure_;
};

struct Counter : tf::ResourceBase {
  std::string DebugString() const override { return "counter"; }
  std::atomic<int64_t> count = 0;
};

absl::StatusOr<int64_t> CountInStep(tf::OpKernelContext* context) {
  if (context->step_container() == nullptr) return absl::InternalError("the kernel was given no step container");
  Counter* counter;
  TF_RETURN_IF_ERROR(context->step_container()->LookupOrCreate<Counter>(
      context->resource_manager(), kProbeAttr, &counter, [](Counter** fresh) {
        *fresh = new Counter;
        return absl::OkStatus();
      }));
  const tf::core::ScopedUnref unref(counter);
  return counter->count++;
}

class ProbeCreator : public tf::CustomKernelCreator {
 public:
  explicit ProbeCreator(std::function<void()> on_signal) : on_signal_(std::move(on_signal)) {}

  bool CanCreateKernel(const tf::FunctionLibraryRuntime&,
                       const std::shared_ptr<const tf::NodeProperties>& node) const override {
    return node->node_def.attr().contains(kProbeAttr);
  }

  absl::Status CreateKernel(tf::FunctionLibraryRuntime* runtime, const std::shared_ptr<const tf::NodeProperties>& node,
                            std::unique_ptr<tf::OpKernel>* kernel) const override {
    const std::string& kind = node->node_def.attr().at(kProbeAttr).s();
    Measure measure = MeasureOf(kind);
    const tf::DataTypeVector one_int64 = {tf::DT_INT64};
    if (measure == nullptr || node->input_types != one_int64 || node->output_types != one_int64) {
      return absl::FailedPreconditionError("there is no such probe: " + kind);
    }
    tf::Device* device = runtime->device();
    const tf::MemoryTypeVector on_host = {tf::HOST_MEMORY};
    absl::Status status;
    tf::OpKernelConstruction construction(tf::DeviceType(tf::DEVICE_CPU), device, device->GetAllocator({}), runtime,
                                          device->resource_manager(), node, on_host, on_host,
                                          runtime->graph_def_version(), &status);
    *kernel = std::make_unique<AddingKernel>(&construction, std::move(measure));
    return status;
  }

 private:
  Measure MeasureOf(const std::string& kind) const {
    if (kind == "count") return [count = std::make_shared<std::atomic<int64_t>>(0)](auto*) { return (*count)++; };
    if (kind == "step_count") return CountInStep;
    if (kind == "step_id") return [](auto* context) { return context->step_id(); };
    if (kind == "device") return [](auto* context) { return int64_t{context->device()->parsed_name().id}; };
    if (kind != "signal") return nullptr;
    return [on_signal = on_signal_](auto*) {
      on_signal();
      return int64_t{0};
    };
  }

  const std::function<void()> on_signal_;
};

}  // namespace

// TensorFlow owns the registered creator, and deletes the one that it replaces.
ScopedProbes::ScopedProbes(std::function<void()> on_signal) {
  tf::RegisterDefaultCustomKernelCreator(new ProbeCreator(std::move(on_signal)));
}

ScopedProbes::~ScopedProbes() { tf::RegisterDefaultCustomKernelCreator(new tf::XlaKernelCreator); }

}  // namespace conform::adapter
