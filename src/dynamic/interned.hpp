// Objects that last until the process ends, one for each key, so that making the same one again
// and again does not grow memory.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace ctrl::dynamic {

// The T of this key, which `make` returns as a unique_ptr if there is none. Any thread may call it.
// `make` may be slow, so it runs under no lock, and the first to finish wins.
template <class T, class Make>
T &interned(const std::string &key, Make &&make) {
    struct Table {
        std::mutex mutex;
        std::map<std::string, std::unique_ptr<T>> entries;
    };
    static Table &table = *std::make_unique<Table>().release();
    std::unique_lock lock(table.mutex);
    if (const auto known = table.entries.find(key); known != table.entries.end())
        return *known->second;
    lock.unlock();
    std::unique_ptr<T> made = make();
    lock.lock();
    return *table.entries.try_emplace(key, std::move(made)).first->second;
}

} // namespace ctrl::dynamic
