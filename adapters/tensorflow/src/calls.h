// The calls of the protocol. A returned status is always TensorFlow's own answer.
// What the adapter cannot do goes into the response, as unsupported or fault.
//
// The headers in driver/ speak only TensorFlow's own API. A finding's program has those that it needs pasted in.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "adapter.pb.h"

namespace tf = tensorflow;

namespace conform::adapter {

// main.cc
void SetError(const absl::Status& status, Error* error);

// functions.cc
bool FunctionsEqual(const tf::FunctionDef& a, const tf::FunctionDef& b);
uint64_t HashFunction(const tf::FunctionDef& function);
absl::Status InstantiateBody(const Instantiate& call, Body* body);
absl::Status DefineFunction(const Definition& definition, Response* response);
absl::Status ResolveArgTypes(const ArgQuery& query, ArgTypes* types);
std::string DebugText(const DebugQuery& query);
tf::OpList RegisteredOps();

// library.cc
void DriveFrame(const FrameScript& script, Response* response);
void DriveLibraries(const LibraryScript& script, Response* response);

// datasets.cc
absl::Status FindShortCircuit(const Instantiate& call, Response* response);
absl::Status FindMoves(const Indices& call, Response* response);
absl::Status VerifyTypes(const TypeLists& call, Response* response);
absl::Status VerifyShapes(const ShapeLists& call, Response* response);
absl::Status IterateElement(const ElementIteration& call, Response* response);

// execute.cc
absl::Status ExecuteGraph(Execute* call, Response* response);
absl::Status RerunGraph(const Rerun& call, Response* response);

// runtime.cc
absl::Status PlayRuntime(const RuntimeScript& script, Response* response);

// gradients.cc
void ListRegisteredGradients(Hello* hello);
absl::Status QueryRegistry(const RegistryQuery& query, RegistryAnswer* answer);

// bench.cc
absl::Status Benchmark(Bench* call, Response* response);

}  // namespace conform::adapter
