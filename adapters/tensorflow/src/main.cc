// The adapter for TensorFlow. With no arguments it serves the protocol; with
// --list-ops it writes the OpList of all registered ops.

#include <cstdlib>
#include <string>
#include <string_view>

#include "absl/strings/str_format.h"
#include "calls.h"
#include "channel.h"
#include "driver/deadness.h"
#include "driver/key.h"
#include "driver/lowering.h"
#include "google/protobuf/io/coded_stream.h"
#include "tensorflow/c/c_api.h"

namespace conform::adapter {
namespace {

Hello Introduce() {
  Hello hello;
  hello.set_protocol(1);
  hello.set_framing("protobuf");
  hello.set_name("tensorflow");
  hello.set_version(TF_Version());
  for (const char* capability :
       {"equality", "hash", "canonical-key", "instantiation", "runtime", "execution", "lowering", "deadness"}) {
    hello.add_capabilities(capability);
  }
  for (const char* capability : {"short-circuit", "element-checks", "element-iterator"}) {
    hello.add_capabilities(capability);
  }
  for (const char* capability : {"definition", "arg-types", "debug-string", "call-frame", "library"}) {
    hello.add_capabilities(capability);
  }
  hello.add_capabilities("reruns");
  hello.add_capabilities("gradient");
  ListRegisteredGradients(&hello);
  return hello;
}

absl::Status Dispatch(Request* request, Response* response) {
  switch (request->call_case()) {
    case Request::kEqual:
      response->set_equal(FunctionsEqual(request->equal().a(), request->equal().b()));
      break;
    case Request::kHash:
      response->set_hash(HashFunction(request->hash()));
      break;
    case Request::kKey: {
      const Instantiation& call = request->key();
      response->set_key(CanonicalKey(call.function(), call.target(), call.state_handle(), call.overlay()));
      break;
    }
    case Request::kInstantiate:
      return InstantiateBody(request->instantiate(), response->mutable_body());
    case Request::kDefine:
      return DefineFunction(request->define(), response);
    case Request::kArgTypes:
      return ResolveArgTypes(request->arg_types(), response->mutable_arg_types());
    case Request::kDebugString:
      response->set_text(DebugText(request->debug_string()));
      break;
    case Request::kFrame:
      DriveFrame(request->frame(), response);
      break;
    case Request::kLibrary:
      DriveLibraries(request->library(), response);
      break;
    case Request::kShortCircuit:
      return FindShortCircuit(request->short_circuit(), response);
    case Request::kConstantOutputs:
      response->set_unsupported("short circuits to constants");
      break;
    case Request::kMoveVector:
      return FindMoves(request->move_vector(), response);
    case Request::kVerifyTypes:
      return VerifyTypes(request->verify_types(), response);
    case Request::kVerifyShapes:
      return VerifyShapes(request->verify_shapes(), response);
    case Request::kIterate:
      return IterateElement(request->iterate(), response);
    case Request::kExecute:
      return ExecuteGraph(request->mutable_execute(), response);
    case Request::kRerun:
      return RerunGraph(request->rerun(), response);
    case Request::kLower:
      return LowerGraph(request->lower().graph(), response->mutable_lowered(), !request->lower().marked_only());
    case Request::kDeadness: {
      TF_ASSIGN_OR_RETURN(const Names nodes, FindMismatches(request->deadness()));
      response->mutable_mismatching()->mutable_nodes()->Assign(nodes.begin(), nodes.end());
      break;
    }
    case Request::kRuntime:
      return PlayRuntime(request->runtime(), response);
    case Request::kDistributed:
      response->set_unsupported("workers, as TensorFlow's server would listen on every interface");
      break;
    case Request::kRegistry:
      return QueryRegistry(request->registry(), response->mutable_registered());
    case Request::kExclusions:
    case Request::kForward:
    case Request::kBackward:
      response->set_unsupported("the gradient tape, which TensorFlow has only in Python");
      break;
    case Request::kBench:
      return Benchmark(request->mutable_bench(), response);
    case Request::CALL_NOT_SET:
      break;
  }
  return absl::OkStatus();
}

// TensorFlow quotes raw tensor bytes in its messages, and a string field must be UTF-8.
std::string EscapeNonAscii(std::string_view text) {
  std::string escaped;
  for (const unsigned char c : text) {
    if (c < 0x80) {
      escaped += c;
    } else {
      absl::StrAppendFormat(&escaped, "\\x%02x", c);
    }
  }
  return escaped;
}

bool Parse(const std::string& wire, Request* request) {
  // As deep as the harness reads; the default of 100 allows few nested attrs.
  constexpr int kMaxDepth = 10000;
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(wire.data()), wire.size());
  in.SetRecursionLimit(kMaxDepth);
  return request->ParseFromCodedStream(&in) && in.ConsumedEntireMessage();
}

Response Answer(const std::string& wire) {
  Request request;
  Response response;
  if (!Parse(wire, &request)) {
    response.set_fault("cannot parse the request");
  } else if (const absl::Status status = Dispatch(&request, &response); !status.ok()) {
    SetError(status, response.mutable_error());
  }
  response.set_id(request.id());
  if (response.ByteSizeLong() > Channel::kMaxMessageSize) {
    response.set_unsupported("a result past the protocol's size limit");
  }
  return response;
}

int Main(int argc, char** argv) {
  Channel channel;
  if (argc == 2 && std::string_view(argv[1]) == "--list-ops") {
    channel.WriteBytes(RegisteredOps().SerializeAsString());
    return EXIT_SUCCESS;
  }
  if (argc != 1) {
    std::fprintf(stderr, "usage: %s [--list-ops]\n", argv[0]);
    return 2;
  }
  channel.WriteHello(Introduce());
  for (std::string wire; channel.ReadFrame(&wire);) channel.WriteFrame(Answer(wire));
  return EXIT_SUCCESS;
}

}  // namespace

void SetError(const absl::Status& status, Error* error) {
  error->set_code(absl::StatusCodeToString(status.code()));
  error->set_message(EscapeNonAscii(status.message()));
}

}  // namespace conform::adapter

// TensorFlow's threads outlive main, so its static objects must not be destroyed.
int main(int argc, char** argv) { std::_Exit(conform::adapter::Main(argc, argv)); }
