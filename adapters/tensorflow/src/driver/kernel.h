#pragma once

#include "runtime.h"
#include "tensorflow/core/framework/op_kernel.h"

inline absl::Status NewKernel(Runtime* runtime, const tf::NodeDef& definition, tf::OpKernel** kernel) {
  std::shared_ptr<const tf::NodeProperties> node;
  TF_RETURN_IF_ERROR(tf::NodeProperties::CreateFromNodeDef(definition, runtime->GetFunctionLibraryDefinition(), &node));
  return runtime->CreateKernel(node, kernel);
}

// The kernel may write over the inputs. An output that it does not set is a tensor of no dtype.
inline absl::StatusOr<Tensors> Compute(Runtime* runtime, tf::OpKernel* kernel, Tensors tensors) {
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
  Tensors outputs;
  for (int i = 0; i < kernel->num_outputs(); ++i) {
    const tf::Tensor* output = context.mutable_output(i);
    outputs.push_back(output != nullptr ? *output : tf::Tensor(tf::DT_INVALID));
  }
  return outputs;
}
