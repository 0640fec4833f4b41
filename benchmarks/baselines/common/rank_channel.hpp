// How the ranks that mpirun starts reach ctrl-bench: each connects to a socket in a scratch folder.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace bench {

constexpr const char *rank_socket_variable = "CTRL_BENCH_SOCKET";

// Calls bind or connect.
inline int at_path(decltype(&connect) call, int socket, const std::string &path) {
    sockaddr_un address{AF_UNIX, {}};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    return call(socket, reinterpret_cast<const sockaddr *>(&address), sizeof address);
}

// Makes that socket standard input, as `serve` expects. If this fails, so does `serve`.
inline void connect_rank() {
    const char *path = std::getenv(rank_socket_variable);
    const int connection = socket(AF_UNIX, SOCK_STREAM, 0);
    if (path && at_path(connect, connection, path) == 0)
        dup2(connection, STDIN_FILENO);
    close(connection);
}

} // namespace bench
