#include "fpga/builder/process.hpp"

#include "fpga/format/error.hpp"
#include "support/setting.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

namespace ctrl::fpga {

int run(const Command &command, const std::filesystem::path &folder) {
    std::vector<char *> arguments;
    for (const std::string &argument : command)
        arguments.push_back(const_cast<char *>(argument.c_str()));
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    std::fflush(stdout);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        refuse("cannot run {}: {}", command[0], std::strerror(error));

    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            refuse("cannot wait for {}: {}", command[0], std::strerror(errno));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void run_or_fail(const Command &command, const std::filesystem::path &folder) {
    if (const int status = run(command, folder); status != 0)
        raise(CTRL_ERROR_COMPILE, "this failed with status {}: {}", status, to_string(command));
}

std::string to_string(const Command &command) {
    std::string text;
    for (const std::string &word : command) {
        const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
            return std::isalnum(letter) || std::strchr("_-+=.,/:@%", letter);
        });
        text += text.empty() ? "" : " ";
        text += plain ? word : "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
    }
    return text;
}

bool is_on_path(const std::string &program) {
    std::istringstream list(setting_of("PATH"));
    for (std::string folder; std::getline(list, folder, ':');)
        if (access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0)
            return true;
    return false;
}

} // namespace ctrl::fpga
