// The dataset utilities. Those that need a kernel's context are called from kernels
// of the adapter's own, in a session.

#include <algorithm>

#include "calls.h"
#include "tensorflow/core/data/captured_function.h"
#include "tensorflow/core/data/dataset_utils.h"
#include "tensorflow/core/framework/dataset.h"
#include "tensorflow/core/framework/function_handle_cache.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace conform::adapter {
namespace {

namespace data = tf::data;
using Metadata = std::shared_ptr<data::FunctionMetadata>;
using Tensors = std::vector<tf::Tensor>;

constexpr char kWithFunction[] = "ConformWithFunction";

// What the kernel does. There is one request at a time.
std::function<absl::Status(tf::OpKernelContext*, const Metadata&)> kernel_body;

class WithFunctionKernel : public tf::OpKernel {
 public:
  explicit WithFunctionKernel(tf::OpKernelConstruction* context) : tf::OpKernel(context) {
    OP_REQUIRES_OK(context, data::FunctionMetadata::Create(context, "f", {}, &metadata_));
  }

  void Compute(tf::OpKernelContext* context) override { OP_REQUIRES_OK(context, kernel_body(context, metadata_)); }

 private:
  Metadata metadata_;
};

// Not done at start, which would put the op in the output of --list-ops.
bool RegisterWithFunction() {
  tf::OpRegistry::Global()->Register(
      [](tf::OpRegistrationData* op) { return tf::OpDefBuilder(kWithFunction).Attr("f: func").SetIsStateful().Finalize(op); });
  return true;
}

REGISTER_KERNEL_BUILDER(Name(kWithFunction).Device(tf::DEVICE_CPU), WithFunctionKernel);

// Runs body in a kernel that has analysed the function as a dataset op would.
absl::Status WithFunction(const tf::FunctionDefLibrary& library, const tf::NameAttrList& function,
                          decltype(kernel_body) body) {
  [[maybe_unused]] static const bool registered = RegisterWithFunction();
  Execute run;
  *run.mutable_graph()->mutable_library() = library;
  tf::NodeDef* node = run.mutable_graph()->add_node();
  node->set_name(kWithFunction);
  node->set_op(kWithFunction);
  *(*node->mutable_attr())["f"].mutable_func() = function;
  run.add_targets(kWithFunction);
  kernel_body = std::move(body);
  Response unread;
  return ExecuteGraph(&run, &unread);
}

absl::StatusOr<data::ShortCircuitInfo> ShortCircuitOf(const Instantiate& call) {
  data::ShortCircuitInfo info;
  TF_RETURN_IF_ERROR(WithFunction(call.library(), call.function(), [&](tf::OpKernelContext*, const Metadata& metadata) {
    info = metadata->short_circuit_info();
    return absl::OkStatus();
  }));
  return info;
}

// A function whose results are these of its arguments.
Instantiate Forwarding(const Indices& call, int arguments) {
  Instantiate forwarding;
  forwarding.mutable_function()->set_name("Forward");
  tf::FunctionDef* function = forwarding.mutable_library()->add_function();
  tf::OpDef* signature = function->mutable_signature();
  signature->set_name(forwarding.function().name());
  const auto declare = [](tf::OpDef::ArgDef* arg, const char* stem, int position) {
    arg->set_name(absl::StrCat(stem, position));
    arg->set_type(tf::DT_INT64);
    return arg->name();
  };
  for (int i = 0; i < arguments; ++i) declare(signature->add_input_arg(), "x", i);
  for (int i = 0; i < call.indices_size(); ++i) {
    (*function->mutable_ret())[declare(signature->add_output_arg(), "y", i)] = signature->input_arg(call.indices(i)).name();
  }
  return forwarding;
}

// TensorFlow has errors described by the iterator on whose behalf another is made.
class Parent : public data::DatasetBase {
 public:
  class Iterator : public data::DatasetBaseIterator {
   public:
    using data::DatasetBaseIterator::DatasetBaseIterator;

   private:
    absl::Status GetNextInternal(data::IteratorContext*, Tensors*, bool*) override { return Unused(); }
    absl::Status SaveInternal(data::SerializationContext*, data::IteratorStateWriter*) override { return Unused(); }
    absl::Status RestoreInternal(data::IteratorContext*, data::IteratorStateReader*) override { return Unused(); }
  };

  explicit Parent(tf::OpKernelContext* context) : data::DatasetBase(data::DatasetContext(context)) {}

  const tf::DataTypeVector& output_dtypes() const override { return dtypes_; }
  const std::vector<tf::PartialTensorShape>& output_shapes() const override { return shapes_; }
  std::string DebugString() const override { return "parent"; }
  absl::Status CheckExternalState() const override { return absl::OkStatus(); }

 private:
  static absl::Status Unused() { return absl::UnimplementedError("the parent is never iterated"); }

  std::unique_ptr<data::IteratorBase> MakeIteratorInternal(const std::string&) const override { return nullptr; }
  absl::Status AsGraphDefInternal(data::SerializationContext*, DatasetGraphDefBuilder*, tf::Node**) const override {
    return Unused();
  }

  const tf::DataTypeVector dtypes_;
  const std::vector<tf::PartialTensorShape> shapes_;
};

// Gives false for a tensor that cannot be decoded, or that means nothing outside its process.
bool Decode(const google::protobuf::RepeatedPtrField<tf::TensorProto>& protos, Tensors* tensors) {
  return std::all_of(protos.begin(), protos.end(), [&](const tf::TensorProto& proto) {
    return proto.dtype() != tf::DT_VARIANT && proto.dtype() != tf::DT_RESOURCE && tensors->emplace_back().FromProto(proto);
  });
}

void Read(data::IteratorContext* context, data::IteratorBase* iterator, uint32_t reads, Response* response) {
  Iteration* iteration = response->mutable_iteration();
  iteration->set_prefix(iterator->prefix());
  for (uint32_t i = 0; i < reads; ++i) {
    Tensors components;
    bool ended = false;
    if (const absl::Status status = iterator->GetNext(context, &components, &ended); !status.ok()) {
      return iteration->set_code(absl::StatusCodeToString(status.code()));
    }
    if (ended) return iteration->set_ended(true);
    Iteration::Element* element = iteration->add_elements();
    for (const tf::Tensor& component : components) {
      if (component.dtype() == tf::DT_VARIANT || component.dtype() == tf::DT_RESOURCE) {
        return response->set_unsupported("an element that holds a resource or variant");
      }
      component.AsProtoField(element->add_components());
    }
  }
}

}  // namespace

absl::Status FindShortCircuit(const Instantiate& call, Response* response) {
  TF_ASSIGN_OR_RETURN(const data::ShortCircuitInfo info, ShortCircuitOf(call));
  response->mutable_indices()->mutable_indices()->Add(info.indices.begin(), info.indices.end());
  return absl::OkStatus();
}

// TensorFlow computes a move vector only as part of a function's short circuit.
absl::Status FindMoves(const Indices& call, Response* response) {
  constexpr int kMaxArguments = 1 << 12;
  int arguments = 0;
  for (const int index : call.indices()) {
    if (index < 0 || index >= kMaxArguments) {
      response->set_unsupported(absl::StrCat("the index ", index));
      return absl::OkStatus();
    }
    arguments = std::max(arguments, index + 1);
  }
  TF_ASSIGN_OR_RETURN(const data::ShortCircuitInfo info, ShortCircuitOf(Forwarding(call, arguments)));
  Moves* moves = response->mutable_moves();
  for (const bool can_move : info.can_move) moves->add_can_move(can_move);
  return absl::OkStatus();
}

absl::Status VerifyTypes(const TypeLists& call, Response* response) {
  tf::DataTypeVector expected, received;
  for (const int dtype : call.expected()) expected.push_back(static_cast<tf::DataType>(dtype));
  for (const int dtype : call.received()) received.push_back(static_cast<tf::DataType>(dtype));
  response->set_verified(true);
  return data::VerifyTypesMatch(expected, received);
}

absl::Status VerifyShapes(const ShapeLists& call, Response* response) {
  const auto decode = [](const auto& protos, std::vector<tf::PartialTensorShape>* shapes) {
    return std::all_of(protos.begin(), protos.end(), [&](const tf::TensorShapeProto& proto) {
      return tf::PartialTensorShape::IsValid(proto) &&
             tf::PartialTensorShape::BuildPartialTensorShape(proto, &shapes->emplace_back()).ok();
    });
  };
  std::vector<tf::PartialTensorShape> expected, received;
  if (!decode(call.expected(), &expected) || !decode(call.received(), &received)) {
    response->set_unsupported("a shape that TensorFlow cannot hold");
    return absl::OkStatus();
  }
  response->set_verified(true);
  return data::VerifyShapesCompatible(expected, received);
}

absl::Status IterateElement(const ElementIteration& call, Response* response) {
  Tensors element, captured;
  if (!Decode(call.element(), &element) || !Decode(call.captured(), &captured)) {
    response->set_unsupported("a tensor that cannot be decoded");
    return absl::OkStatus();
  }
  return WithFunction(call.library(), call.function(), [&](tf::OpKernelContext* kernel, const Metadata& metadata) {
    tf::FunctionHandleCache handles(kernel->function_library());
    tf::ResourceMgr resources;
    data::IteratorContext::Params params(kernel);
    params.function_handle_cache = &handles;
    params.resource_mgr = &resources;
    params.cancellation_manager = kernel->cancellation_manager();
    data::IteratorContext context(std::move(params));

    std::unique_ptr<data::CapturedFunction> function;
    TF_RETURN_IF_ERROR(data::CapturedFunction::Create(kernel, metadata, std::move(captured), &function));
    std::unique_ptr<data::InstantiatedCapturedFunction> instantiated;
    TF_RETURN_IF_ERROR(function->Instantiate(&context, &instantiated));

    const tf::core::RefCountPtr<Parent> dataset(new Parent(kernel));
    const Parent::Iterator parent({dataset.get(), "Parent"});
    std::unique_ptr<data::IteratorBase> iterator;
    TF_RETURN_IF_ERROR(data::MakeIteratorFromInputElement(&context, &parent, element, call.thread_index(), *instantiated,
                                                          call.prefix(), &iterator));
    Read(&context, iterator.get(), call.reads(), response);
    return absl::OkStatus();
  });
}

}  // namespace conform::adapter
