#pragma once

#include "api.h"
#include "google/protobuf/text_format.h"
#include "tensorflow/core/protobuf/config.pb.h"

// TensorFlow rewrites nothing, and runs kernels on the calling thread.
constexpr char kOracleConfig[] = R"pb(
  inter_op_parallelism_threads: -1
  intra_op_parallelism_threads: 1
  graph_options {
    rewrite_options { disable_meta_optimizer: true }
    optimizer_options { opt_level: L0 }
  }
  experimental { disable_functional_ops_lowering: true }
)pb";

inline const tf::ConfigProto& OracleConfig() {
  static tf::ConfigProto config;
  static const bool is_parsed = google::protobuf::TextFormat::ParseFromString(kOracleConfig, &config);
  CHECK(is_parsed);
  return config;
}
