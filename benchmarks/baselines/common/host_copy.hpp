// The ways that a tuned baseline may copy on the host.
#pragma once

#include <baselines/common/baseline.hpp>

#include <set>

namespace bench {

// The numbers of threads that are worth trying.
std::set<int> thread_counts(int cores);

struct HostCopy {
    int threads = 1;
    bool streaming = false; // stores that bypass the cache

    // On the calling thread alone.
    void copy(void *to, const void *from, size_t bytes) const;
    // Shared among `threads`.
    void copy_together(void *to, const void *from, size_t bytes) const;

    // Each changes this object.
    std::vector<Setting> settings(int cores);
};

} // namespace bench
