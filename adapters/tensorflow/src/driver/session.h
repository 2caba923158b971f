#pragma once

#include "absl/strings/match.h"
#include "configuration.h"
#include "nodes.h"
#include "tensorflow/core/public/session.h"

using Feeds = std::vector<std::pair<std::string, tf::Tensor>>;

// Makes If, While, Case and calls run as they are written, in the library too.
inline void KeepFunctional(tf::GraphDef* graph) {
  static const std::string config = OracleConfig().SerializeAsString();
  ForEachNode(graph, [](tf::NodeDef& node) {
    auto& attrs = *node.mutable_attr();
    attrs.erase("_lower_using_switch_merge");
    attrs.erase("_lower_as_multi_device_function");
    // Such a call runs Grappler on its body as its own attrs say, not the session's options.
    if (absl::StripPrefix(node.op(), "Stateful") == "PartitionedCall") {
      attrs.erase("config");
      attrs["config_proto"].set_s(config);
    }
  });
}

using Session = std::unique_ptr<tf::Session>;

// Opens a session that runs a graph as it is written.
inline absl::StatusOr<Session> OpenSession(tf::GraphDef graph) {
  KeepFunctional(&graph);
  tf::SessionOptions options;
  options.config = OracleConfig();
  tf::Session* created;
  TF_RETURN_IF_ERROR(tf::NewSession(options, &created));
  Session session(created);
  TF_RETURN_IF_ERROR(session->Create(std::move(graph)));
  return session;
}

inline absl::Status RunStep(const Session& session, const Feeds& feeds, const Names& fetches, const Names& targets,
                            Tensors* values) {
  // A session refuses an empty step, which TensorFlow's Python client skips too.
  if (fetches.empty() && targets.empty()) return absl::OkStatus();
  return session->Run(feeds, fetches, targets, values);
}

// Runs a graph in a session of its own.
inline absl::Status RunStep(tf::GraphDef graph, const Feeds& feeds, const Names& fetches, const Names& targets,
                            Tensors* values) {
  const absl::StatusOr<Session> session = OpenSession(std::move(graph));
  return session.ok() ? RunStep(*session, feeds, fetches, targets, values) : session.status();
}
