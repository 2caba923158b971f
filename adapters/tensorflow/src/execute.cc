// Runs a graph in a session of its own, so that no state outlives a request.

#include <algorithm>

#include "absl/strings/match.h"
#include "calls.h"
#include "configuration.h"
#include "probe.h"
#include "tensorflow/core/graph/tensor_id.h"
#include "tensorflow/core/public/session.h"

namespace conform::adapter {
namespace {

struct Step {
  std::vector<std::pair<std::string, tf::Tensor>> feeds;
  std::vector<std::string> fetches;
  std::vector<std::string> targets;

  const tf::Tensor* FeedOf(const std::string& tensor) const {
    for (const auto& [name, value] : feeds) {
      if (tf::ParseTensorName(name) == tf::ParseTensorName(tensor)) return &value;
    }
    return nullptr;
  }
};

absl::Status RunInNewSession(const tf::GraphDef& graph, const Step& step, Observations* fetched) {
  tf::SessionOptions options;
  options.config = OracleConfig();
  tf::Session* created;
  TF_RETURN_IF_ERROR(tf::NewSession(options, &created));
  const std::unique_ptr<tf::Session> session(created);
  TF_RETURN_IF_ERROR(session->Create(graph));
  // A session refuses an empty step, which TensorFlow's Python client skips too.
  if (step.fetches.empty() && step.targets.empty()) return absl::OkStatus();
  std::vector<tf::Tensor> values;
  TF_RETURN_IF_ERROR(session->Run(step.feeds, step.fetches, step.targets, &values));
  fetched->assign(values.begin(), values.end());
  return absl::OkStatus();
}

// A function that returns a dead tensor fails in the same words, but as INTERNAL
// and followed by the name of the call.
bool IsDeadFetch(const absl::Status& status) {
  return absl::IsInvalidArgument(status) && absl::StartsWith(status.message(), "Retval[") &&
         absl::EndsWith(status.message(), "] does not have value");
}

// Repeats a step that failed only for a dead fetch. One run gives all the values,
// so they agree with each other even where the graph has a race.
absl::Status RunWithProbes(tf::GraphDef* graph, Step step, Observations* fetched) {
  TF_ASSIGN_OR_RETURN(const auto probes, AddProbes(step.fetches, graph));
  step.fetches.clear();
  step.targets.insert(step.targets.end(), probes.begin(), probes.end());
  const absl::Status status = RunInNewSession(*graph, step, fetched);
  *fetched = TakeObservations();
  return status;
}

void AddOutput(const tf::Tensor& value, Outputs* outputs) {
  value.AsProtoField(outputs->add_values()->mutable_tensor());
}

bool IsHandle(const std::optional<tf::Tensor>& value) {
  return value.has_value() && (value->dtype() == tf::DT_RESOURCE || value->dtype() == tf::DT_VARIANT);
}

}  // namespace

absl::Status ExecuteGraph(Execute* call, Response* response) {
  Step step;
  for (const auto& [name, proto] : call->feeds()) {
    if (!step.feeds.emplace_back(name, tf::Tensor()).second.FromProto(proto)) {
      response->set_fault("cannot decode the feed for " + name);
      return absl::OkStatus();
    }
  }
  // A map's order varies, and this one decides which bad feed is reported.
  std::sort(step.feeds.begin(), step.feeds.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  step.targets.assign(call->targets().begin(), call->targets().end());
  step.fetches.assign(call->fetches().begin(), call->fetches().end());

  KeepFunctional(call->mutable_graph());
  Observations fetched;
  if (const absl::Status status = RunInNewSession(call->graph(), step, &fetched); !IsDeadFetch(status)) {
    TF_RETURN_IF_ERROR(status);
  } else if (step.fetches.size() == 1) {
    fetched = {std::nullopt};
  } else if (const absl::Status probed = RunWithProbes(call->mutable_graph(), step, &fetched); !probed.ok()) {
    response->set_fault("the search for dead fetches failed with " + std::string(absl::CEscape(probed.ToString())));
    return absl::OkStatus();
  }

  // Encoding some variants ends the process, and that would be no fault of the graph's.
  if (std::any_of(fetched.begin(), fetched.end(), IsHandle)) {
    response->set_unsupported("fetching a resource or variant");
    return absl::OkStatus();
  }
  Outputs* outputs = response->mutable_outputs();
  for (const std::optional<tf::Tensor>& value : fetched) {
    if (value.has_value()) {
      AddOutput(*value, outputs);
    } else {
      outputs->add_values()->set_dead(true);
    }
  }
  return absl::OkStatus();
}

}  // namespace conform::adapter
