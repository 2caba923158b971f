// Sets up the process. TensorFlow reads some environment variables before main,
// and the stack's room is laid out at exec, so the process sets both and starts over.

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "absl/log/globals.h"

namespace {

constexpr char kConfigured[] = "CONFORM_TENSORFLOW_CONFIGURED";
constexpr char kLogLevel[] = "TF_CPP_MIN_LOG_LEVEL";

// Kernels run on the calling thread, so a recursive function takes about 10 KiB
// of its stack a level. An overflow would look like a crash of TensorFlow's.
constexpr rlim_t kMainStackSize = 1 << 30;
constexpr size_t kThreadStackSize = 8 << 20;

void GrowMainStack() {
  rlimit stack;
  if (getrlimit(RLIMIT_STACK, &stack) != 0) return;
  stack.rlim_cur = std::min(kMainStackSize, stack.rlim_max);
  setrlimit(RLIMIT_STACK, &stack);
}

// Other threads would take the main stack's size, and theirs count against the memory cap.
[[gnu::constructor]] void KeepThreadStacksSmall() {
  pthread_attr_t defaults;
  pthread_attr_init(&defaults);
  pthread_attr_setstacksize(&defaults, kThreadStackSize);
  pthread_setattr_default_np(&defaults);
  pthread_attr_destroy(&defaults);
}

// Parts of TensorFlow log through Abseil, which does not read the variable.
[[gnu::constructor]] void QuietAbseil() {
  const char* level = getenv(kLogLevel);
  if (level != nullptr) absl::SetMinLogLevel(static_cast<absl::LogSeverityAtLeast>(std::clamp(std::atoi(level), 0, 3)));
}

void RestartConfigured(int /*argc*/, char** argv, char** envp) {
  environ = envp;  // The C library has not done this yet.
  if (getenv(kConfigured) != nullptr) return;
  setenv(kConfigured, "1", /*overwrite=*/1);

  // Fatal messages only, unless the user asks for more: each failed Assert would log.
  setenv(kLogLevel, "3", /*overwrite=*/0);
  // The pool is all but idle, yet a stack for each core would count against the memory cap.
  setenv("TF_NUM_INTEROP_THREADS", "4", /*overwrite=*/1);
  // These would have graphs rewritten, depending on the processor and the user.
  setenv("TF_ENABLE_ONEDNN_OPTS", "0", /*overwrite=*/1);
  unsetenv("TF_XLA_FLAGS");

  GrowMainStack();
  execv("/proc/self/exe", argv);
  std::perror("tensorflow adapter: cannot restart");
  std::_Exit(EXIT_FAILURE);
}

// The loader calls this before it initializes any library.
[[gnu::used, gnu::section(".preinit_array")]] void (*const restart)(int, char**, char**) = RestartConfigured;

}  // namespace
