#include "channel.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "google/protobuf/util/json_util.h"

namespace conform::adapter {
namespace {

constexpr char kFrameMarker = 0;

void Require(bool ok, const char* problem) {
  if (ok) return;
  std::fprintf(stderr, "tensorflow adapter: %s\n", problem);
  std::_Exit(EXIT_FAILURE);
}

void ReadExactly(void* bytes, size_t size) {
  Require(std::fread(bytes, 1, size, stdin) == size, "the input ends inside a frame");
}

}  // namespace

Channel::Channel() : out_(fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w")) {
  Require(out_ != nullptr && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0, "cannot take over standard output");
}

void Channel::WriteHello(const google::protobuf::Message& hello) {
  std::string json;
  Require(google::protobuf::util::MessageToJsonString(hello, &json).ok(), "cannot encode the handshake");
  WriteBytes(json + "\n");
}

void Channel::WriteFrame(const google::protobuf::Message& message) {
  const uint32_t size = htonl(message.ByteSizeLong());
  std::string frame(1, kFrameMarker);
  frame.append(reinterpret_cast<const char*>(&size), sizeof size);
  Require(message.AppendToString(&frame), "cannot encode a response");
  WriteBytes(frame);
}

void Channel::WriteBytes(const std::string& bytes) {
  Require(std::fwrite(bytes.data(), 1, bytes.size(), out_) == bytes.size() && std::fflush(out_) == 0,
          "cannot write to standard output");
}

bool Channel::ReadFrame(std::string* message) {
  const int marker = std::getchar();
  if (marker == EOF) return false;
  Require(marker == kFrameMarker, "the input is not a protobuf frame");
  uint32_t size;
  ReadExactly(&size, sizeof size);
  size = ntohl(size);
  Require(size <= kMaxMessageSize, "a request is past the size limit");
  message->resize(size);
  ReadExactly(message->data(), size);
  return true;
}

}  // namespace conform::adapter
