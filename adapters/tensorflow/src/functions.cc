// The calls on single functions.

#include <map>
#include <optional>

#include "calls.h"
#include "driver/instantiation.h"
#include "driver/signature.h"

namespace conform::adapter {
namespace {

using Helper = tf::FunctionDefHelper;
using StringPairs = std::vector<std::pair<std::string, std::string>>;

Names Copied(const google::protobuf::RepeatedPtrField<std::string>& texts) { return {texts.begin(), texts.end()}; }

StringPairs Sorted(const google::protobuf::Map<std::string, std::string>& entries) {
  const std::map<std::string, std::string> sorted(entries.begin(), entries.end());
  return {sorted.begin(), sorted.end()};
}

std::vector<std::pair<std::string, Helper::AttrValueWrapper>> Wrapped(const tf::AttrValueMap& attrs) {
  std::vector<std::pair<std::string, Helper::AttrValueWrapper>> wrapped;
  for (const auto& [name, value] : attrs) {
    Helper::AttrValueWrapper wrapper;
    if (value.has_s()) {
      // A std::string would never become a placeholder: its overload cannot be deduced.
      wrapper = Helper::AttrValueWrapper(absl::string_view(value.s()));
    } else if (value.has_func()) {
      wrapper = Helper::FunctionRef(value.func().name(), Wrapped(value.func().attr()));
    } else {
      wrapper.proto = value;
    }
    wrapped.emplace_back(name, wrapper);
  }
  return wrapped;
}

template <typename T>
Helper::Node ConstOf(const std::string& name, const tf::Tensor& value) {
  if (value.dims() == 0) return Helper::Const<T>(name, value.scalar<T>()());
  return Helper::Const<T>(name, absl::Span<const T>(value.flat<T>().data(), value.NumElements()));
}

std::optional<Helper::Node> HelperNode(const Definition::Node& node) {
  if (!node.has_constant()) {
    return Helper::Node{Copied(node.outputs()), node.op(), Copied(node.inputs()), Wrapped(node.attrs()),
                        Copied(node.after())};
  }
  tf::Tensor value;
  if (node.outputs().empty() || !value.FromProto(node.constant()) || value.dims() > 1) return std::nullopt;
  if (value.dtype() == tf::DT_FLOAT) return ConstOf<float>(node.outputs(0), value);
  if (value.dtype() == tf::DT_INT32) return ConstOf<int32_t>(node.outputs(0), value);
  if (value.dtype() == tf::DT_BOOL) return ConstOf<bool>(node.outputs(0), value);
  return std::nullopt;
}

}  // namespace

bool FunctionsEqual(const tf::FunctionDef& a, const tf::FunctionDef& b) { return tf::FunctionDefsEqual(a, b); }

uint64_t HashFunction(const tf::FunctionDef& function) { return tf::FunctionDefHash(function); }

absl::Status InstantiateBody(const Instantiate& call, Body* body) {
  tf::InstantiationResult result;
  TF_RETURN_IF_ERROR(InstantiateIn(call.library(), call.function(), &result));
  body->mutable_arg_types()->Assign(result.arg_types.begin(), result.arg_types.end());
  body->mutable_ret_types()->Assign(result.ret_types.begin(), result.ret_types.end());
  for (tf::NodeDef& node : result.nodes) *body->add_nodes() = std::move(node);
  return absl::OkStatus();
}

absl::Status DefineFunction(const Definition& definition, Response* response) {
  const Names args = Copied(definition.args()), results = Copied(definition.results()),
              attrs = Copied(definition.attrs());
  TF_RETURN_IF_ERROR(BuildSignature(definition.name(), args, results, attrs));
  std::vector<Helper::Node> nodes;
  for (const Definition::Node& node : definition.nodes()) {
    std::optional<Helper::Node> converted = HelperNode(node);
    if (!converted.has_value()) {
      response->set_unsupported("a constant other than a scalar or vector of float32, int32 or bool");
      return absl::OkStatus();
    }
    nodes.push_back(*std::move(converted));
  }
  tf::FunctionDef& defined = *response->mutable_defined();
  if (!definition.by_alias()) {
    defined = Helper::Create(definition.name(), args, results, attrs, nodes, Sorted(definition.returns()),
                             Sorted(definition.control_returns()));
  } else if (definition.name().empty()) {
    defined = Helper::Define(args, results, attrs, nodes);
  } else {
    defined = Helper::Define(definition.name(), args, results, attrs, nodes);
  }
  return absl::OkStatus();
}

absl::Status ResolveArgTypes(const ArgQuery& query, ArgTypes* types) {
  bool is_type_list = false;
  tf::DataTypeVector dtypes;
  TF_RETURN_IF_ERROR(tf::ArgNumType(tf::AttrSlice(&query.attrs()), query.arg(), &is_type_list, &dtypes));
  types->mutable_types()->Assign(dtypes.begin(), dtypes.end());
  types->set_is_type_list(is_type_list);
  return absl::OkStatus();
}

std::string DebugText(const DebugQuery& query) {
  if (query.has_function()) return tf::DebugString(query.function());
  if (query.has_graph()) return tf::DebugString(query.graph());
  if (query.has_whole()) return tf::DebugStringWhole(query.whole());
  return tf::DebugString(std::vector<tf::NodeDef>(query.nodes().node().begin(), query.nodes().node().end()));
}

tf::OpList RegisteredOps() {
  tf::OpList ops;
  tf::OpRegistry::Global()->Export(/*include_internal=*/true, &ops);
  return ops;
}

}  // namespace conform::adapter
