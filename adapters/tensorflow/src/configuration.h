// How TensorFlow is set up, in its options and in the attrs of a graph.
#pragma once

#include "tensorflow/core/framework/graph.pb.h"
#include "tensorflow/core/protobuf/config.pb.h"

namespace conform::adapter {

// The configuration in which TensorFlow rewrites nothing, and runs kernels on
// the calling thread.
const tensorflow::ConfigProto& OracleConfig();

// Makes If, While, Case and calls run as they are written, in the library too.
void KeepFunctional(tensorflow::GraphDef* graph);

// Marks every If, While and Case for lowering, in the library too.
void MarkForLowering(tensorflow::GraphDef* graph);

}  // namespace conform::adapter
