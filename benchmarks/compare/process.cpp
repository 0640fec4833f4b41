#include "process.hpp"

#include <apps/common/stopwatch.hpp>
#include <baselines/common/baseline.hpp>

#include <fmt/core.h>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>

namespace bench {
namespace {

// What the dynamic loader exits with when a library is missing.
constexpr int not_loaded_status = 127;

int checked(int result, const char *call) {
    if (result < 0)
        throw std::system_error(errno, std::generic_category(), call);
    return result;
}

std::vector<char *> pointers_to(std::vector<std::string> &texts) {
    std::vector<char *> pointers;
    pointers.reserve(texts.size() + 1);
    for (std::string &text : texts)
        pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace

Descriptor::~Descriptor() {
    if (number >= 0)
        close(number);
}

Process::Process(std::vector<std::string> command, std::vector<std::string> settings)
    : name_(std::filesystem::path(command.front()).filename()) {
    int ends[2];
    checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
    Descriptor theirs;
    socket_.number = ends[0];
    theirs.number = ends[1];
    output_.number = checked(memfd_create("output", MFD_CLOEXEC), "memfd_create");

    // Of two entries with one name, getenv finds the first.
    for (char **entry = environ; *entry; entry++)
        settings.insert(settings.begin(), *entry);
    const std::vector<char *> arguments = pointers_to(command), environment = pointers_to(settings);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs.number, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_.number, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_.number, STDERR_FILENO);
    const int error =
        posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    if (error == ENOENT)
        throw Unavailable(name_ + " is not installed");
    if (error != 0)
        throw std::system_error(error, std::generic_category(), "cannot start " + name_);
}

Process::~Process() {
    if (id_ == 0)
        return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
}

void Process::pause() const {
    checked(kill(id_, SIGSTOP), "kill");
}

void Process::resume() const {
    checked(kill(id_, SIGCONT), "kill");
}

void Process::finish() {
    int status = 0;
    checked(TEMP_FAILURE_RETRY(waitpid(id_, &status, 0)), "waitpid");
    id_ = 0;
    if (WIFSIGNALED(status))
        throw std::runtime_error(
            fmt::format("{} ended ({}): {}", name_, strsignal(WTERMSIG(status)), last_line()));
    const int code = WEXITSTATUS(status);
    if (code == unavailable_status || code == not_loaded_status)
        throw Unavailable(last_line());
    if (code != 0)
        throw std::runtime_error(fmt::format("{} exited with {}: {}", name_, code, last_line()));
}

std::string Process::output(off_t longest) const {
    const off_t size = lseek(output_.number, 0, SEEK_END),
                first = std::max<off_t>(0, size - longest);
    std::string tail(size - first, '\0');
    tail.resize(checked(pread(output_.number, tail.data(), tail.size(), first), "pread"));
    return tail;
}

std::string Process::last_line() const {
    std::string tail = output(1000);
    tail.erase(tail.find_last_not_of('\n') + 1);
    return tail.substr(tail.rfind('\n') + 1);
}

double time_command(const std::vector<std::string> &command) {
    const Stopwatch clock;
    Process(command).finish();
    return clock.seconds();
}

} // namespace bench
