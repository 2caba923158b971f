// <%.Fault.Found.Claim%>
//
// Exits with 1 if TensorFlow gets this wrong, with 0 if it is right, and with 2 if this program is broken.
<%- if .Fault.IsFatal%>
// The fault ends the process. A run that hangs is ended by SIGALRM.
<%- end%>

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>
#include "tensorflow/core/framework/function.h"
<%- if .Fault.IsFatal%>
#include <sys/resource.h>
#include <unistd.h>
#include <csignal>
#include "tensorflow/core/platform/stacktrace.h"
<%- end%>
<%- if .Fault.MayReadGarbage%>
#include <malloc.h>
<%- end%>
namespace tf = tensorflow;

bool is_faulty = false;

<%.Code%>

int main() {
<%- if .Fault.IsFatal%>
  for (const int fatal : {SIGSEGV, SIGABRT, SIGFPE}) {
    std::signal(fatal, [](int signal) {
      std::signal(signal, SIG_DFL);
      std::cerr << tf::CurrentStackTrace();
      std::raise(signal);
    });
  }
  const rlimit memory = {4ull << 30, 4ull << 30};
  setrlimit(RLIMIT_DATA, &memory);
  alarm(60);
<%- end%>
<%- if .Fault.MayReadGarbage%>
  mallopt(M_PERTURB, 0xA5);  // Memory that nothing has written is never zero.
<%- end%>
  Check();
  std::cout << (is_faulty ? "FAULT" : "OK") << std::endl;
  std::_Exit(is_faulty);
}
