#pragma once

#include "runtime.h"

// The key of a tensor that goes from the first device to the last.
inline absl::Status TransferKey(const tf::DeviceMgr& devices, const std::string& name, tf::Rendezvous::ParsedKey* key) {
  const std::string from = Cpu(0), to = Cpu(devices.NumDevices() - 1);
  return tf::Rendezvous::ParseKey(tf::Rendezvous::CreateKey(from, /*src_incarnation=*/1, to, name, {0, 0}), key);
}
