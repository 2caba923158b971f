// The custom kernel creator that runtime.proto describes.
#pragma once

#include <functional>

namespace conform::adapter {

// TensorFlow has one creator to a process, XLA's. This one stands in for it while it lives.
class ScopedProbes {
 public:
  // on_signal is called from a kernel, on any thread.
  explicit ScopedProbes(std::function<void()> on_signal);
  ~ScopedProbes();
};

}  // namespace conform::adapter
