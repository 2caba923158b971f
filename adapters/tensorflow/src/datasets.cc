// The dataset utilities. Those that need a kernel's context are called from kernels
// of the adapter's own, in a session.

#include <algorithm>

// Depending on what it inlines, GCC warns of a field that TensorFlow's own SaveCheckpoint leaves unset.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#include "tensorflow/core/framework/dataset.h"
#pragma GCC diagnostic pop

#include "calls.h"
#include "driver/moves.h"
#include "tensorflow/core/data/dataset_utils.h"
#include "tensorflow/core/framework/function_handle_cache.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace conform::adapter {
namespace {

namespace data = tf::data;
using Metadata = WithFunctionKernel::Metadata;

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
  data::ShortCircuitInfo info;
  TF_RETURN_IF_ERROR(ShortCircuitOf(call.library(), call.function(), &info));
  response->mutable_indices()->mutable_indices()->Add(info.indices.begin(), info.indices.end());
  return absl::OkStatus();
}

absl::Status FindMoves(const Indices& call, Response* response) {
  constexpr int kMaxArguments = 1 << 12;
  for (const int index : call.indices()) {
    if (index < 0 || index >= kMaxArguments) {
      response->set_unsupported(absl::StrCat("the index ", index));
      return absl::OkStatus();
    }
  }
  TF_ASSIGN_OR_RETURN(const auto can_move, MoveVector({call.indices().begin(), call.indices().end()}));
  response->mutable_moves()->mutable_can_move()->Assign(can_move.begin(), can_move.end());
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
