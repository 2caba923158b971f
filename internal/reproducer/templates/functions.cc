<%define "functions"%><%range $i, $f := .Messages%>
  const auto <%letter $i%> = <%message $f%>;
<%- end%><%end%>

<%define "equivalence"%>
void Check() {<%template "functions" .%>
  const std::vector<std::pair<std::string, tf::FunctionDef>> all = {<%range $i, $_ := .Messages%><%if $i%>, <%end%>{"<%letter $i%>", <%letter $i%>}<%end%>};
  for (const auto& [x, f] : all) {
    Expect(x + " equals a copy of itself", true, tf::FunctionDefsEqual(f, tf::FunctionDef(f)));
    for (const auto& [y, g] : all) {
      if (x == y || !tf::FunctionDefsEqual(f, g)) continue;
      Expect(x + " equals " + y + ", so " + y + " equals " + x, true, tf::FunctionDefsEqual(g, f));
      for (const auto& [z, h] : all) {
        if (z == x || z == y || !tf::FunctionDefsEqual(g, h)) continue;
        Expect(x + " equals " + y + " equals " + z + ", so " + x + " equals " + z, true, tf::FunctionDefsEqual(f, h));
      }
    }
  }
}
<%end%>

<%define "equality"%><%$equal := eq .Found.ID "function.equality-ignores-presentation"%>
void Check() {<%template "functions" .%>
  Expect("FunctionDefsEqual(a, b)", <%$equal%>, tf::FunctionDefsEqual(a, b));
  Expect("FunctionDefsEqual(b, a)", <%$equal%>, tf::FunctionDefsEqual(b, a));
}
<%end%>

<%define "hash"%>
void Check() {<%template "functions" .%>
  const bool equal = tf::FunctionDefsEqual(a, b);
  std::cout << "FunctionDefsEqual(a, b): " << std::boolalpha << equal << "\nFunctionDefHash(a): " << tf::FunctionDefHash(a) << std::endl;
  if (equal) Expect("FunctionDefHash(b)", tf::FunctionDefHash(a), tf::FunctionDefHash(b));
}
<%end%>

<%define "keys"%>
std::string Key(const tf::NameAttrList& function, const std::string& target, const std::string& state_handle, uintptr_t library) {
  tf::FunctionLibraryRuntime::InstantiateOptions options;
  options.target = target;
  options.state_handle = state_handle;
  options.lib_def = reinterpret_cast<const tf::FunctionLibraryDefinition*>(library);  // Only its address is read.
  return tf::Canonicalize(function.name(), tf::AttrSlice(&function.attr()), options);
}

void Check() {
<%- range $i, $m := .Messages%>
  const auto <%letter $i%> = [] { return Key(<%message .Function%>, <%string .Target%>, <%string .StateHandle%>, <%.Overlay%>u); };
<%- end%>
  std::cout << "key of a: " << a() << "\nkey of b: " << b() << std::endl;
  Expect("the keys differ", true, a() != b());
  Expect("the key of a stays the same", true, a() == a());
}
<%end%>

<%define "definition"%>
#include <cmath>
void Check() {
  using Helper = tf::FunctionDefHelper;
<%- with index .Messages 0%>
  const std::vector<Helper::Node> nodes = {<%range .Nodes%>
      <%node .%>,<%end%>
  };
  tf::FunctionDef actual = Helper::<%if .ByAlias%>Define<%else%>Create<%end%>(<%if or .Name (not .ByAlias)%><%string .Name%>,<%end%>
      <%strings .Args%>,
      <%strings .Results%>,
      <%strings .Attrs%>,
      nodes<%if not .ByAlias%>, <%pairs .Returns%>, <%pairs .ControlReturns%><%end%>);
<%- end%>
  auto expected = <%message (index .Messages 1)%>;
  for (tf::FunctionDef* function : {&expected, &actual}) {  // The allowed types are a set.
    for (auto& attr : *function->mutable_signature()->mutable_attr()) {
      if (!attr.has_allowed_values()) continue;
      auto& types = *attr.mutable_allowed_values()->mutable_list()->mutable_type();
      std::sort(types.begin(), types.end());
      types.erase(std::unique(types.begin(), types.end()), types.end());
    }
  }
  std::cout << "expected: " << Text(expected) << "\nactual:   " << Text(actual) << std::endl;
  Expect("they are equal", true, tf::FunctionDefsEqual(expected, actual));
}
<%end%>

<%define "signature"%>
#include "tensorflow/core/framework/op_def_builder.h"
// FunctionDefHelper builds a signature in this way, and aborts unless it succeeds.
void Check() {
<%- with index .Messages 0%>
  tf::OpDefBuilder builder(<%string .Name%>);
<%- range .Args%>
  builder.Input(<%string .%>);
<%- end%><%range .Results%>
  builder.Output(<%string .%>);
<%- end%><%range .Attrs%>
  builder.Attr(<%string .%>);
<%- end%><%end%>
  tf::OpRegistrationData built;
  Expect("Finalize", "<%.Error%>", Code(builder.Finalize(&built)));
}
<%end%>

<%define "debug"%>
#include <map>
#include <regex>
// Numbers are not words, as a port may be written or left out.
std::map<std::string, int> Words(const std::string& text) {
  static const std::regex word(R"(\b[A-Za-z_]\w*)");
  std::map<std::string, int> counts;
  for (std::sregex_iterator at(text.begin(), text.end(), word), end; at != end; ++at) ++counts[at->str()];
  return counts;
}

void CheckNames(const std::string& text, const std::vector<std::string>& parts) {
  std::cout << text << std::endl;
  auto found = Words(text);
  for (const auto& [word, count] : Words(absl::StrJoin(parts, " "))) {
    if (found[word] < count) Expect("times that it names " + word, count, found[word]);
  }
}

void Check() {
  const auto graph = <%message (index .Messages 0)%>;
  const std::vector<tf::NodeDef> nodes(graph.node().begin(), graph.node().end());
  Expect("a GraphDef and its nodes give one text", true, tf::DebugString(graph) == tf::DebugString(nodes));
<%- range .DebugWords%>
  CheckNames(<%if .Query.GetGraph%>tf::DebugString(graph)<%else if .Query.GetNodes%>tf::DebugString(nodes)
  <%- else if .Query.GetWhole%>tf::DebugStringWhole(graph)<%else%>tf::DebugString(<%message .Query.GetFunction%>)<%end%>, <%strings .Parts%>);
<%- end%>
}
<%end%>

<%define "arg-types"%>
void Check() {
<%- with index .Messages 0%>
  const auto arg = <%message .Arg%>;
  const auto attrs = <%attrs .Attrs%>;
<%- end%>
  bool is_type_list = false;
  tf::DataTypeVector types;
<%- with .ArgTypes%>
  Expect("ArgNumType", "<%.Code%>", Code(tf::ArgNumType(tf::AttrSlice(&attrs.attr()), arg, &is_type_list, &types)));
<%- with .Types%>
  Expect("types", tf::DataTypeSliceString(<%types .Types%>), tf::DataTypeSliceString(types));
  Expect("is_type_list", <%.IsTypeList%>, is_type_list);
<%- end%><%end%>
}
<%end%>

<%define "instantiation"%>
<%- if not .Error%>
#include <map>
#include "tensorflow/core/graph/tensor_id.h"
// Leaves out what is free: the names of _Arg and _Retval nodes, the order of nodes
// and of control inputs, and attrs that start with _.
template <typename Nodes>
std::string Normal(Nodes nodes) {
  std::map<std::string, std::string> names;
  for (const tf::NodeDef& node : nodes) {
    const bool is_numbered = node.op() == "_Arg" || node.op() == "_Retval";
    names[node.name()] = is_numbered ? absl::StrCat(node.op(), node.attr().at("index").i()) : node.name();
  }
  std::vector<std::string> lines;
  for (tf::NodeDef& node : nodes) {
    node.set_name(names[node.name()]);
    node.clear_experimental_debug_info();
    node.clear_experimental_type();
    auto& inputs = *node.mutable_input();
    for (std::string& input : inputs) {
      const tf::SafeTensorId id = tf::ParseTensorName(input);
      input = tf::SafeTensorId(names[id.node()], id.index()).ToString();
    }
    std::sort(absl::c_find_if(inputs, [](const std::string& input) { return input[0] == '^'; }), inputs.end());
    for (const auto& [name, value] : tf::AttrValueMap(node.attr())) {
      if (name[0] == '_') node.mutable_attr()->erase(name);
    }
    lines.push_back(Text(node));
  }
  return Lines(lines);
}
<%end%>
void Check() {
<%- with index .Messages 0%>
  const auto function = <%message .Function%>;
  tf::FunctionLibraryDefinition library(tf::OpRegistry::Global());
  absl::Status status = library.AddLibrary(<%message .Library%>);
<%- end%>
  const tf::FunctionDef* definition = library.Find(function.name());
  if (definition == nullptr) status.Update(absl::NotFoundError(function.name()));
  const auto signatures = [&](const std::string& op, const tf::OpDef** found) { return library.LookUpOpDef(op, found); };
  tf::InstantiationResult result;
  if (status.ok()) status = tf::InstantiateFunction(*definition, tf::AttrSlice(&function.attr()), signatures, &result);
<%- if .Error%><%if .Graph%>
  if (status.ok()) {  // The refusal may wait for the call, and may then be INVALID_ARGUMENT.
    const std::string outcome = Outcome(<%message .Graph%>, <%feeds .Feeds%>, <%strings .Fetches%>, <%strings .Targets%>);
    return Expect("the call", outcome == "INVALID_ARGUMENT" ? outcome : "<%.Error%>", outcome);
  }
<%- end%>
  Expect("InstantiateFunction", "<%.Error%>", Code(status));
<%- else%><%$body := index .Messages 1%>
  Expect("InstantiateFunction", "OK", Code(status));
  Expect("arguments", tf::DataTypeSliceString(<%types $body.ArgTypes%>), tf::DataTypeSliceString(result.arg_types));
  Expect("results", tf::DataTypeSliceString(<%types $body.RetTypes%>), tf::DataTypeSliceString(result.ret_types));
  const auto expected = <%message (.Nodes $body)%>;
  Expect("nodes", Normal(expected.node()), Normal(result.nodes));
<%- end%>
}
<%end%>

<%define "calls"%>
void Check() {
<%.%>}
<%end%>

<%define "runtime"%>
#include "tensorflow/core/common_runtime/device_factory.h"
#include "tensorflow/core/common_runtime/function.h"
#include "tensorflow/core/common_runtime/rendezvous_mgr.h"
#include "tensorflow/core/public/session_options.h"
void Check() {
  using Runtime = tf::FunctionLibraryRuntime;
<%- if .HasProbes%>
  tf::RegisterDefaultCustomKernelCreator(new Probes);
<%- end%>
  tf::SessionOptions session;
  session.config = Parse<tf::ConfigProto>(R"pb(
    device_count { key: "CPU" value: <%.Script.Devices%> }
    graph_options { rewrite_options { disable_meta_optimizer: true }  optimizer_options { opt_level: L0 } }
    experimental { disable_functional_ops_lowering: true }
  )pb");
  const std::string task = "/job:localhost/replica:0/task:0";
  const auto cpu = [&](int i) { return absl::StrCat(task, "/device:CPU:", i); };
  std::vector<std::unique_ptr<tf::Device>> cpus;
  Must(tf::DeviceFactory::AddCpuDevices(session, task, &cpus));
  static tf::StaticDeviceMgr devices(std::move(cpus));
<%- if .HasRendezvous%>
  static tf::PrivateIntraProcessRendezvous rendezvous(&devices);
<%- end%>
  static tf::EnvWrapper env(tf::Env::Default());
<%- range $i, $overlay := .Script.Overlays%>
  static tf::FunctionLibraryDefinition overlay_<%letter $i%>(tf::OpRegistry::Global(), <%message .%>);
<%- end%>
  auto* library0 = new tf::FunctionLibraryDefinition(tf::OpRegistry::Global(), <%message .Script.Library%>);
  auto* process0 = new tf::ProcessFunctionLibraryRuntime(
      &devices, &env, &session.config, <%.Script.GraphDefVersion%>, library0, session.config.graph_options().optimizer_options(),
      new tf::thread::ThreadPool(&env, "pool", 2), /*parent=*/nullptr, /*session_metadata=*/nullptr,
      tf::Rendezvous::Factory([](int64_t, const tf::DeviceMgr* devices, auto* made) {
        made->reset(new tf::IntraProcessRendezvous(devices));
        return absl::OkStatus();
      }));
<%.Calls%>}
<%end%>
