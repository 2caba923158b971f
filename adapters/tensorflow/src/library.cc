// Scripts of calls on FunctionCallFrame and on FunctionLibraryDefinition.

#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "calls.h"
#include "tensorflow/core/framework/function.h"
#include "tensorflow/core/framework/tensor.h"

namespace conform::adapter {
namespace {

using Library = tf::FunctionLibraryDefinition;
using FrameCall = FrameScript::Call;
using LibraryCall = LibraryScript::Call;

// TensorFlow's answer, or nothing if the call cannot be put to it.
using Answer = std::optional<absl::Status>;

std::string LoggedCode(const absl::Status& status) { return status.ok() ? "" : absl::StatusCodeToString(status.code()); }

template <typename Call, typename Perform>
void LogCalls(const google::protobuf::RepeatedPtrField<Call>& calls, Response* response, Perform perform) {
  CallLog* log = response->mutable_log();
  for (const Call& call : calls) {
    CallLog::Entry* entry = log->add_entries();
    const Answer answer = perform(call, entry);
    if (!answer.has_value()) {
      response->set_unsupported("this call of " + Call::Method_Name(call.method()));
      return;
    }
    entry->set_code(LoggedCode(*answer));
  }
}

template <typename Message>
const Message& FirstOf(const google::protobuf::RepeatedPtrField<Message>& list) {
  return list.empty() ? Message::default_instance() : list[0];
}

tf::DataTypeVector DataTypes(const google::protobuf::RepeatedField<int>& numbers) {
  tf::DataTypeVector types;
  for (const int number : numbers) types.push_back(static_cast<tf::DataType>(number));
  return types;
}

Answer CallFrame(tf::FunctionCallFrame* frame, const FrameCall& call, CallLog::Entry* entry) {
  std::vector<tf::Tensor> given, got;
  for (const tf::TensorProto& tensor : call.tensors()) {
    if (!given.emplace_back().FromProto(tensor)) return std::nullopt;
  }
  switch (call.method()) {
    case FrameCall::SIZES:
      entry->add_numbers(frame->num_args());
      entry->add_numbers(frame->num_retvals());
      break;
    case FrameCall::SET_ARGS:
      return frame->SetArgs(given);
    case FrameCall::GET_ARG: {
      const tf::Tensor* arg = nullptr;
      TF_RETURN_IF_ERROR(frame->GetArg(call.index(), &arg));
      got.push_back(*arg);
      break;
    }
    case FrameCall::SET_RESULT:
      if (given.empty()) return std::nullopt;
      return frame->SetRetval(call.index(), given[0]);
    case FrameCall::GET_RESULTS:
      TF_RETURN_IF_ERROR(frame->GetRetvals(&got));
      break;
    case FrameCall::CONSUME_RESULTS:
      TF_RETURN_IF_ERROR(frame->ConsumeRetvals(&got, /*allow_dead_tensors=*/false));
      break;
    default:
      return std::nullopt;
  }
  for (const tf::Tensor& tensor : got) tensor.AsProtoField(entry->add_tensors());
  return absl::OkStatus();
}

void AddConcurrently(Library* library, const LibraryCall& call, CallLog::Entry* entry) {
  std::vector<std::thread> adders;
  for (const tf::FunctionDefLibrary& added : call.libraries()) {
    adders.emplace_back([library, &added, code = entry->add_codes()] { *code = LoggedCode(library->AddLibrary(added)); });
  }
  for (std::thread& adder : adders) adder.join();
}

absl::Status LogSignature(const tf::OpRegistryInterface& registry, const std::string& name, CallLog::Entry* entry) {
  const tf::OpRegistrationData* found = nullptr;
  TF_RETURN_IF_ERROR(registry.LookUp(name, &found));
  entry->set_text(found->op_def.name());
  entry->add_numbers(found->op_def.input_arg_size());
  return absl::OkStatus();
}

Answer CallLibrary(std::unique_ptr<Library>& library, const Library& other, const LibraryCall& call,
                   CallLog::Entry* entry) {
  const tf::FunctionDefLibrary& given = FirstOf(call.libraries());
  switch (call.method()) {
    case LibraryCall::CONTENT:
      *entry->mutable_library() = library->ToProto();
      entry->add_numbers(library->num_functions());
      break;
    case LibraryCall::ADD_FUNCTION:
      return library->AddFunctionDef(FirstOf(given.function()));
    case LibraryCall::ADD_GRADIENT:
      return library->AddGradientDef(FirstOf(given.gradient()));
    case LibraryCall::ADD_LIBRARY:
      return library->AddLibrary(given);
    case LibraryCall::ADD_CONCURRENTLY:
      AddConcurrently(library.get(), call, entry);
      break;
    case LibraryCall::ADD_OTHER:
      return library->AddLibrary(other);
    case LibraryCall::ADD_SELF:
      return library->AddLibrary(*library);
    case LibraryCall::REMOVE_FUNCTION:
      return library->RemoveFunction(call.name());
    case LibraryCall::COPY_OTHER:
      library = std::make_unique<Library>(other);
      break;
    case LibraryCall::REBUILD_OTHER:
      library = std::make_unique<Library>(other.default_registry(), other.ToProto());
      break;
    case LibraryCall::FIND:
      if (const tf::FunctionDef* found = library->Find(call.name())) *entry->mutable_library()->add_function() = *found;
      break;
    case LibraryCall::FIND_GRADIENT:
      entry->set_text(library->FindGradient(call.name()));
      break;
    case LibraryCall::LOOK_UP:
      return LogSignature(*library, call.name(), entry);
    case LibraryCall::LOOK_UP_DEFAULT:
      return LogSignature(*library->default_registry(), call.name(), entry);
    case LibraryCall::GET_STRING_ATTR:
      return library->GetAttr(call.node(), call.name(), entry->mutable_text());
    case LibraryCall::GET_BOOL_ATTR: {
      bool holds = false;
      TF_RETURN_IF_ERROR(library->GetAttr(call.node(), call.name(), &holds));
      entry->add_numbers(holds);
      break;
    }
    default:  // RemoveGradient has become private.
      return std::nullopt;
  }
  return absl::OkStatus();
}

}  // namespace

void DriveFrame(const FrameScript& script, Response* response) {
  tf::FunctionCallFrame frame(DataTypes(script.arg_types()), DataTypes(script.result_types()));
  LogCalls(script.calls(), response,
           [&](const FrameCall& call, CallLog::Entry* entry) { return CallFrame(&frame, call, entry); });
}

void DriveLibraries(const LibraryScript& script, Response* response) {
  const Library registered(tf::OpRegistry::Global(), script.registered());
  const tf::OpRegistryInterface* registry = &registered;
  if (!script.has_registered()) registry = tf::OpRegistry::Global();
  std::unique_ptr<Library> libraries[] = {std::make_unique<Library>(registry), std::make_unique<Library>(registry)};
  LogCalls(script.calls(), response, [&](const LibraryCall& call, CallLog::Entry* entry) {
    return CallLibrary(libraries[call.on_second()], *libraries[!call.on_second()], call, entry);
  });
}

}  // namespace conform::adapter
