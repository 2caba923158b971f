<%define "run"%>
void Check() {
  const auto graph = <%message .Graph%>;
  const Feeds feeds = <%feeds .Feeds%>;
  const Names fetches = {<%range $i, $_ := .Fetched%><%if $i%>, <%end%><%string .Name%><%end%>}, targets = <%strings .Targets%>;
  std::string expected<%with .Error%> = "<%.%>"<%end%>;
<%- if not .Error%><%range .Fetched%>
  expected += <%if .Want.IsDead%>"dead "<%else%>Show({<%tensor .Want%>})<%end%>;
<%- end%><%end%>
  std::cout << "expected: " << expected << std::endl;
<%- if and .Want (not .Exact)%>
  wanted = {<%range $i, $_ := .Fetched%><%if $i%>, <%end%>{<%string .Name%>, <%if .Want.IsDead%>tf::Tensor()<%else%><%tensor .Want%><%end%>}<%end%>};
<%- end%>
<%- if .IsOfLowering%>
  std::cout << "not lowered: " << Outcome(graph, feeds, fetches, targets) << std::endl;
  tf::GraphDef lowered;
  const absl::Status status = Lower(graph, &lowered);
  Expect("lowered", expected, status.ok() ? Outcome(lowered, feeds, fetches, targets) : Code(status));
<%- else%>
  Expect("actual", expected, Outcome(graph, feeds, fetches, targets));
<%- end%>
}
<%end%>

<%define "lowered"%>
  const auto original = <%message .Graph%>;
  tf::GraphDef lowered;
  Must(Lower(original, &lowered));
<%- end%>

<%define "names"%>
void Check() {<%template "lowered" .%>
  std::unique_ptr<tf::Graph> before, after;
  Must(Import(original, &before));
  Must(Import(lowered, &after));
  auto nodes = after->BuildNodeNameIndex();
  for (const tf::Node* node : before->op_nodes()) {
    Expect("the lowered graph has " + node->name(), true, nodes[node->name()] != nullptr);
    if (nodes[node->name()] == nullptr) continue;
    const tf::DataTypeSlice outputs = nodes[node->name()]->output_types();
    Expect("  which gives", tf::DataTypeSliceString(node->output_types()), tf::DataTypeSliceString(outputs.subspan(0, node->num_outputs())));
  }
}
<%end%>

<%define "frames"%>
#include "tensorflow/core/graph/algorithm.h"
#include "tensorflow/core/graph/control_flow.h"
// The executor makes the same checks.
absl::Status Validate(const tf::GraphDef& def) {
  std::unique_ptr<tf::Graph> graph;
  TF_RETURN_IF_ERROR(Import(def, &graph));
  std::vector<tf::ControlFlowInfo> frames;
  return tf::BuildControlFlowInfo(graph.get(), &frames);
}

void Check() {<%template "lowered" .%>
  Must(Validate(original));
  std::cout << "The graph is valid. Lowered, it is:\n" << tf::DebugString(lowered) << std::endl;
  Expect("BuildControlFlowInfo", "OK", Code(Validate(lowered)));
}
<%end%>

<%define "idempotence"%>
#include <set>
std::string Summary(const tf::GraphDef& graph) {
  std::vector<std::string> lines;
  for (tf::NodeDef node : graph.node()) {
    auto& inputs = *node.mutable_input();
    const auto controls = absl::c_find_if(inputs, [](const std::string& input) { return input[0] == '^'; });
    std::sort(controls, inputs.end());
    inputs.erase(std::unique(controls, inputs.end()), inputs.end());
    lines.push_back(tf::SummarizeNodeDef(node));
  }
  return Lines(lines);
}

void Check() {<%template "lowered" .%>
  tf::GraphDef twice;
  Expect("lowering again", "OK", Code(Lower(lowered, &twice)));
  Expect("lowered twice", Summary(lowered), Summary(twice));
}
<%end%>

<%define "marks"%>
bool Stays(const tf::GraphDef& original, const std::string& name, bool lower_all) {
  tf::GraphDef lowered;
  Must(Lower(original, &lowered, lower_all));
  const auto& before = *absl::c_find_if(original.node(), [&](const auto& node) { return node.name() == name; });
  return absl::c_any_of(lowered.node(), [&](const auto& node) { return node.name() == name && node.op() == before.op(); });
}

void Check() {
  const auto graph = <%message .Graph%>;
<%- range $name, $stays := .Stays true%>
  Expect(<%string (print "lowering marked nodes leaves " $name)%>, <%$stays%>, Stays(graph, <%string $name%>, false));
<%- end%><%range $name, $stays := .Stays false%>
  Expect(<%string (print "lowering all nodes leaves " $name)%>, <%$stays%>, Stays(graph, <%string $name%>, true));
<%- end%>
}
<%end%>

<%define "analysis"%>
#include "tensorflow/compiler/jit/deadness_analysis.h"
void Check() {
  const auto def = <%message .Graph%>;
  std::cout << "expected: an answer or an error" << std::endl;
  std::unique_ptr<tf::Graph> graph;
  std::unique_ptr<tf::DeadnessAnalysis> analysis;
  absl::Status status = Import(def, &graph);
  if (status.ok()) status = tf::DeadnessAnalysis::Run(*graph, &analysis);
  std::cout << "actual: " << status << std::endl;
}
<%end%>

<%define "deadness"%>
#include <map>
#include <set>
#include "tensorflow/compiler/jit/deadness_analysis.h"
#include "tensorflow/core/framework/op_kernel.h"
#include "tensorflow/core/graph/node_builder.h"
// For each frame and iteration, the inputs that have arrived and whether they are live.
std::map<std::pair<uint64_t, int64_t>, std::map<std::string, bool>> arrivals;

struct Note : tf::OpKernel {
  using tf::OpKernel::OpKernel;
  void Compute(tf::OpKernelContext* context) override {
    const tf::FrameAndIter at = context->frame_iter();
    arrivals[{at.frame_id, at.iter_id}][def().attr().at("input").s()] |= def().attr().at("live").b();
  }
};
REGISTER_OP("Note").Attr("input: string").Attr("live: bool").SetIsStateful();
REGISTER_KERNEL_BUILDER(Name("Note").Device(tf::DEVICE_CPU), Note);

std::string NameOf(const tf::Edge* edge) { return tf::TensorId(edge->src()->name(), edge->src_output()).ToString(); }

// Runs the graph, and sees whether some iteration gives the node a live and a dead input.
bool MismatchesWhenRun(const tf::GraphDef& def, const std::string& name, const Feeds& feeds) {
  std::unique_ptr<tf::Graph> graph;
  Must(Import(def, &graph));
  const auto add = [&](tf::NodeBuilder builder) { return builder.Finalize(graph.get()).value(); };
  const auto builder = [&](const char* op) { return tf::NodeBuilder(graph->NewName("watch"), op); };
  for (const tf::Edge* edge : graph->BuildNodeNameIndex().at(name)->in_edges()) {
    tf::Node* tap = add(edge->IsControlEdge() ? builder("NoOp").ControlInput(edge->src()) : builder("Identity").Input(edge->src(), edge->src_output()));
    tf::Node* trigger = add(builder("ControlTrigger").ControlInput(tap));  // runs on a dead input too
    add(builder("Note").ControlInput(tap).Attr("input", NameOf(edge)).Attr("live", true));
    add(builder("Note").ControlInput(trigger).Attr("input", NameOf(edge)).Attr("live", false));
  }
  Names targets;
  for (const tf::Node* node : graph->op_nodes()) {
    if (node->type_string() != "Placeholder") targets.push_back(node->name());
  }
  arrivals.clear();
  Must(Step(graph->ToGraphDefDebug(), feeds, {}, targets, nullptr));
  bool mismatches = false;
  for (const auto& [at, inputs] : arrivals) {
    std::set<bool> kinds;
    for (const auto& [input, live] : inputs) {
      std::cout << "  in a run, iteration " << at.second << ": " << input << (live ? " is live" : " is dead") << std::endl;
      kinds.insert(live);
    }
    mismatches |= kinds.size() == 2;
  }
  return mismatches;
}

void CheckNode(const tf::GraphDef& def, const std::string& name, const Feeds& feeds) {
  std::cout << "The inputs of " << name << ":" << std::endl;
  std::unique_ptr<tf::Graph> graph;
  Must(Import(def, &graph));
  std::unique_ptr<tf::DeadnessAnalysis> analysis;
  const absl::Status status = tf::DeadnessAnalysis::Run(*graph, &analysis);
  if (!status.ok()) return Expect("DeadnessAnalysis::Run", "OK", Code(status));
  std::vector<tf::DeadnessAnalysis::DeadnessPredicate> predicates;
  for (const tf::Edge* edge : graph->BuildNodeNameIndex().at(name)->in_edges()) {
    predicates.push_back(analysis->GetPredicateFor(edge->src(), edge->src_output()).value());
    std::cout << "  by the analysis, " << NameOf(edge) << " is live if " << analysis->DebugString(predicates.back()) << std::endl;
  }
  const bool differ = absl::c_any_of(predicates, [&](const auto& predicate) { return predicate != predicates[0]; });
  if (MismatchesWhenRun(def, name, feeds)) Expect("the analysis gives them different predicates", true, differ);
}

void Check() {
  const auto graph = <%message .Graph%>;
<%- range $name, $feeds := .Witnesses%>
  CheckNode(graph, <%string $name%>, <%feeds $feeds%>);
<%- end%>
}
<%end%>
