// The runtime's threads. They last as long as the process, and sleep when there is no work.
#pragma once

#include <pthread.h>
#include <sys/prctl.h>

#include <csignal>
#include <thread>

namespace ctrl {

// Signals that are sent to the process are for the user's threads to take.
inline void ignore_process_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD})
        sigaddset(&signals, number);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

// The default slack would add 50 µs to every sleep of the calling thread.
inline void sleep_precisely() {
    prctl(PR_SET_TIMERSLACK, 1000);
}

template <class Body>
void start_thread(const char *name, const Body &body) {
    std::thread([name, body] {
        pthread_setname_np(pthread_self(), name);
        body();
    }).detach();
}

} // namespace ctrl
