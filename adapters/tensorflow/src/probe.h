// Probes observe tensors that may be dead. Fetching a dead tensor fails the whole
// step, whereas a probe on one just does not run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tensorflow/core/framework/graph.pb.h"
#include "tensorflow/core/framework/tensor.h"

namespace conform::adapter {

// One entry per tensor; a dead one has no value.
using Observations = std::vector<std::optional<tensorflow::Tensor>>;

// Adds a probe on each tensor and returns their names, to be run as targets.
// One graph at a time may have probes.
absl::StatusOr<std::vector<std::string>> AddProbes(const std::vector<std::string>& tensors,
                                                   tensorflow::GraphDef* graph);

// Returns what the probes have seen since AddProbes.
Observations TakeObservations();

}  // namespace conform::adapter
