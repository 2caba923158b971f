#pragma once

#include "absl/strings/match.h"
#include "api.h"

// A function that returns a dead tensor fails in the same words, but as INTERNAL
// and followed by the name of the call.
inline bool IsDeadFetch(const absl::Status& status) {
  return absl::IsInvalidArgument(status) && absl::StartsWith(status.message(), "Retval[") &&
         absl::EndsWith(status.message(), "] does not have value");
}
