// The messages between ctrl-bench and a baseline, over the socket that is its standard input.
//
// ctrl-bench sends the input, and is told which setting proved fastest. It then sends requests:
// `run_request` is answered with the seconds taken, as a double, and `result_request` with bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bench {

constexpr std::string_view run_request = "run";
constexpr std::string_view result_request = "result";

// A baseline's exit status when this machine lacks what it needs.
constexpr int unavailable_status = 77;

// Both fail only if the other end has gone.
bool send_message(int socket, std::string_view message);
std::optional<std::string> receive_message(int socket);

template <class T>
std::string_view bytes_of(const T *values, size_t count) {
    return {reinterpret_cast<const char *>(values), count * sizeof(T)};
}

} // namespace bench
