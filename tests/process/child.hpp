// Runs part of a test in a process of its own. The parent never calls libctrl.
#pragma once

#include "support/actions.hpp"
#include "support/devices.hpp"
#include "support/signal.hpp"

#include <gmock/gmock.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <sys/wait.h>
#include <unistd.h>

namespace ctrl::test {

// Runs `program` as if it were main. Its standard output is buffered, as for a file, and joins its
// standard error. If it hangs, a signal ends it.
[[noreturn]] inline void run_as_main(const Action &program) {
    alarm(2 * patience.count());
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::setvbuf(stdout, nullptr, _IOFBF, BUFSIZ);
    add_mock_backend();
    program();
    std::exit(0);
}

// For what a death test cannot do: to run beside others, or many times without starting afresh.
inline pid_t start_child(const Action &program) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        program();
        std::_Exit(0);
    }
    return child;
}

inline int status_of(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

inline bool is_present(const std::string &device) {
    static std::map<std::string, bool> known;
    const Action look = [&] {
        add_mock_backend();
        Ctrl_SetErrorMode(CTRL_ERRORS_RETURN);
        if (!Ctrl_Open(device.c_str(), CTRL_POLICY_SYNC) &&
            Ctrl_LastStatus() == CTRL_ERROR_NO_DEVICE)
            std::_Exit(ENODEV);
    };
    if (!known.contains(device))
        known[device] = !testing::ExitedWithCode(ENODEV)(status_of(start_child(look)));
    return known[device];
}

// GoogleTest's own assertions are not seen in the child.
inline void require(bool condition, const char *text) {
    if (condition)
        return;
    std::fprintf(stderr, "not true: %s; the last error is: %s\n", text, Ctrl_LastError());
    std::abort();
}

using Output = testing::Matcher<const std::string &>;

inline void expect_exit(const std::function<bool(int)> &status, const Output &output,
                        const Action &program) {
    EXPECT_EXIT(run_as_main(program), status, output);
}

inline void expect_success(const Action &program) {
    expect_exit(testing::ExitedWithCode(0), testing::_, program);
}

// A crash does not count, and nor does a sanitizer's report.
inline void expect_failure(const Output &output, const Action &program) {
    expect_exit([](int status) { return WIFEXITED(status) && WEXITSTATUS(status) != 0; },
                testing::AllOf(output, testing::Not(testing::HasSubstr("Sanitizer"))), program);
}

inline PCtrl open_async(const char *device) {
    return Ctrl_Open(device, CTRL_POLICY_ASYNC);
}

inline Tile new_tile(std::int64_t count) {
    return hitNewTile(uint32_t, hitNewShapeSize(count));
}

} // namespace ctrl::test

#define REQUIRE(...) ctrl::test::require(__VA_ARGS__, #__VA_ARGS__)
