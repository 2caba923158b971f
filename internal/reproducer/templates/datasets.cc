<%define "ShortCircuit"%>
#include "tensorflow/core/data/captured_function.h"
#include "tensorflow/core/framework/op_kernel.h"
tf::data::ShortCircuitInfo short_circuit;

// Only a kernel's constructor can ask for a function's short circuit.
struct Analyse : tf::OpKernel {
  explicit Analyse(tf::OpKernelConstruction* context) : tf::OpKernel(context) {
    std::shared_ptr<tf::data::FunctionMetadata> metadata;
    OP_REQUIRES_OK(context, tf::data::FunctionMetadata::Create(context, "f", {}, &metadata));
    short_circuit = metadata->short_circuit_info();
  }
  void Compute(tf::OpKernelContext*) override {}
};
REGISTER_OP("Analyse").Attr("f: func").SetIsStateful();
REGISTER_KERNEL_BUILDER(Name("Analyse").Device(tf::DEVICE_CPU), Analyse);

// Sets short_circuit.
absl::Status ShortCircuit(const tf::FunctionDefLibrary& library, const tf::NameAttrList& function) {
  auto graph = Parse<tf::GraphDef>(R"pb(node { name: "analyse" op: "Analyse" })pb");
  *graph.mutable_library() = library;
  *(*graph.mutable_node(0)->mutable_attr())["f"].mutable_func() = function;
  return Step(graph, {}, {}, {"analyse"}, nullptr);
}
<%end%>

<%define "short-circuit"%>
#include "absl/strings/str_join.h"
void Check() {
<%- with index .Messages 0%>
  const absl::Status status = ShortCircuit(<%message .Library%>, <%message .Function%>);
<%- end%>
<%- if eq (len .Messages) 1%>
  Expect("the analysis fails", true, Code(status) != "OK");
<%- else%>
  Expect("the analysis", "OK", Code(status));
<%- if eq .Found.ID "dataset.short-circuit-is-sound"%>
  if (short_circuit.indices.empty()) return;  // Running the function is always right.
<%- end%>
  Expect("indices", "[<%range $i, $_ := (index .Messages 1).Sources%><%if $i%> <%end%><%.Index%><%end%>]", "[" + absl::StrJoin(short_circuit.indices, " ") + "]");
<%- end%>
}
<%end%>

<%define "moves"%>
// The move vector is computed only as part of the short circuit of a function that forwards arguments.
void Check() {
  const std::vector<int> indices = {<%range $i, $_ := (index .Messages 0).Indices%><%if $i%>, <%end%><%.%><%end%>};
  std::vector<std::string> args, results;
  std::vector<std::pair<std::string, std::string>> returns;
  for (const int index : indices) {
    while (int(args.size()) <= index) args.push_back(absl::StrCat("x", args.size(), ": int64"));
    returns.emplace_back(absl::StrCat("y", results.size()), absl::StrCat("x", index));
    results.push_back(returns.back().first + ": int64");
  }
  tf::FunctionDefLibrary library;
  *library.add_function() = tf::FunctionDefHelper::Create("Forward", args, results, {}, {}, returns);
  Must(ShortCircuit(library, Parse<tf::NameAttrList>(R"pb(name: "Forward")pb")));
  Expect("size of can_move", indices.size(), short_circuit.can_move.size());
  for (size_t i = 0; i < indices.size() && !is_faulty; ++i) {
    const bool is_last_use = std::count(indices.begin() + i, indices.end(), indices[i]) == 1;
    Expect(absl::StrCat("result ", i, " moves argument ", indices[i]), is_last_use, bool(short_circuit.can_move[i]));
  }
}
<%end%>

<%define "types-match"%>
#include "tensorflow/core/data/dataset_utils.h"
void Check() {
<%- with index .Messages 0%>
  const auto expected = <%types .Expected%>, received = <%types .Received%>;
<%- end%>
  Expect("VerifyTypesMatch", expected == received ? "OK" : "INVALID_ARGUMENT", Code(tf::data::VerifyTypesMatch(expected, received)));
}
<%end%>

<%define "shapes-fit"%>
#include "tensorflow/core/data/dataset_utils.h"
void Check() {
  std::vector<tf::PartialTensorShape> expected, received;
<%- with index .Messages 0%><%range .Expected%>
  expected.emplace_back(<%message .%>);
<%- end%><%range .Received%>
  received.emplace_back(<%message .%>);
<%- end%><%end%>
  Expect("VerifyShapesCompatible", "<%.ShapesCode%>", Code(tf::data::VerifyShapesCompatible(expected, received)));
}
<%end%>
