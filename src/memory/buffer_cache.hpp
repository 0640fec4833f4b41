// Keeps freed blocks of memory for reuse, since allocating and pinning them is slow.
#pragma once

#include <bit>
#include <list>
#include <map>
#include <memory>
#include <mutex>

namespace ctrl {

// Sizes are rounded up, by at most an eighth, so that blocks of nearly one size serve each other.
inline std::size_t size_class(std::size_t bytes) {
    const std::size_t step = std::max<std::size_t>(256, std::bit_floor(bytes) / 8);
    return (std::max<std::size_t>(bytes, 1) + step - 1) / step * step;
}

// Any thread may use it.
template <class Block>
class BufferCache {
  public:
    explicit BufferCache(std::size_t budget) : budget_(budget) {}

    // Null if no block of that size is kept.
    std::unique_ptr<Block> take(std::size_t bytes) {
        const std::lock_guard lock(mutex_);
        const auto found = by_size_.find(bytes);
        if (found == by_size_.end())
            return nullptr;
        auto block = std::move(found->second->block);
        by_age_.erase(found->second);
        by_size_.erase(found);
        held_ -= bytes;
        return block;
    }

    // Frees the oldest blocks if the budget is passed.
    void keep(std::unique_ptr<Block> block, std::size_t bytes) {
        if (bytes > budget_)
            return;
        shrink_to(budget_ - bytes);
        const std::lock_guard lock(mutex_);
        const auto entry = by_age_.insert(by_age_.end(), {std::move(block), {}});
        entry->index = by_size_.emplace(bytes, entry);
        held_ += bytes;
    }

    // False if there was nothing to free.
    bool shrink_to(std::size_t bytes) {
        std::list<Entry> freed; // destroyed after the lock is released
        const std::lock_guard lock(mutex_);
        while (held_ > bytes) {
            held_ -= by_age_.front().index->first;
            by_size_.erase(by_age_.front().index);
            freed.splice(freed.end(), by_age_, by_age_.begin());
        }
        return !freed.empty();
    }

  private:
    struct Entry;
    using Index = std::multimap<std::size_t, typename std::list<Entry>::iterator>;
    struct Entry {
        std::unique_ptr<Block> block;
        typename Index::iterator index;
    };

    const std::size_t budget_;
    std::mutex mutex_;
    std::list<Entry> by_age_;
    Index by_size_;
    std::size_t held_ = 0;
};

} // namespace ctrl
