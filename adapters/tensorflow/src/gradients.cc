// The registry of gradient functions that SymbolicGradient uses.

#include "absl/strings/str_cat.h"
#include "calls.h"
#include "tensorflow/core/framework/function.h"

namespace conform::adapter {

void ListRegisteredGradients(Hello* hello) {
  const tf::OpList ops = RegisteredOps();
  for (const tf::OpDef& op : ops.op()) {
    tf::gradient::Creator creator;
    if (tf::gradient::GetOpGradientCreator(op.name(), &creator).ok()) hello->add_differentiates(op.name());
  }
}

absl::Status QueryRegistry(const RegistryQuery& query, RegistryAnswer* answer) {
  // Nothing ever leaves the registry, so each request registers under names of its own.
  static uint64_t requests = 0;
  const std::string suffix = absl::StrCat("#", ++requests);
  std::string op = query.op().name();
  for (const RegistryQuery::Entry& entry : query.entries()) {
    tf::gradient::Creator creator;
    if (entry.has_gradient()) {
      creator = [gradient = entry.gradient()](const tf::AttrSlice&, tf::FunctionDef* function) {
        *function = gradient;
        return absl::OkStatus();
      };
    }
    tf::gradient::RegisterOp(entry.op() + suffix, creator);
    if (entry.op() == query.op().name()) op += suffix;
  }

  tf::gradient::Creator creator;
  const absl::Status found = tf::gradient::GetOpGradientCreator(op, &creator);
  if (absl::IsNotFound(found)) return absl::OkStatus();
  TF_RETURN_IF_ERROR(found);
  if (creator == nullptr) {
    answer->set_registration(RegistryAnswer::NO_GRADIENT);
    return absl::OkStatus();
  }
  answer->set_registration(RegistryAnswer::CREATOR);
  return creator(tf::AttrSlice(&query.op().attr()), answer->mutable_function());
}

}  // namespace conform::adapter
