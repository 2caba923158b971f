#pragma once

#include "configuration.h"
#include "tensorflow/core/common_runtime/device_factory.h"
#include "tensorflow/core/common_runtime/function.h"
#include "tensorflow/core/common_runtime/rendezvous_mgr.h"
#include "tensorflow/core/public/session_options.h"

using Runtime = tf::FunctionLibraryRuntime;

constexpr char kTask[] = "/job:localhost/replica:0/task:0";

inline std::string Cpu(int position) { return absl::StrCat(kTask, "/device:CPU:", position); }

inline absl::StatusOr<std::vector<std::unique_ptr<tf::Device>>> NewCpus(int count) {
  tf::SessionOptions options;
  options.config = OracleConfig();
  (*options.config.mutable_device_count())[tf::DEVICE_CPU] = count;
  std::vector<std::unique_ptr<tf::Device>> cpus;
  TF_RETURN_IF_ERROR(tf::DeviceFactory::AddCpuDevices(options, kTask, &cpus));
  return cpus;
}

// Without a pool a run would take place inside Run, and could not be interrupted.
inline tf::thread::ThreadPool* Pool() {
  static auto* const pool = new tf::thread::ThreadPool(tf::Env::Default(), "runtime", 2);
  return pool;
}

inline std::unique_ptr<tf::ProcessFunctionLibraryRuntime> NewRuntimes(const tf::DeviceMgr* devices, tf::Env* env,
                                                                      int graph_def_version,
                                                                      const tf::FunctionLibraryDefinition* library,
                                                                      tf::thread::ThreadPool* pool) {
  // A run on another device gets its arguments through a rendezvous, and a PartitionedCall always asks for one.
  const tf::Rendezvous::Factory rendezvous([](int64_t, const tf::DeviceMgr* devices, auto* made) {
    made->reset(new tf::IntraProcessRendezvous(devices));
    return absl::OkStatus();
  });
  return std::make_unique<tf::ProcessFunctionLibraryRuntime>(
      devices, env, &OracleConfig(), graph_def_version, library, OracleConfig().graph_options().optimizer_options(),
      pool, /*parent=*/nullptr, /*session_metadata=*/nullptr, rendezvous);
}
