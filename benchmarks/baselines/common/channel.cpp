#include "channel.hpp"

#include <sys/socket.h>

#include <cerrno>

namespace bench {
namespace {

template <class Byte, class Move>
bool move_all(Move move, int socket, Byte *bytes, size_t size) {
    while (size > 0) {
        const ssize_t moved = move(socket, bytes, size, MSG_NOSIGNAL);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return false;
        bytes += moved;
        size -= moved;
    }
    return true;
}

} // namespace

bool send_message(int socket, std::string_view message) {
    const size_t size = message.size();
    return move_all(send, socket, bytes_of(&size, 1).data(), sizeof size) &&
           move_all(send, socket, message.data(), size);
}

std::optional<std::string> receive_message(int socket) {
    size_t size = 0;
    if (!move_all(recv, socket, reinterpret_cast<char *>(&size), sizeof size))
        return {};
    std::string message(size, '\0');
    if (!move_all(recv, socket, message.data(), size))
        return {};
    return message;
}

} // namespace bench
