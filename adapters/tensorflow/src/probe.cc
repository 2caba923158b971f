#include "probe.h"

#include <utility>

#include "driver/import.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace conform::adapter {
namespace {

constexpr char kProbe[] = "ConformProbe";

// Each probe writes an entry of its own, so there is no lock.
Observations observations;

class ProbeKernel : public tf::OpKernel {
 public:
  explicit ProbeKernel(tf::OpKernelConstruction* context) : tf::OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("index", &index_));
  }

  void Compute(tf::OpKernelContext* context) override { observations.at(index_) = context->input(0); }

 private:
  int index_;
};

// Not done at start, which would put the probe in the output of --list-ops.
bool RegisterProbe() {
  tf::OpRegistry::Global()->Register([](tf::OpRegistrationData* op) {
    return tf::OpDefBuilder(kProbe).Input("tensor: T").Attr("T: type").Attr("index: int").SetIsStateful().Finalize(op);
  });
  return true;
}

REGISTER_KERNEL_BUILDER(Name(kProbe).Device(tf::DEVICE_CPU), ProbeKernel);

}  // namespace

absl::StatusOr<std::vector<std::string>> AddProbes(const std::vector<std::string>& tensors, tf::GraphDef* graph) {
  [[maybe_unused]] static const bool registered = RegisterProbe();
  TF_ASSIGN_OR_RETURN(const auto imported, Import(*graph));
  const auto nodes = imported->BuildNodeNameIndex();
  std::vector<std::string> names;
  for (const std::string& tensor : tensors) {
    const tf::TensorId id = tf::ParseTensorName(tensor);
    const auto source = nodes.find(std::string(id.node()));
    if (source == nodes.end() || id.index() < 0 || id.index() >= source->second->num_outputs()) {
      return absl::NotFoundError("the graph has no tensor " + tensor);
    }
    std::string name = absl::StrCat(kProbe, "/", names.size());
    while (nodes.count(name) > 0) name += "_";

    tf::NodeDef* probe = graph->add_node();
    probe->set_name(name);
    probe->set_op(kProbe);
    probe->add_input(tensor);
    (*probe->mutable_attr())["T"].set_type(tf::BaseType(source->second->output_type(id.index())));
    (*probe->mutable_attr())["index"].set_i(names.size());
    names.push_back(std::move(name));
  }
  observations.assign(tensors.size(), std::nullopt);
  return names;
}

Observations TakeObservations() { return std::exchange(observations, {}); }

}  // namespace conform::adapter
