// Prints the stack when the process crashes, for the finding.

#include <cxxabi.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <initializer_list>

namespace {

// The harness keeps only the end of standard error, which must still hold a failed check's message.
constexpr int kMaxFrames = 28;

void PrintStackAndDie(int signal) {
  std::signal(signal, SIG_DFL);
  alarm(2);  // Demangling allocates, which may block if the crash was in the allocator.
  void* frames[kMaxFrames];
  const int count = backtrace(frames, kMaxFrames);
  for (int i = 2; i < count; ++i) {  // past this handler and the signal's frame
    Dl_info place;
    if (dladdr(frames[i], &place) == 0 || place.dli_sname == nullptr) continue;
    const char* name = abi::__cxa_demangle(place.dli_sname, nullptr, nullptr, nullptr);
    dprintf(STDERR_FILENO, "  at %.160s\n", name != nullptr ? name : place.dli_sname);
  }
  std::raise(signal);
}

[[gnu::constructor]] void CatchCrashes() {
  void* frame;
  backtrace(&frame, 1);  // The first call loads a library, which a crash may not allow.
  for (const int signal : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE, SIGILL}) std::signal(signal, PrintStackAndDie);
}

}  // namespace
