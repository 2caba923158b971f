#pragma once

#include <cstdio>
#include <string>

#include "google/protobuf/message.h"

namespace conform::adapter {

// The adapter's end of the protocol, in protobuf framing. A broken stream ends
// the process, since there is no one left to answer.
class Channel {
 public:
  static constexpr size_t kMaxMessageSize = 256 << 20;

  // Takes standard output for itself, and sends whatever else is written there
  // to standard error.
  Channel();

  void WriteHello(const google::protobuf::Message& hello);
  void WriteFrame(const google::protobuf::Message& message);
  void WriteBytes(const std::string& bytes);

  // Returns false at the end of the input.
  bool ReadFrame(std::string* message);

 private:
  std::FILE* out_;
};

}  // namespace conform::adapter
