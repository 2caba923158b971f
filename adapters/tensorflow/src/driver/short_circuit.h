#pragma once

#include "session.h"
#include "tensorflow/core/data/captured_function.h"
#include "tensorflow/core/framework/op_kernel.h"

// Only a kernel's constructor can have a function analysed as a dataset op would.
struct WithFunctionKernel : tf::OpKernel {
  using Metadata = std::shared_ptr<tf::data::FunctionMetadata>;
  using Body = std::function<absl::Status(tf::OpKernelContext*, const Metadata&)>;
  static constexpr char kOp[] = "ConformWithFunction";

  explicit WithFunctionKernel(tf::OpKernelConstruction* context) : tf::OpKernel(context) {
    OP_REQUIRES_OK(context, tf::data::FunctionMetadata::Create(context, "f", {}, &metadata));
  }

  void Compute(tf::OpKernelContext* context) override { OP_REQUIRES_OK(context, body(context, metadata)); }

  static inline Body body;
  Metadata metadata;
};
REGISTER_KERNEL_BUILDER(Name(WithFunctionKernel::kOp).Device(tf::DEVICE_CPU), WithFunctionKernel);

// Runs body in such a kernel.
inline absl::Status WithFunction(const tf::FunctionDefLibrary& library, const tf::NameAttrList& function,
                                 WithFunctionKernel::Body body) {
  // Until here, the registry holds only TensorFlow's own ops.
  if (!WithFunctionKernel::body) {
    tf::OpRegistry::Global()->Register([](tf::OpRegistrationData* op) {
      return tf::OpDefBuilder(WithFunctionKernel::kOp).Attr("f: func").SetIsStateful().Finalize(op);
    });
  }
  WithFunctionKernel::body = std::move(body);
  tf::GraphDef graph;
  *graph.mutable_library() = library;
  tf::NodeDef* node = graph.add_node();
  node->set_name(WithFunctionKernel::kOp);
  node->set_op(WithFunctionKernel::kOp);
  *(*node->mutable_attr())["f"].mutable_func() = function;
  return RunStep(graph, {}, {}, {node->name()}, nullptr);
}

inline absl::Status ShortCircuitOf(const tf::FunctionDefLibrary& library, const tf::NameAttrList& function,
                                   tf::data::ShortCircuitInfo* info) {
  return WithFunction(library, function, [info](tf::OpKernelContext*, const WithFunctionKernel::Metadata& metadata) {
    *info = metadata->short_circuit_info();
    return absl::OkStatus();
  });
}
