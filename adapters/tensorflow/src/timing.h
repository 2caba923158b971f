#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "absl/status/statusor.h"

namespace conform::adapter {

// Repeats an operation, which returns a status, until the budget is spent and at
// least three times. Returns the median time of one, in nanoseconds.
template <typename Operation>
absl::StatusOr<double> MedianNs(std::chrono::nanoseconds budget, Operation operation) {
  using Clock = std::chrono::steady_clock;
  constexpr size_t kMinSamples = 3;
  // Batches grow to this length, beside which reading the clock is nothing.
  constexpr std::chrono::microseconds kMinBatchTime(100);

  const Clock::time_point end = Clock::now() + budget;
  if (absl::Status warm_up = operation(); !warm_up.ok()) return warm_up;
  std::vector<double> samples;
  for (int64_t batch = 1; samples.size() < kMinSamples || Clock::now() < end;) {
    const Clock::time_point start = Clock::now();
    for (int64_t i = 0; i < batch; ++i) {
      if (absl::Status status = operation(); !status.ok()) return status;
    }
    const std::chrono::duration<double, std::nano> elapsed = Clock::now() - start;
    if (elapsed < kMinBatchTime) {
      batch *= 2;
    } else {
      samples.push_back(elapsed.count() / batch);
    }
  }
  const auto middle = samples.begin() + samples.size() / 2;
  std::nth_element(samples.begin(), middle, samples.end());
  return *middle;
}

}  // namespace conform::adapter
