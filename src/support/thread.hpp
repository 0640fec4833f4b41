// The runtime's threads. They last as long as the process, and sleep when there is no work.
#pragma once

#include <pthread.h>

#include <thread>

namespace ctrl {

template <class Body>
void start_thread(const char *name, Body body) {
    std::thread([name, body] {
        pthread_setname_np(pthread_self(), name);
        body();
    }).detach();
}

} // namespace ctrl
