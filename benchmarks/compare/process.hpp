// A child process. It is killed with its owner.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace bench {

class Descriptor {
  public:
    Descriptor() = default;
    Descriptor(const Descriptor &) = delete;
    Descriptor &operator=(const Descriptor &) = delete;
    ~Descriptor();

    int number = -1;
};

class Process {
  public:
    // `settings` are NAME=value pairs, which yield to the user's environment. Throws Unavailable
    // if there is no such program.
    explicit Process(std::vector<std::string> command, std::vector<std::string> settings = {});
    ~Process();

    // The other end is the child's standard input.
    int socket() const { return socket_.number; }

    // A paused process takes no time from anyone, however its idle threads wait.
    void pause() const;
    void resume() const;

    // Waits for the end. Unless it went well, throws what the child last printed: as Unavailable
    // if it lacks a library or a device.
    void finish();

    // The end of its standard output and standard error, as they came.
    std::string output(off_t longest = 1 << 24) const;

  private:
    std::string last_line() const;

    std::string name_;
    Descriptor socket_, output_;
    pid_t id_ = 0; // 0 once it is reaped
};

// Runs a command to its end, and returns the seconds that it took.
double time_command(const std::vector<std::string> &command);

} // namespace bench
