// The benchmark operations that run a graph and fetch out:0. They leave out the
// session, whose placement and partitioning one device does not need, and give
// the time of the faster of TensorFlow's two executors.
#pragma once

#include <chrono>

#include "absl/status/statusor.h"
#include "tensorflow/core/framework/graph.pb.h"

namespace conform::adapter {

// Times importing the graph, making its executor and running it.
absl::StatusOr<double> TimeOneshot(const tensorflow::GraphDef& graph, std::chrono::nanoseconds budget);

// Times RunSync on the warm handle of the graph as a function.
absl::StatusOr<double> TimeCall(const tensorflow::GraphDef& graph, std::chrono::nanoseconds budget);

}  // namespace conform::adapter
